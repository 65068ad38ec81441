"""Stand-ins for the parts of Scrapy that remember things, for a process that never ends."""

import asyncio
from collections import defaultdict
from functools import lru_cache
from time import monotonic
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from jslinks.urls import origin

BROWSER_DEADLINE = "jslinks_browser_deadline"
"""Request meta: the loop time by which the browser must be done with the page."""

_ROBOTS_ORIGINS = 256
_ROBOTS_SECONDS = 600
_ROBOTS_PATIENCE = 10
_ROBOTS_BYTES = 500 * 1024  # what RFC 9309 requires a crawler to read


class _CarriedJars(defaultdict[Any, CookieJar]):
    def __missing__(self, jar: CookieJar | None) -> CookieJar:
        return CookieJar() if jar is None else jar


class CarriedCookiesMiddleware(CookiesMiddleware):
    """`meta["cookiejar"]` is the jar itself and not its name, so the cookies end with their call."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self.jars = _CarriedJars()


class RecentRobotsMiddleware(RobotsTxtMiddleware):
    """Keeps the latest origins' rules for a few minutes. A caller may hang up while they are fetched."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules = lru_cache(_ROBOTS_ORIGINS)(lambda home, _period: asyncio.create_task(self._fetch(home)))

    async def process_request(self, request: Request) -> None:  # type: ignore[override]
        if not request.meta.get("dont_obey_robotstxt"):
            rules = self._rules(origin(request.url), monotonic() // _ROBOTS_SECONDS)
            self.process_request_2(await asyncio.shield(rules), request)

    async def _fetch(self, home: str) -> RobotParser | None:
        meta = {"dont_obey_robotstxt": True, "download_timeout": _ROBOTS_PATIENCE}
        try:
            response = await self.crawler.engine.download_async(
                Request(f"{home}/robots.txt", NO_CALLBACK, meta=meta)
            )
        except Exception:  # the page's own request then names the cause
            return None
        parser: type[RobotParser] = load_object(self.crawler.settings["ROBOTSTXT_PARSER"])
        return build_from_crawler(parser, self.crawler, response.body[:_ROBOTS_BYTES])


class DirectDownloadMiddleware:
    """Skips the download slot, which would go on fetching for a caller who has left."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response:
        response = await self._crawler.engine.downloader.handlers.download_request_async(request)
        if deadline := request.meta.get(BROWSER_DEADLINE):
            request.meta["jslinks_timeout"] = max(0, deadline - asyncio.get_running_loop().time())
        return response
