"""Lends warm tabs, and replaces tabs and browsers that are worn, swollen or dead."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import psutil

from jslinks.browser.chromium.cdp import CdpSession
from jslinks.browser.chromium.interception import Interception
from jslinks.browser.chromium.pacer import Pacer
from jslinks.browser.chromium.tab import ChromiumTab
from jslinks.browser.job import Job, Profile
from jslinks.browser.tab import BrowserError
from jslinks.config import Config

PAGES_PER_TAB = 250
PAGES_PER_BROWSER = 10_000
MEGABYTES_PER_TAB = 280
"""Past this much for each tab, on average, the tabs drop their garbage as they come back."""
MEGABYTES_AT_REST = 100
"""A tab that then holds more is replaced."""
MEGABYTES_PER_PAGE = 2000
"""A page that takes more is ended."""
MEGABYTES_PER_BROWSER = 700

_MEMORY_CHECK_SECONDS = 1
_CLEAR_SECONDS = 3
_OPEN_SECONDS = 60


@dataclass
class Connection:
    """A running browser."""

    session: CdpSession
    close: Callable[[], Awaitable[None]]
    shared: bool
    """It runs elsewhere, or for other clients too."""
    pacer: Pacer | None
    check: Callable[[Profile], None]
    """Raises NoBrowserError if it cannot keep a tab with this profile safe."""


@dataclass
class _Browser:
    connection: Connection
    interception: Interception
    idle: list[ChromiumTab] = field(default_factory=list)
    busy: set[ChromiumTab] = field(default_factory=set)
    swollen: set[ChromiumTab] = field(default_factory=set)
    spare: asyncio.Task[None] | None = None
    pages: int = 0
    retired: bool = False

    @property
    def has_spare(self) -> bool:
        is_opening = self.spare is not None and not self.spare.done()
        return is_opening or any(not tab.pages for tab in self.idle)


async def _clean(browser: _Browser, tab: ChromiumTab) -> bool:
    """Whether it can be used again. A new tab would have to fetch and compile the site's scripts anew."""
    if tab in browser.swollen:
        return await tab.drop_garbage() <= MEGABYTES_AT_REST
    await tab.clear()
    return True


class Pool:
    def __init__(self, connect: Callable[[], Awaitable[Connection]], config: Config) -> None:
        self._connect = connect
        self._config = config
        self._free = asyncio.Semaphore(config.tabs)
        self._launching = asyncio.Lock()
        self._browsers: list[_Browser] = []

    @asynccontextmanager
    async def tab(self, job: Job) -> AsyncIterator[ChromiumTab]:
        """A tab that leaves this block by an exception is not used again."""
        async with self._free:
            browser = await self._browser()
            browser.connection.check(job.profile)
            browser.pages += 1
            warm = self._idle_tab(browser, job)
            tab = warm or self._new_tab(browser, job.profile)
            browser.busy.add(tab)
            reusable = False
            try:
                if warm:
                    browser.idle.remove(warm)
                else:
                    await self._make_room(
                        browser, self._config.tabs + job.profile.isolated - len(browser.busy)
                    )
                    await asyncio.wait_for(tab.open(), _OPEN_SECONDS)
                yield tab
                if tab.pages < PAGES_PER_TAB and tab.can_be_cleared:
                    with suppress(BrowserError, TimeoutError):
                        reusable = await asyncio.wait_for(_clean(browser, tab), _CLEAR_SECONDS)
                if job.profile.isolated and not browser.has_spare:
                    browser.spare = browser.connection.session.spawn(self._open_spare(browser, job.profile))
            finally:
                await self._take_back(browser, tab, reusable)

    def _idle_tab(self, browser: _Browser, job: Job) -> ChromiumTab | None:
        # Of those that have been used, the last has the warmest caches.
        suitable = [tab for tab in reversed(browser.idle) if tab.suits(job)]
        used = [tab for tab in suitable if tab.pages]
        # With no room for another tab, moving the oldest costs less than replacing it.
        is_full = len(browser.busy) + sum(tab.pages > 0 for tab in browser.idle) >= self._config.tabs
        movable = [tab for tab in browser.idle if is_full and tab.can_move_to(job)]
        return next(iter([*used, *movable, *suitable]), None)

    async def _make_room(self, browser: _Browser, most_idle: int) -> None:
        while len(browser.idle) > max(most_idle, 0):
            await browser.idle.pop(0).close()

    def _new_tab(self, browser: _Browser, profile: Profile) -> ChromiumTab:
        connection = browser.connection
        return ChromiumTab(
            connection.session, browser.interception, profile, self._config.avoid, connection.pacer
        )

    async def _open_spare(self, browser: _Browser, profile: Profile) -> None:
        """The next caller for another site then does not wait for a process to start."""
        tab, opened = self._new_tab(browser, profile), False
        try:
            await self._make_room(browser, self._config.tabs - len(browser.busy))
            await tab.open()
            opened = True
        finally:
            await self._take_back(browser, tab, opened)

    async def _take_back(self, browser: _Browser, tab: ChromiumTab, reusable: bool) -> None:
        browser.busy.discard(tab)
        browser.swollen.discard(tab)
        if reusable:
            browser.idle.append(tab)
        else:
            await tab.close()
        if browser.retired and not browser.busy:
            await self._close(browser)

    async def _browser(self) -> _Browser:
        async with self._launching:
            for browser in self._browsers.copy():
                browser.retired |= browser.pages >= PAGES_PER_BROWSER or bool(browser.connection.session.lost)
                if not browser.retired:
                    return browser
                if not browser.busy:
                    await self._close(browser)
            connection = await self._connect()
            browser = _Browser(
                connection, Interception(connection.session, self._config, shared=connection.shared)
            )
            self._browsers.append(browser)
            if not connection.shared:
                connection.session.spawn(self._watch_memory(browser))
            return browser

    async def _watch_memory(self, browser: _Browser) -> None:
        while True:
            await asyncio.sleep(_MEMORY_CHECK_SECONDS)
            if not browser.busy:
                continue
            pages = rest = 0.0
            for entry in (await browser.connection.session.send("SystemInfo.getProcessInfo"))["processInfo"]:
                with suppress(psutil.Error):
                    process = psutil.Process(entry["id"])
                    usage = process.memory_info()
                    megabytes = (usage.rss - getattr(usage, "shared", 0)) / 2**20
                    if entry["type"] != "renderer":
                        rest += megabytes
                    elif megabytes <= MEGABYTES_PER_PAGE:
                        pages += megabytes
                    elif psutil.Process() in process.parents():
                        process.kill()
            browser.retired |= rest > MEGABYTES_PER_BROWSER
            if pages > MEGABYTES_PER_TAB * (len(browser.busy) + len(browser.idle)):
                browser.swollen = {*browser.busy, *browser.idle}

    async def _close(self, browser: _Browser) -> None:
        if browser in self._browsers:
            self._browsers.remove(browser)
            await browser.connection.close()

    async def close(self) -> None:
        await asyncio.gather(*map(self._close, self._browsers.copy()))
