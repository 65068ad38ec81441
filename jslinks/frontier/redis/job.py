"""Reading a crawl that Redis holds."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from jslinks.frontier.channel import Patience
from jslinks.frontier.contract import FrontierError, JobProgress, Rules, WorkerStatus, check_version
from jslinks.frontier.redis.store import NEVER, RedisStore
from jslinks.frontier.stored import load_items, load_task
from jslinks.model.task import Task

_ITEMS_AT_ONCE = 100
_DRAIN_POLL_SECONDS = 0.5


class Counts(NamedTuple):
    """A partition's, in the order that partition.lua gives them."""

    waiting: int
    leased: int
    lowered: int
    done: int
    failed: int
    too_deep: int
    changes: int
    sent: int
    """Tasks queued in other partitions that have yet to be checked."""


class RedisJob:
    def __init__(self, store: RedisStore) -> None:
        self._store = store
        self._name = f"the crawl {store.crawl!r} in Redis at {store.address}"
        self._last_busy: int | None = None

    @classmethod
    def read(cls, url: str, crawl: str) -> Self:
        job = cls(RedisStore(url, crawl, Rules()))
        try:
            job._definition()
        except FrontierError:
            job.close()
            raise
        return job

    def _definition(self) -> dict[str, Any]:
        with self._store.explained():
            text = self._store.client.get(self._store.key("definition"))
        if text is None:
            raise FrontierError(f"Redis at {self._store.address} holds no crawl named {self._store.crawl!r}")
        definition: dict[str, Any] = json.loads(text)
        check_version(definition["version"], self._name)
        return definition

    def _is_seeded(self) -> bool:
        with self._store.explained():
            return bool(self._store.client.exists(self._store.key("seeded")))

    def _partitions_in_use(self) -> list[int]:
        with self._store.explained():
            return sorted(map(int, self._store.client.smembers(self._store.key("partitions"))))

    def _counts(self) -> dict[int, Counts]:
        replies = self._store.run_each("counts", dict.fromkeys(self._partitions_in_use(), ()))
        return {partition: Counts(*reply) for partition, reply in replies.items()}

    def progress(self) -> JobProgress:
        zero = [0] * len(Counts._fields)
        total = Counts(*map(sum, zip(zero, *self._counts().values(), strict=True)))
        return JobProgress(total.waiting, total.leased, total.done, total.failed, total.too_deep)

    def workers(self) -> list[WorkerStatus]:
        client = self._store.client
        with self._store.explained():
            keys = client.smembers(self._store.key("workers"))
            reports = client.mget(sorted(keys)) if keys else []
        return sorted(WorkerStatus(*json.loads(report)) for report in reports if report)

    def read_notes(self, names: Sequence[str]) -> dict[str, Any]:
        return {name: json.loads(text) for name, text in self._stored_notes(names).items() if text}

    def _stored_notes(self, names: Sequence[str]) -> dict[str, bytes]:
        with self._store.explained():
            texts = self._store.client.hmget(self._store.key("notes"), names) if names else []
        return {name: text or b"" for name, text in zip(names, texts, strict=True)}

    def list_notes(self, prefix: str) -> dict[str, Any]:
        pattern = re.sub(r"[][*?\\]", r"\\\g<0>", prefix) + "*"
        with self._store.explained():
            found = self._store.client.hscan_iter(self._store.key("notes"), match=pattern, count=1000)
            return {name.decode(): json.loads(text) for name, text in found}

    def next_task(self) -> Task | None:
        found = self._store.run_each("next_task", dict.fromkeys(self._partitions_in_use(), ()))
        return next((load_task(*task) for task in found.values() if task), None)

    def is_done(self) -> bool:
        counts = self._idle_counts()
        return counts is not None and not self._unchecked(counts)

    def _unchecked(self, counts: dict[int, Counts]) -> list[str]:
        """The keys that hold tasks which one node of a cluster has queued on another."""
        keys = [self._store.key("sent", partition) for partition in counts if counts[partition].sent]
        with self._store.explained():
            if self._store.is_cluster and self._store.client.exists(self._store.key("sent")):
                keys.append(self._store.key("sent"))
        return keys

    def _idle_counts(self) -> dict[int, Counts] | None:
        """The counts, if no work is left anywhere.

        Work can move from a partition not yet looked at to one just seen idle, so look twice.
        """
        if self._last_busy is not None and _is_busy(Counts(*self._store.run("counts", self._last_busy))):
            return None
        if not self._is_seeded():
            return None
        counts = self._counts()
        self._last_busy = next((partition for partition in counts if _is_busy(counts[partition])), None)
        return counts if self._last_busy is None and counts == self._counts() else None

    def records(self) -> Iterator[dict[str, Any]]:
        max_depth = self._definition()["max_depth"]
        for partition in self._partitions_in_use():
            start = b"-"
            while entries := self._store.run("read_items", partition, start, _ITEMS_AT_ONCE):
                yield from _items_of(entries, max_depth)
                start = b"(" + entries[-1][0]

    def drain(self) -> Iterator[list[dict[str, Any]]]:
        patience = Patience()
        while True:
            was_done = patience.call(self.is_done)
            max_depth = patience.call(self._definition)["max_depth"]
            found_any = False
            for partition in patience.call(self._partitions_in_use):
                if entries := patience.call(self._store.run, "read_items", partition, "-", _ITEMS_AT_ONCE):
                    found_any = True
                    yield _items_of(entries, max_depth)
                    patience.call(
                        self._store.run, "delete_items", partition, *(entry[0] for entry in entries)
                    )
            if not found_any:
                if was_done:
                    return
                yield []
                time.sleep(_DRAIN_POLL_SECONDS)

    def close(self) -> None:
        self._store.close()


def _is_busy(counts: Counts) -> bool:
    return bool(counts.waiting or counts.leased or counts.lowered)


def _items_of(entries: list[Any], max_depth: int) -> list[dict[str, Any]]:
    return [
        item
        for _, data, depth in entries
        for item in load_items(data, None if depth == NEVER else depth, max_depth)
    ]
