"""Sends a crawl's headers to the start URLs' origins, and nowhere else."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from jslinks.crawling.context import context_of
from jslinks.crawling.requests import options_of
from jslinks.model.urls import origin
from jslinks.policy.access import Access


class HeadersMiddleware:
    """A request holds the headers only in flight, so no redirect copies them and no cache stores them."""

    def __init__(self, access: Access) -> None:
        self._access = access

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler).access)

    def process_request(self, request: Request) -> None:
        is_home = origin(request.url) in self._access.origins
        if self._access.headers and is_home and not options_of(request).is_anonymous:
            request.headers.update(self._access.headers)

    def process_response(self, request: Request, response: Response) -> Response:
        self._strip(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._strip(request)

    def _strip(self, request: Request) -> None:
        for name in (*self._access.headers, "Cookie"):
            request.headers.pop(name, None)
