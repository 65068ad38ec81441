"""The frontier of one process, in a job's folder or in a temporary file."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from jslinks.frontier.contract import (
    FORMAT_VERSION,
    PROBE,
    RANK,
    RUSH,
    TRICKLE,
    UNLIMITED_DEPTH,
    Change,
    FrontierError,
    Lease,
    Offer,
    Rules,
    Task,
    host_of,
)
from jslinks.frontier.sqlite.hosts import Hosts
from jslinks.frontier.sqlite.job import SqliteJob
from jslinks.frontier.sqlite.schema import (
    CRAWL_NOTE,
    DONE,
    FAILED,
    FILE_NAME,
    LEASED,
    LOCK_NAME,
    PROBED,
    RECOUNT,
    SCHEMA,
    UPGRADE,
    WAITING,
    explained,
)
from jslinks.frontier.stored import dump_items, dump_task, load_task, worker_name
from jslinks.frontier.visited import RecentUrls, StoragePlace, batches, follow_edges, key_of

_CACHE_KB = 64_000
_IDS_OF_A_RANK = 2**40


class SqliteFrontier(SqliteJob):
    # High, because it is a person who starts a job again, and who most often killed it.
    max_deaths = 10
    last_alive: float | None = None
    """When the run before this one was last at work, if it was killed then."""

    def __init__(self, folder: Path | None, rules: Rules) -> None:
        self._rules = rules
        self._recent = RecentUrls()
        # Nobody can read a temporary job, so there depths matter only to a limit.
        self._keeps_edges = folder is not None or rules.max_depth != UNLIMITED_DEPTH
        direction = "DESC" if rules.order == "dfs" else "ASC"
        self._next_page = (
            f"SELECT id, depth, deaths, task FROM pages WHERE state = {WAITING} AND host = ? AND depth <= ? "
            f"ORDER BY depth {direction}, id {direction} LIMIT 1"
        )
        with explained(f"open a job in {folder or 'a temporary file'}"), ExitStack() as resources:
            if folder:
                resources.enter_context(_exclusive(folder))
            # SQLite unlinks a nameless file at once, so not even SIGKILL leaves it behind.
            super().__init__(sqlite3.connect(folder / FILE_NAME if folder else ""), folder)
            resources.callback(self._db.close)
            self._prepare()
            self._resources = resources.pop_all()
        self._hosts = Hosts(self._db, rules)

    def _prepare(self) -> None:
        version = self._version()
        self._db.executescript(
            f"PRAGMA journal_mode = {'WAL' if self._folder else 'MEMORY'}; PRAGMA synchronous = NORMAL;"
            f"PRAGMA cache_size = -{_CACHE_KB}; PRAGMA wal_autocheckpoint = 2000;"
        )
        if version < FORMAT_VERSION:
            self._db.executescript(UPGRADE if version else SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with explained(f"write {self._name}"), self._db:
                yield
        except BaseException:
            self._recent.forget()
            raise

    def set_note(self, name: str, value: Any) -> None:
        with self._transaction():
            self._set_notes({name: value})

    def _set_notes(self, notes: dict[str, Any]) -> None:
        rows = [(name, json.dumps(value)) for name, value in notes.items()]
        self._db.executemany("REPLACE INTO notes VALUES (?, ?)", rows)

    def change_notes(self, names: Sequence[str], change: Change) -> None:
        changed = {CRAWL_NOTE + name: value for name, value in change(self.read_notes(names)).items()}
        deleted = [(name,) for name, value in changed.items() if value is None]
        with self._transaction():
            self._set_notes({name: value for name, value in changed.items() if value is not None})
            self._db.executemany("DELETE FROM notes WHERE name = ?", deleted)

    def begin(self, fingerprint: str) -> bool:
        if self.note("start", fingerprint) != fingerprint:
            raise FrontierError(f"{self._name} has other start URLs: give those, or another JOBDIR")
        self.last_alive = self.note("alive")
        with self._transaction():
            if self.note("failed"):
                # Its start URLs could not be fetched, say. Nothing is left to resume, so begin again.
                for table in ("pages", "items", "tally"):
                    self._db.execute(f"DELETE FROM {table}")
                self._db.execute("DELETE FROM notes WHERE name GLOB ?", (f"{CRAWL_NOTE}*",))
                self._set_notes({"seeded": False, "failed": False})
            if self.note("max_depth") != self._rules.max_depth:
                self._set_notes({"max_depth": self._rules.max_depth})
                self._db.execute("DELETE FROM tally")
                self._db.execute(RECOUNT)
            self._db.execute(
                f"UPDATE pages SET state = {WAITING}, deaths = deaths + 1 WHERE state = {LEASED}"
            )
            self._hosts.wake_all()
            self._set_notes(
                {"start": fingerprint, "alive": None, "worker": [worker_name(), self.progress().done]}
            )
        return not self.note("seeded")

    def seed(self, tasks: Iterable[Task]) -> None:
        self.add(tasks)
        self.set_note("seeded", True)

    def add(self, tasks: Iterable[Task]) -> None:
        for batch in batches(tasks):
            with self._transaction():
                self._add(self._recent.sift(batch)[0])

    def _add(self, news: list[tuple[StoragePlace, Task]]) -> None:
        hosts: dict[str, int] = {}
        for address, task in news:
            if not self._lower(address.key, task.depth):
                name = host_of(task.url)
                if name not in hosts:
                    hosts[name] = self._hosts.id_of(name)
                    self._hosts.wake(hosts[name])
                self._db.execute(
                    "INSERT INTO pages (id, key, host, depth, task) VALUES (?, ?, ?, ?, ?)",
                    (self._new_id(address.key, task), address.key, hosts[name], task.depth, dump_task(task)),
                )

    def _new_id(self, key: int, task: Task) -> int:
        """Tasks of one depth are leased in the order of their ids, so each rank has a range of its own."""
        if PROBE in task.hints and self._rules.order == "bfs":
            return -abs(key)  # a page waits for it
        start = int(task.hints.get(RANK, 0)) * _IDS_OF_A_RANK
        query = "SELECT max(id) FROM pages WHERE id BETWEEN ? AND ?"
        return (self._db.execute(query, (start, start + _IDS_OF_A_RANK - 1)).fetchone()[0] or start) + 1

    def unknown(self, urls: Sequence[str]) -> list[str]:
        others = {key_of(url): url for url in self._recent.others(urls)}
        for (key,) in self._rows_in("SELECT key FROM pages WHERE key", list(others)):
            del others[key]
        return list(others.values())

    def waiting_hosts(self, most: int) -> list[str]:
        query = (
            "SELECT name FROM hosts WHERE has_work AND EXISTS "
            f"(SELECT 1 FROM pages WHERE state = {WAITING} AND host = hosts.id AND depth <= ?) LIMIT ?"
        )
        return [name for (name,) in self._rows(query, self._rules.max_depth, most)]

    def _lower(self, key: int, depth: int) -> bool:
        """Apply a path of this length to a page. Return whether the page is known."""
        page = self._db.execute("SELECT id, depth, host FROM pages WHERE key = ?", (key,)).fetchone()
        if page and depth < page[1]:
            self._db.execute(
                "UPDATE pages SET depth = ?, lowered = edges IS NOT NULL WHERE id = ?", (depth, page[0])
            )
            self._hosts.wake(page[2])
        return page is not None

    def _pass_on_depths(self, most: int) -> bool:
        """Return whether there may be more to do."""
        for _ in range(most):
            page = self._db.execute(
                "SELECT id, depth, edges FROM pages WHERE lowered ORDER BY depth LIMIT 1"
            ).fetchone()
            if page is None:
                return False
            page_id, depth, edges = page
            self._db.execute("UPDATE pages SET lowered = 0 WHERE id = ?", (page_id,))
            for child, child_depth in follow_edges(edges, depth):
                self._lower(child.key, child_depth)
        return True

    def lease(self, count: int) -> Offer:
        leases: list[Lease] = []
        wait = 0.0
        with self._transaction():
            more_depths = self._pass_on_depths(TRICKLE)
            while len(leases) < count:
                host, wait = self._hosts.next_turn()
                if host is None:
                    break
                if lease := self._lease_from(host):
                    leases.append(lease)
            if more_depths and not leases and not self._hosts.have_work():
                self._pass_on_depths(RUSH)
                wait = 0
        return Offer(leases, wait)

    def _lease_from(self, host: int) -> Lease | None:
        page = self._db.execute(self._next_page, (host, self._rules.max_depth)).fetchone()
        if page is None:
            self._hosts.rest(host)
            return None
        page_id, depth, deaths, text = page
        task = load_task(text, depth)
        self._db.execute(f"UPDATE pages SET state = {LEASED} WHERE id = ?", (page_id,))
        self._hosts.start_download(task.url, host)
        return Lease(task, deaths)

    def free_slot(self, url: str) -> None:
        self._hosts.end_download(url)

    def take_slot(self, url: str) -> float:
        self.free_slot(url)
        with self._transaction():
            host = self._hosts.id_of(host_of(url))
            if not (wait := self._hosts.wait_for(host)):
                self._hosts.start_download(url, host)
        return wait

    def finish(self, task: Task, found: Sequence[Task], items: Sequence[Any], failed: bool) -> int | None:
        self.free_slot(task.url)
        with self._transaction():
            news, edges = self._recent.sift(found, task.depth if self._keeps_edges else 0)
            self._add(news)
            page_id, depth, state = self._db.execute(
                "SELECT id, depth, state FROM pages WHERE key = ?", (key_of(task.url),)
            ).fetchone()
            if state in (DONE, FAILED, PROBED):
                return None
            state = PROBED if PROBE in task.hints else FAILED if failed else DONE
            self._db.execute(
                "UPDATE pages SET state = ?, task = NULL, edges = ?, lowered = ? WHERE id = ?",
                (state, edges or None, bool(edges) and depth < task.depth, page_id),
            )
            self._store(items, page_id)
        return int(depth)

    def release(self, url: str) -> None:
        self.free_slot(url)
        with self._transaction():
            self._db.execute(
                f"UPDATE pages SET state = {WAITING} WHERE key = ? AND state = {LEASED}", (key_of(url),)
            )
            self._hosts.wake(self._hosts.id_of(host_of(url)))

    def store(self, items: Sequence[Any]) -> None:
        with self._transaction():
            self._store(items, None)

    def _store(self, items: Sequence[Any], page_id: int | None) -> None:
        if self._folder and items:
            self._db.execute("INSERT INTO items (page, data) VALUES (?, ?)", (page_id, dump_items(items)))

    def renew(self, urls: Sequence[str]) -> None:
        """These leases last as long as the lock on the folder."""
        self.set_note("alive", time.time())

    def leave(self) -> None:
        self.set_note("alive", None)

    def mark_failed(self) -> None:
        self.set_note("failed", True)

    def pace(self, host: str, delay: float, concurrency: int) -> None:
        with self._transaction():
            self._hosts.pace(host, delay, concurrency)

    def pause(self, host: str, seconds: float) -> None:
        with self._transaction():
            self._hosts.pause(host, seconds)

    def close(self) -> None:
        self._resources.close()


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_NAME)
    try:
        # `jslinks status` holds the lock for an instant, to see whether a crawl does.
        lock.acquire(timeout=1)
    except Timeout:
        raise FrontierError(f"the job in {folder} is in use by another crawl") from None
    try:
        yield
    finally:
        lock.release()
