"""Keeps the engine supplied with requests for leased tasks."""

import asyncio
from collections import deque
from collections.abc import Callable
from itertools import chain

from scrapy import Request
from scrapy.crawler import Crawler

from jslinks.frontier.contract import TASK, Lease, Rules, Task, host_of
from jslinks.frontier.worker import Worker
from jslinks.internals.engine import requests_in_progress, wake

# A task held through this many deaths runs alone, so that one more is its own doing.
_SUSPECT_DEATHS = 2
_LARGEST_BATCH = 100
_LONGEST_WAIT = 1.0
_LEASED_URL_KEY = "_jslinks_leased_url"


class Dispatcher:
    """Leases only what the downloader can start at once, so a slow host's pages wait in the frontier."""

    def __init__(
        self,
        crawler: Crawler,
        rules: Rules,
        request_for: Callable[[Task], Request],
        has_other_requests: Callable[[], bool],
        *,
        stores_records: bool,
    ) -> None:
        self.worker = Worker(crawler, rules, self._on_change, stores_records=stores_records)
        self.ready: deque[Request] = deque()
        self.done = False
        self._crawler = crawler
        self._request_for = request_for
        self._has_other_requests = has_other_requests
        self._without_slot: list[Request] = []
        self._suspect: str | None = None
        self._changed = False
        self._stirred = asyncio.Event()

    def stir(self) -> None:
        self._stirred.set()

    def _on_change(self) -> None:
        self._changed, self.done = True, False
        self.stir()

    def take_retry(self, request: Request) -> bool:
        """Accept a request if it repeats a leased one. It keeps the lease, and waits for its host's turn."""
        if not is_leased(request) or _url_of(request) not in self.worker.held:
            return False
        self.worker.free_slot(_url_of(request))
        self._without_slot.append(request)
        self.stir()
        return True

    async def supply(self) -> None:
        while not self.worker.is_stopping:
            self._stirred.clear()
            was_done = self.done
            wait = await self._step()
            if self.ready or self.done != was_done:
                wake(self._crawler.engine)
            timer = asyncio.get_running_loop().call_later(wait, self.stir)
            await self._stirred.wait()
            timer.cancel()

    async def keep_alive(self) -> None:
        """Renew the leases, and copy the frontier's counts to the `frontier/*` stats."""
        while True:
            await self.worker.renew()
            await asyncio.sleep(self.worker.renewal_seconds)

    async def _step(self) -> float:
        """Do what can be done now. Return how soon to look again, should nothing happen before."""
        await self._end_abandoned_leases()
        wait = await self._admit_retries()
        if not self._isolates() and (room := self._room()) > 0:
            offer = await self.worker.lease(room)
            for lease in offer.leases:
                await self._accept(lease)
            wait = min(wait, offer.wait)
        if not self.worker.held:
            self._changed = False
            self.done = await self.worker.is_done() and not self._changed
        return wait

    def _isolates(self) -> bool:
        """A suspect runs alone, but not while pages wait for a probe: neither would ever end."""
        return self._suspect in self.worker.held and not self.worker.awaited_probes

    def _room(self) -> int:
        engine = self._crawler.engine
        if engine.paused or engine.needs_backout():
            return 0
        limit = engine.downloader.total_concurrency
        return (limit - len(engine.downloader.active) if limit else _LARGEST_BATCH) - len(self.ready)

    async def _accept(self, lease: Lease) -> None:
        task, deaths = lease
        if deaths >= self.worker.frontier.max_deaths:
            await self.worker.give_up(task.url, f"the crawler died {deaths} times while on this page")
        elif deaths >= _SUSPECT_DEATHS and self._isolates():
            self.worker.release(task.url)
        elif request := await self._build_request(task):
            if deaths >= _SUSPECT_DEATHS:
                self._suspect = task.url
                self.take_retry(request)
            else:
                self.ready.append(request)

    async def _build_request(self, task: Task) -> Request | None:
        try:
            request = self._request_for(task)
        except ValueError as error:
            await self.worker.give_up(task.url, f"not a URL that can be fetched: {error}")
            return None
        request.meta[TASK] = task
        request.meta[_LEASED_URL_KEY] = request.url
        # Scrapy's own slots ignore the port.
        request.meta.setdefault("download_slot", host_of(task.url))
        return request

    async def _admit_retries(self) -> float:
        soonest = _LONGEST_WAIT
        for request in list(self._without_slot):
            url = _url_of(request)
            if self._room() <= 0 or (url == self._suspect and self._isolates() and len(self.worker.held) > 1):
                continue
            if url in self.worker.held and (wait := await self.worker.take_slot(url)):
                soonest = min(soonest, wait)
                continue
            self._without_slot.remove(request)
            if url in self.worker.held:
                self.ready.append(request)
        return soonest

    async def _end_abandoned_leases(self) -> None:
        # A subclass's own request may still bring the record of the page that it came from.
        if self._has_other_requests():
            return
        requests = chain(requests_in_progress(self._crawler.engine), self.ready, self._without_slot)
        busy = {_url_of(request) for request in requests if TASK in request.meta}
        for url in self.worker.held.keys() - busy:
            if held := self.worker.held.get(url):
                await self.worker.give_up(url, held.trouble)


def is_leased(request: Request) -> bool:
    """Whether it is the request for a leased task. If it is scheduled again, it waits for its host's turn."""
    return request.meta.get(_LEASED_URL_KEY) == request.url


def with_url(request: Request, url: str) -> Request:
    """A leased request that goes to another URL, and keeps its lease."""
    return request.replace(url=url, meta={**request.meta, _LEASED_URL_KEY: url})


def _url_of(request: Request) -> str:
    task: Task = request.meta[TASK]
    return task.url
