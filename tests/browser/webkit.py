"""A tab in WebKitGTK, driven over WebDriver, for the agent and the explorer.

Playwright cannot drive this build. WebDriver adds no script and shows no request, so the site's server
does both.
"""

import asyncio
import os
import signal
import subprocess
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import httpx

from jslinks.browser.agent import IMPORT_POLICY, agent_source
from jslinks.browser.tab import WIDE, BrowserError
from jslinks.browser.watch import PageRequest, Watch
from tests.browser.pages import FOUND
from tests.frontier.redis_server import free_port, wait_until
from tests.support import Reply

BROWSER = next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser"), None)

# A prompt would end WebDriver's call, and the agent must do without where prompts are refused.
_AGENT = f"window.prompt = () => null; {agent_source('')}; document.currentScript.remove()"
_RUN = """const done = arguments[1];
Promise.resolve().then(() => (0, eval)(arguments[0]))
    .then((value) => done([value]), (error) => done(`${error}`))"""


@contextmanager
def webkit(*arguments):
    """Gives a function that sends one WebDriver command."""
    port = free_port()
    env = {**os.environ, "no_proxy": "*", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    command = ["xvfb-run", "-a", "-s", "-screen 0 1600x1200x24", "WebKitWebDriver", f"--port={port}"]
    process = subprocess.Popen(command, env=env, start_new_session=True, stderr=subprocess.DEVNULL)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)

    def is_ready():
        with suppress(httpx.TransportError):
            return client.get("/status").is_success

    try:
        wait_until(is_ready)
        options = {"binary": str(BROWSER), "args": ["--automation", *arguments]}
        wanted = {"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": options}}}
        session = client.post("/session", json=wanted).json()["value"]["sessionId"]

        # WebDriver would time a script on the page's own clock, which the agent runs ahead.
        client.post(f"/session/{session}/timeouts", json={"script": 2**31 - 1})

        def send(name, **parameters):
            answer = client.post(f"/session/{session}/{name}", json=parameters)
            if answer.is_error:
                raise BrowserError(answer.text)
            return answer.json()["value"]

        yield send
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        client.close()


class WebKitTab:
    draw = None

    def __init__(self, send, pages):
        self.watch, self.top = Watch(), self
        self.lingers, self.databases, self.written_storage = False, set(), {}
        self._send, self._pages, self._size = send, pages, None

    def serve(self, hit):
        """The site's answer. Another page is noted and refused, as by the guard."""
        if hit.path == "/agent.js":
            return _AGENT
        if hit.path.startswith(FOUND):
            url = f"http://{hit.headers['Host']}{hit.target}"
            kind = "Document" if "html" in hit.headers["Accept"] else "Fetch"
            self._loop.call_soon_threadsafe(
                self.watch.note, PageRequest(url, hit.method, kind, {}, b"", True)
            )
            return Reply(status=204)
        page = self._pages.get(hit.path)
        if isinstance(page, str) and page.startswith("<"):
            markup = '<!doctype html><script src="/agent.js"></script>' + page.removeprefix("<!doctype html>")
            return Reply(markup, headers={"Content-Security-Policy-Report-Only": IMPORT_POLICY})
        return page

    @asynccontextmanager
    async def tab(self, job):
        self._loop = asyncio.get_running_loop()
        yield self

    async def _command(self, name, **parameters):
        return await asyncio.to_thread(self._send, name, **parameters)

    async def evaluate(self, expression):
        answer = await self._command("execute/async", script=_RUN, args=[expression])
        if isinstance(answer, str):
            raise BrowserError(answer)
        return answer[0]

    async def load(self, job, *, replay=False):
        await self.resize(WIDE)
        await self._command("url", url="about:blank")
        self.watch.expect(job, replay=replay)
        await self._command("url", url=job.document.url)

    async def resize(self, size):
        if size != self._size:
            self._size = size
            await self._command("window/rect", width=size[0], height=size[1])

    async def point(self, gesture, x, y):
        button = 2 if gesture == "contextmenu" else 0
        click = [{"type": kind, "button": button} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        moves += click * {"hover": 0, "dblclick": 2}.get(gesture, 1)
        await self._command("actions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])

    async def press_enter(self):
        keys = [{"type": kind, "value": "\ue007"} for kind in ("keyDown", "keyUp")]
        await self._command("actions", actions=[{"type": "key", "id": "keyboard", "actions": keys}])

    @asynccontextmanager
    async def holding_requests(self):
        yield

    async def frames(self):
        return []

    def check(self):
        pass

    async def end_loading(self):
        pass

    async def read_cookies(self, job):
        pass
