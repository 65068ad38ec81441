"""Asks again for a page that turned the crawl away for want of a cookie, once that cookie is at hand."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from jslinks.config import Config
from jslinks.crawling import signals
from jslinks.crawling.component import Component
from jslinks.crawling.context import context_of
from jslinks.crawling.requests import options_of, state_of
from jslinks.crawling.session.barriers import Arrival
from jslinks.crawling.session.cookies import PAGE_COOKIES, PageCookies, Source, page_cookies
from jslinks.crawling.session.gates import GATE, Gates
from jslinks.crawling.session.sources import CookieSources
from jslinks.crawling.visit import Hint
from jslinks.frontier import Task
from jslinks.frontier.contract import PROBE, TASK
from jslinks.frontier.dispatcher import is_leased, with_url
from jslinks.frontier.scheduler import worker_of
from jslinks.model.urls import origin
from jslinks.policy.switches import is_switch

_MOST_GATES = 3
# A longer list of start URLs is there to be checked, and its redirects are what the user wants to see.
_FEW_STARTS = 10
_MOST_HOPS = 5


class GateMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._crawler = crawler
        self._context = context = context_of(crawler)
        self._starts = {start.url for start in context.starts}
        self._start_of = {origin(start.url): start.url for start in reversed(context.starts)}
        self._gates = Gates(crawler, context, may_press=Config.from_settings(crawler.settings).explore)
        self._sources = CookieSources(context.session, self._visit)

    async def process_request(self, request: Request) -> Request | None:
        worker = worker_of(self._crawler)
        if not (worker and is_leased(request)) or options_of(request).is_anonymous:
            return None
        task: Task = request.meta[TASK]
        is_link = task.referrer and Hint.START not in task.hints and not state_of(request).gates_passed
        if is_link and not self._context.access.signed_in:
            page_cookies(request).is_apart = is_switch(task.url, task.referrer or "")
        if not worker.is_kept:
            return None
        if Hint.START in task.hints:
            await self._sources.begin(worker, task.url)
        if self._context.policy.scope.is_internal(task.url):
            home = origin(task.url)
            await self._sources.enter(worker, home, task.hints.get(Hint.ROOT) or self._start_of.get(home))
        # The secret in its URL may be one of the cookies that have only now been set.
        url = self._context.session.secrets.reveal(request.url)
        return with_url(request, url) if url != request.url else None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (is_leased(request) and (worker := worker_of(self._crawler))):
            return response
        task: Task = request.meta[TASK]
        self._context.session.secrets.learn_storage(origin(task.url))
        await self._sources.save(worker)
        scope = self._context.policy.scope
        is_page = task.hints.keys().isdisjoint((Hint.CHECK, Hint.READ, PROBE))
        is_own = Hint.START in task.hints or scope.is_internal(task.url)
        if not (is_page and is_own) or state_of(request).gates_passed >= _MOST_GATES:
            return response
        shown = Arrival(
            request, response, lambda url: scope.is_internal(url) or origin(url) == origin(task.url)
        )
        # A gate may stand inside the site's own menus, but so does every notice about cookies.
        may_be_gate = Hint.START in task.hints and shown.rendering.gesture_set_cookie and shown.asks
        again = await self._pass(shown, task) if shown.is_barrier or may_be_gate else None
        await self._sources.save(worker)
        if again is None and shown.is_page and not page_cookies(request).own:
            self._gates.note_open_page(task.url)
        return again or response

    async def _pass(self, barrier: Arrival, task: Task) -> Request | None:
        if barrier.extraction.redirect and (again := await self._go_back(barrier, task)):
            return again
        if page_cookies(barrier.request).is_apart and barrier.target and not barrier.sends_along_own_address:
            return None  # that is how a switch answers
        is_suspect = self._gates.is_repeated(barrier) or self._is_suspect(barrier, task)
        if (is_suspect or barrier.is_refusal or barrier.is_plain_redirect) and (
            worker := worker_of(self._crawler)
        ):
            await self._sources.catch_up(worker, origin(task.url))
        if (cookies := await self._gates.open(barrier, is_suspect=is_suspect)) is not None:
            return self._again(barrier.request, PageCookies(cookies))
        if barrier.is_page and barrier.asks and (answers := barrier.answers()):
            state_of(barrier.request).is_gated = barrier.links <= {answer.href for answer in answers}
        return None

    def _is_suspect(self, barrier: Arrival, task: Task) -> bool:
        if Hint.START in task.hints:
            return len(self._starts) <= _FEW_STARTS or barrier.sends_along_own_address
        if not barrier.target:
            return Hint.COOKIE in task.hints
        if page_cookies(barrier.request).changed:
            return barrier.target == barrier.url or barrier.sends_along_own_address
        leads_home = barrier.target in self._starts or barrier.target == f"{origin(task.url)}/"
        return leads_home or barrier.sends_along_own_address or Hint.COOKIE in task.hints

    async def _go_back(self, barrier: Arrival, task: Task) -> Request | None:
        """A link may set a cookie and lead back to a page that is done, and was a gate then.

        The frontier would not fetch that page again, so it is fetched in the link's place.
        """
        target, state = barrier.target or "", page_cookies(barrier.request)
        came_from = self._context.session.secrets.hide_in_url(target)
        is_loop = came_from in task.hints.get(Hint.VIA, "").split()
        if is_loop and not (state.changed or Hint.COOKIE in task.hints):
            return None
        if not (is_loop or (state.own and (came_from == task.referrer or target in self._starts))):
            return None
        if target == barrier.url or not (
            before := await self._gates.show(target, PageCookies(is_trial=True))
        ):
            return None
        if is_loop and before.is_page:
            return self._again(barrier.request, PageCookies(), target)
        cookies = await self._gates.open(before, is_suspect=True) if before.is_barrier else None
        return None if cookies is None else self._again(barrier.request, PageCookies(cookies), target)

    def _again(self, request: Request, cookies: PageCookies, url: str | None = None) -> Request:
        self._crawler.signals.send_catch_log(signals.gate_passed)
        self._crawler.stats.inc_value("jslinks/gates_passed")
        cookies.opens_session = page_cookies(request).opens_session
        state = state_of(request)
        state.gates_passed += 1
        state.was_sent_back |= url is not None
        again = request.replace(meta={**request.meta, PAGE_COOKIES: cookies, "dont_cache": True})
        return with_url(again, url or request.url)

    async def _visit(self, source: Source) -> None:
        url: str | None = self._context.session.secrets.reveal(source.url)
        # Where the source is not known, it is the start URL or a page that this redirects to.
        for _ in range(1 if source.names else _MOST_HOPS):
            if url and origin(url) == origin(source.url):
                cookies = PageCookies(opens_session=source.is_kept)
                shown = await self._gates.show(url, cookies, render=source.by_script)
                if shown and shown.is_barrier and source.names == GATE:
                    await self._gates.open(shown, is_suspect=True)
                url = shown.extraction.redirect if shown else None
