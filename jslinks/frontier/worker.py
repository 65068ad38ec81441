"""This process's part in a crawl: the leases that it holds, and every way in which one can end."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from typing import Any, TypeVar

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from jslinks.frontier.channel import Channel, RemoteChannel
from jslinks.frontier.contract import (
    PROBE,
    TASK,
    Change,
    Frontier,
    FrontierError,
    Offer,
    Rules,
    Task,
    answer_note,
    blank_record,
    host_of,
)
from jslinks.frontier.jobs import lease_seconds, open_frontier, shared_crawl
from jslinks.frontier.stopped import stop_record
from jslinks.frontier.stored import set_depth
from jslinks.frontier.visited import key_of
from jslinks.model.record import Record

logger = logging.getLogger(__name__)

T = TypeVar("T")

STOP_REASON = "frontier_error"


@dataclass(slots=True)
class Held:
    task: Task
    has_slot: bool = True
    items: list[Any] = field(default_factory=list)
    """What the page's callback yielded before its record."""
    trouble: str = "the request was dropped, or the spider made no record of it"
    """The error to report if no record comes."""


class Worker:
    frontier: Frontier

    def __init__(
        self, crawler: Crawler, rules: Rules, on_change: Callable[[], None], *, stores_records: bool = True
    ) -> None:
        self.rules = rules
        self.held: dict[str, Held] = {}
        self.awaited_probes = 0
        self.failed = False
        self._finishing: set[str] = set()
        """No longer held, and not yet finished in the frontier."""
        self._has_worked = False
        self._crawler = crawler
        self._on_change = on_change
        self._stores_records = stores_records
        self._is_shared = shared = shared_crawl(crawler.settings) is not None
        self.is_kept = shared or bool(crawler.settings.get("JOBDIR"))
        """Whether the crawl outlasts this process."""
        self.channel = RemoteChannel(lambda: self.is_stopping) if shared else Channel()
        self.renewal_seconds = lease_seconds(crawler.settings) / 6 if shared else 1.0

    @property
    def is_stopping(self) -> bool:
        return self._crawler.engine.state not in (EngineState.SPIDER_OPENING, EngineState.RUNNING)

    def open(self, start_tasks: Callable[[], Iterable[Task]]) -> None:
        self.frontier = open_frontier(self._crawler.settings, self.rules)
        try:
            if self.frontier.begin(_fingerprint(start_tasks()) if self.is_kept else ""):
                self.frontier.seed(start_tasks())
            for host in self._crawler.settings.getdict("DOWNLOAD_SLOTS"):
                self.frontier.pace(host, *self._configured_pace(host))
        except BaseException:
            self.frontier.close()
            raise
        if self.is_kept:
            self._crawler.signals.connect(self._on_item_scraped, signals.item_scraped)
        self._crawler.signals.connect(self._on_item_dropped, signals.item_dropped)
        self._crawler.signals.connect(self._on_item_error, signals.item_error)
        self._crawler.signals.connect(self._on_spider_error, signals.spider_error)

    async def leave(self, reason: str) -> None:
        for url in list(self.held):
            self.release(url)
        try:
            await self.channel.call(self.frontier.leave)
            await self._publish_progress()
            await self._mark_feeds_stopped(reason)
        except FrontierError as error:
            self.fail(error)

    async def _mark_feeds_stopped(self, reason: str) -> None:
        """While other workers go on, the crawl has not stopped."""
        if self.failed or not self._stores_records:
            return
        others = await self.channel.call(self.frontier.workers) if self._is_shared else []
        if others:
            return
        if record := await self.channel.call(stop_record, self.frontier, reason):
            await self._announce(record)

    async def _announce(self, record: Record) -> None:
        await self._crawler.signals.send_catch_log_async(
            signals.item_scraped, item=record, response=None, spider=self._crawler.spider
        )

    def close(self) -> None:
        if self.failed:
            # A failure while the crawl was already closing still sets the exit status.
            self._crawler.stats.set_value("finish_reason_error", True)
        elif self._has_worked and self._crawler.stats.get_value("finish_reason_error"):
            with suppress(FrontierError):
                if self.frontier.is_done():
                    self.frontier.mark_failed()
        self.channel.close()
        self.frontier.close()

    async def lease(self, count: int) -> Offer:
        offer = await self.channel.call(self.frontier.lease, count)
        # A lease that lapsed in an outage can come back to the worker that is still at work on it.
        in_hand = self.held.keys() | self._finishing
        leases = [lease for lease in offer.leases if lease.task.url not in in_hand]
        self.held.update((lease.task.url, Held(lease.task)) for lease in leases)
        return Offer(leases, offer.wait)

    async def is_done(self) -> bool:
        return await self.channel.call(self.frontier.is_done)

    async def renew(self) -> None:
        await self.channel.call(self.frontier.renew, list(self.held))
        await self._publish_progress()

    async def _publish_progress(self) -> None:
        for name, count in asdict(await self.channel.call(self.frontier.progress)).items():
            self._crawler.stats.set_value(f"frontier/{name}", count)

    def add(self, tasks: Sequence[Task]) -> None:
        """Queue tasks at once, outside any lease."""
        self._send(self.frontier.add, tasks)

    async def unknown(self, urls: Sequence[str]) -> list[str]:
        return await self._ask(self.frontier.unknown, urls) or []

    async def busy_hosts(self, most: int) -> set[str]:
        """The hosts of this worker's leases, and up to `most` of those with waiting tasks."""
        waiting = await self._ask(self.frontier.waiting_hosts, most) or []
        return {*waiting, *map(host_of, self.held)}

    async def read_notes(self, names: Sequence[str]) -> dict[str, Any]:
        return await self._ask(self.frontier.read_notes, names) or {}

    async def list_notes(self, prefix: str) -> dict[str, Any]:
        return await self._ask(self.frontier.list_notes, prefix) or {}

    async def change_notes(self, names: Sequence[str], change: Change) -> None:
        """`change` may run in another thread, and more than once."""
        await self._ask(self.frontier.change_notes, names, change)
        if self.failed:
            change({})

    async def _ask(self, method: Callable[..., T], *args: Any) -> T | None:
        """If the store fails, the crawl stops. The page that asked runs to its end, and is not kept."""
        try:
            return await self.channel.call(method, *args)
        except FrontierError as error:
            self.fail(error)
            return None

    def free_slot(self, url: str) -> None:
        if (held := self.held.get(url)) and held.has_slot:
            held.has_slot = False
            self._send(self.frontier.free_slot, url)

    async def take_slot(self, url: str) -> float:
        wait = await self.channel.call(self.frontier.take_slot, url)
        if held := self.held.get(url):
            held.has_slot = not wait
        return wait

    def release(self, url: str) -> None:
        del self.held[url]
        self._send(self.frontier.release, url)

    def set_delay(self, url: str, seconds: float) -> None:
        """Keep downloads from this URL's host this far apart, in every worker. 0 ends that."""
        host = host_of(url)
        delay, concurrency = self._configured_pace(host)
        self._send(self.frontier.pace, host, max(delay, seconds), concurrency)

    def pause(self, url: str, seconds: float) -> None:
        """Start no download from this URL's host for this long, in any worker. Retries wait too."""
        self._send(self.frontier.pause, host_of(url), seconds)

    def _configured_pace(self, host: str) -> tuple[float, int]:
        slot = self._crawler.engine.downloader.per_slot_settings.get(host, {})
        return slot.get("delay", 0), slot.get("concurrency", 0)

    async def finish(self, record: dict[str, Any], found: Sequence[Task], *, keep: bool = True) -> bool:
        """End a page's lease. Return whether its record belongs in this process's feeds."""
        url, keep = record["url"], keep and self._stores_records
        if url not in self.held:
            self.add(found)
            if keep and self.is_kept:
                self._send(self.frontier.store, [record])
            return True
        may_be_cut_short = record["error"] or not record["complete"] or not self._crawler.crawling
        if self.is_kept and (self.failed or (self.is_stopping and may_be_cut_short)):
            # Stopping drops downloads, also those that settle its links. The next run can do it properly.
            self.release(url)
            return False
        held, self._has_worked = self.held.pop(url), True
        items = [*held.items, record] if keep else held.items
        self._finishing.add(url)
        try:
            depth = await self.channel.call(
                self.frontier.finish, held.task, found, items, bool(record["error"])
            )
        except FrontierError as error:
            self.fail(error)
            return False
        except Exception:
            self.held[url] = Held(held.task)
            raise
        finally:
            self._finishing.discard(url)
        self._on_change()
        if depth is not None and depth < record["depth"]:
            set_depth(record, depth, self.rules.max_depth)
        return depth is not None

    async def give_up(self, url: str, reason: str) -> None:
        """End a lease for which no record will come, with one that says why."""
        if url in self.held:
            task = self.held[url].task
            record, is_page = blank_record(task, reason), PROBE not in task.hints
            if not is_page:
                failed = {answer_note(task): {"status": None}}
                self._send(self.frontier.change_notes, list(failed), lambda known: {} if known else failed)
            if await self.finish(dict(record), (), keep=is_page) and is_page:
                await self._announce(record)

    def fail(self, error: BaseException) -> None:
        """Stop the crawl with one line and a non-zero exit. What is stored stays good."""
        if not self.failed:
            self.failed = True
            logger.error("%s", error, exc_info=None if isinstance(error, FrontierError) else error)
            engine = self._crawler.engine
            deferred_from_coro(engine.close_spider_async(reason=STOP_REASON, mode="fast", error=True))

    def _send(self, method: Callable[..., None], *args: Any) -> None:
        future = self.channel.call(method, *args)
        if future.done():
            self._sent(future)
        else:
            future.add_done_callback(self._sent)
        self._on_change()

    def _sent(self, future: asyncio.Future[None]) -> None:
        if error := future.exception():
            self.fail(error)

    def _held_for(self, response: Response | Failure | None) -> Held | None:
        request = getattr(response, "request", None)
        task = request and request.meta.get(TASK)
        return self.held.get(task.url) if task else None

    def _on_item_scraped(self, item: Any, response: Response | Failure | None) -> None:
        if not is_record(item):
            fields = ItemAdapter(item).asdict()
            if held := self._held_for(response):
                held.items.append(fields)
            else:
                self._send(self.frontier.store, [fields])

    async def _on_item_dropped(self, item: Any) -> None:
        if isinstance(item, dict) and "tasks" in item and item["url"] in self.held:
            await self.finish(item, item.pop("tasks"), keep=False)

    def _on_spider_error(self, failure: Failure, response: Response | Failure | None) -> None:
        if held := self._held_for(response):
            held.trouble = f"the spider raised {type(failure.value).__name__}"

    def _on_item_error(self, item: Any, failure: Failure, response: Response | Failure | None) -> None:
        if is_record(item) and (held := self._held_for(response)):
            held.trouble = f"a pipeline raised {type(failure.value).__name__}"


def is_record(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"url", "links", "depth", "complete", "error"}


def _fingerprint(tasks: Iterable[Task]) -> str:
    """The same for the same URLs, in any order and however often each is given."""
    keys = sorted({key_of(task.url) for task in tasks})
    return blake2b(repr(keys).encode(), digest_size=16).hexdigest()
