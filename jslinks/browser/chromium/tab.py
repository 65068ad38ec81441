"""One warm tab, in a browser context of its own."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, Self

from jslinks.browser.agent import (
    WORKER_BINDING,
    WORKER_SOURCE,
    agent_source,
    is_announcement,
    storage_source,
    worker_answer_source,
)
from jslinks.browser.chromium.cdp import CdpSession
from jslinks.browser.chromium.interception import Interception, request_of
from jslinks.browser.chromium.pacer import Pacer
from jslinks.browser.job import Job, Profile
from jslinks.browser.session import BrowserCookie
from jslinks.browser.tab import WIDE, BrowserError, Message
from jslinks.browser.watch import Watch
from jslinks.model.urls import origin, without_fragment
from jslinks.policy.scope import domain

_INPUT_SECONDS = 0.005
_LOCAL_NETWORK = ("localNetworkAccess", "localNetwork", "loopbackNetwork")


class ChromiumFrame(NamedTuple):
    session: CdpSession
    draw: Callable[[], Awaitable[None]] | None
    context: Message
    """Names its execution context; empty for a session's top frame."""

    async def evaluate(self, expression: str) -> Any:
        reply = await self.session.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, userGesture=True, **self.context
        )
        if "exceptionDetails" in reply:
            raise BrowserError(f"the in-page agent failed: {reply['result'].get('description', '')[:600]}")
        return reply["result"].get("value")

    async def stop_script(self) -> None:
        await self.session.send("Runtime.terminateExecution")


