"""DevTools sessions on targets that Playwright leaves alone.

A Playwright page turns on network and runtime events and relays each of them, which costs more than
rendering does. These sessions ride inside Playwright's browser session and hear only what they ask for.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from itertools import count
from typing import Any

from jslinks.browser.tab import BrowserError, Message, TargetLostError

Send = Callable[[str, Message], Awaitable[Message]]


class CdpSession:
    """Sends commands to one target, and hands on its events."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._listeners: dict[str, Callable[[Message], object]] = {}
        self._children: dict[str, ChildSession] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self.lost: TargetLostError | None = None

    async def send(self, method: str, **params: Any) -> Message:
        if self.lost:
            raise self.lost
        return await self._send(method, params)

    def post(self, method: str, **params: Any) -> asyncio.Task[Any]:
        """Send a command whose failure means only that its target has gone."""
        return self.spawn(self.send(method, **params))

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and not isinstance(task.exception(), BrowserError):
            task.result()

    def on(self, event: str, listener: Callable[[Message], object]) -> None:
        self._listeners[event] = listener

    def child(self, session_id: str) -> "ChildSession":
        self._children[session_id] = ChildSession(self, session_id)
        return self._children[session_id]

    def dispatch(self, event: str, params: Message) -> None:
        if event == "Target.receivedMessageFromTarget":
            if child := self._children.get(params["sessionId"]):
                child.receive(json.loads(params["message"]))
        elif event == "Target.detachedFromTarget":
            if child := self._children.pop(params["sessionId"], None):
                child.lose(TargetLostError("the page was closed"))
        elif event == "Inspector.targetCrashed":
            self.lose(TargetLostError("the page crashed"))
        elif listener := self._listeners.get(event):
            listener(params)

    def lose(self, cause: TargetLostError) -> None:
        self.lost = self.lost or cause
        for child in self._children.values():
            child.lose(cause)
        for task in self._tasks:
            task.cancel()


class ChildSession(CdpSession):
    """A session whose messages travel inside its parent's."""

    def __init__(self, parent: CdpSession, session_id: str) -> None:
        super().__init__(self._send_through_parent)
        self._parent = parent
        self._id = session_id
        self._numbers = count(1)
        self._replies: dict[int, asyncio.Future[Message]] = {}

    async def _send_through_parent(self, method: str, params: Message) -> Message:
        number = next(self._numbers)
        self._replies[number] = reply = asyncio.get_running_loop().create_future()
        try:
            message = json.dumps({"id": number, "method": method, "params": params})
            await self._parent.send("Target.sendMessageToTarget", sessionId=self._id, message=message)
            answer = await reply
        finally:
            del self._replies[number]
        if "error" in answer:
            raise self.lost or BrowserError(f"{method}: {answer['error']['message']}")
        result: Message = answer["result"]
        return result

    def receive(self, message: Message) -> None:
        if "id" not in message:
            self.dispatch(message["method"], message.get("params", {}))
        elif (reply := self._replies.get(message["id"])) and not reply.done():
            reply.set_result(message)

    def lose(self, cause: TargetLostError) -> None:
        super().lose(cause)
        for number in self._replies:
            self.receive({"id": number, "error": {}})
