"""Tells whether a session still works, by fetching again a few pages that it should open."""

import asyncio
from time import monotonic
from typing import NamedTuple

from scrapy.crawler import Crawler

from jslinks.crawling.requests import side_request, try_download
from jslinks.login.signs import Sign, names_sign_in, redirect_of, sign_of
from jslinks.model.urls import origin
from jslinks.policy.verdict import url_acts

_MOST_HOPS = 5


class PageCheck(NamedTuple):
    """What a page answered when it was fetched again."""

    started: float
    sign: Sign | None = None
    sign_in_page: str | None = None
    """Where it asks to sign in, itself or through its redirects."""


class ReferencePages:
    """The pages of one origin that the session should open."""

    def __init__(self, crawler: Crawler, presumed: list[str]) -> None:
        self._crawler = crawler
        self._presumed = presumed
        self._first = self._last = self._signed_in = ""
        self._checks: dict[tuple[str, bool], PageCheck] = {}
        self._checking = asyncio.Lock()

    def add(self, url: str, *, offers_sign_out: bool) -> None:
        """A page that offers to sign out is the best reference: it must change when the session ends."""
        self._first, self._last = self._first or url, url
        self._signed_in = self._signed_in or (url if offers_sign_out else "")

    def listed(self, *, every: bool) -> list[tuple[str, bool]]:
        """Each URL, with whether this crawl has seen it open. Unless `every` is set, only the best one."""
        if self._signed_in:
            urls = dict.fromkeys((self._signed_in, self._last) if every else (self._signed_in,))
            return [(url, True) for url in urls]
        seen = dict.fromkeys(filter(None, (self._first, self._last)), True)
        listed = [*seen.items(), *((url, False) for url in dict.fromkeys(self._presumed) if url not in seen)]
        return listed if every else listed[:1]

    async def check(self, url: str, *, since: float, render: bool = False) -> PageCheck:
        """Pages that came under suspicion together share one check."""
        async with self._checking:
            check = self._checks.get((url, render))
            if check is None or check.started < since:
                self._checks = {key: kept for key, kept in self._checks.items() if kept.started >= since}
                self._checks[url, render] = check = await self._fetch(url, render)
            return check

    async def _fetch(self, url: str, render: bool) -> PageCheck:
        """Redirects are followed, since many a sign-in page sends those who are signed in onwards."""
        started, home, first_sign = monotonic(), origin(url), None
        for hop in range(_MOST_HOPS):
            request = side_request(url, render=render)
            # robots.txt often forbids sign-in pages; other failures say nothing.
            if not (response := await try_download(self._crawler, request)):
                return PageCheck(started, first_sign, url if hop and names_sign_in(url) else None)
            request = response.request or request  # a retry is another request
            sign, target = sign_of(response, request), redirect_of(response, request)
            first_sign = first_sign or sign
            if (sign and sign.plain) or (hop and not target and names_sign_in(url)):
                return PageCheck(started, first_sign, url)
            if not target or origin(target) != home or url_acts(target):
                break
            url = target
        return PageCheck(started, first_sign)
