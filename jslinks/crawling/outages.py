"""Tells a host that is down from a page that fails, and waits for the host.

When a URL fails, pages of its host that have worked are asked for again. If they fail too, the host is down.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from cachetools import LRUCache
from scrapy import signals
from scrapy.crawler import Crawler

from jslinks.crawling.requests import RequestOptions, side_request, try_download
from jslinks.frontier import Task, host_of
from jslinks.frontier.scheduler import worker_of
from jslinks.model.urls import without_fragment

logger = logging.getLogger(__name__)

_MOST_HOSTS = 10_000
_TICK_SECONDS = 0.5
_LONGEST_INTERVAL = 10
# A cache may serve the pages that have worked while the server behind it is down. So this many URLs in a row
# that reach no server are an outage too, but only for a short time: they may be a section that is broken.
_MANY_FAILURES = 5
_SHORT_PATIENCE = 30
_MANY_RECOVERIES = 3


@dataclass
class _HostHealth:
    working: list[str] = field(default_factory=list)
    """The last two URLs that worked."""
    unreachable: dict[str, None] = field(default_factory=dict)
    """The URLs that have reached no server since one worked."""
    has_broken_section: bool = False
    recoveries: int = 0
    """How many URLs have worked on a second or third try."""
    up_at: float = 0
    """When the latest request that showed it to be up was sent."""
    down_since: float | None = None
    checked: asyncio.Event = field(default_factory=asyncio.Event)
    watch: asyncio.Task[None] | None = None
    given_up: bool = False


class Outages:
    def __init__(self, crawler: Crawler, patience: float, is_own: Callable[[str], bool]) -> None:
        """`patience`: the seconds for which a host of the site that is crawled is waited for."""
        self._crawler = crawler
        self._patience = patience
        self._is_own = is_own
        self._hosts: LRUCache[str, _HostHealth] = LRUCache(_MOST_HOSTS)
        self._watched: dict[str, _HostHealth] = {}
        self._closing: asyncio.Task[None] | None = None
        self.failing_statuses = frozenset(map(int, crawler.settings.getlist("RETRY_HTTP_CODES")))
        crawler.signals.connect(self._stop_watching, signals.spider_closed)

    def note_success(self, url: str, sent_at: float, *, is_page: bool) -> None:
        """Remember a URL to test the host with later.

        Pages are preferred, since files often come from a proxy that keeps working when the application is
        down.
        """
        host = self._host(url)
        if host.working and not is_page:
            return
        url = without_fragment(url)
        if url not in host.working:
            host.working = [url, *host.working[:1]]
        host.up_at = max(host.up_at, sent_at)
        host.unreachable.clear()

    def meet(self, task: Task) -> None:
        """For a new host, take the task's referrer as a page that works. A resumed job knows no other."""
        name = host_of(task.url)
        if name not in self._hosts:
            is_home = task.referrer and host_of(task.referrer) == name
            self._hosts[name] = _HostHealth([without_fragment(task.referrer or "")] if is_home else [])

    def note_unreachable(self, url: str) -> None:
        host = self._hosts.get(host_of(url))
        if host and len(host.unreachable) < _MANY_FAILURES:
            host.unreachable[url] = None

    def note_recovery(self, url: str) -> None:
        self._host(url).recoveries += 1

    def is_unsteady(self, url: str) -> bool:
        """Whether this host fails at random, so that three failures say little about a URL."""
        host = self._hosts.get(host_of(url))
        return host is not None and host.recoveries >= _MANY_RECOVERIES

    def has_given_up(self, url: str) -> bool:
        """Whether this is another site's host, which has stayed down and is no longer waited for."""
        host = self._hosts.get(host_of(url))
        return host is not None and host.given_up and not self._is_own(url)

    async def is_down(self, url: str) -> bool:
        """Call this after a failure. A host that is down is paused in the frontier until it is back."""
        name, failed_at = host_of(url), monotonic()
        host = self._watched.get(name) or self._hosts.get(name)
        if host is None or not host.working:
            return False
        while host.down_since is None and host.up_at < failed_at and not self._is_stopping():
            if name not in self._watched:
                self._watched[name] = host
                host.watch = asyncio.create_task(self._watch(name, host))
            await host.checked.wait()
        return host.down_since is not None or self._is_stopping()

    async def wait_until_up(self, url: str) -> bool:
        """For work that cannot go back to the frontier. Return false if the host stays down."""
        host = self._host(url)
        while host.down_since is not None and not (host.given_up or self._is_stopping()):
            await host.checked.wait()
        return host.down_since is None and not self._is_stopping()

    def _host(self, url: str) -> _HostHealth:
        name = host_of(url)
        host = self._watched.get(name) or self._hosts.get(name)
        return host or self._hosts.setdefault(name, _HostHealth())

    def _is_stopping(self) -> bool:
        return not self._crawler.engine.running

    async def _watch(self, name: str, host: _HostHealth) -> None:
        keeping_paused, interval = None, _TICK_SECONDS
        try:
            while not await self._check(host) and not self._is_stopping():
                if host.down_since is None:
                    host.down_since = monotonic()
                    keeping_paused = asyncio.create_task(self._keep_paused(name, host, host.down_since))
                    self._crawler.stats.inc_value("jslinks/outages")
                    logger.warning("Waiting for %s, which has stopped answering", name)
                _announce(host)
                await asyncio.sleep(interval)
                interval = min(1.5 * interval, _LONGEST_INTERVAL)
            if keeping_paused and not self._is_stopping():
                logger.warning("Going on with %s", name)
        finally:
            if keeping_paused:
                keeping_paused.cancel()
            host.down_since, host.given_up = None, False
            del self._watched[name]
            _announce(host)

    async def _check(self, host: _HostHealth) -> bool:
        started = monotonic()
        if not await self._any_works(host.working):
            return False
        if len(host.unreachable) >= _MANY_FAILURES and not host.has_broken_section:
            if started - (host.down_since or started) >= min(_SHORT_PATIENCE, self._patience):
                host.has_broken_section = True
            elif not await self._any_works(list(host.unreachable)[:2]):
                return False
        host.unreachable.clear()
        host.up_at = max(host.up_at, started)
        return True

    async def _any_works(self, urls: list[str]) -> bool:
        for url in urls:
            options = RequestOptions(is_outage_check=True)
            request = side_request(url, options, dont_retry=True, dont_obey_robotstxt=True)
            response = await try_download(self._crawler, request)
            if response and response.status not in self.failing_statuses:
                return True
        return False

    async def _keep_paused(self, name: str, host: _HostHealth, since: float) -> None:
        """Short pauses, renewed, so that other workers go on soon after the host is back or this one dies."""
        url, worker = host.working[0], worker_of(self._crawler)
        is_own = self._is_own(url)
        patience = self._patience if is_own else min(self._patience, _SHORT_PATIENCE)
        while worker and not self._is_stopping():
            host.given_up = monotonic() - since >= patience
            if host.given_up and not is_own:
                break
            worker.pause(url, 2 * _TICK_SECONDS)
            if host.given_up:
                await self._stop_if_stuck(name)
            _announce(host)
            await asyncio.sleep(_TICK_SECONDS)
        _announce(host)

    async def _stop_if_stuck(self, name: str) -> None:
        """The crawl goes on for as long as any other host has work."""
        down = {other for other, host in self._watched.items() if host.given_up}
        if self._closing or not (worker := worker_of(self._crawler)):
            return
        if await worker.busy_hosts(len(down) + 1) <= down and not self._closing:
            cause = f"{name} has not answered for {self._patience:g} s (JSLINKS_OUTAGE_SECONDS)"
            then = (
                "Its URLs are waiting, and the same command goes on"
                if worker.is_kept
                else "With -s JOBDIR=FOLDER the crawl could go on later"
            )
            closing = self._crawler.engine.close_spider_async(
                reason=f"{cause}. {then}", mode="fast", error=True
            )
            self._closing = asyncio.create_task(closing)

    def _stop_watching(self) -> None:
        for host in self._watched.values():
            if host.watch:
                host.watch.cancel()


def _announce(host: _HostHealth) -> None:
    host.checked.set()
    host.checked = asyncio.Event()
