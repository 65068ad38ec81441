"""The frontier of many workers. Each step that must be atomic happens in one partition, in partition.lua."""

import json
import math
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

from jslinks.frontier.contract import (
    FORMAT_VERSION,
    PROBE,
    RUSH,
    TRICKLE,
    Change,
    FrontierError,
    Lease,
    Offer,
    Rules,
    Task,
    host_of,
)
from jslinks.frontier.redis.job import RedisJob
from jslinks.frontier.redis.store import LOST, NEVER, RedisStore
from jslinks.frontier.stored import dump_items, dump_task, load_task, worker_name
from jslinks.frontier.visited import RecentUrls, StoragePlace, batches, follow_edges, shard_of, storage_place

_SHORTEST_POLL = 0.02
_LONGEST_POLL = 0.5


@dataclass(slots=True)
class Poll:
    """When to ask a partition for work next. One that has none is asked less and less often."""

    at: float = 0
    interval: float = _SHORTEST_POLL


class RedisFrontier(RedisJob):
    max_deaths = 4

    def __init__(self, url: str, crawl: str, rules: Rules, lease_seconds: float, partitions: int) -> None:
        super().__init__(RedisStore(url, crawl, rules))
        self._rules = rules
        self._lease_seconds = lease_seconds
        self._lease_ms = math.ceil(lease_seconds * 1000)
        self._partitions = partitions
        self._id = os.urandom(4)
        self._report_key = self._store.key(f"worker:{self._id.hex()}")
        self._pages = 0
        self._recent = RecentUrls()
        self._polls: dict[int, Poll] = {}
        self._lowered: set[int] = set()
        self._refresh_at = self._reclaim_from = 0.0
        self._outages = 0
        self._adds: dict[int, int] = {}
        """By partition, how often this worker has added tasks there."""

    def begin(self, fingerprint: str) -> bool:
        self._store.refuse_eviction()
        ours = {
            "version": FORMAT_VERSION,
            "start": fingerprint,
            "max_depth": self._rules.max_depth,
            "partitions": self._partitions,
        }
        with self._store.explained():
            self._store.client.set(self._store.key("definition"), json.dumps(ours), nx=True)
        theirs = self._definition()
        for field, what in (("start", "other start URLs"), ("max_depth", "another depth")):
            if theirs[field] != ours[field]:
                raise FrontierError(f"{self._name} has {what}: give the same, or another JSLINKS_CRAWL")
        with self._store.explained():
            if self._store.client.exists(self._store.key("failed")):
                raise FrontierError(
                    f"{self._name} ended in an error: give another JSLINKS_CRAWL to try again"
                )
        self._partitions = theirs["partitions"]
        return not self._is_seeded()

    def seed(self, tasks: Iterable[Task]) -> None:
        self.add(tasks)
        with self._store.explained():
            self._store.client.set(self._store.key("seeded"), 1)

    def add(self, tasks: Iterable[Task]) -> None:
        for batch in batches(tasks):
            self._note_sent(batch, None)
            self._add(batch, parent_depth=0)

    def _add(self, tasks: Sequence[Task], parent_depth: int) -> bytes:
        self._notice_outage()
        news, edges = self._recent.sift(tasks, parent_depth)
        args: defaultdict[int, list[Any]] = defaultdict(lambda: [self._id])
        for address, task in news:
            args[self._partition(address.shard)] += (
                _packed(address),
                task.depth,
                host_of(task.url),
                dump_task(task),
            )
        self._use(args)
        adds = self._store.run_each("add", args)
        is_lost = any(count <= self._adds.get(partition, 0) for partition, count in adds.items())
        self._adds |= adds
        if is_lost:
            self._forget()
            return self._add(tasks, parent_depth)
        return edges

    def unknown(self, urls: Sequence[str]) -> list[str]:
        others, unknown = list(dict.fromkeys(self._recent.others(urls))), set[str]()
        for batch in batches(others):
            asked: defaultdict[int, dict[str, bytes]] = defaultdict(dict)
            for url in batch:
                address = storage_place(url)
                asked[self._partition(address.shard)][url] = _packed(address)
            keys = {partition: list(asked[partition].values()) for partition in asked}
            for partition, flags in self._store.run_each("unknown", keys).items():
                unknown.update(compress(asked[partition], flags))
        return [url for url in others if url in unknown]

    def waiting_hosts(self, most: int) -> list[str]:
        found = self._store.run_each("waiting_hosts", dict.fromkeys(self._partitions_in_use(), (most,)))
        return [name.decode() for name in chain(*found.values())][:most]

    def _note_sent(self, tasks: Sequence[Task], source: int | None) -> None:
        """On a cluster, keep a copy of each task that goes to another partition than its `source`.

        A node that fails over loses its last writes, while the node of the page that queued them keeps that
        page as done. Tasks that come from no page are kept beside the crawl's definition.
        """
        if not self._store.is_cluster:
            return
        copies = {
            _packed(storage_place(task.url)): f"{task.depth} {dump_task(task)}"
            for task in tasks
            if self._partition(shard_of(host_of(task.url))) != source
        }
        if copies and source is None:
            with self._store.explained():
                self._store.client.hset(self._store.key("sent"), mapping=copies)
        elif copies and source is not None:
            self._store.run("note_sent", source, *chain(*copies.items()))

    def is_done(self) -> bool:
        """Before a crawl is called done, its copied tasks are queued again, which changes only lost ones."""
        if (counts := self._idle_counts()) is None:
            return False
        if not self._store.is_cluster:
            return True
        # The list of partitions in use may have lost its last entries too.
        every = self._store.run_each("counts", dict.fromkeys(range(self._partitions), ()))
        self._forget()
        self._use(partition for partition, figures in every.items() if any(figures))
        copies = self._unchecked(counts)
        with self._store.explained():
            for key in copies:
                found = self._store.client.hscan_iter(key, count=1000)
                for batch in batches(_copied_task(copy) for _, copy in found):
                    self._add(batch, parent_depth=0)
            if self._counts() != counts:
                return False
            for key in copies:
                self._store.client.unlink(key)
        return True

    def change_notes(self, names: Sequence[str], change: Change) -> None:
        while True:
            stored = self._stored_notes(names)
            changed = change({name: json.loads(text) for name, text in stored.items() if text})
            written = {name: "" if value is None else json.dumps(value) for name, value in changed.items()}
            if not written or self._store.swap_notes(stored, written):
                return

    def _forget(self) -> None:
        """Take nothing for granted of what this worker has told Redis."""
        self._recent.forget()
        self._polls.clear()
        self._refresh_at = 0

    def _notice_outage(self) -> None:
        """Redis may have lost the last writes, and the other workers need time to renew their leases."""
        if self._outages != self._store.outages:
            self._outages = self._store.outages
            self._forget()
            self._reclaim_from = time.monotonic() + self._lease_seconds

    def _partition(self, shard: int) -> int:
        return shard % self._partitions

    def _use(self, partitions: Iterable[int]) -> None:
        """Announce partitions before writing to them, so that no work can be overlooked."""
        for partition in partitions:
            if partition not in self._polls:
                with self._store.explained():
                    self._store.client.sadd(self._store.key("partitions"), partition)
            self._polls[partition] = Poll()

    def _pass_on_depths(self, partitions: Iterable[int], most: int) -> None:
        """A page stays marked until its children have its new depth, so a death midway loses nothing."""
        parents: defaultdict[int, list[Any]] = defaultdict(list)
        children: defaultdict[int, list[Any]] = defaultdict(list)
        for partition, pages in self._store.run_each(
            "read_lowered", dict.fromkeys(partitions, (most,))
        ).items():
            for key, depth, edges in pages:
                parents[partition] += (key, depth)
                for child, child_depth in follow_edges(edges, depth):
                    children[self._partition(child.shard)] += (_packed(child), child_depth)
        self._store.run_each("lower", children)
        self._store.run_each("passed_on", parents)
        self._use(children)

    def lease(self, count: int) -> Offer:
        self._notice_outage()
        now = time.monotonic()
        if now >= self._refresh_at:
            self._polls = {partition: Poll() for partition in self._partitions_in_use()} | self._polls
            self._refresh_at = now + _LONGEST_POLL
        if self._lowered:
            self._pass_on_depths([self._lowered.pop()], TRICKLE)
        leases: list[Lease] = []
        while len(leases) < count and (due := [key for key, poll in self._polls.items() if poll.at <= now]):
            try:
                leases += self._lease_from(due[0], math.ceil((count - len(leases)) / len(due)))
            except FrontierError:
                if not leases:
                    raise
                break
        if not leases and self._lowered and self._rush_depths():
            return Offer([], 0)
        soonest = min((poll.at for poll in self._polls.values()), default=self._refresh_at)
        return Offer(leases, max(0, soonest - time.monotonic()))

    def _rush_depths(self) -> bool:
        counts = self._counts()
        if any(partition.waiting for partition in counts.values()):
            return False
        self._lowered = {partition for partition in counts if counts[partition].lowered}
        if self._lowered:
            self._pass_on_depths(self._lowered, math.ceil(RUSH / len(self._lowered)))
        return True

    def _lease_from(self, partition: int, count: int) -> list[Lease]:
        may_reclaim = int(time.monotonic() >= self._reclaim_from)
        granted, wait_ms, lowered = self._store.run(
            "lease", partition, count, self._lease_ms, self._rules.order, may_reclaim
        )
        # To the back of the line, so that partitions take turns.
        poll = self._polls[partition] = self._polls.pop(partition)
        poll.interval = _SHORTEST_POLL if granted else min(2 * poll.interval, _LONGEST_POLL)
        if len(granted) < count:
            wait = poll.interval if wait_ms == NEVER else min(wait_ms / 1000, _LONGEST_POLL)
            poll.at = time.monotonic() + wait
        if lowered:
            self._lowered.add(partition)
        return [Lease(load_task(task, depth), deaths) for task, depth, deaths in granted]

    def _run_on_page(self, operation: str, url: str, *args: Any) -> Any:
        address = storage_place(url)
        partition = self._partition(address.shard)
        self._use([partition])
        return self._store.run(operation, partition, _packed(address), *args)

    def _run_on_host(self, operation: str, host: str, *args: Any) -> None:
        partition = self._partition(shard_of(host))
        self._use([partition])
        self._store.run(operation, partition, host, *args)

    def free_slot(self, url: str) -> None:
        self._run_on_page("free_slot", url)

    def take_slot(self, url: str) -> float:
        wait_ms: int = self._run_on_page("take_slot", url)
        return _SHORTEST_POLL if wait_ms == NEVER else wait_ms / 1000

    def finish(self, task: Task, found: Sequence[Task], items: Sequence[Any], failed: bool) -> int | None:
        data = dump_items(items) if items else b""
        home, edges = self._partition(shard_of(host_of(task.url))), b""
        # In batches, since Redis answers nobody while a script runs.
        for batch in batches(found):
            self._note_sent(batch, home)
            edges += self._add(batch, task.depth)
        depth: int = self._run_on_page(
            "finish", task.url, task.depth, self._id, edges, data, int(failed), self._adds.get(home, 0)
        )
        if depth == LOST:
            self._forget()
            del self._adds[home]
            return self.finish(task, found, items, failed)
        if depth == NEVER:
            return None
        self._pages += PROBE not in task.hints
        return depth

    def release(self, url: str) -> None:
        self._run_on_page("release", url)

    def store(self, items: Sequence[Any]) -> None:
        self._use([0])
        self._store.run("store", 0, dump_items(items))

    def renew(self, urls: Sequence[str]) -> None:
        keys: defaultdict[int, list[Any]] = defaultdict(lambda: [self._lease_ms])
        for address in map(storage_place, urls):
            keys[self._partition(address.shard)].append(_packed(address))
        self._store.run_each("renew", keys)
        # A Redis that restarts with no append-only file has lost the crawl, and this says so.
        self._definition()
        with self._store.explained():
            self._store.client.set(
                self._report_key, json.dumps([worker_name(), self._pages]), px=self._lease_ms
            )
            self._store.client.sadd(self._store.key("workers"), self._report_key)

    def mark_failed(self) -> None:
        with self._store.explained():
            self._store.client.set(self._store.key("failed"), 1)

    def pace(self, host: str, delay: float, concurrency: int) -> None:
        self._run_on_host("pace", host, delay * 1000, concurrency)

    def pause(self, host: str, seconds: float) -> None:
        self._run_on_host("pause", host, seconds * 1000)

    def leave(self) -> None:
        with self._store.explained():
            self._store.client.srem(self._store.key("workers"), self._report_key)


def _copied_task(copy: bytes) -> Task:
    depth, _, text = copy.partition(b" ")
    return load_task(text, int(depth))


def _packed(address: StoragePlace) -> bytes:
    return address.key.to_bytes(8, signed=True)