class ChromiumTab:
    session: CdpSession

    def __init__(
        self,
        browser: CdpSession,
        interception: Interception,
        profile: Profile,
        avoid: str,
        pacer: Pacer | None,
    ) -> None:
        """Without a `pacer` the browser makes frames by itself."""
        self.profile = profile
        self.pages = 0
        self.watch = Watch(interception.allow_writes)
        self.lingers = False
        self.databases: set[str] = set()
        self.written_storage: dict[str, dict[str, str]] = {}
        self._browser = browser
        self._interception = interception
        self._agent_source = agent_source(avoid)
        self._context: Message = {}
        self._url = self._home = ""
        self._size = WIDE
        self._pointed = False
        self.draw = (lambda: pacer.draw(self.session)) if pacer else None
        self._storage = ("", "")
        self._cookies: list[BrowserCookie] = []
        self._remote_frames: list[CdpSession] = []

    async def open(self) -> Self:
        browser, profile = self._browser, self.profile
        bypass = ";".join(profile.proxy_bypass)
        proxy = {"proxyServer": profile.proxy, "proxyBypassList": bypass} if profile.proxy else {}
        self._context = await browser.send("Target.createBrowserContext", disposeOnDetach=True, **proxy)
        self._interception.add(self.watch, self._context["browserContextId"])
        size = {"width": WIDE[0], "height": WIDE[1]}
        target = await browser.send(
            "Target.createTarget",
            url="about:blank",
            newWindow=True,
            enableBeginFrameControl=self.draw is not None,
            **size,
            **self._context,
        )
        self._frame = target["targetId"]
        self._interception.add_frame(self.watch, self._frame, main=True)
        self.session = browser.child((await browser.send("Target.attachToTarget", **target))["sessionId"])
        self.session.on("Fetch.requestPaused", self._refuse)
        self.session.on("Page.javascriptDialogOpening", self._answer_dialog)
        await asyncio.gather(
            self._instrument(self.session),
            self.session.send("Emulation.setFocusEmulationEnabled", enabled=True),
            self.session.send(
                "Emulation.setUserAgentOverride",
                userAgent=profile.user_agent,
                acceptLanguage=profile.language,
            ),
            self.session.send("Security.setIgnoreCertificateErrors", ignore=not profile.verify_certificates),
            browser.send("Browser.setDownloadBehavior", behavior="deny", **self._context),
            self._grant_local_network(),
        )
        return self

    async def _grant_local_network(self) -> None:
        """A remote Chromium takes a fed document for public, and keeps it from private addresses."""
        for names in (_LOCAL_NETWORK, _LOCAL_NETWORK[:1]) if self.profile.private else ():
            with suppress(BrowserError):  # older versions know fewer of the names
                await self._browser.send("Browser.grantPermissions", permissions=list(names), **self._context)
                return

    async def _instrument(self, session: CdpSession) -> None:
        session.on(
            "Page.frameAttached", lambda event: self._interception.add_frame(self.watch, event["frameId"])
        )
        await asyncio.gather(
            session.send("Page.enable"),
            session.send("Page.addScriptToEvaluateOnNewDocument", source=self._agent_source),
            self._adopt_children(session),
        )

    async def _adopt_children(self, session: CdpSession) -> None:
        session.on("Target.attachedToTarget", lambda event: session.spawn(self._adopt(session, event)))
        kinds = [{"type": "worker"}, {"type": "iframe"}]
        await session.send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, filter=kinds)

    async def _adopt(self, parent: CdpSession, event: Message) -> None:
        """Take in a worker, or a frame in another process, before it runs."""
        session = parent.child(event["sessionId"])
        self.lingers = True
        self._interception.add_frame(self.watch, event["targetInfo"]["targetId"])
        if event["targetInfo"]["type"] == "worker":
            self.databases.add(origin(self._url))  # the agent does not see what a worker stores
            session.spawn(self._adopt_children(session))
            session.on("Runtime.bindingCalled", lambda call: self._answer_worker(session, call["payload"]))
            session.post("Runtime.addBinding", name=WORKER_BINDING)
            session.post("Runtime.evaluate", expression=WORKER_SOURCE)
        else:
            self._remote_frames.append(session)
            await self._instrument(session)
        session.post("Runtime.runIfWaitingForDebugger")

    def _answer_worker(self, worker: CdpSession, announcement: str) -> None:
        self.watch.requests.append((json.loads(announcement)["url"], "api", "GET"))
        worker.post("Runtime.evaluate", expression=worker_answer_source(self.watch.hear(announcement)))

    def _answer_dialog(self, event: Message) -> None:
        text = self.watch.hear(event["defaultPrompt"]) if is_announcement(event["message"]) else ""
        accept = bool(text) or event["type"] == "beforeunload"
        self.session.post("Page.handleJavaScriptDialog", accept=accept, promptText=text)

    def suits(self, job: Job) -> bool:
        """A tab that keeps its pages apart serves one origin, whose scripts alone have run in its process."""
        if self.profile != job.profile or self.session.lost:
            return False
        is_new = not self.pages
        return (
            is_new or not self.profile.isolated or (self._home == origin(job.url) and not job.access.headers)
        )

    def can_move_to(self, job: Job) -> bool:
        """Whether it can serve another origin: Chromium gives a page of another domain a new process."""
        is_alike = self.profile == job.profile and not self.session.lost and not job.access.headers
        return is_alike and bool(self.pages) and domain(self._home) != domain(origin(job.url))

    @property
    def can_be_cleared(self) -> bool:
        """Only its own origin's data can be wiped, and a password may have gone anywhere."""
        job = self.watch.job
        return not (self.profile.isolated and job and (job.access.headers or self.watch.left_home))

    async def load(self, job: Job, *, replay: bool = False) -> None:
        url = job.document.url
        if "#" in url and without_fragment(url) == without_fragment(self._url):
            self.lingers = True  # the browser would only move within the document
        await self.clear()
        self._cookies = job.cookies.for_browser()
        await asyncio.gather(
            self._write_cookies(),
            self._write_storage(job),
            self.resize(WIDE),
            self._interception.prepare(job),
        )
        self.watch.expect(job, replay=replay)
        self._url, self._home = url, origin(url)
        self.pages += 1
        if error := (await self.session.send("Page.navigate", url=url)).get("errorText"):
            raise BrowserError(f"the browser would not show it: {error}")

    async def clear(self) -> None:
        """End the page under the rules for gestures, if it might outlast its turn."""
        self.watch.loading = False
        must_wipe = self.profile.isolated and bool(self._url)
        if self.lingers or self.watch.saw_write or must_wipe:
            self.watch.holding = True
            if self._pointed:  # or the next page would find the pointer resting on it
                await self._move_mouse(type="mouseMoved", x=-1, y=-1)
            await self.session.send("Page.navigate", url="about:blank")
            self.lingers = self.watch.saw_write = self._pointed = False
            self._url, self._remote_frames = "", []
            self._interception.forget_frames(self.watch)
        if must_wipe:
            await self._wipe()
        while self.databases:
            kinds = "indexeddb,cache_storage,file_systems"
            await self.session.send(
                "Storage.clearDataForOrigin", origin=self.databases.pop(), storageTypes=kinds
            )

    async def drop_garbage(self) -> float:
        """Clears it, frees what its pages have left, and returns the megabytes that its heaps still hold."""
        self.lingers = True
        await self.clear()
        await self.session.send("HeapProfiler.collectGarbage")
        usage = await self.session.send("Runtime.getHeapUsage")
        held: int = sum(
            usage.get(heap, 0) for heap in ("usedSize", "embedderHeapUsedSize", "backingStorageSize")
        )
        return held / 2**20

    async def _wipe(self) -> None:
        """Cookies, session storage and the window's name are set anew as each page starts."""
        self.databases.discard(self._home)
        await asyncio.gather(
            self.session.send("Storage.clearDataForOrigin", origin=self._home, storageTypes="all"),
            self.session.send("Page.resetNavigationHistory"),
        )
        if self.watch.unshared:
            self.watch.unshared.clear()
            await self.session.send("Network.clearBrowserCache")

    async def _write_cookies(self) -> None:
        await self._browser.send("Storage.clearCookies", **self._context)
        try:
            if self._cookies:
                await self._browser.send("Storage.setCookies", cookies=self._cookies, **self._context)
        except BrowserError:
            # One cookie that the browser finds malformed must not cost the session the others.
            for cookie in self._cookies:
                with suppress(BrowserError):
                    await self._browser.send("Storage.setCookies", cookies=[cookie], **self._context)

    async def _write_storage(self, job: Job) -> None:
        self.written_storage = dict(job.access.local_storage)
        source = storage_source(self.written_storage)
        if source != self._storage[0]:
            if self._storage[1]:
                await self.session.send(
                    "Page.removeScriptToEvaluateOnNewDocument", identifier=self._storage[1]
                )
            added = await self.session.send("Page.addScriptToEvaluateOnNewDocument", source=source)
            self._storage = (source, added["identifier"])

    async def read_cookies(self, job: Job) -> None:
        read = await self._browser.send("Storage.getCookies", **self._context)
        job.cookies.take_changes(self._cookies, read["cookies"])

    async def end_loading(self) -> None:
        self.watch.loading = False

    async def resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
            await self.session.send("Emulation.setDeviceMetricsOverride", **metrics)

    @asynccontextmanager
    async def holding_requests(self) -> AsyncIterator[None]:
        self.watch.holding = True
        await self.session.send("Fetch.enable")
        yield
        await self.session.send("Fetch.disable")
        self.watch.holding = False

    def _refuse(self, event: Message) -> None:
        self.watch.note(request := request_of(event, self.watch))
        self.watch.decide(request)
        self.session.post("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")

    async def point(self, gesture: str, x: float, y: float) -> None:
        self.lingers = self._pointed = True
        await self._move_mouse(type="mouseMoved", x=x, y=y)
        button = "right" if gesture == "contextmenu" else "left"
        for clicks in range(1, {"hover": 0, "dblclick": 2}.get(gesture, 1) + 1):
            for kind in ("mousePressed", "mouseReleased"):
                await self._move_mouse(type=kind, x=x, y=y, button=button, clickCount=clicks)

    async def _move_mouse(self, **event: object) -> None:
        """The browser delivers a mouse event with the next frame."""
        sent = self.session.post("Input.dispatchMouseEvent", **event)
        while self.draw and not (await asyncio.wait([sent], timeout=_INPUT_SECONDS))[0]:
            await self.draw()
        await asyncio.wait([sent])

    async def press_enter(self) -> None:
        key = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}
        await self.session.send("Input.dispatchKeyEvent", type="keyDown", text="\r", **key)
        await self.session.send("Input.dispatchKeyEvent", type="keyUp", **key)

    @property
    def top(self) -> ChromiumFrame:
        return ChromiumFrame(self.session, self.draw, {})

    def check(self) -> None:
        if self.session.lost:
            raise self.session.lost

    async def frames(self) -> list[ChromiumFrame]:
        contexts: list[ChromiumFrame] = []
        for session in (self.session, *self._remote_frames):
            created: list[Message] = []
            session.on("Runtime.executionContextCreated", created.append)
            with suppress(BrowserError):
                await session.send("Runtime.enable")
                await session.send("Runtime.disable")
            frames = [event["context"] for event in created if event["context"]["auxData"]["isDefault"]]
            contexts += [
                ChromiumFrame(session, self.draw, {"contextId": frame["id"]})
                for frame in frames
                if frame["auxData"]["frameId"] != self._frame
            ]
        return contexts

    async def close(self) -> None:
        self.watch.loading, self.watch.holding = False, True
        with suppress(BrowserError, TimeoutError):
            if self._context:
                await asyncio.wait_for(self._browser.send("Target.disposeBrowserContext", **self._context), 5)
        self._interception.remove(self.watch)
