"""Scrapy's HTTP cache, without credentials, and without answers that would be wrong the next time."""

from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Response
from scrapy.settings import BaseSettings

from jslinks.crawling.cache import is_signed_in

_PARTIAL = frozenset({"download_stopped", "dataloss"})


class CacheMiddleware(HttpCacheMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware.storage = _ChoosyStorage(middleware.storage, crawler.settings)
        return middleware


class _ChoosyStorage:
    def __init__(self, storage: Any, settings: BaseSettings) -> None:
        self._storage = storage
        self._is_signed_in = is_signed_in(settings)
        self._retried = set(map(int, settings.getlist("RETRY_HTTP_CODES")))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        if response.status in self._retried or not _PARTIAL.isdisjoint(response.flags):
            return
        request = request.copy()
        for name in ("Authorization", "Proxy-Authorization", "Cookie"):
            request.headers.pop(name, None)
        if self._is_signed_in:
            response = response.replace(headers=response.headers.copy())
            response.headers.pop("Set-Cookie", None)
        self._storage.store_response(spider, request, response)
