"""Which links one crawl has gained, lost and broken against another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from jslinks.exporters import ExportError
from jslinks.exporters.base import is_record
from jslinks.exporters.outcome import UNCHECKED, outcome_of
from jslinks.exporters.scratch import Scratch
from jslinks.exporters.store import RecordStore
from jslinks.model.urls import origin

_COLUMNS = "url TEXT, method TEXT, page TEXT, pages INT, problem TEXT, PRIMARY KEY (url, method)"
_ONLY_IN = "SELECT {0}.* FROM {0} LEFT JOIN {1} USING (url, method) WHERE {1}.url IS NULL AND {0}.pages"
_QUERIES = {
    "gained": _ONLY_IN.format("later", "earlier"),
    "lost": _ONLY_IN.format("earlier", "later"),
    "broken": """
        SELECT later.* FROM later LEFT JOIN earlier USING (url, method)
        WHERE later.problem IS NOT NULL AND earlier.problem IS NULL
    """,
}
_LINKS_AT_ONCE = 100_000

_Occurrence = tuple[str, str, bool, bool, bool]
"""A link's URL and method, and whether it is guessed, is followed, and is the target of its redirect."""


class Change(NamedTuple):
    url: str
    method: str
    page: str | None
    """The page nearest to the start that has the link, or had it. None for a start URL."""
    pages: int
    problem: str | None


class Comparison(Scratch):
    """Compares distinct methods and URLs. A dead guess is no link, on either side."""

    def __init__(self) -> None:
        super().__init__(
            f"CREATE TABLE earlier ({_COLUMNS}) WITHOUT ROWID; CREATE TABLE later ({_COLUMNS}) WITHOUT ROWID"
        )
        self.partial: set[str] = set()
        """The names of crawls that have no record of some URL that they queued."""
        self._origins: dict[str, set[str]] = {"earlier": set(), "later": set()}

    def count(self, kind: str) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM ({_QUERIES[kind]})").fetchone()[0])

    def moved_between(self) -> tuple[str, str] | None:
        """The origins of the two crawls, if they started on different ones and share none."""
        earlier, later = self._origins["earlier"], self._origins["later"]
        return (min(earlier), min(later)) if earlier and later and earlier.isdisjoint(later) else None

    def changes(self, kind: str) -> Iterator[Change]:
        return map(Change._make, self.db.execute(f"{_QUERIES[kind]} ORDER BY 1, 2"))

    def read(
        self,
        table: Literal["earlier", "later"],
        name: str,
        items: Iterable[dict[str, Any]],
        moves: Mapping[str, str],
    ) -> None:
        upsert = f"""
            INSERT INTO {table} VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            page = coalesce(page, excluded.page), pages = pages + excluded.pages,
            problem = coalesce(problem, excluded.problem)
        """
        with RecordStore() as records:
            for record in filter(is_record, items):
                records.add(record)
                if not record["referrer"]:
                    self._origins[table].add(origin(moved(record["url"], moves)))
            if not records:
                raise ExportError(f"{name} holds no records of links")
            self.db.executemany(upsert, self._links(name, records, moves))

    def _links(self, name: str, records: RecordStore, moves: Mapping[str, str]) -> Iterator[Change]:
        gathered = 0
        pending: dict[_Occurrence, list[str]] = defaultdict(list)
        for record in records:
            page = moved(record["url"], moves)
            if not record["referrer"] and record["depth"] == 0:
                end = records.follow(record["url"])[1]
                yield Change(page, "GET", None, 0, end.problem if end.broken else None)
            location = outcome_of(record).location
            for link in record["links"]:
                url = link["url"]
                pending[url, link["method"], link["guessed"], not link["skipped"], url == location].append(
                    page
                )
            gathered += len(record["links"])
            if gathered > _LINKS_AT_ONCE:
                yield from self._judged(name, pending, records, moves)
                pending.clear()
                gathered = 0
        yield from self._judged(name, pending, records, moves)

    def _judged(
        self, name: str, links: dict[_Occurrence, list[str]], records: RecordStore, moves: Mapping[str, str]
    ) -> Iterator[Change]:
        """A link that many pages repeat is looked up and stored once, in the order of the tables' keys."""
        for occurrence in sorted(links, key=itemgetter(0)):
            url, method, guessed, is_followed, is_redirects_target = occurrence
            end = records.follow(url)[1] if method == "GET" else UNCHECKED
            if is_followed and url not in records:
                self.partial.add(name)
            if not ((guessed or is_redirects_target) and end.broken and not records.is_broken(url)):
                # What a redirect leads to is reported once, at the link to the redirect.
                problem = end.problem if end.broken and not is_redirects_target else None
                yield Change(moved(url, moves), method, links[occurrence][0], len(links[occurrence]), problem)


def moved(url: str, moves: Mapping[str, str]) -> str:
    """The URL at its new address. `moves` has origins or folders with no final slash, longest first."""
    for old, new in moves.items():
        if url.startswith(old) and url[len(old) : len(old) + 1] in "/?#":
            return new + url[len(old) :]
    return url
