"""A whole crawl's records, on disk, with the judgement of their links."""

import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

import orjson

from jslinks.encoding import json_bytes
from jslinks.exporters.fragments import is_dead, known_anchors
from jslinks.exporters.judgement import MALFORMED, Judgement, Mention, Ruling, Use, mentions_of
from jslinks.exporters.outcome import AnswerKind, is_start
from jslinks.extract.headers import REDIRECTS
from jslinks.frontier.contract import Task, blank_record
from jslinks.frontier.stopped import STOPPED
from jslinks.model.merge import merge
from jslinks.model.record import Link, Record
from jslinks.model.sighting import Sighting
from jslinks.model.upgrade import upgrade

_CACHED_PAGES = 2000
# For a record that a user's own spider or script has trimmed.
_RECORD_DEFAULTS = blank_record(Task(""))


class RecordStore(Judgement):
    """A crawl's records by URL. Of two records for one URL, the later stands."""

    def __init__(self) -> None:
        super().__init__("""
            CREATE TABLE record (url TEXT PRIMARY KEY, depth INT, stop TEXT, anchors BLOB, json BLOB);
            CREATE INDEX by_depth ON record (depth, url);
        """)
        self._anchors = lru_cache(_CACHED_PAGES)(self._read_anchors)

    def add(self, fields: Mapping[str, Any]) -> None:
        record: Any = {**_RECORD_DEFAULTS, **upgrade(dict(fields))}
        self.note(record)
        anchors = known_anchors(record)
        row = (
            record["url"],
            record["depth"],
            record["error"] if STOPPED in record["limits"] else None,
            None if anchors is None else json_bytes([record["rendered"], anchors]),
            zlib.compress(json_bytes(record), 1),
        )
        self.db.execute("INSERT OR REPLACE INTO record VALUES (?, ?, ?, ?, ?)", row)

    def __iter__(self) -> Iterator[Record]:
        """Nearest to the start first, then by URL: the same whatever order the pages came in."""
        for (packed,) in self.db.execute("SELECT json FROM record ORDER BY depth, url"):
            yield orjson.loads(zlib.decompress(packed))

    def __bool__(self) -> bool:
        return self.db.execute("SELECT 1 FROM record").fetchone() is not None

    def mentions(self) -> Iterator[Mention]:
        query = "SELECT url FROM outcome WHERE answer IN (?, ?, ?)"
        doubtful = {
            url
            for (url,) in self.db.execute(query, (AnswerKind.MISSING, AnswerKind.FAILED, AnswerKind.REDIRECT))
        }
        for record in self:
            # Most links lead to a page that works, or was not fetched.
            record["links"] = [
                link
                for link in record["links"]
                if link["kind"] != "page" or link["status"] or link["url"] in doubtful
            ]
            yield from mentions_of(record, self.outcome(record["url"]))

    @cached_property
    def stopped(self) -> str | None:
        """A sentence that says that the crawl stopped early, and why; None if it ran to its end."""
        row = self.db.execute("SELECT stop FROM record WHERE stop IS NOT NULL").fetchone()
        return None if row is None else stop_notice(row[0])

    def start_ruling(self, record: Record) -> Ruling | None:
        """The result of a start URL, which no page need link to. None for any other record."""
        return self.rule(Mention(record["url"], use=Use.STARTS)) if is_start(record) else None

    def dead_fragments(self, link: Link) -> list[str]:
        """Those of a link's fragments that name nothing in the page where it ends."""
        if not link["fragments"] or link["guessed"] or link["method"] != "GET":
            return []
        *redirects, end = self.hops(link["url"])
        # A fragment outlives an HTTP redirect, but not one that a page makes.
        if any(self.outcome(url).status not in REDIRECTS for url in redirects):
            return []
        page = self._anchors(end)
        return [fragment for fragment in link["fragments"] if page and is_dead(fragment, *page)]

    def _read_anchors(self, url: str) -> tuple[frozenset[str], bool] | None:
        row = self.db.execute("SELECT anchors FROM record WHERE url = ?", (url,)).fetchone()
        if not row or not row[0]:
            return None
        rendered, anchors = orjson.loads(row[0])
        return frozenset(anchors), rendered


def links_of(record: Record) -> list[Link]:
    """A record's links, and one for each `href` that is no URL, which the outputs show as broken."""
    if not record["malformed"]:
        return record["links"]
    return record["links"] + [
        plain_link(href, kind="other", skipped=MALFORMED) for href in record["malformed"]
    ]


def plain_link(url: str, **fields: Any) -> Link:
    """A link with no evidence but its URL."""
    link: Any = {**merge([Sighting(url, "markup")], lambda _: True)[0].link, **fields}
    return link  # type: ignore[no-any-return]


def stop_notice(error: str) -> str:
    cause = (
        error.removeprefix("refused: ").replace("this URL and", "one URL and").replace("this URL", "one URL")
    )
    return f"{cause[:1].upper()}{cause[1:]}."
