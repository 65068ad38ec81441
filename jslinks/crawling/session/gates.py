"""Finds the cookies that open a page which has turned the crawl away.

They are those that the page set itself, that other pages or links have set, or that a gate gives for an
answer. Each is tried on the URL, and counts only if the URL then shows something else.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import NamedTuple
from urllib.parse import urlsplit

from cachetools import LRUCache
from scrapy.crawler import Crawler

from jslinks.browser.job import GateAnswer
from jslinks.browser.rendering import META_KEY
from jslinks.crawling.context import CrawlContext
from jslinks.crawling.requests import side_request, try_download
from jslinks.crawling.session.answers import AnswerOption, names_gate
from jslinks.crawling.session.barriers import Arrival
from jslinks.crawling.session.cookies import PAGE_COOKIES, PageCookies, Source, page_cookies
from jslinks.login.signs import address, names_sign_in
from jslinks.middlewares.render import RenderMiddleware
from jslinks.model.urls import normalise, origin
from jslinks.policy.scope import Scope
from jslinks.policy.verdict import url_acts

GATE = "gate"
"""A `Source.names` that means: this URL sets its cookies only when its gate is answered."""

_MOST_ORIGINS = 1000
_MOST_BARRIERS = 1000
_MOST_HOPS = 5
_MOST_ANSWERS = 4
# How often one way may fail: on one barrier, on all of a site's unlikely barriers, and on all its barriers.
_TRIES_PER_BARRIER, _TRIES_IF_UNLIKELY, _MOST_TRIES = 2, 5, 30


class _Try(NamedTuple):
    cookies: list[Cookie]
    was_asked_for: bool


@dataclass
class _Site:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    first_met: LRUCache[str, str] = field(default_factory=lambda: LRUCache(_MOST_BARRIERS))
    """By a barrier's key, the URL that met it first."""
    proven: dict[str, list[Cookie]] = field(default_factory=dict)
    tries: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Failed tries, by (way, barrier's key). An empty key counts them over all barriers."""
    open_pages: int = 0
    opened_pages: int = 0


class Gates:
    def __init__(self, crawler: Crawler, context: CrawlContext, may_press: bool) -> None:
        self._crawler = crawler
        self._context = context
        self._session = context.session
        self._may_press = may_press
        self._sites: LRUCache[str, _Site] = LRUCache(_MOST_ORIGINS)

    def note_open_page(self, url: str) -> None:
        self._site(url).open_pages += 1

    def is_repeated(self, barrier: Arrival) -> bool:
        """Whether a URL with another path has met the same barrier."""
        path = address(barrier.url)
        return self._site(barrier.url).first_met.setdefault(barrier.key, path) != path

    async def open(self, barrier: Arrival, *, is_suspect: bool) -> list[Cookie] | None:
        """The cookies to ask for the URL again with, besides the crawl's; None if none help.

        A barrier `is_suspect` if a start URL or several URLs have met it. Any other gets fewer tries.
        """
        site = self._site(barrier.url)
        async with site.lock:
            if (proven := site.proven.get(barrier.key)) and proven != page_cookies(barrier.request).own:
                return self._use(barrier, _Try(proven, was_asked_for=False))
            for way in self._ways(barrier, is_suspect=is_suspect):
                most = _MOST_TRIES if is_suspect else _TRIES_IF_UNLIKELY
                if site.tries[way, barrier.key] >= _TRIES_PER_BARRIER or site.tries[way, ""] >= most:
                    continue
                async for attempt in self._attempts(barrier, way):
                    after = await self.show(barrier.url, PageCookies([*attempt.cookies], is_trial=True))
                    if after and barrier.is_opened_by(after, was_asked_for=attempt.was_asked_for):
                        return self._use(barrier, attempt)
                site.tries.update([(way, barrier.key), (way, "")])
        return None

    async def show(
        self, url: str, cookies: PageCookies, *, render: bool = True, form: str | None = None
    ) -> Arrival | None:
        """Ask for a URL outside the frontier. With a `form`, by POST."""
        request = side_request(url, render=render, dont_retry=form is not None)
        request.meta[PAGE_COOKIES] = cookies
        if form is not None:
            headers = {
                "Content-Type": "application/x-www-form-urlencoded",
                "Origin": origin(url),
                "Referer": url,
            }
            request = request.replace(method="POST", body=form, headers=headers)
        if not (response := await try_download(self._crawler, request)):
            return None
        return Arrival(response.request or request, response, self._context.policy.scope.is_internal)

    def _site(self, url: str) -> _Site:
        if (home := origin(url)) not in self._sites:
            self._sites[home] = _Site()
        return self._sites[home]

    def _use(self, barrier: Arrival, attempt: _Try) -> list[Cookie]:
        """A link's cookie holds for the crawl only once most pages have needed it."""
        site = self._site(barrier.url)
        site.opened_pages += 1
        if attempt.was_asked_for or site.opened_pages > max(site.open_pages, 1):
            self._session.adopt(attempt.cookies, barrier.url)
            if attempt.cookies and not page_cookies(barrier.request).is_trial:
                self._session.new_sources.append(
                    Source(self._session.secrets.hide(barrier.url), GATE, by_script=True, is_kept=True)
                )
        elif len(site.proven) < _MOST_BARRIERS:
            site.proven[barrier.key] = attempt.cookies
        return [*attempt.cookies]

    def _ways(self, barrier: Arrival, *, is_suspect: bool) -> list[str]:
        """The names of the ways that are worth trying, cheapest first."""
        has_set_cookies = bool(page_cookies(barrier.request).changed)
        is_dead_end = has_set_cookies and barrier.may_reload and not barrier.links
        comes_back = barrier.target is not None and address(barrier.target) == address(barrier.url)
        wants_reload = (
            barrier.is_refusal or is_dead_end or barrier.rendering.reloads or barrier.target == barrier.url
        )
        ways = ["own"] if has_set_cookies and wants_reload else []
        if is_suspect or barrier.is_refusal or barrier.is_plain_redirect:
            ways += ["gained"] if self._session.gained_since(barrier.request) else []
            ways += self._session.set_aside_for(barrier.url)
        if barrier.target:
            is_detour = origin(barrier.target) == origin(barrier.url) and not comes_back
            leads_to_gate = is_suspect and (is_detour or barrier.sends_along_own_address)
            leads_to_gate |= is_detour and names_gate(urlsplit(barrier.target).path)
        else:
            leads_to_gate = barrier.asks or (is_suspect and barrier.rendering.gesture_set_cookie)
        return [*ways, "walk"] if leads_to_gate else ways

    async def _attempts(self, barrier: Arrival, way: str) -> AsyncIterator[_Try]:
        own = page_cookies(barrier.request).own
        if way == "walk":
            async for cookies in self._walk(barrier):
                yield _Try(cookies, was_asked_for=True)
        elif way in ("own", "gained"):
            yield _Try(own if way == "own" else [], was_asked_for=True)
        elif cookies := self._session.set_aside_for(barrier.url).get(way, []):
            yield _Try(cookies, was_asked_for=False)

    async def _walk(self, barrier: Arrival) -> AsyncIterator[list[Cookie]]:
        """Go where the barrier leads, and give each answer that is offered there."""
        cookies = PageCookies([*page_cookies(barrier.request).own], is_trial=True)
        gate, has_new_cookies = await self._follow(barrier, barrier.url, cookies)
        if has_new_cookies and (gate is None or not gate.asks):
            yield cookies.own
        if gate is None or not (gate.has_few_links or gate is barrier or barrier.sends_along_own_address):
            return
        answers = await self._answers_of(gate, is_detour=gate is not barrier)
        for answer in answers[:_MOST_ANSWERS]:
            page_cookies(gate.request).own[:] = cookies.own
            if given := await self._answer(gate, answer, barrier):
                yield given.own

    async def _follow(self, shown: Arrival, start: str, cookies: PageCookies) -> tuple[Arrival | None, bool]:
        """The page where redirects end, unless they come back to `start`; and whether cookies were set."""
        has_new_cookies = False
        for _ in range(_MOST_HOPS):
            if not shown.target:
                return shown, has_new_cookies
            if shown.target == start or not self._may_request(shown.target, start):
                break
            reached = await self.show(shown.target, cookies, render=False)
            if reached and reached.extraction.scripted and (reached.has_few_links or reached.asks):
                await self._render(reached, None)
            has_new_cookies |= bool(cookies.changed)
            if reached is None:
                break
            shown = reached
        return None, has_new_cookies

    async def _answers_of(self, gate: Arrival, *, is_detour: bool) -> list[AnswerOption]:
        if gate.asks:
            if gate.has_form and not gate.rendering.rendered:
                await self._render(gate, None)
            if answers := gate.answers():
                return answers
        # A page that asks anything else is answered only in ways that send nothing, or by a plain link.
        links = [answer for answer in gate.answers() if answer.href] if is_detour else []
        sets_cookie = gate.rendering.gesture_set_cookie or (is_detour and b"cookie" in gate.response.body)
        labels = [
            *(answer.label for answer in gate.answers()),
            *(label for label, _ in gate.rendering.answers),
        ]
        others = [AnswerOption(label, "") for label in dict.fromkeys(labels) if label]
        return links + others if sets_cookie and gate.has_few_links else links

    async def _answer(self, gate: Arrival, answer: AnswerOption, barrier: Arrival) -> PageCookies | None:
        """Return the cookies that the answer gave, if any."""
        # With a session, the site could store an acceptance in the user's account.
        may_send = (
            gate.asks and answer in gate.answers() and (answer.declines or not self._context.access.signed_in)
        )
        before = PageCookies([*page_cookies(gate.request).own], is_trial=True)
        request: tuple[str, str, str] | None = ("GET", answer.href, "")
        if gate.rendering.rendered:
            pressed = Arrival(
                gate.request.replace(meta={**gate.request.meta, PAGE_COOKIES: before}), gate.response, bool
            )
            await self._render(pressed, GateAnswer(answer.label, may_send))
            request = pressed.rendering.answer_request
        if before.changed and (request is None or request[0] == "GET"):
            return before
        if request is None or not (url := normalise(request[1])):
            return None
        is_named = names_gate(f"{url} {request[2]}") or barrier.sends_along_own_address
        is_post = request[0] == "POST"
        if (is_post and not (may_send and is_named)) or not (may_send or answer.href):
            return None
        if not self._may_request(url, barrier.url, is_answer=may_send and is_named):
            return None
        reply = await self.show(url, before, render=False, form=request[2] if is_post else None)
        if before.changed or reply is None:
            return before if before.changed else None
        return before if (await self._follow(reply, barrier.url, before))[1] else None

    async def _render(self, shown: Arrival, answer: GateAnswer | None) -> None:
        renderer = self._crawler.get_downloader_middleware(RenderMiddleware)
        if renderer and (self._may_press or not answer):
            shown.rendering = await renderer.load(shown.request, shown.response, answer)
            shown.request.meta[META_KEY] = shown.rendering
            shown.clear_cache()
        elif answer:
            shown.rendering.answer_request = None

    def _may_request(self, url: str, start: str, *, is_answer: bool = False) -> bool:
        """Never a sign-in page, which may end the session. Only an answer may name an order: /reject."""
        login = self._session.login
        if (
            names_sign_in(url)
            or (login and login.is_sign_in_page(url))
            or self._context.policy.is_denied(url)
        ):
            return False
        return Scope("domain", [start]).is_internal(url) and (is_answer or not url_acts(url))
