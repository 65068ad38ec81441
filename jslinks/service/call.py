"""One caller's page: fetched, followed through its redirects and rendered, in a session of its own."""

from html import escape

from scrapy.exceptions import CloseSpider
from scrapy.http import TextResponse

from jslinks.crawling import failures
from jslinks.crawling.credentials import basic_authorization, parse_cookies
from jslinks.crawling.requests import Caller, options_of
from jslinks.crawling.session.jar import new_jar
from jslinks.crawling.starts import parse_start
from jslinks.crawling.visit import MAX_REDIRECTS, Visit
from jslinks.errors import InputError
from jslinks.extract.headers import REDIRECTS
from jslinks.frontier import Task
from jslinks.middlewares import private
from jslinks.model.record import Record
from jslinks.model.urls import normalise, origin
from jslinks.policy.access import Access
from jslinks.policy.addresses import is_private
from jslinks.policy.follow import FollowPolicy, explain
from jslinks.policy.scope import Scope, host
from jslinks.policy.verdict import url_acts
from jslinks.service.errors import BadCall, CallError, PageFailed, Refused, TimedOut
from jslinks.service.orders import LinksOrder, PageOrder
from jslinks.service.spider import ServiceSpider

_PRIVATE = "it is a private address, and the server was started without --allow-private"
# Any other header may be a secret, and goes to the page's origin alone.
_OPEN_HEADERS = ("User-Agent", "Accept-Language", "Accept", "Referer")
_TRANSPORT_HEADERS = (
    *("Accept-Encoding", "Connection", "Content-Length", "Host", "Keep-Alive", "Proxy-Authorization", "Te"),
    *("Transfer-Encoding", "Upgrade"),
)
# The browser stops this much of the timeout early, so that what it has found still reaches the caller.
_RESERVE = 0.1
_MOST_RESERVED_SECONDS = 2


class ServiceCall:
    def __init__(self, spider: ServiceSpider, order: PageOrder) -> None:
        try:
            self._start = parse_start(order.url)
        except InputError as error:
            raise BadCall(f"url: {error}") from None
        self._spider, self._order = spider, order
        given = {name: value for name, value in order.headers.items() if name not in _TRANSPORT_HEADERS}
        self._cookies = parse_cookies(given.pop("Cookie", ""))
        self._open_headers = {name: given.pop(name) for name in _OPEN_HEADERS if name in given}
        self._access = Access(
            {origin(self._start.url)},
            basic_authorization([self._start], spider.settings) | given,
            signed_in=self._start.user is not None,
            private=spider.access.private,
        )
        self._wants_links = isinstance(order, LinksOrder)
        explore = order.explore if isinstance(order, LinksOrder) else False
        self._caller = Caller(self._access, wait=order.wait, wants_images=order.images)
        self._meta = {
            "cookiejar": new_jar(),
            "download_timeout": 2 * order.timeout,  # The queue enforces the call's timeout.
            "jslinks_explore": spider.config.explore if explore is None else explore,
            "jslinks_html": not self._wants_links,
        }

    async def visit(self, deadline: float) -> Visit:
        """The visit of the page in which the URL ends."""
        reserve = min(self._order.timeout * _RESERVE, _MOST_RESERVED_SECONDS)
        self._caller.deadline = deadline - reserve
        task = Task(_with_fragment(self._start.url, self._order.url), 0, None, {})
        visit = await self._fetch(task)
        if self._start.fallback and visit.record["error"] in failures.NO_HTTPS:
            visit = await self._fetch(Task(task.url.replace("https", "http", 1), 0, None, {}))
        for _ in range(MAX_REDIRECTS + 1):
            if not visit.response:
                raise _download_error(visit.task.url, visit.record["error"] or "")
            if not (target := self._destination(visit)):
                return visit
            visit = await self._fetch(Task(target, 0, visit.task.url, {}))
        raise PageFailed(f"{self._start.url} redirects in a loop, or more than {MAX_REDIRECTS} times")

    async def _fetch(self, task: Task) -> Visit:
        if not self._access.private and is_private(host(task.url)):
            return Visit.failed(task, private.REFUSED)
        request = self._spider.request_for(task)
        request.meta.update(self._meta)
        options_of(request).caller = self._caller
        request.headers.update(self._open_headers)
        if origin(task.url) in self._access.origins:
            request.headers.update(self._access.headers)
            request = request.replace(cookies=self._cookies)
            self._cookies = {}  # from here on the jar has them
        try:
            response = await self._spider.crawler.engine.download_async(request)
        except CloseSpider:
            raise
        except Exception as error:
            return Visit.failed(task, failures.describe(error))
        return Visit.of(response)

    def _destination(self, visit: Visit) -> str | None:
        """Where the visitor is sent on to. /links follows only HTTP redirects."""
        target = None if self._wants_links else visit.moved_to(self._order.wait)
        if visit.redirect:
            target = _with_fragment(visit.redirect, visit.task.url)
        elif not target or target == visit.task.url or not target.startswith("http") or url_acts(target):
            return None  # The page has content of its own, which is then the answer.
        if not target.startswith(("http://", "https://")):
            raise PageFailed(
                f"{visit.task.url} redirects to {target[:200]}, which is not an http or https URL"
            )
        if url_acts(target):
            raise Refused(f"{visit.task.url} redirects to {target}, which may change the site")
        return target


