"""Decides which cookies hold for the whole crawl.

A link may switch the language or the view by a cookie, and must not change the pages that are fetched after
it. So a preference that a followed link sets holds for that page alone. It is set aside, and is tried where
a page turns the crawl away.
"""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from cachetools import FIFOCache, LRUCache
from scrapy import Request
from scrapy.http.cookies import CookieJar
from scrapy.http.request import NO_CALLBACK

from jslinks.browser.session import BrowserCookie, Cookies, from_browser, is_given, jar_domain, mark_given
from jslinks.crawling.session.jar import new_jar
from jslinks.crawling.session.secrets import Secrets, is_random, names_secret
from jslinks.crawling.visit import Hint
from jslinks.frontier.contract import PROBE, TASK
from jslinks.login.state import Login
from jslinks.model.urls import origin
from jslinks.policy.access import Access
from jslinks.policy.scope import host

PAGE_COOKIES = "jslinks_page_cookies"
"""Request meta: its `PageCookies`."""

Setter = Literal["page", "redirect", "script"]

_MOST_HOSTS = 1000
_MOST_NAMES_ASIDE = 6
_MOST_VALUES_ASIDE = 3
_PREFERENCE = re.compile(r"lang|locale|lng|i18n|view|mobile|device|layout|skin|theme|currency", re.IGNORECASE)
_SWITCHING_PATH = re.compile(
    r"lang|locale|mobile|desktop|lite\b|text.?only|print|contrast|switch|toggle|^/[a-z]{1,2}(?:-[a-z]{2})?(?:/|$)",
    re.IGNORECASE,
)
_LANGUAGE_TAG = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2})?")


@dataclass
class PageCookies:
    """Which cookies one request gets, and what becomes of those that it sets."""

    own: list[Cookie] = field(default_factory=list)
    """They hold for this request and its page, over those of the crawl."""
    opens_session: bool = False
    """What it sets holds for the crawl, as a start page's cookies do."""
    is_trial: bool = False
    """It only tries cookies out, so what it sets is not set aside."""
    is_apart: bool = False
    """It switches the language or view. It gets none of the crawl's cookies, lest the site store that."""
    sent: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    """The names of the cookies that its response or its scripts have set to something new."""


class Source(NamedTuple):
    """A URL that sets cookies, for another process to get them from."""

    url: str
    names: str
    by_script: bool
    is_kept: bool


def page_cookies(request: Request) -> PageCookies:
    if PAGE_COOKIES not in request.meta:
        task = request.meta.get(TASK)
        # A request with a callback and no task is a subclass's own, such as one that signs in.
        opens = Hint.START in task.hints if task else request.callback is not NO_CALLBACK
        request.meta[PAGE_COOKIES] = PageCookies(opens_session=opens)
    state: PageCookies = request.meta[PAGE_COOKIES]
    return state


