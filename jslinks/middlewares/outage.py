"""Keeps an outage from using up a request's retries."""

from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.utils.misc import load_object

from jslinks.crawling.component import Component
from jslinks.crawling.context import context_of
from jslinks.crawling.requests import options_of, state_of
from jslinks.frontier.contract import TASK
from jslinks.frontier.dispatcher import is_leased

HOST_DOWN = "refused: its host stopped answering"

# A request that has met this many outages may be their cause, and is not sent again.
_MOST_OUTAGES = 5
_NO_SERVER_BEHIND_GATEWAY = 502


class OutageMiddleware(Component):
    """Sees a failure before the retry middleware does."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("RETRY_ENABLED"):
            raise NotConfigured
        self._outages = context_of(crawler).outages
        self._retries = crawler.settings.getint("RETRY_TIMES")
        names = crawler.settings.getlist("RETRY_EXCEPTIONS")
        self._passing_errors = tuple(map(load_object, names))

    def process_request(self, request: Request) -> None:
        state_of(request).sent_at = monotonic()
        if not options_of(request).is_outage_check and self._outages.has_given_up(request.url):
            raise IgnoreRequest(HOST_DOWN)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status in self._outages.failing_statuses or "dataloss" in response.flags:
            reached_server = response.status < _NO_SERVER_BEHIND_GATEWAY
            return await self._again_if_down(request, reached_server) or response
        is_fresh = {"cached", "reused"}.isdisjoint(response.flags)
        if is_leased(request) and is_fresh and response.status < 300:
            is_page = b"html" in (response.headers.get(b"Content-Type") or b"")
            self._outages.note_success(request.url, state_of(request).sent_at, is_page=is_page)
            if request.meta.get("retry_times"):
                self._outages.note_recovery(request.url)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, self._passing_errors):
            return None
        return await self._again_if_down(request, reached_server=False)

    async def _again_if_down(self, request: Request, reached_server: bool) -> Request | None:
        meta, state, outages = request.meta, state_of(request), self._outages
        if meta.get("dont_retry") or state.outages >= _MOST_OUTAGES:
            return None
        if is_leased(request) and not reached_server:
            outages.note_unreachable(request.url)
        # The host is checked before the last try and after it, as an outage may end between the two.
        retries_left = meta.get("max_retry_times", self._retries) - meta.get("retry_times", 0)
        if retries_left > 1:
            return None
        if not await outages.is_down(request.url):
            is_owed_a_round = not (retries_left or state.had_extra_tries) and outages.is_unsteady(request.url)
            if not is_owed_a_round:
                return None
            state.had_extra_tries = True
        if not is_leased(request) and not await outages.wait_until_up(request.url):
            return None
        state.outages += 1
        return request.replace(meta={**meta, "retry_times": 0, "skip_dupefilter_once": True})


class KnownPagesMiddleware(Component):
    """Notes a page of each host that is known to work.

    It runs before robots.txt is fetched, so that a job which is resumed during an outage waits for the host
    too.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._outages = context_of(crawler).outages

    def process_request(self, request: Request) -> None:
        if is_leased(request):
            self._outages.meet(request.meta[TASK])
