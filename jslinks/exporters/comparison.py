"""What has changed between two crawls: their links, their pages and their fragments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from jslinks.exporters import ExportError
from jslinks.exporters.base import has_links
from jslinks.exporters.judgement import Mention, Result, Use, mention_of
from jslinks.exporters.moves import Moves
from jslinks.exporters.outcome import PAGE_TYPES, AnswerKind, UrlOutcome, is_start
from jslinks.exporters.scratch import Scratch
from jslinks.exporters.store import RecordStore, links_of
from jslinks.model.record import Link, Record
from jslinks.model.urls import origin

Side = Literal["earlier", "later"]

_SCHEMA = """
    CREATE TABLE {0}_link (
        url TEXT, method TEXT, operation TEXT, page TEXT, pages INT, problem TEXT, is_file INT,
        PRIMARY KEY (url, method, operation)
    ) WITHOUT ROWID;
    CREATE TABLE {0}_fragment (url TEXT PRIMARY KEY, page TEXT, pages INT) WITHOUT ROWID;
    CREATE TABLE {0}_record (
        url TEXT PRIMARY KEY, status INT, works INT, is_page INT, noindex INT, canonical TEXT
    ) WITHOUT ROWID;
"""
# A feed of 0.1.0 names no operation, so a call that has none matches any call to its URL.
_SAME_LINK = """
    other.url = own.url AND other.method = own.method
    AND (other.operation = own.operation OR '' IN (other.operation, own.operation))
"""
_LINKS = "SELECT url, method, page, pages, problem, operation FROM {0}_link AS own WHERE"
_ONLY_IN = f"""
    {_LINKS} pages AND (:assets OR NOT is_file)
    AND NOT EXISTS (SELECT 1 FROM {{1}}_link AS other WHERE {_SAME_LINK})
"""
_PAGES = """
    SELECT url, 'GET', NULL, 0, {0}, '' FROM later_record AS new JOIN earlier_record AS old USING (url) WHERE
"""
_BOTH_WORK = "old.works AND new.works AND (:assets OR new.is_page)"
_QUERIES = {
    "gained": _ONLY_IN.format("later", "earlier"),
    "lost": _ONLY_IN.format("earlier", "later"),
    "broken": f"""
        {_LINKS.format("later")} problem IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM earlier_link AS other WHERE {_SAME_LINK} AND other.problem IS NOT NULL)
    """,
    "fragment": """
        SELECT url, 'GET', page, pages, NULL, '' FROM later_fragment
        WHERE url NOT IN (SELECT url FROM earlier_fragment)
    """,
    "noindex": _PAGES.format("NULL") + f"{_BOTH_WORK} AND new.noindex AND NOT old.noindex",
    "canonical": _PAGES.format("'was ' || old.canonical || ', is ' || new.canonical")
    + f"{_BOTH_WORK} AND new.canonical != old.canonical",
    # A URL that is newly broken is listed only as broken.
    "status": _PAGES.format("'was ' || old.status || ', is ' || new.status")
    + """
        new.status != old.status AND min(new.status, old.status) < 400
        AND (:assets OR NOT EXISTS (SELECT 1 FROM later_link WHERE later_link.url = new.url AND is_file))
        AND NOT EXISTS (
            SELECT 1 FROM later_link AS own LEFT JOIN earlier_link AS other USING (url, method, operation)
            WHERE url = new.url AND own.problem IS NOT NULL AND other.problem IS NULL
        )
    """,
}
_LINKS_AT_ONCE = 100_000


class Change(NamedTuple):
    url: str
    method: str
    page: str | None
    """The page nearest to the start that has the link, or had it. None for a start URL or a page's change."""
    pages: int
    problem: str | None
    operation: str


class _Occurrence(NamedTuple):
    mention: Mention
    operation: str
    is_file: bool
    is_followed: bool


