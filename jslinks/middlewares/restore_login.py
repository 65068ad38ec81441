"""Gives a saved login to the session that Scrapy and the browser share."""

from contextlib import suppress
from http.cookiejar import Cookie, CookieJar
from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import NotConfigured

from jslinks.browser.session import from_browser
from jslinks.login.state import Login
from jslinks.policy.access import Access
from jslinks.policy.scope import host
from jslinks.spiders.links import LinksSpider

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class RestoreLoginMiddleware:
    """Each start origin gets its own part of the login, and so does a twin that one redirects to."""

    def __init__(self, crawler: Crawler, login: Login, access: Access) -> None:
        self._crawler = crawler
        self._login = login
        self._access = access
        self._restored: set[str] = set()
        self._narrowed: list[tuple[Cookie, Cookie]] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = cast(LinksSpider, crawler.spider)
        if spider.saved_login is None:
            raise NotConfigured
        return cls(crawler, spider.saved_login, spider.access)

    def process_request(self, request: Request) -> None:
        cookies = self._crawler.get_downloader_middleware(CookiesMiddleware)
        jar = cookies.jars[None].jar if cookies else CookieJar()
        if len(self._restored) < len(self._access.origins):
            for home in self._access.origins - self._restored:
                self._restore(home, jar)
        if self._narrowed:
            self._drop_superseded(jar)

    def _restore(self, home: str, jar: CookieJar) -> None:
        self._restored.add(home)
        if stored := self._login.local_storage.get(home):
            self._access.local_storage[home] = dict(stored)
        name = host(home)
        for saved in self._login.cookies_for(home):
            # A cookie of a whole domain is narrowed to this host.
            cookie = from_browser({**saved, "domain": name})
            if home.startswith("http:") and name in _LOOPBACK:
                cookie.secure = False  # as browsers have it
            jar.set_cookie(cookie)
            if saved["domain"] != name:
                self._narrowed.append((cookie, from_browser(saved)))

    def _drop_superseded(self, jar: CookieJar) -> None:
        """When the site renews a cookie of its whole domain, the narrowed one must not be sent beside it."""
        by_domain = vars(jar)["_cookies"]  # a jar has no look-up, and may hold the cookies of many hosts
        for cookie, original in self._narrowed.copy():
            if original.name in by_domain.get(original.domain, {}).get(original.path, ()):
                self._narrowed.remove((cookie, original))
                with suppress(KeyError):
                    jar.clear(cookie.domain, cookie.path, cookie.name)
