"""Stand-ins for the parts of Scrapy that remember things, for a process that never ends."""

from collections import defaultdict
from typing import Any, ClassVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from jslinks.crawling.component import Component
from jslinks.crawling.session.jar import new_jar
from jslinks.middlewares.cookies import BrowserCookiesMiddleware
from jslinks.middlewares.robots import RobotsMiddleware


class _CarriedJars(defaultdict[Any, CookieJar]):
    def __missing__(self, jar: CookieJar | None) -> CookieJar:
        return new_jar() if jar is None else jar


class CarriedCookiesMiddleware(BrowserCookiesMiddleware):
    """`meta["cookiejar"]` is the jar itself and not its name, so the cookies end with their call."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.jars = _CarriedJars()


class RecentRobotsMiddleware(RobotsMiddleware):
    most_origins = 256
    lifetime = 600
    request_meta: ClassVar[dict[str, Any]] = {"download_timeout": 10}


class DirectDownloadMiddleware(Component):
    """Skips the download slot, which would go on fetching for a caller who has left."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def process_request(self, request: Request) -> Response:
        return await self._crawler.engine.downloader.handlers.download_request_async(request)
