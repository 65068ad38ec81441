"""The `links` spider: one record, with its links, for each URL that the frontier leases."""

from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from jslinks.config import Config, pattern
from jslinks.crawling import content, failures, site_files
from jslinks.crawling.absence import is_not_found
from jslinks.crawling.cache import prepare_cache
from jslinks.crawling.context import CrawlContext
from jslinks.crawling.credentials import basic_authorization, names_credential, parse_cookies, parse_headers
from jslinks.crawling.feeds import prepare_feeds
from jslinks.crawling.outages import Outages
from jslinks.crawling.probes import ANONYMOUS, LOAD, Probes, is_wanted_again
from jslinks.crawling.referers import referer
from jslinks.crawling.requests import OPTIONS, RequestOptions, state_of
from jslinks.crawling.session.cookies import Session
from jslinks.crawling.session.redaction import hide_in_visit
from jslinks.crawling.starts import Start, parse_start, read_starts
from jslinks.crawling.visit import Hint, Visit
from jslinks.crawling.wiring import check_types, fit, wire
from jslinks.errors import InputError, choice, nearest
from jslinks.extract.headers import REDIRECTS
from jslinks.frontier.contract import PROBE, TASK, UNLIMITED_DEPTH, Task, address_in
from jslinks.login.state import read_login
from jslinks.model.merge import Merged, merge
from jslinks.model.sighting import Readable
from jslinks.model.urls import extension, origin, without_fragment
from jslinks.policy.access import Access
from jslinks.policy.addresses import is_private
from jslinks.policy.follow import CHECKS, FollowPolicy
from jslinks.policy.scope import SCOPES, Scope, host, site

ARGUMENTS = (
    "url",
    "url_file",
    "scope",
    "allow",
    "deny",
    "whole",
    "depth",
    "order",
    "headers",
    "login",
    "check",
    "content",
)


