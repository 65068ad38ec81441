"""Temporary tables on disk, so that memory does not grow with the crawl."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, Self

import orjson

from jslinks.encoding import json_bytes
from jslinks.exporters.outcome import UNCHECKED, Outcome, Verdict, outcome_of
from jslinks.frontier.contract import Task, blank_record
from jslinks.model.record import Link, Record

CACHED_URLS = 50_000
MOST_REDIRECTS = 20


class Scratch:
    """A private database that SQLite deletes when it is closed, or when the process dies."""

    def __init__(self, schema: str) -> None:
        self.db = sqlite3.connect("")
        self.db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; {schema}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()


class RecordStore(Scratch):
    """A crawl's records by URL. Of two records for one URL, the later stands."""

    def __init__(self) -> None:
        super().__init__("""
            CREATE TABLE record (
                url TEXT PRIMARY KEY, depth INT,
                verdict TEXT, status INT, error TEXT, location TEXT,
                json BLOB
            );
            CREATE INDEX by_depth ON record (depth, url);
        """)
        self.outcome = lru_cache(CACHED_URLS)(self._outcome)
        """Its answers are kept, so ask only once every record has been added."""

    def add(self, fields: Mapping[str, Any]) -> None:
        record: Any = {**_RECORD_DEFAULTS, **fields}
        if record["error"]:  # it may quote a page, half a surrogate pair and all
            record["error"] = record["error"].encode(errors="replace").decode()
        self.db.execute(
            "INSERT OR REPLACE INTO record VALUES (?, ?, ?, ?, ?, ?, ?)",
            (record["url"], record["depth"], *outcome_of(record), zlib.compress(json_bytes(record), 1)),
        )

    def __iter__(self) -> Iterator[Record]:
        """Nearest to the start first, then by URL: the same whatever order the pages came in."""
        for record in self._stored():
            if record["url"] in self._dead_redirects:
                for link in record["links"]:
                    link["guessed"] = True
            yield record

    def _stored(self) -> Iterator[Record]:
        for (packed,) in self.db.execute("SELECT json FROM record ORDER BY depth, url"):
            yield orjson.loads(zlib.decompress(packed))

    @cached_property
    def _dead_redirects(self) -> set[str]:
        """The redirects to a missing page that only guesses lead to. Their targets are guesses too."""
        doubtful = {url for url in self.redirects() if self.follow(url)[1].verdict is Verdict.MISSING}
        guessed: set[str] = set()
        linked: set[str] = set()
        for record in self._stored() if doubtful else ():
            if record["url"] not in doubtful:
                for link in record["links"]:
                    if link["url"] in doubtful:
                        (guessed if link["guessed"] else linked).add(link["url"])
            elif not record["referrer"]:
                linked.add(record["url"])
        real = {hop for url in linked for hop in self.hops(url)}
        return {hop for url in guessed for hop in self.hops(url)} & doubtful - real

    def redirects(self) -> Iterator[str]:
        return (url for (url,) in self.db.execute("SELECT url FROM record WHERE location IS NOT NULL"))

    def hops(self, url: str) -> list[str]:
        """A URL, and each one that its redirects lead to."""
        chain = [url]
        while len(chain) <= MOST_REDIRECTS and (location := self.outcome(chain[-1]).location):
            chain.append(location)
        return chain

    def __bool__(self) -> bool:
        return self.db.execute("SELECT 1 FROM record").fetchone() is not None

    def __contains__(self, url: str) -> bool:
        return self.outcome(url) is not UNCHECKED

    def _outcome(self, url: str) -> Outcome:
        query = "SELECT verdict, status, error, location FROM record WHERE url = ?"
        row = self.db.execute(query, (url,)).fetchone()
        return Outcome(Verdict(row[0]), *row[1:]) if row else UNCHECKED

    def follow(self, url: str) -> tuple[str, Outcome]:
        """Where a URL's redirects end, and the answer there."""
        for _ in range(MOST_REDIRECTS + 1):
            outcome = self.outcome(url)
            if outcome.location is None:
                return url, outcome
            url = outcome.location
        return "", Outcome(Verdict.FAILED, error="endless redirects")

    def end_of(self, link: Link) -> Outcome:
        """What a link leads to. The answer to a GET says nothing about a POST to the same URL."""
        return self.follow(link["url"])[1] if link["method"] == "GET" else UNCHECKED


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


# For a record from an earlier version, or one that a user's own spider or script has trimmed.
_RECORD_DEFAULTS = blank_record(Task(""))