class Session:
    def __init__(self, access: Access, login: Login | None, header_cookies: dict[str, str]) -> None:
        self.login = login
        self.jar = new_jar(access.origins)
        self.secrets = Secrets(access, login, header_cookies)
        self.new_sources: list[Source] = []
        self._access = access
        self._header_cookies = header_cookies
        self._restored: set[str] = set()
        self._aside: LRUCache[str, FIFOCache[str, list[list[Cookie]]]] = LRUCache(_MOST_HOSTS)

    def add_header(self, request: Request) -> None:
        self._restore()
        state = page_cookies(request)
        jar = self._jar_with(state.own, self._jar_for(state)) if state.own else self._jar_for(state)
        state.sent, state.changed = _add_header(request, jar), set()

    def gained_since(self, request: Request) -> set[str]:
        """The names of the cookies that other pages have added for this request since it was sent."""
        state = page_cookies(request)
        return _add_header(Request(request.url), self.jar) - state.sent - state.changed

    def for_page(self, request: Request) -> Cookies:
        """The browser's side of this request's cookies."""

        def take(cookies: Iterable[Cookie]) -> None:
            self.take(cookies, request, "script")

        state = page_cookies(request)
        return Cookies(self._jar_for(state).jar, self._access.origins, state.own, take)

    def take(self, cookies: Iterable[Cookie], request: Request, setter: Setter) -> None:
        state, aside = page_cookies(request), list[Cookie]()
        kept: list[str] = []
        for cookie in cookies:
            current = self._current(cookie, request.url)
            is_same = current is not None and current.value == cookie.value and not state.is_apart
            state.own[:] = [other for other in state.own if _key(other) != _key(cookie)]
            if not is_same:
                state.changed.add(cookie.name)
            if is_same or self._holds_for_crawl(cookie, current, request, setter):
                self._keep(cookie, current)
                if current is None:
                    kept.append(cookie.name)
            else:
                aside.append(cookie)
        state.own += aside
        if kept:
            self._note_source(request, kept, setter, is_kept=True)
        if aside and not state.is_trial and self._set_aside(request.url, aside):
            self._note_source(request, [cookie.name for cookie in aside], setter, is_kept=False)

    def adopt(self, cookies: Iterable[Cookie], url: str) -> None:
        """Let cookies that have opened this URL hold for the whole crawl."""
        for cookie in cookies:
            self._keep(cookie, self._current(cookie, url))

    def set_aside_for(self, url: str) -> dict[str, list[Cookie]]:
        """The groups of cookies that links of this host have set, each under a lasting name."""
        return {
            f"{names} {place}": cookies
            for names, groups in dict(self._aside.get(host(url)) or {}).items()
            for place, cookies in enumerate(groups)
        }

    def _jar_for(self, state: PageCookies) -> CookieJar:
        return new_jar() if state.is_apart else self.jar

    def _jar_with(self, own: Iterable[Cookie], base: CookieJar) -> CookieJar:
        jar = new_jar(self._access.origins)
        for cookie in (*base, *own):
            jar.set_cookie(copy(cookie))
        return jar

    def _restore(self) -> None:
        """Put the user's cookies and storage in place for each origin that has come to be trusted."""
        if len(self._restored) == len(self._access.origins):
            return
        for home in self._access.origins - self._restored:
            self._restored.add(home)
            given: list[BrowserCookie] = [
                {"name": name, "value": value, "secure": home.startswith("https:")}
                for name, value in self._header_cookies.items()
            ]
            if self.login:
                given = [*self.login.cookies_for(home), *given]
                if stored := self.login.local_storage.get(home):
                    self._access.local_storage[home] = dict(stored)
            for saved in given:
                # A cookie of a whole domain is narrowed to this host.
                self.jar.set_cookie(mark_given(from_browser({**saved, "domain": host(home)})))

    def _current(self, cookie: Cookie, url: str) -> Cookie | None:
        """The crawl's cookie that this one would replace. One that the user gave is narrowed to its host."""
        by_domain = vars(self.jar.jar)["_cookies"]  # a jar has no look-up, and may hold many hosts' cookies
        same, narrowed = (
            by_domain.get(domain, {}).get(cookie.path, {}).get(cookie.name)
            for domain in (cookie.domain, jar_domain(host(url)))
        )
        return same or (narrowed if narrowed and is_given(narrowed) else None)

    def _holds_for_crawl(
        self, cookie: Cookie, current: Cookie | None, request: Request, setter: Setter
    ) -> bool:
        state, value = page_cookies(request), cookie.value or ""
        if state.is_apart:
            return False
        if current and is_given(current) and origin(request.url) not in self._access.origins:
            return False  # a server on another port uses the same name
        if names_secret(cookie.name) or is_random(value):
            # A signed cookie looks like a token, and may be what a link to another language changes.
            return setter != "redirect" or state.opens_session or self._access.signed_in
        if state.opens_session:
            return (
                current is None or request.meta.get(TASK) is None or not _is_preference(cookie, request.url)
            )
        return setter != "redirect" and not (state.is_trial or current or _is_preference(cookie, request.url))

    def _keep(self, cookie: Cookie, current: Cookie | None) -> None:
        self.secrets.learn_cookie(cookie)
        if not (current and is_given(current)):
            self.jar.set_cookie(cookie)
            return
        homes = {jar_domain(host(home)) for home in self._access.origins}
        spanned = {name for name in homes if cookie.domain_specified and f".{name}".endswith(cookie.domain)}
        for name in spanned | {current.domain}:
            renewed = mark_given(copy(cookie))
            renewed.domain, renewed.domain_specified = name, False
            self.jar.set_cookie(renewed)

    def _set_aside(self, url: str, cookies: list[Cookie]) -> bool:
        """Keep cookies that a link has set, to try at a barrier. Return whether a group was added."""
        for cookie in cookies:
            self.secrets.learn_cookie(cookie)
        by_names = self._aside.setdefault(host(url), FIFOCache(_MOST_NAMES_ASIDE))
        names = " ".join(sorted(cookie.name for cookie in cookies))
        groups = by_names.setdefault(names, [])
        if any(_values(group) == _values(cookies) for group in groups):
            return False
        if len(groups) == _MOST_VALUES_ASIDE:
            groups[-1] = cookies
            return False
        groups.append(cookies)
        return True

    def _note_source(self, request: Request, names: list[str], setter: Setter, *, is_kept: bool) -> None:
        if (task := request.meta.get(TASK)) and task.hints.keys().isdisjoint((Hint.CHECK, PROBE)):
            self.new_sources.append(Source(task.url, " ".join(sorted(names)), setter == "script", is_kept))


def _is_preference(cookie: Cookie, url: str) -> bool:
    """Whether it names a language or a view, or repeats a choice that the URL makes."""
    value, parts = unquote(cookie.value or ""), urlsplit(unquote(url))
    is_echo = bool(parts.query) or value.lower() in f"{parts.path}/{parts.fragment}".lower().split("/")
    is_named = _PREFERENCE.search(cookie.name) or _SWITCHING_PATH.search(parts.path)
    return is_echo or bool(is_named or _LANGUAGE_TAG.fullmatch(value))


def _add_header(request: Request, jar: CookieJar) -> set[str]:
    """Return the names of the cookies in it."""
    request.headers.pop(b"Cookie", None)
    jar.add_cookie_header(request)
    header = (request.headers.get(b"Cookie") or b"").decode(errors="replace")
    return {pair.partition("=")[0] for pair in header.split("; ") if pair}


def _key(cookie: Cookie) -> tuple[str, str, str]:
    return cookie.domain, cookie.path, cookie.name


def _values(cookies: list[Cookie]) -> dict[str, str | None]:
    return {cookie.name: cookie.value for cookie in cookies}