class Comparison(Scratch):
    """Compares distinct links. A dead guess is no link, on either side."""

    def __init__(self, moves: Moves) -> None:
        """`moves` applies to the earlier crawl."""
        super().__init__(_SCHEMA.format("earlier") + _SCHEMA.format("later"))
        self.partial: set[str] = set()
        """The names of crawls that have no record of some URL that they queued."""
        self._moves = moves
        self._origins: dict[str, set[str]] = {"earlier": set(), "later": set()}

    def count(self, kind: str, *, assets: bool) -> int:
        return int(
            self.db.execute(f"SELECT count(*) FROM ({_QUERIES[kind]})", {"assets": assets}).fetchone()[0]
        )

    def changes(self, kind: str, *, assets: bool) -> Iterator[Change]:
        return map(Change._make, self.db.execute(f"{_QUERIES[kind]} ORDER BY 1, 2", {"assets": assets}))

    def moved_between(self) -> tuple[str, str] | None:
        """The origins of the two crawls, if they started on different ones and share none."""
        earlier, later = self._origins["earlier"], self._origins["later"]
        return (min(earlier), min(later)) if earlier and later and earlier.isdisjoint(later) else None

    def read(self, side: Side, name: str, items: Iterable[dict[str, Any]]) -> None:
        with RecordStore() as records:
            for item in filter(has_links, self._moves.items(items) if side == "earlier" else items):
                records.add(item)
            if not records:
                raise ExportError(f"{name} holds no records of links")
            if records.stopped:
                self.partial.add(name)
            pending: dict[_Occurrence, list[str]] = defaultdict(list)
            gathered = 0
            for record in records:
                self._add_record(side, record, records)
                url, outcome = record["url"], records.outcome(record["url"])
                for link in links_of(record):
                    pending[_occurrence(link, outcome)].append(url)
                    for fragment in () if outcome.broken else records.dead_fragments(link):
                        self._add_fragment(side, f"{link['url']}#{fragment}", url)
                if (gathered := gathered + len(record["links"])) > _LINKS_AT_ONCE:
                    self._add_links(side, self._judged(name, pending, records))
                    pending, gathered = defaultdict(list), 0
            self._add_links(side, self._judged(name, pending, records))

    def _add_record(self, side: Side, record: Record, records: RecordStore) -> None:
        url, outcome = record["url"], records.outcome(record["url"])
        if ruling := records.start_ruling(record):
            problem = ruling.problem if ruling.result is Result.BROKEN else None
            self._add_links(side, [(url, "GET", "", None, 0, problem, False)])
        if is_start(record):
            self._origins[side].add(origin(url))
        if outcome.answer is AnswerKind.UNCHECKED:
            return
        # A staging site rightly names the published page, so the moves apply to it as well.
        canonical = self._moves.url(record["canonical"] or url)
        is_page = record["content_type"] in PAGE_TYPES
        row = (url, record["status"], outcome.answer is AnswerKind.OK, is_page, record["noindex"], canonical)
        self.db.execute(f"INSERT INTO {side}_record VALUES (?, ?, ?, ?, ?, ?)", row)

    def _add_fragment(self, side: Side, url: str, page: str) -> None:
        upsert = "VALUES (?, ?, 1) ON CONFLICT (url) DO UPDATE SET pages = pages + 1"
        self.db.execute(f"INSERT INTO {side}_fragment {upsert}", (url, page))

    def _add_links(self, side: Side, rows: Iterable[tuple[object, ...]]) -> None:
        upsert = f"""
            INSERT INTO {side}_link VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (url, method, operation) DO UPDATE SET
            page = coalesce(page, excluded.page), pages = pages + excluded.pages,
            problem = coalesce(problem, excluded.problem), is_file = is_file AND excluded.is_file
        """
        self.db.executemany(upsert, rows)

    def _judged(
        self, name: str, links: dict[_Occurrence, list[str]], records: RecordStore
    ) -> Iterator[tuple[object, ...]]:
        """A link that many pages repeat is judged and stored once, in the order of the table's key."""
        for occurrence in sorted(links, key=lambda occurrence: occurrence.mention.url):
            mention, pages = occurrence.mention, links[occurrence]
            ruling = records.rule(mention)
            if occurrence.is_followed and mention.url not in records:
                self.partial.add(name)
            is_broken, is_guess = ruling.result is Result.BROKEN, mention.use in (Use.NONE, Use.STYLES)
            if (
                is_guess
                and not is_broken
                and mention.method == "GET"
                and records.follow(mention.url)[1].broken
            ):
                continue
            # What a redirect leads to is reported once, at the link to the redirect.
            problem = ruling.problem if is_broken and mention.use is not Use.NONE else None
            yield *mention[:2], occurrence.operation, pages[0], len(pages), problem, occurrence.is_file


def _occurrence(link: Link, source: UrlOutcome) -> _Occurrence:
    # Builds give new names to the data that pages fetch, as they do to scripts and styles.
    is_file = link["kind"] == "asset" or (link["kind"] == "api" and link["method"] == "GET")
    return _Occurrence(mention_of(link, source), link["operation"] or "", is_file, not link["skipped"])
