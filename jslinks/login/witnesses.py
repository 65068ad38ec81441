"""The pages that a session should open, and looking at them again."""

import asyncio
from time import monotonic
from typing import NamedTuple

from scrapy.crawler import Crawler

from jslinks.crawling.requests import (
    side_request,
    try_download,
)
from jslinks.login.signs import Sign, names_sign_in, redirect_of, sign_of
from jslinks.model.urls import origin
from jslinks.policy.verdict import url_acts

_MOST_HOPS = 5


class Look(NamedTuple):
    """One look at a page."""

    started: float
    sign: Sign | None = None
    sign_in_page: str | None = None
    """Where it asks to sign in, itself or through its redirects."""


class Witnesses:
    """The pages of one origin that the session should open."""

    def __init__(self, crawler: Crawler, presumed: list[str]) -> None:
        self._crawler = crawler
        self._presumed = presumed
        self._first = self._last = self._telling = ""
        self._looks: dict[tuple[str, bool], Look] = {}
        self._looking = asyncio.Lock()

    def add(self, url: str, *, tells: bool) -> None:
        """`tells`: the page offers to sign out, so it cannot look the same without a session."""
        self._first, self._last = self._first or url, url
        self._telling = self._telling or (url if tells else "")

    def listed(self, *, every: bool) -> list[tuple[str, bool]]:
        """Each with whether this crawl has seen it open. The first may be public, so there are others."""
        if self._telling:
            return [(self._telling, True)] + [(self._last, True)] * (every and self._last != self._telling)
        seen = dict.fromkeys(filter(None, (self._first, self._last)), True)
        listed = [*seen.items(), *((url, False) for url in dict.fromkeys(self._presumed) if url not in seen)]
        return listed if every else listed[:1]

    async def look(self, url: str, *, since: float, render: bool = False) -> Look:
        """Pages that came under suspicion together share one look."""
        async with self._looking:
            look = self._looks.get((url, render))
            if look is None or look.started < since:
                self._looks = {key: kept for key, kept in self._looks.items() if kept.started >= since}
                self._looks[url, render] = look = await self._fetch(url, render)
            return look

    async def _fetch(self, url: str, render: bool) -> Look:
        """Redirects are followed, since many a sign-in page sends those who are signed in onwards."""
        started, home, first_sign = monotonic(), origin(url), None
        for hop in range(_MOST_HOPS):
            request = side_request(url, render=render)
            # robots.txt often forbids sign-in pages; other failures say nothing.
            if not (response := await try_download(self._crawler, request)):
                return Look(started, first_sign, url if hop and names_sign_in(url) else None)
            request = response.request or request  # a retry is another request
            sign, target = sign_of(response, request), redirect_of(response, request)
            first_sign = first_sign or sign
            if (sign and sign.plain) or (hop and not target and names_sign_in(url)):
                return Look(started, first_sign, url)
            if not target or origin(target) != home or url_acts(target):
                break
            url = target
        return Look(started, first_sign)
