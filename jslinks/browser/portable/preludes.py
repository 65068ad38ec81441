"""Scripts that close the ways to send which Playwright does not show, and keep Playwright working."""

import json

from jslinks.browser.agent import WORKER_BINDING, WORKER_SOURCE, worker_answer_source

WORKER_QUESTION = "jslinks worker"
STREAM_QUESTION = "jslinks stream"
ANNOUNCEMENTS = "https://announcements.invalid/?"
"""A worker tells of a socket message by asking for this URL, which the router answers."""
STREAM_QUESTIONS = "https://streams.invalid/?"
"""Likewise, a worker asks here whether it may open a socket."""
STREAM_TYPE = "text/event-stream"
UNREDIRECTED_STREAM = f"{STREAM_TYPE}; redirect=manual"
"""The `Accept` of a request whose redirect the browser will not follow, so it can be left to stream."""

# A refused socket gets an address that fails with no request made: no browser connects to port 1.
_GUARD_SOCKETS = """((mayOpen, base) => {
    self.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
        construct(Socket, [address, ...rest], subclass) {
            const open = (url) => Reflect.construct(Socket, [url, ...rest], subclass);
            const url = URL.parse(address, base())?.href.replace(/^http/, "ws");
            if (!url || mayOpen(url)) return open(url ?? address);
            return Object.defineProperty(open("wss://localhost:1/"), "url", { value: url });
        },
    });
})"""

# The browser's own EventSource follows redirects where Playwright does not show them. This one leaves a
# redirect to the router, and does not reconnect.
_EVENT_SOURCE = r"""((type, unredirected, base) => {
    const [fetch, states] = [self.fetch.bind(self), { CONNECTING: 0, OPEN: 1, CLOSED: 2 }];
    self.EventSource = class EventSource extends EventTarget {
        #stop = new AbortController();
        constructor(address, { withCredentials = false } = {}) {
            super();
            Object.assign(this, { url: new URL(address, base()).href, withCredentials, readyState: 0 });
            this.#read().catch(() => {}).then(() => {
                if (this.readyState === states.CLOSED) return;
                this.close();
                this.dispatchEvent(new Event("error"));
            });
            for (const name of ["open", "message", "error"])
                this.addEventListener(name, (event) => this["on" + name]?.(event));
        }
        close() {
            this.readyState = states.CLOSED;
            this.#stop.abort();
        }
        async #read() {
            const credentials = this.withCredentials ? "include" : "same-origin";
            const ask = (accept, redirect) =>
                fetch(this.url, { headers: { accept }, redirect, credentials, signal: this.#stop.signal });
            let reply = await ask(unredirected, "manual");
            if (reply.type === "opaqueredirect") reply = await ask(type, "follow");
            if (reply.status !== 200 || !reply.headers.get("content-type").startsWith(type)) return;
            this.readyState = states.OPEN;
            this.dispatchEvent(new Event("open"));
            const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
            let [rest, data, name, lastEventId] = ["", [], "", ""];
            for (let piece; !(piece = await reader.read()).done; ) {
                const lines = (rest + piece.value).split(/\r\n|\n|\r(?!$)/);
                rest = lines.pop();
                for (const line of lines) {
                    const [, field, value] = /^([^:]*):? ?(.*)/s.exec(line);
                    if (field === "data") data.push(value);
                    if (field === "event") name = value;
                    if (field === "id") lastEventId = value;
                    if (line) continue;
                    const message = { data: data.join("\n"), lastEventId, origin: new URL(this.url).origin };
                    if (data.length && this.readyState === states.OPEN)
                        this.dispatchEvent(new MessageEvent(name || "message", message));
                    [data, name] = [[], ""];
                }
            }
        }
    };
    for (const holder of [EventSource, EventSource.prototype]) Object.assign(holder, states);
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
    {_GUARD_SOCKETS}((url) => ask("{STREAM_QUESTIONS}", url), () => location.href);
    {_EVENT_SOURCE}("{STREAM_TYPE}", "{UNREDIRECTED_STREAM}", () => location.href);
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
    {_GUARD_SOCKETS}((url) => tell({json.dumps(STREAM_QUESTION)}, url), () => document.baseURI);
    {_EVENT_SOURCE}("{STREAM_TYPE}", "{UNREDIRECTED_STREAM}", () => document.baseURI);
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
