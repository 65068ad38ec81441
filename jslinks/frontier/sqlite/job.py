"""Reading a job that SQLite holds."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

from jslinks.frontier.contract import (
    PROBE_MARK,
    UNLIMITED_DEPTH,
    FrontierError,
    JobProgress,
    WorkerStatus,
    check_version,
)
from jslinks.frontier.sqlite.schema import (
    CRAWL_NOTE,
    DONE,
    FAILED,
    FILE_NAME,
    LEASED,
    LOCK_NAME,
    TOO_DEEP,
    WAITING,
    explained,
)
from jslinks.frontier.stored import load_items, load_task
from jslinks.frontier.visited import batches
from jslinks.model.task import Task

_ITEMS_AT_ONCE = 100


class SqliteJob:
    def __init__(self, db: sqlite3.Connection, folder: Path | None) -> None:
        self._db = db
        self._folder = folder
        self._name = f"the job in {folder}" if folder else "the crawl's temporary file"

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        with explained(f"read the job in {folder}"):
            if path.is_file():
                job = cls(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True), folder)
                if job._version():
                    return job
        raise FrontierError(f"there is no job in {folder}")

    def _version(self) -> int:
        """0 for a file with no tables yet."""
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version:
            check_version(version, self._name)
        return int(version)

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with explained(f"read {self._name}"):
            return self._db.execute(query, values).fetchall()

    def _rows_in(self, query: str, values: Sequence[Any]) -> Iterator[Any]:
        for batch in batches(values):
            yield from self._rows(f"{query} IN ({','.join('?' * len(batch))})", *batch)

    def note(self, name: str, default: Any = None) -> Any:
        rows = self._rows("SELECT value FROM notes WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def read_notes(self, names: Sequence[str]) -> dict[str, Any]:
        rows = self._rows_in(
            "SELECT name, value FROM notes WHERE name", [CRAWL_NOTE + name for name in names]
        )
        return {name.removeprefix(CRAWL_NOTE): json.loads(value) for name, value in rows}

    def list_notes(self, prefix: str) -> dict[str, Any]:
        first = CRAWL_NOTE + prefix
        rows = self._rows(
            "SELECT name, value FROM notes WHERE name BETWEEN ? AND ?", first, first + "\U0010ffff"
        )
        return {name.removeprefix(CRAWL_NOTE): json.loads(value) for name, value in rows}

    def progress(self) -> JobProgress:
        counts = Counter(dict(self._rows("SELECT state, pages FROM tally")))
        done = counts[DONE] + counts[FAILED]
        return JobProgress(counts[WAITING], counts[LEASED], done, counts[FAILED], counts[TOO_DEEP])

    def workers(self) -> list[WorkerStatus]:
        from filelock import FileLock, Timeout

        if self._folder:
            with explained(f"read {self._name}"):
                try:
                    with FileLock(self._folder / LOCK_NAME, blocking=False):
                        return []
                except Timeout:
                    pass
        name, done_before = self.note("worker", ["starting", 0])
        return [WorkerStatus(name, self.progress().done - done_before)]

    def next_task(self) -> Task | None:
        max_depth = self.note("max_depth", UNLIMITED_DEPTH)
        # A probe is no page of the site, so it is taken only if nothing else is left.
        for most_marks, state in product((0, 1), (LEASED, WAITING)):
            query = (
                f"SELECT task, depth FROM pages WHERE state = {state} AND depth <= ? "
                "AND (instr(task, ?) > 0) <= ? LIMIT 1"
            )
            if rows := self._rows(query, max_depth, PROBE_MARK, most_marks):
                return load_task(*rows[0])
        return None

    def is_done(self) -> bool:
        progress = self.progress()
        busy = progress.waiting or progress.leased or self._rows("SELECT 1 FROM pages WHERE lowered LIMIT 1")
        return bool(self.note("seeded")) and not busy

    def records(self) -> Iterator[dict[str, Any]]:
        max_depth = self.note("max_depth", UNLIMITED_DEPTH)
        [(last,)] = self._rows("SELECT coalesce(max(id), 0) FROM items")
        # Short reads: a long one would keep a running crawl from folding its log into the file.
        for start in range(0, last, _ITEMS_AT_ONCE):
            for data, depth in self._rows(
                "SELECT data, depth FROM items LEFT JOIN pages ON pages.id = page "
                "WHERE items.id > ? AND items.id <= ? ORDER BY items.id",
                start,
                min(start + _ITEMS_AT_ONCE, last),
            ):
                yield from load_items(data, depth, max_depth)

    def drain(self) -> Iterator[list[dict[str, Any]]]:
        raise FrontierError("only a shared crawl can be drained: a job needs its records to resume")

    def close(self) -> None:
        self._db.close()
