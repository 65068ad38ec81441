"""Cookie middlewares with a browser's rules, and the crawl's session."""

import logging
from collections import defaultdict
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from jslinks.crawling.component import Component
from jslinks.crawling.context import context_of
from jslinks.crawling.session.cookies import Setter
from jslinks.crawling.session.jar import cookies_named_by, cookies_set_by, new_jar
from jslinks.extract.headers import REDIRECTS

logger = logging.getLogger(__name__)


class BrowserCookiesMiddleware(Component):
    """Replaces Scrapy's, which gives a host's cookies to its subdomains and downloads the suffix list."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self.crawler = crawler
        self.debug = crawler.settings.getbool("COOKIES_DEBUG")
        self.jars: defaultdict[Any, CookieJar] = defaultdict(new_jar)

    def process_request(self, request: Request) -> None:
        if not request.meta.get("dont_merge_cookies"):
            self.add_header(request)
            self.log("Sending cookies to", request, request.headers.getlist(b"Cookie"))

    def process_response(self, request: Request, response: Response) -> Response:
        if not request.meta.get("dont_merge_cookies") and b"Set-Cookie" in response.headers:
            self.take(request, response)
            self.log("Received cookies from", request, response.headers.getlist(b"Set-Cookie"))
        return response

    def add_header(self, request: Request) -> None:
        jar = self.jars[request.meta.get("cookiejar")]
        for cookie in cookies_named_by(request):
            jar.set_cookie(cookie)
        request.headers.pop(b"Cookie", None)
        jar.add_cookie_header(request)

    def take(self, request: Request, response: Response) -> None:
        jar = self.jars[request.meta.get("cookiejar")]
        for cookie in cookies_set_by(response, request, jar):
            jar.set_cookie(cookie)

    def log(self, words: str, request: Request, values: list[bytes]) -> None:
        if self.debug and values:
            logger.debug("%s %s: %s", words, request, b", ".join(values).decode(errors="replace"))


class SessionCookiesMiddleware(BrowserCookiesMiddleware):
    """A request that names no jar of its own belongs to the crawl's session."""

    def add_header(self, request: Request) -> None:
        if request.meta.get("cookiejar") is not None:
            super().add_header(request)
            return
        session = context_of(self.crawler).session
        self.jars[None] = session.jar
        session.adopt(cookies_named_by(request), request.url)
        session.add_header(request)

    def take(self, request: Request, response: Response) -> None:
        if request.meta.get("cookiejar") is not None:
            super().take(request, response)
            return
        session = context_of(self.crawler).session
        setter: Setter = "redirect" if response.status in REDIRECTS else "page"
        session.take(cookies_set_by(response, request, session.jar), request, setter)
