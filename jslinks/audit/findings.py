"""What an audit finds in a crawl, grouped by URL. exporters/judgement.py decides what is broken."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from jslinks.exporters.judgement import MALFORMED, Result, Ruling, Use, is_embedded, mention_of
from jslinks.exporters.limits import describe_limits
from jslinks.exporters.outcome import is_start
from jslinks.exporters.pages import Pages, is_clickable
from jslinks.exporters.steps import describe_steps
from jslinks.exporters.store import RecordStore, links_of
from jslinks.model.record import Link, Record
from jslinks.model.urls import without_fragment
from jslinks.policy.families.cuts import CutFamilies

MOST_HOLDERS = 100


class FindingKind(StrEnum):
    BROKEN = "broken"
    FRAGMENT = "fragment"
    REDIRECT = "redirect"
    HIDDEN = "hidden"
    ORPHAN = "orphan"
    INCOMPLETE = "incomplete"


class Holder(NamedTuple):
    """A page, style sheet or sitemap that has the link."""

    url: str
    text: str
    steps: str
    """In words; empty if the link needs no gesture."""


@dataclass(slots=True)
class Finding:
    kind: FindingKind
    url: str
    problem: str
    method: str = "GET"
    external: bool = False
    holders: list[Holder] = field(default_factory=list)
    """The first `MOST_HOLDERS`, nearest to the start first."""
    holder_count: int = 0

    def add_holder(self, page: str, link: Link) -> None:
        self.holder_count += 1
        if len(self.holders) < MOST_HOLDERS:
            steps = describe_steps(link["steps"]) if link["hidden"] else ""
            # A page's links to one URL are merged, so the label may be that of another fragment.
            self.holders.append(
                Holder(page, "" if self.kind is FindingKind.FRAGMENT else link["text"], steps)
            )


class AuditResult(NamedTuple):
    findings: list[Finding]
    """By kind, then by URL."""
    unchecked: Counter[str]
    """How many distinct links have no result, by their `skipped`. That is empty if they were queued."""


def survey(records: RecordStore) -> AuditResult:
    search = _Search(records)
    for record in records:
        search.read(record)
    findings = [*search.findings(), *_orphans(records)]
    order = list(FindingKind)
    findings.sort(key=lambda finding: (order.index(finding.kind), finding.url, finding.method))
    return AuditResult(findings, Counter(search.unchecked.values()))


class _Search:
    def __init__(self, records: RecordStore) -> None:
        self._records = records
        self._found: dict[FindingKind, dict[tuple[str, str], Finding]] = defaultdict(dict)
        self._plainly_linked: set[str] = set()
        self._cuts = CutFamilies()
        self.unchecked: dict[int, str] = {}

    def findings(self) -> Iterator[Finding]:
        for kind, found in self._found.items():
            for finding in found.values():
                if kind is not FindingKind.HIDDEN or finding.url not in self._plainly_linked:
                    yield finding
        for cut in self._cuts:
            problem = f"{cut.links:,} links were not followed: {cut.why}. To crawl them, give {cut.option}"
            yield Finding(FindingKind.INCOMPLETE, cut.pattern, problem)

    def read(self, record: Record) -> None:
        records, url = self._records, record["url"]
        if (ruling := records.start_ruling(record)) and ruling.result is Result.BROKEN:
            self._finding(FindingKind.BROKEN, url, _failure(ruling))
        self._cuts.add(record)
        if is_start(record):
            self._plainly_linked.update(records.hops(url))
        outcome = records.outcome(url)
        if not record["complete"] and not outcome.broken:
            self._finding(FindingKind.INCOMPLETE, url, "; ".join(describe_limits(record)) or "not read whole")
        for link in links_of(record):
            if (mention := mention_of(link, outcome)).use is not Use.NONE:
                for kind, target, problem in self._faults(link, records.rule(mention), url):
                    self._finding(kind, target, problem, link).add_holder(url, link)

    def _faults(self, link: Link, ruling: Ruling, page: str) -> Iterator[tuple[FindingKind, str, str]]:
        url = link["url"]
        if ruling.result is Result.BROKEN:
            yield FindingKind.BROKEN, url, _failure(ruling)
            return
        if (
            ruling.result is Result.UNCHECKED
            and link["method"] == "GET"
            and link["kind"] in ("page", "asset")
        ):
            self.unchecked[hash(url)] = "" if url in self._records else link["skipped"] or ""
        for fragment in self._records.dead_fragments(link):
            yield FindingKind.FRAGMENT, f"{url}#{fragment}", "the page has no such id or name"
        if ruling.result is Result.REDIRECT and _should_be_direct(link):
            yield FindingKind.REDIRECT, url, self._way(url, ruling)
        if (
            url not in self._plainly_linked
            and link["internal"]
            and link["method"] == "GET"
            and is_clickable(link)
        ):
            if not link["hidden"]:
                self._plainly_linked.add(url)
            elif url != without_fragment(page):
                yield FindingKind.HIDDEN, url, "no page has it in its plain HTML"

    def _way(self, url: str, ruling: Ruling) -> str:
        count = len(self._records.hops(url)) - 1
        how = f"HTTP {ruling.status}" if ruling.status != 200 else "a meta refresh or script"
        return f"{how} to {ruling.final_url}" if count < 2 else f"{count} redirects to {ruling.final_url}"

    def _finding(self, kind: FindingKind, url: str, problem: str, link: Link | None = None) -> Finding:
        method = link["method"] if link else "GET"
        if (method, url) not in (found := self._found[kind]):
            found[method, url] = Finding(kind, url, problem, method, bool(link and _is_external(link)))
        return found[method, url]


def _orphans(records: RecordStore) -> Iterator[Finding]:
    for record, place in Pages(records):
        if place.orphan:
            problem = "no links lead to it from the start" if place.inlinks else "no page links to it"
            yield Finding(FindingKind.ORPHAN, record["url"], problem)


def _failure(ruling: Ruling) -> str:
    return f"redirects to {ruling.final_url}: {ruling.problem}" if ruling.final_url else ruling.problem


def _should_be_direct(link: Link) -> bool:
    """Not a `rel=shortlink` or the like, whose purpose is to redirect."""
    is_declared = "sitemap" in link["found_by"] or "canonical" in link["rel"]
    return is_clickable(link) or is_declared or is_embedded(link)


def _is_external(link: Link) -> bool:
    is_web = link["url"].startswith(("http://", "https://")) and link["skipped"] != MALFORMED
    return is_web and not link["internal"]