def html_of(visit: Visit) -> str:
    """The page after its scripts ran. A page that has none is as it was sent."""
    url, response, limits = visit.task.url, visit.response, visit.record["limits"]
    if "script_hung" in limits:
        raise TimedOut(f"a script of {url} did not end within the timeout")
    if visit.rendering.html is None:
        _check_rendered(visit)
    if visit.is_error_page or visit.record["status"] in REDIRECTS:
        raise PageFailed(f"{url} answered HTTP {visit.record['status']}")
    if "cut_off" in limits:
        raise PageFailed(f"cannot fetch {url}: the response was cut off")
    if visit.rendering.html is not None:
        return visit.rendering.html
    if visit.rendering.rendered:
        raise PageFailed(f"{url} is too large once its scripts have run")
    if not isinstance(response, TextResponse) or "download_stopped" in response.flags:
        raise PageFailed(f"{url} is not a page, but {visit.record['content_type'] or 'of an unknown type'}")
    return response.text if visit.extraction.is_html else f"<pre>{escape(response.text, quote=False)}</pre>"


def record_of(visit: Visit) -> Record:
    """The record that a crawl from this page would write for it."""
    if not visit.rendering.rendered:
        _check_rendered(visit)
    caller = visit.response and visit.response.request and options_of(visit.response.request).caller
    assert caller
    policy = FollowPolicy(Scope("host", [visit.task.url]), caller.access)
    visit.merge(policy.scope.is_internal)
    for merged in visit.merged:
        merged.link["skipped"] = policy.skip_reason(merged, visit.task.url)
        explain(merged.link)
    return visit.record


def _check_rendered(visit: Visit) -> None:
    url, rendering = visit.task.url, visit.rendering
    if "timeout" in rendering.limits:
        raise TimedOut(f"{url} did not finish loading in the browser within the timeout")
    if rendering.error:
        raise PageFailed(f"{url} was {rendering.error}")


def _download_error(url: str, cause: str) -> CallError:
    if cause.startswith("refused: "):
        return Refused(
            f"{url} is refused: {_PRIVATE if cause == private.REFUSED else cause.partition(': ')[2]}"
        )
    return (TimedOut if cause == "timed out" else PageFailed)(f"cannot fetch {url}: {cause}")


def _with_fragment(url: str, earlier: str) -> str:
    """A crawl drops fragments that are no routes, but a caller's may tell the page what to show."""
    fragment = earlier.strip().partition("#")[2]
    return (fragment and "#" not in url and normalise(f"{url}#{fragment}", keep_fragment=True)) or url
