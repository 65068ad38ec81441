"""The Scrapy scheduler that leases URLs from the frontier."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Protocol, Self, cast

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.pqueues import ScrapyPriorityQueue
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object
from twisted.internet.defer import Deferred

from jslinks.frontier.contract import TASK, UNLIMITED_DEPTH, FrontierError, Rules, Task
from jslinks.frontier.dispatcher import Dispatcher
from jslinks.frontier.worker import STOP_REASON, Worker

logger = logging.getLogger(__name__)


class TaskSpider(Protocol):
    order: str
    max_depth: int | None
    stores_records: bool

    def start_tasks(self) -> Iterable[Task]:
        """Called more than once."""

    def take_up(self, task: Task) -> None:
        """Called for each task that is leased, before its request is made."""

    def request_for(self, task: Task) -> Request: ...


def worker_of(crawler: Crawler) -> Worker | None:
    """The crawl's worker, if its frontier is open."""
    return getattr(crawler.engine.scheduler, "worker", None)


class LeasingScheduler(BaseScheduler):
    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        self.worker: Worker | None = None
        self._crawler = crawler
        self._supplying: asyncio.Task[None] | None = None
        self._keeping_alive: asyncio.Task[None] | None = None
        # A subclass's own requests hold callbacks, so they stay in memory.
        self._others = Scheduler(
            RFPDupeFilter(fingerprinter=crawler.request_fingerprinter),
            mqclass=load_object(crawler.settings["SCHEDULER_MEMORY_QUEUE"]),
            pqclass=ScrapyPriorityQueue,
            stats=crawler.stats,
            crawler=crawler,
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Deferred[None] | None:
        self._others.open(spider)
        source, settings = cast("TaskSpider", spider), self._crawler.settings
        rules = Rules(
            order=source.order,
            max_depth=UNLIMITED_DEPTH if source.max_depth is None else min(source.max_depth, UNLIMITED_DEPTH),
            concurrency=max(1, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")),
            delay=settings.getfloat("DOWNLOAD_DELAY"),
        )

        def request_for(task: Task) -> Request:
            source.take_up(task)
            return source.request_for(task)

        try:
            self._dispatcher = Dispatcher(
                self._crawler,
                rules,
                request_for,
                self._others.has_pending_requests,
                stores_records=source.stores_records,
            )
            self._dispatcher.worker.open(source.start_tasks)
        except FrontierError as error:
            logger.error("%s", error)
            # Raising CloseSpider here makes the engine log a traceback, for pipelines that it never opened.
            return deferred_from_coro(self._crawler.engine.close_spider_async(reason=STOP_REASON, error=True))
        self.worker = self._dispatcher.worker
        self._crawler.signals.connect(self._on_download_end, signals.request_left_downloader)
        # A response that was kept or cached has no download, and its page may wait for a probe.
        self._crawler.signals.connect(self._on_download_end, signals.response_received)
        return None

    def close(self, reason: str) -> Deferred[None] | None:
        return deferred_from_coro(self._close(self.worker, reason)) if self.worker else None

    async def _close(self, worker: Worker, reason: str) -> None:
        if self._supplying and self._keeping_alive:
            self._keeping_alive.cancel()
            # Not cancelled: leases that are on their way must arrive, to be given back.
            self._dispatcher.stir()
            await self._supplying
        await worker.leave(reason)
        if self._crawler.engine.start_time is None:
            worker.close()
        else:
            # The job stays locked until its feeds are written.
            self._crawler.signals.connect(worker.close, signals.engine_stopped)

    def has_pending_requests(self) -> bool:
        return not self._dispatcher.done or self._others.has_pending_requests()

    def enqueue_request(self, request: Request) -> bool:
        if self._dispatcher.take_retry(request):
            request.meta.pop("skip_dupefilter_once", None)
            return True
        return self._others.enqueue_request(request)

    def next_request(self) -> Request | None:
        if self._supplying is None:
            self._supplying = asyncio.create_task(self._guarded(self._dispatcher.supply))
            self._keeping_alive = asyncio.create_task(self._guarded(self._dispatcher.keep_alive))
        if self._dispatcher.ready:
            return self._dispatcher.ready.popleft()
        self._dispatcher.stir()
        return self._others.next_request()

    async def _guarded(self, loop: Callable[[], Coroutine[Any, Any, None]]) -> None:
        try:
            await loop()
        except Exception as error:
            self._dispatcher.worker.fail(error)

    def _on_download_end(self, request: Request) -> None:
        if task := request.meta.get(TASK):
            self._dispatcher.worker.free_slot(task.url)
