"""Sends a crawl's headers and cookies to the start URLs' origins, and nowhere else."""

from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from jslinks.crawling.responses import ANONYMOUS
from jslinks.model.urls import origin
from jslinks.policy.access import Access
from jslinks.policy.scope import suffix_list
from jslinks.spiders.links import LinksSpider


class HeadersMiddleware:
    """A request holds the headers only in flight, so no redirect copies them and no cache stores them."""

    def __init__(self, access: Access) -> None:
        self._access = access

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(LinksSpider, crawler.spider).access)

    def process_request(self, request: Request) -> None:
        is_home = origin(request.url) in self._access.origins
        if self._access.headers and is_home and ANONYMOUS not in request.meta:
            request.headers.update(self._access.headers)

    def process_response(self, request: Request, response: Response) -> Response:
        self._strip(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._strip(request)

    def _strip(self, request: Request) -> None:
        for name in (*self._access.headers, "Cookie"):
            request.headers.pop(name, None)


class OfflineCookiesMiddleware(CookiesMiddleware):
    """Scrapy's own would stop at its first cookie, to download the list of public suffixes."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        cookies._split_domain = suffix_list()


class SessionCookiesMiddleware(OfflineCookiesMiddleware):
    """Starts the jar with the `Cookie` of `headers`. A jar knows no ports, so this keeps them home."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self._seeded: set[str] = set()

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        spider = cast(LinksSpider, self.crawler.spider)
        home = origin(request.url)
        if spider.header_cookies and home in spider.access.origins and home not in self._seeded:
            self._seeded.add(home)
            given = [
                {"name": name, "value": value, "path": "/"} for name, value in spider.header_cookies.items()
            ]
            super().process_request(Request(f"{home}/", cookies=given))  # type: ignore[arg-type]
        super().process_request(request)
        if spider.cookies and home not in spider.access.origins and (sent := request.headers.get(b"Cookie")):
            secret = {f"{name}={value}".encode() for name, value in spider.cookies.items()}
            others = [pair for pair in sent.split(b"; ") if pair not in secret]
            request.headers.setlist(b"Cookie", [b"; ".join(others)] if others else [])
