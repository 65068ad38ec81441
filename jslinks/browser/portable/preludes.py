"""Scripts that close the ways to send which Playwright does not show."""

import json

from jslinks.browser.agent import WORKER_BINDING, WORKER_SOURCE, worker_answer_source

WORKER_QUESTION = "jslinks worker"
ANNOUNCEMENTS = "https://announcements.invalid/?"
"""A worker tells of a socket message by asking for this URL, which the router answers."""

WORKER_PRELUDE = f"""self.{WORKER_BINDING} = (announcement) => {{
    let answer = null;
    try {{
        const question = new XMLHttpRequest();
        question.open("GET", "{ANNOUNCEMENTS}" + encodeURIComponent(announcement), false);
        question.send();
        answer = JSON.parse(question.responseText);
    }} catch {{}}
    {worker_answer_source("answer")};
}};
{WORKER_SOURCE}
delete self.Worker;
"""
"""A worker runs before Playwright can reach it, so this goes in front of its script."""

PAGE_PRELUDE = f"""(() => {{
    // What a page sends as it goes belongs to no frame, and Playwright lets it through.
    for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"])
        addEventListener(type, (event) => event.isTrusted && event.stopImmediatePropagation(), true);
    const [tell, Request, {{ open, send }}] = [prompt.bind(window), XMLHttpRequest, XMLHttpRequest.prototype];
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
