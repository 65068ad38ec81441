"""Puts the in-page agent together, and makes calls to it."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, TypeVar

from jslinks.browser.linker import link
from jslinks.browser.tab import BrowserError, Frame, Message

T = TypeVar("T")

IMPORT_POLICY = "script-src-elem 'unsafe-inline'"
"""Reported, not enforced: js/resources.js says why."""

_KEY = f"_{secrets.token_hex(8)}"
# Passed in as parameters, so that a page which replaces one does not replace the agent's.
_BUILT_INS = "Map,Set,WeakMap,WeakSet,Promise,Proxy,URL,URLSearchParams,Object,String,Number,Event,CSS"
_PEEK_SECONDS = 1.0

WORKER_BINDING = f"{_KEY}_announce"
# A worker has no prompt to wait in, so each socket message is queued until the host has answered for it.
WORKER_SOURCE = f"""{{
    const [announce, queue] = [self.{WORKER_BINDING}, []];
    Object.defineProperty(self, "{_KEY}", {{value: (answer) => queue.shift()(answer?.send)}});
    WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {{
        apply(send, socket, [data]) {{
            queue.push((maySend) => maySend && Reflect.apply(send, socket, [data]));
            const request = {{via: "socket", method: "GET", url: socket.url}};
            announce(JSON.stringify({{...request, body: typeof data === "string" ? data : "\\0"}}));
        }},
    }});
    delete self.WebSocketStream; delete self.WebTransport;
}}"""


@cache
def agent_source(avoid: str) -> str:
    settings = {"key": _KEY, "avoid": avoid, "importPolicy": IMPORT_POLICY}
    body = link("main.js")
    start = f"((AGENT_SETTINGS,{_BUILT_INS}) => {{'use strict';\n{body}\n}})"
    # The blank page between two others needs none.
    return (
        f"if (window !== top || location.href !== 'about:blank') {start}({json.dumps(settings)},{_BUILT_INS})"
    )


def storage_source(by_origin: dict[str, dict[str, str]]) -> str:
    """A script that gives the first frame of each origin the session's storage, and nothing else."""
    return f"""try {{
        if (![...location.ancestorOrigins].includes(origin)) {{
            if (window === top) name = "";
            sessionStorage.clear();
            localStorage.clear();
            const items = JSON.parse({json.dumps(json.dumps(by_origin))})[origin] ?? {{}};
            for (const [name, value] of Object.entries(items)) localStorage.setItem(name, value);
        }}
    }} catch {{}}"""


def worker_answer_source(answer: str) -> str:
    """A script that gives a worker the guard's answer for its oldest socket message."""
    return f"{_KEY}({answer})"


def is_announcement(message: str) -> bool:
    """Whether a dialog is the agent's, which tells of a request (js/cues.js)."""
    return message == _KEY


class ScriptHungError(BrowserError):
    """A script of the page did not return, and was stopped. The page can be used again."""


class Agent:
    """The agent of one origin's frames. Every answer also goes to `on_answer`."""

    def __init__(self, frame: Frame, hang_seconds: float, on_answer: Callable[[Message], None]) -> None:
        self._frame = frame
        self._hang_seconds = hang_seconds
        self._on_answer = on_answer

    async def call(self, name: str, argument: Any = None) -> Message:
        return await self.meanwhile(self._call(name, argument))

    async def leads(self) -> bool:
        """False in a frame that the agent of its parent looks after."""
        return await self._frame.evaluate(f"{_KEY}.leads(window)") is True

    async def meanwhile(self, work: Awaitable[T]) -> T:
        """Await work in the page. What it has shown is fetched now and then, so a crash loses little."""
        call = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([call], timeout=_PEEK_SECONDS))[0]:
                try:
                    self._read(await asyncio.wait_for(self._evaluate("peek"), self._hang_seconds))
                except TimeoutError:
                    await self._frame.stop_script()
                    raise ScriptHungError from None
            return call.result()
        finally:
            if not call.cancel() and not call.cancelled():
                call.exception()

    async def _call(self, name: str, argument: Any) -> Message:
        if self._frame.draw is None:
            return self._read(await self._evaluate(name, argument))
        text = await self._evaluate("withFrames", {"name": name, "argument": argument})
        while not text:
            await self._frame.draw()
            text = await self._evaluate("withFrames", {})
        return self._read(text)

    async def _evaluate(self, name: str, argument: Any = None) -> str:
        return str(await self._frame.evaluate(f"{_KEY}.{name}({json.dumps(argument)})"))

    def _read(self, text: str) -> Message:
        answer: Message = json.loads(text)
        self._on_answer(answer)
        return answer
