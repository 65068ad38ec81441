"""Scrapy's HTTP cache, without credentials, and without answers that would be wrong the next time."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Response

from jslinks.crawling.cache import is_signed_in

_PARTIAL = frozenset({"download_stopped", "dataloss"})


class CacheMiddleware(HttpCacheMiddleware):
    def _cache_response(self, response: Response, request: Request) -> None:
        settings = self.crawler.settings
        is_retried = response.status in map(int, settings.getlist("RETRY_HTTP_CODES"))
        if is_retried or not _PARTIAL.isdisjoint(response.flags):
            return
        request = request.copy()
        for name in ("Authorization", "Proxy-Authorization", "Cookie"):
            request.headers.pop(name, None)
        if is_signed_in(settings):
            response = response.replace(headers=response.headers.copy())
            response.headers.pop("Set-Cookie", None)
        super()._cache_response(response, request)
