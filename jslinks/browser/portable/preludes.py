"""Scripts that close the ways to send which Playwright does not show, and keep Playwright working."""

import json

from jslinks.browser.agent import WORKER_BINDING, WORKER_SOURCE, worker_answer_source

WORKER_QUESTION = "jslinks worker"
STREAM_QUESTION = "jslinks stream"
ANNOUNCEMENTS = "https://announcements.invalid/?"
"""A worker tells of a socket message by asking for this URL, which the router answers."""
STREAM_QUESTIONS = "https://streams.invalid/?"
"""Likewise, a worker asks here whether it may open a socket or an EventSource."""

# A refused stream gets an address that fails with no request made: no browser connects to port 1.
_GUARD_STREAMS = """((mayOpen, base) => {
    const streams = [["WebSocket", "ws", "wss://localhost:1/"], ["EventSource", "http", "data:,"]];
    for (const [name, scheme, nowhere] of streams) {
        self[name] = self[name].prototype.constructor = new Proxy(self[name], {
            construct(Stream, [address, ...rest], subclass) {
                const open = (url) => Reflect.construct(Stream, [url, ...rest], subclass);
                const url = URL.parse(address, base())?.href.replace(/^http/, scheme);
                if (!url || mayOpen(url)) return open(url ?? address);
                return Object.defineProperty(open(nowhere), "url", { value: url });
            },
        });
    }
})"""

WORKER_PRELUDE = f"""{{
    const ask = (address, text) => {{
        try {{
            const question = new XMLHttpRequest();
            question.open("GET", address + encodeURIComponent(text), false);
            question.send();
            return JSON.parse(question.responseText);
        }} catch {{}}
    }};
    self.{WORKER_BINDING} = (announcement) => {worker_answer_source(f'ask("{ANNOUNCEMENTS}", announcement)')};
    {_GUARD_STREAMS}((url) => ask("{STREAM_QUESTIONS}", url), () => location.href);
}}
{WORKER_SOURCE}
delete self.Worker;
"""
"""A worker runs before Playwright can reach it, so this goes in front of its script."""

PAGE_PRELUDE = f"""(() => {{
    // What a page sends as it goes belongs to no frame, and Playwright lets it through.
    for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"])
        addEventListener(type, (event) => event.isTrusted && event.stopImmediatePropagation(), true);
    // Playwright cannot evaluate anything unless `new Map` works, and a page may use the name for an object.
    const NativeMap = Map;
    let shown = Map;
    Object.defineProperty(window, "Map", {{
        get: () => shown,
        set(value) {{
            shown = typeof value === "function" ? value : Object.assign(class extends NativeMap {{}}, value);
        }},
    }});
    const [tell, Request, {{ open, send }}] = [prompt.bind(window), XMLHttpRequest, XMLHttpRequest.prototype];
    {_GUARD_STREAMS}((url) => tell({json.dumps(STREAM_QUESTION)}, url), () => document.baseURI);
    window.Worker = new Proxy(Worker, {{
        construct(Worker, [source, options], subclass) {{
            let url = new URL(source, document.baseURI).href;
            tell({json.dumps(WORKER_QUESTION)}, url.startsWith("http") ? url : "");
            if (!url.startsWith("http")) {{
                const script = new Request();
                open.call(script, "GET", url, false);
                send.call(script);
                const parts = [{json.dumps(WORKER_PRELUDE)}, script.responseText];
                url = URL.createObjectURL(new Blob(parts, {{ type: "text/javascript" }}));
            }}
            return Reflect.construct(Worker, [url, options], subclass);
        }},
    }});
}})();"""
