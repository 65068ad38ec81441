"""One page, in a Playwright context of its own."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, NamedTuple, cast

from playwright.async_api import BrowserContext, Dialog, Error, Frame, Page

from jslinks.browser.agent import agent_source, is_announcement, storage_source
from jslinks.browser.job import Job, Profile
from jslinks.browser.portable.preludes import PAGE_PRELUDE, STREAM_QUESTION, WORKER_QUESTION
from jslinks.browser.portable.routing import Router
from jslinks.browser.public_cache import PublicCache
from jslinks.browser.rendering import NoBrowserError
from jslinks.browser.tab import WIDE, BrowserError, BrowserLostError, TargetLostError
from jslinks.browser.watch import Watch
from jslinks.config import Config
from jslinks.model.urls import origin, without_fragment

_CLOSE_SECONDS = 5
# The router refuses every font. Once it has refused this one, it has seen the requests that came before.
_BARRIER = "new FontFace('barrier', 'url(/?barrier)').load().then(() => 0, () => 0)"


class PortableFrame(NamedTuple):
    tab: "PortableTab"
    frame: Frame
    draw: None = None

    async def evaluate(self, expression: str) -> Any:
        with self.tab.as_browser_errors():
            return await self.frame.evaluate(expression)

    async def stop_script(self) -> None:
        """Playwright has no way to, so the page's time is over."""
        raise TimeoutError


class PortableTab:
    _page: Page

    def __init__(self, context: BrowserContext, profile: Profile, config: Config, cache: PublicCache) -> None:
        self.profile = profile
        self.pages = 0
        self.watch = Watch(config.allow_writes)
        self.lingers = False
        self.databases: set[str] = set()
        self.written_storage: dict[str, dict[str, str]] = {}
        self._context, self._avoid = context, config.avoid
        self._router = Router(context, self.watch, cache)
        self._size = WIDE
        self._crashed = self._pointed = False

    async def open(self) -> None:
        context = self._context
        with self.as_browser_errors():
            await context.route("**/*", self._router.answer)
            await context.add_init_script(PAGE_PRELUDE + agent_source(self._avoid))
            self._page = await context.new_page()
            if not await self._page.evaluate("'navigation' in window"):
                raise NoBrowserError(
                    "this browser is too old: without the Navigation API, links would be lost"
                )
        self._router.top = self._page.main_frame
        self._page.on("crash", self._note_crash)
        context.on("dialog", self._answer_dialog)
        context.on("page", self._close_popup)

    @property
    def top(self) -> PortableFrame:
        return PortableFrame(self, self._page.main_frame)

    async def frames(self) -> list[PortableFrame]:
        return [PortableFrame(self, frame) for frame in self._page.frames if frame.parent_frame]

    def check(self) -> None:
        if (browser := self._context.browser) and not browser.is_connected():
            raise BrowserLostError("the browser died")
        if self._crashed:
            raise TargetLostError("the page crashed")

    @contextmanager
    def as_browser_errors(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            self.check()
            raise BrowserError(error.message) from None

    async def load(self, job: Job, *, replay: bool = False) -> None:
        with self.as_browser_errors():
            if replay:
                await self.clear()
            await self._write_cookies(job)
            if not self.pages or self.written_storage != job.access.local_storage:
                self.written_storage = dict(job.access.local_storage)
                await self._context.add_init_script(storage_source(self.written_storage))
            self.pages += 1
            self.watch.expect(job, replay=replay)
            await self._page.goto(job.document.url, wait_until="commit", timeout=0)

    async def clear(self) -> None:
        """End the page, with nothing more sent. Storage is set anew as the next one starts."""
        self.watch.loading, self.watch.holding = False, True
        with self.as_browser_errors():
            await self._page.goto("about:blank")
            await self._context.clear_cookies()
            if self._pointed:  # or the next page would find the pointer resting on it
                await self._page.mouse.move(0, 0)
        self._pointed = False
        self._router.worker_scripts.clear()
        await self.resize(WIDE)

    async def _write_cookies(self, job: Job) -> None:
        self._router.cookies = job.cookies.for_browser()
        for cookie in self._router.cookies:
            with suppress(Error):  # one that the browser finds malformed must not cost the session the others
                plain = {name: value for name, value in cookie.items() if name != "sourcePort"}
                await self._context.add_cookies([cast(Any, plain)])

    async def read_cookies(self, job: Job) -> None:
        with self.as_browser_errors():
            job.cookies.take_changes(self._router.cookies, list(map(dict, await self._context.cookies())))

    async def end_loading(self) -> None:
        self.watch.loading = False

    async def resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            with self.as_browser_errors():
                await self._page.set_viewport_size({"width": size[0], "height": size[1]})

    @asynccontextmanager
    async def holding_requests(self) -> AsyncIterator[None]:
        self.watch.holding = True
        yield
        await self.top.evaluate(_BARRIER)
        self.watch.holding = False

    async def point(self, gesture: str, x: float, y: float) -> None:
        mouse, self._pointed = self._page.mouse, True
        with self.as_browser_errors():
            if gesture == "hover":
                await mouse.move(x, y)
            elif gesture == "dblclick":
                await mouse.dblclick(x, y)
            else:
                await mouse.click(x, y, button="right" if gesture == "contextmenu" else "left")

    async def press_enter(self) -> None:
        with self.as_browser_errors():
            await self._page.keyboard.press("Enter")

    async def close(self) -> None:
        """A request that is waiting when its context closes would be sent, so the network goes first."""
        self.watch.loading, self.watch.holding = False, True
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._context.set_offline(True), _CLOSE_SECONDS)
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._context.close(), _CLOSE_SECONDS)

    def _note_crash(self, _: Page) -> None:
        self._crashed = True

    async def _answer_dialog(self, dialog: Dialog) -> None:
        text = self.watch.hear(dialog.default_value) if is_announcement(dialog.message) else ""
        if dialog.message == WORKER_QUESTION:
            self._router.worker_scripts.add(without_fragment(dialog.default_value))
            self.databases.add(origin(self._page.url))  # the agent does not see what a worker stores
        with suppress(Error):
            if dialog.message == STREAM_QUESTION and await self._router.may_open_stream(dialog.default_value):
                text = "yes"
            await (dialog.accept(text) if text else dialog.dismiss())

    async def _close_popup(self, page: Page) -> None:
        if page is not self._page:
            with suppress(Error):
                await page.close()
