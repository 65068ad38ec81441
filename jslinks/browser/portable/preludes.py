"""Scripts that close the ways to send which Playwright does not show."""

import json

WORKER_QUESTION = "jslinks worker"

WORKER_PRELUDE = (
    "WebSocket.prototype.send = () => {};"
    "for (const name of ['Worker', 'WebSocketStream', 'WebTransport']) delete self[name];"
)
"""A worker runs before Playwright can reach it, so this goes in front of its script."""

PAGE_PRELUDE = f"""(() => {{
    // What a page sends as it goes belongs to no frame, and Playwright lets it through.
    for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"])
        addEventListener(type, (event) => event.isTrusted && event.stopImmediatePropagation(), true);
    const [tell, Request, {{ open, send }}] = [prompt.bind(window), XMLHttpRequest, XMLHttpRequest.prototype];
    window.Worker = new Proxy(Worker, {{
        construct(Worker, [source, options], subclass) {{
            let url = new URL(source, document.baseURI).href;
            if (url.startsWith("http")) tell({json.dumps(WORKER_QUESTION)}, url);
            else {{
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
