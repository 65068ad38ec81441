"""robots.txt as RFC 9309 has it: rules belong to an origin, grow old, and depend on the file's status."""

import asyncio
import re
from time import monotonic
from typing import Any, ClassVar, NamedTuple

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.settings import BaseSettings
from scrapy.utils.misc import build_from_crawler, load_object

from jslinks.crawling.failures import NO_RULES
from jslinks.crawling.requests import options_of
from jslinks.extract.robots import product_token
from jslinks.model.urls import origin

_MOST_BYTES = 512 * 1024
_SECONDS_AFTER_FAILURE = 60
# A group for `name/1.0` is one for `name`, which Scrapy's parser does not know.
_VERSION = re.compile(rb"(user-agent[ \t]*:[ \t]*[\w-]+)/\S*", re.IGNORECASE)


def robots_name(settings: BaseSettings) -> str:
    """The name by which robots.txt addresses this crawl."""
    return str(settings["ROBOTSTXT_USER_AGENT"] or product_token(settings["USER_AGENT"] or ""))


class _Rules(NamedTuple):
    expires: float
    parser: RobotParser | None = None
    server_failed: bool = False


class RobotsMiddleware(RobotsTxtMiddleware):
    most_origins: ClassVar[int] = 10_000
    lifetime: ClassVar[float] = 24 * 3600
    request_meta: ClassVar[dict[str, Any]] = {"is_robotstxt_request": True}

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._name = robots_name(crawler.settings)
        self._rules: LRUCache[str, asyncio.Task[_Rules]] = LRUCache(self.most_origins)

    async def process_request(self, request: Request) -> None:  # type: ignore[override]
        if request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return
        rules = await asyncio.shield(self._rules_of(origin(request.url)))
        # A check of one link's status reads nothing, and is there to find servers that fail.
        if rules.server_failed and options_of(request).body != "none":
            raise IgnoreRequest(NO_RULES)
        if rules.parser and not rules.parser.allowed(request.url, self._name):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise IgnoreRequest("Forbidden by robots.txt")

    def _rules_of(self, home: str) -> asyncio.Task[_Rules]:
        rules = self._rules.get(home)
        if rules is None or (rules.done() and rules.result().expires < monotonic()):
            rules = asyncio.create_task(self._fetch(home, rules.result().parser if rules else None))
            self._rules[home] = rules
        return rules

    async def _fetch(self, home: str, known: RobotParser | None) -> _Rules:
        """While the file cannot be fetched again, the rules that are `known` stand."""
        meta = {"dont_obey_robotstxt": True, **self.request_meta}
        request = Request(f"{home}/robots.txt", NO_CALLBACK, priority=self.DOWNLOAD_PRIORITY, meta=meta)
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception:  # the page's own request then names the cause
            return _Rules(monotonic() + _SECONDS_AFTER_FAILURE, known)
        if response.status >= 500:
            return _Rules(monotonic() + _SECONDS_AFTER_FAILURE, known, server_failed=known is None)
        kind: type[RobotParser] = load_object(self.crawler.settings["ROBOTSTXT_PARSER"])
        body = response.body[:_MOST_BYTES] if response.status < 300 else b""
        parser = build_from_crawler(kind, self.crawler, _VERSION.sub(rb"\1", body))
        await self.crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=request, response=response
        )
        return _Rules(monotonic() + self.lifetime, parser)
