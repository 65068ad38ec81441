"""Whose turn it is, among the hosts of a SQLite frontier. The caller holds the transaction."""

import sqlite3
import time
from collections import Counter

from jslinks.frontier.contract import Rules

_LONGEST_WAIT = 1.0


class Hosts:
    def __init__(self, db: sqlite3.Connection, rules: Rules) -> None:
        self._db = db
        self._rules = rules
        # Downloads end with the process, so they need no place on disk.
        self._downloading: dict[str, int] = {}
        self._downloads: Counter[int] = Counter()

    def id_of(self, name: str) -> int:
        query = "SELECT id FROM hosts WHERE name = ?"
        while not (row := self._db.execute(query, (name,)).fetchone()):
            self._db.execute("INSERT INTO hosts (name) VALUES (?)", (name,))
        return int(row[0])

    def wake(self, host: int) -> None:
        self._db.execute("UPDATE hosts SET has_work = 1 WHERE id = ? AND NOT has_work", (host,))

    def wake_all(self) -> None:
        self._db.execute("UPDATE hosts SET has_work = 1")

    def rest(self, host: int) -> None:
        self._db.execute("UPDATE hosts SET has_work = 0 WHERE id = ?", (host,))

    def have_work(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM hosts WHERE has_work LIMIT 1").fetchone())

    def next_turn(self) -> tuple[int | None, float]:
        """The host that has waited longest for its turn, or else how long until one's turn comes."""
        for host, due, concurrency in self._db.execute(
            "SELECT id, due, concurrency FROM hosts WHERE has_work ORDER BY due"
        ):
            if self._has_slot(host, concurrency):
                wait = due - time.time()
                return (host, 0) if wait <= 0 else (None, min(wait, _LONGEST_WAIT))
        return None, _LONGEST_WAIT

    def wait_for(self, host: int) -> float:
        due, concurrency = self._db.execute(
            "SELECT due, concurrency FROM hosts WHERE id = ?", (host,)
        ).fetchone()
        return max(0.0, float(due) - time.time()) if self._has_slot(host, concurrency) else _LONGEST_WAIT

    def _has_slot(self, host: int, concurrency: int) -> bool:
        return self._downloads[host] < (concurrency or self._rules.concurrency)

    def start_download(self, url: str, host: int) -> None:
        self._downloading[url] = host
        self._downloads[host] += 1
        self._db.execute(
            "UPDATE hosts SET started = :now, due = :now + max(delay, :least) WHERE id = :host",
            {"now": time.time(), "least": self._rules.delay, "host": host},
        )

    def end_download(self, url: str) -> None:
        if (host := self._downloading.pop(url, None)) is not None:
            self._downloads[host] -= 1
            if not self._downloads[host]:
                del self._downloads[host]

    def pace(self, name: str, delay: float, concurrency: int) -> None:
        self._db.execute(
            "UPDATE hosts SET delay = :delay, concurrency = :concurrency, "
            "due = max(paused_until, started + max(:delay, :least)) WHERE id = :host",
            {
                "delay": delay,
                "concurrency": concurrency,
                "least": self._rules.delay,
                "host": self.id_of(name),
            },
        )

    def pause(self, name: str, seconds: float) -> None:
        self._db.execute(
            "UPDATE hosts SET paused_until = max(paused_until, :end), due = max(due, :end) WHERE id = :host",
            {"end": time.time() + seconds, "host": self.id_of(name)},
        )