class LinksSpider(Spider):
    """docs/options.md explains the arguments, and docs/architecture.md the methods to override.

    A subclass's class attribute gives an argument another default, or declares a further argument.
    """

    name = "links"
    default_feed: ClassVar[bool] = True
    """Whether a crawl that names no feed writes one all the same."""
    stores_records: ClassVar[bool] = True
    """Whether a job keeps each page's record, or only the other items."""

    url = ""
    url_file = ""
    scope = "host"
    allow = ""
    deny = ""
    whole = ""
    depth: str | int = ""
    order = "bfs"
    headers: str | Mapping[str, str] = ""
    login = ""
    check = "none"
    content = ""

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        for key in arguments:
            # Scrapyd adds `_job` and `_version`.
            if not key.startswith("_") and not (hasattr(type(self), key) or key == "start_urls"):
                meant = nearest(key.lower(), ARGUMENTS)
                advice = f"did you mean {meant}?" if meant else f"the arguments are {', '.join(ARGUMENTS)}"
                raise InputError(f"unknown argument {key!r}; {advice}")
        super().__init__(name, **arguments)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        wire(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.configure(crawler.settings)
        return spider

    def configure(self, settings: BaseSettings) -> None:
        """Read the arguments. The settings can still be changed."""
        check_types(settings)
        fit(settings, config := Config.from_settings(settings))
        self.order = choice("order", self.order, ("bfs", "dfs"))
        self.content = self.content and choice("content", self.content, content.FORMATS)
        self.max_depth = _max_depth(str(self.depth).strip() or settings.getint("DEPTH_LIMIT") or "")
        self.starts = list({start.url: start for start in self.read_starts()}.values())
        urls = [start.url for start in self.starts]
        headers = basic_authorization(self.starts, settings) | parse_headers(self.headers or {})
        keeps_cookies = settings.getbool("COOKIES_ENABLED")
        header_cookies = parse_cookies(headers.pop("Cookie", "")) if keeps_cookies else {}
        self.saved_login = read_login(self.login, urls, keeps_cookies) if self.login else None
        self.cookies = (self.saved_login.cookie_values if self.saved_login else {}) | header_cookies
        self.access = Access(
            set(map(origin, urls)), headers, private=any(is_private(host(url)) for url in urls)
        )
        self.access.signed_in = bool(self.saved_login or self.cookies) or names_credential(headers)
        self.policy = FollowPolicy(
            Scope(choice("scope", self.scope, SCOPES), urls),
            self.access,
            pattern("allow", self.allow) if self.allow else None,
            pattern("deny", self.deny) if self.deny else None,
            choice("check", self.check, CHECKS),
            config.allow_writes,
        )
        self.access.withheld = self.policy.is_denied
        storage = self.saved_login.local_storage if self.saved_login else {}
        prepare_cache(settings, {**headers, **self.cookies, **storage})
        self.probes = Probes(self.crawler, self.policy)
        self.context = CrawlContext(
            starts=self.starts,
            max_depth=self.max_depth,
            whole=pattern("whole", self.whole) if self.whole else None,
            stores_records=self.stores_records,
            access=self.access,
            policy=self.policy,
            session=Session(self.access, self.saved_login, header_cookies),
            outages=Outages(self.crawler, config.outage_seconds, self.policy.scope.is_internal),
            probes=self.probes,
            is_inspected=type(self).inspect is not LinksSpider.inspect,
            skip_reason=self.skip_reason,
        )
        self._failed_starts = 0
        feed_name = f"{self.name}-{site(origin(urls[0]))}" if urls else self.name
        prepare_feeds(settings, feed_name if self.default_feed else None)

    def read_starts(self) -> list[Start]:
        """Where the crawl starts. These URLs set its scope, and get its credentials."""
        typed = [line for line in self.url.split("\n") if line.strip()] or self.start_urls
        starts = [*map(parse_start, typed), *(read_starts(self.url_file) if self.url_file else ())]
        if not starts:
            raise InputError("no start URL; give -a url=https://example.com or -a url_file=FILE")
        return starts

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the scheduler seeds the frontier from `start_tasks`."""
        return
        yield

    def start_tasks(self) -> Iterator[Task]:
        for start in self.starts:
            hints: dict[str, str] = {Hint.START: "1"}
            if start.fallback:
                hints[Hint.FALLBACK] = "1"
            if extension(start.url) in ("gz", "txt"):
                hints[Hint.READ] = "data"  # a sitemap
            yield Task(self.context.session.secrets.hide(start.url), 0, None, hints)

    def take_up(self, task: Task) -> None:
        """If a task's start URL redirected, in this process or another, widen the scope to its target."""
        hints = task.hints
        if Hint.ROOT in hints:
            self.policy.scope.add(hints[Hint.ROOT])
        if Hint.ROOT in hints or Hint.START in hints:
            self._trust_twin(hints.get(Hint.ROOT, task.url))

    def request_for(self, task: Task) -> Request:
        hints, reveal = task.hints, self.context.session.secrets.reveal
        is_anonymous = hints.get(PROBE) == ANONYMOUS
        options = RequestOptions(
            body="none" if Hint.CHECK in hints and Hint.EMBEDDED not in hints else "document",
            expected=cast("Readable | None", hints.get(Hint.READ)),
            loaded_by=hints.get(Hint.PAGE),
            shell=reveal(hints[Hint.SHELL]) if Hint.SHELL in hints else None,
            is_wanted_again=is_wanted_again(task),
            is_anonymous=is_anonymous,
        )
        meta: dict[str, Any] = {
            TASK: task,
            "verbatim_url": True,
            "dont_redirect": True,
            "handle_httpstatus_all": True,
            "download_fail_on_dataloss": False,
            OPTIONS: options,
            # A subclass may ask for `rendered(visit.response)`.
            "jslinks_html": bool(self.content) or type(self) is not LinksSpider,
        }
        if Hint.CHECK in hints or Hint.READ in hints:
            meta["jslinks_render"] = False
        if hints.get(PROBE) == LOAD:
            meta["jslinks_explore"] = False
        if is_anonymous:
            meta.update(jslinks_render=False, dont_merge_cookies=True, dont_cache=True)
        headers = {"Accept": "*/*"} if Hint.READ in hints or Hint.EMBEDDED in hints else {}
        if Hint.PAGE in hints and (sent := referer(hints[Hint.PAGE], task.url)):
            headers["Referer"] = sent
        elif task.referrer and origin(task.referrer) == origin(task.url):
            headers["Referer"] = without_fragment(task.referrer)
        return Request(
            address_in(task) if is_anonymous else reveal(address_in(task)),
            self._parse_probe if PROBE in hints else self.parse,
            headers=headers,
            meta=meta,
            dont_filter=True,
            errback=self.failed,
        )

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        visit = Visit.of(response)
        hide_in_visit(visit, self.context.session.secrets)
        if Hint.START in visit.task.hints:
            self._arrive(visit)
            if self._reads_sitemaps(visit):
                visit.tasks.append(site_files.first_probe(visit.task))
        elif await is_not_found(visit, self.probes):
            visit.record["not_found"] = True
        if self.content:
            visit.record["content"] = content.content_of(visit, self.content)
        await self.inspect(visit)
        yield visit.item()

    async def failed(self, failure: Failure) -> AsyncIterator[Any]:
        assert failure.value is not None
        if isinstance(failure.value, CloseSpider):
            raise failure.value
        task: Task = failure.request.meta[TASK]  # type: ignore[attr-defined]
        visit = Visit.failed(task, error := failures.describe(failure.value))
        if PROBE in task.hints:
            await self._finish_probe(visit)
            return
        if self.content:
            visit.record["content"] = None
        if error == failures.TOO_LARGE:
            visit.limit("size")
        if Hint.FALLBACK in task.hints and error in failures.NO_HTTPS:
            visit.tasks.append(Task(task.url.replace("https", "http", 1), 0, None, {Hint.START: "1"}))
        elif Hint.START in task.hints:
            self._start_failed(task, error)
        await self.inspect(visit)
        yield visit.item()

    async def inspect(self, visit: Visit) -> None:
        """Override this to see each visit, and to change its `record`, `sightings` or `tasks`."""

    def skip_reason(self, merged: Merged, visit: Visit) -> str | None:
        """Why a link is not followed, or None if it is."""
        reason = self.policy.skip_reason(merged, visit.task.url)
        if not reason and self.saved_login and self.saved_login.is_sign_in_page(merged.link["url"]):
            return "login"  # some sign-in pages end the session as they load
        return reason

    async def _parse_probe(self, response: Response) -> None:
        """A probe is no page of the crawl, so a subclass's `parse` does not see it."""
        visit = Visit.of(response)
        hide_in_visit(visit, self.context.session.secrets)
        await self._finish_probe(visit)

    async def _finish_probe(self, visit: Visit) -> None:
        found = site_files.next_tasks(visit, self.probes)
        await self.probes.finish(visit, found, self.context.session.secrets)

    def _arrive(self, visit: Visit) -> None:
        """Take note of where a start URL led."""
        task, status, scope = visit.task, visit.record["status"] or 0, self.policy.scope
        via, request = visit.via, visit.response and visit.response.request
        if visit.redirect:
            target = merge(visit.sightings[:1], scope.is_internal)[0]
            if reason := "loop" if visit.is_redirect_loop else self.policy.refusal(target):
                self._start_failed(task, f"its redirect to {visit.redirect} is not followed ({reason})")
        elif visit.is_error_page or status in REDIRECTS:
            self._start_failed(task, f"HTTP {status}")
        elif via and not scope.is_internal(task.url) and visit.asks_password:
            self._start_failed(task, f"it leads to a sign-in page on {host(task.url)}")
        elif via and not (request and state_of(request).was_sent_back):
            scope.add(task.url)
            visit.task = replace(task, hints={**task.hints, Hint.ROOT: task.url})

    def _reads_sitemaps(self, start: Visit) -> bool:
        """A crawl with a `depth` reads none, since a sitemap does not say how deep its pages are."""
        scope = self.policy.scope
        is_site = start.extraction.is_html and not start.redirect and scope.is_internal(start.task.url)
        return is_site and scope.mode != "page" and self.max_depth is None

    def _trust_twin(self, url: str) -> None:
        """Credentials follow a start URL to https and to or from `www.`, and nowhere else."""
        scheme, name = url.partition(":")[0], site(origin(url))
        twins = {f"{known}://{www}{name}" for known in ("http", scheme) for www in ("", "www.")}
        if not twins.isdisjoint(self.access.origins):
            self.access.origins.add(origin(url))

    def _start_failed(self, task: Task, cause: str) -> None:
        self._failed_starts += 1
        if self._failed_starts == len(self.starts):
            url = (task.hints.get(Hint.VIA) or task.url).split()[0]
            others = " (nor any other start URL)" if len(self.starts) > 1 else ""
            advice = ". For a site of your own, add -s ROBOTSTXT_OBEY=False" if "robots.txt" in cause else ""
            self._failure = CloseSpider(f"cannot fetch {url}{others}: {cause}{advice}", error=True)
            self.crawler.signals.connect(self.close_as_failed, signals.spider_idle)

    def close_as_failed(self) -> None:
        """Called at the end of a crawl in which no start URL could be fetched."""
        raise self._failure


def _max_depth(given: str | int) -> int | None:
    if given != "" and not str(given).isdecimal():
        raise InputError(f"depth must be a whole number from 0 up, not {given!r}")
    return None if given == "" else min(int(given), UNLIMITED_DEPTH)
