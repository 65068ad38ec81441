"""Temporary tables on disk, so that memory does not grow with the crawl."""

import sqlite3
from functools import lru_cache
from typing import Self

CACHED_URLS = 50_000


class Scratch:
    """A private database that SQLite deletes when it is closed, or when the process dies."""

    def __init__(self, schema: str) -> None:
        self.db = sqlite3.connect("")
        self.db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; {schema}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()


class Numbering(Scratch):
    """Gives each distinct URL a number, from 1."""

    def __init__(self) -> None:
        super().__init__("CREATE TABLE url (url TEXT PRIMARY KEY, number INT) WITHOUT ROWID")
        self.count = 0
        self.number = lru_cache(CACHED_URLS)(self._number)

    def add(self, url: str) -> bool:
        """Number a URL, and say whether it is new."""
        before = self.count
        return self.number(url) > before

    def __contains__(self, url: str) -> bool:
        return self.db.execute("SELECT 1 FROM url WHERE url = ?", (url,)).fetchone() is not None

    def _number(self, url: str) -> int:
        if self.db.execute("INSERT OR IGNORE INTO url VALUES (?, ?)", (url, self.count + 1)).rowcount:
            self.count += 1
            return self.count
        return int(self.db.execute("SELECT number FROM url WHERE url = ?", (url,)).fetchone()[0])
