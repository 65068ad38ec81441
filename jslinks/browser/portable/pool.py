"""Lends tabs, and keeps those that can serve another page."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import BrowserContext

from jslinks.browser.job import Job, Profile
from jslinks.browser.portable.tab import PortableTab
from jslinks.browser.public_cache import PublicCache
from jslinks.browser.tab import WIDE, BrowserError
from jslinks.config import Config

_PAGES_PER_TAB = 100
_CLEAR_SECONDS = 5


class PortablePool:
    def __init__(
        self, new_context: Callable[[dict[str, Any]], Awaitable[BrowserContext]], config: Config
    ) -> None:
        """`new_context` takes Playwright's options for one, and raises NoBrowserError."""
        self._new_context, self._config = new_context, config
        self._free = asyncio.Semaphore(config.tabs)
        self._cache = PublicCache()
        self._idle: list[PortableTab] = []

    @asynccontextmanager
    async def tab(self, job: Job) -> AsyncIterator[PortableTab]:
        async with self._free:
            tab = next((idle for idle in self._idle if idle.profile == job.profile), None)
            if tab:
                self._idle.remove(tab)
            else:
                if self._idle:
                    await self._idle.pop(0).close()
                context = await self._new_context(_options(job.profile))
                tab = PortableTab(context, job.profile, self._config, self._cache)
            try:
                if not tab.pages:
                    await tab.open()
                yield tab
                # Playwright cannot wipe what a page has stored.
                if not (job.profile.isolated or tab.databases) and tab.pages < _PAGES_PER_TAB:
                    with suppress(BrowserError, TimeoutError):
                        await asyncio.wait_for(tab.clear(), _CLEAR_SECONDS)
                        self._idle.append(tab)
            finally:
                if tab not in self._idle:
                    await tab.close()


def _options(profile: Profile) -> dict[str, Any]:
    options: dict[str, Any] = {
        "user_agent": profile.user_agent,
        "extra_http_headers": {"Accept-Language": profile.language},
        "viewport": {"width": WIDE[0], "height": WIDE[1]},
        "ignore_https_errors": not profile.verify_certificates,
        "accept_downloads": False,
    }
    if profile.proxy:
        # Playwright proxies loopback unasked.
        bypass = ",".join(rule.removeprefix("*") for rule in profile.proxy_bypass if not rule.startswith("<"))
        login = dict(zip(("username", "password"), profile.proxy_login or (), strict=False))
        options["proxy"] = {"server": profile.proxy, **({"bypass": bypass} if bypass else {}), **login}
    return options
