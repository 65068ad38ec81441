"""The site's pages, and how a visitor gets to each."""

from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from jslinks.exporters.judgement import Result
from jslinks.exporters.outcome import PAGE_TYPES, AnswerKind, is_start
from jslinks.exporters.scratch import CACHED_URLS
from jslinks.exporters.store import RecordStore
from jslinks.model.record import Link, Record
from jslinks.model.urls import origin

_UNSEEN_ELEMENTS = ("link", "meta", "base", "form")
_UNSEEN_EVIDENCE = {"header", "sitemap", "source"}


class Position(NamedTuple):
    """Where a page stands in its site."""

    click_depth: int | None
    """The fewest links from a start page, or None if no links lead to it. A redirect is no further link."""
    inlinks: int
    """How many other pages link to it, directly or through redirects."""
    orphan: bool
    """It works, and no links lead to it from a start page, but a sitemap, code or another orphan names it."""


class Pages:
    """Reads the records once. It holds four bytes for each link between pages."""

    def __init__(self, records: RecordStore) -> None:
        self._records = records
        self._numbers: dict[str, int] = {}
        self._targets: dict[int, array[int]] = {}
        self._inlinks: Counter[int] = Counter()
        self._followed: set[int] = set()
        self._passed_by: set[int] = set()
        self._named: set[int] = set()
        self._chain = lru_cache(CACHED_URLS)(self._number_hops)
        starts, homes = [], []
        for record in records:
            self._read(record)
            if is_start(record):
                starts.append(record["url"])
                if record["content_type"] not in PAGE_TYPES and not records.outcome(record["url"]).location:
                    homes.append(f"{origin(record['url'])}/")  # a sitemap stands for its site's front page
        self._followed.update(map(self._number, starts))
        self._depths = self._walk(hop for url in starts + homes for hop in self._chain(url))
        # Not those that only a form leads to, such as search results: no link is meant to.
        self._may_be_orphans = {} if records.stopped else self._walk(self._named.difference(self._depths))
        self._has_root = not self._depths.keys().isdisjoint(self._inlinks)

    def is_page(self, record: Record) -> bool:
        """One of the crawled pages, working or not: no file, dead guess or page that was only checked."""
        url = record["url"]
        number, outcome = self._number(url), self._records.outcome(url)
        if outcome.answer is AnswerKind.OK:
            is_crawled = number in self._followed or number not in self._passed_by
            return is_crawled and record["content_type"] in PAGE_TYPES
        is_dead = (
            self._records.follow(url)[1].broken and self._records.ruling_on(url).result is not Result.BROKEN
        )
        return number in self._followed and not is_dead

    def place(self, url: str) -> Position:
        number = self._number(url)
        depth, inlinks = self._depths.get(number), self._inlinks[number]
        is_cut_off = depth is None and (self._has_root or not inlinks)
        works = self._records.outcome(url).answer is AnswerKind.OK
        return Position(depth, inlinks, is_cut_off and works and number in self._may_be_orphans)

    def __iter__(self) -> Iterator[tuple[Record, Position]]:
        return ((record, self.place(record["url"])) for record in self._records if self.is_page(record))

    def _number(self, url: str) -> int:
        return self._numbers.setdefault(url, len(self._numbers))

    def _number_hops(self, url: str) -> list[int]:
        """A URL and those that it redirects to; none if it has no record."""
        return list(map(self._number, self._records.hops(url))) if url in self._records else []

    def _read(self, record: Record) -> None:
        own, outcome = self._number(record["url"]), self._records.outcome(record["url"])
        shows_links = record["content_type"] in PAGE_TYPES and not (outcome.location or outcome.broken)
        targets: set[int] = set()
        if not record["referrer"]:  # a file of a build folder
            self._named.add(own)
        for link in record["links"]:
            url = link["url"]
            if link["method"] != "GET" or not (chain := self._chain(url)):
                continue
            is_followed = link["kind"] == "page" and not link["skipped"]
            (self._followed if is_followed else self._passed_by).add(chain[0])
            if shows_links and is_clickable(link):
                targets.update(chain)
            elif link["guessed"] or "sitemap" in link["found_by"]:
                self._named.update(chain)
        targets.discard(own)
        self._inlinks.update(targets)
        self._targets[own] = array("I", targets)

    def _walk(self, starts: Iterable[int]) -> dict[int, int]:
        """The pages that links lead to, with the fewest links to each."""
        depths = dict.fromkeys(starts, 0)
        waiting = deque(depths)
        while waiting:
            page = waiting.popleft()
            for target in self._targets.get(page, ()):
                if target not in depths:
                    depths[target] = depths[page] + 1
                    waiting.append(target)
        return depths


def is_clickable(link: Link) -> bool:
    """Whether a visitor can follow it from its page, if need be after some gestures, but with no form."""
    return (
        link["kind"] == "page"
        and not link["guessed"]
        and link["element"] not in _UNSEEN_ELEMENTS
        and not _UNSEEN_EVIDENCE.issuperset(link["found_by"])
        and not (link["steps"] and link["steps"][-1]["do"] == "submit")
    )
