"""Holds a sample of a crawl's records against the same pages with every control pressed."""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from benchmarks.harness.crawlers import Job, Record, Run, crawl
from benchmarks.harness.person import person
from benchmarks.harness.truth import Truth

Edge = tuple[str, str]

_CUT_SHORT = frozenset({"timeout", "interrupted", "stopped"})
_STEPS_A_PAGE = 3


@dataclass(frozen=True)
class Pagewise:
    pages: int
    cut_short: int
    """How many of them ran out of time with every control pressed. Their other edges are not false."""
    edges: set[Edge]
    """From a page to a page, as found with every control pressed."""
    lost: set[Edge]
    false: set[Edge]
    wrongly_complete: set[str]
    replayed: int
    broken: list[Edge]
    """The replayed links whose steps did not work."""


def compare(job: Job, run: Run, truth: Truth, pages: int, seconds: float) -> Pagewise:
    """A crawl's only start page is left out, as it gets a search word that it would not get in the sample."""
    rng = random.Random(0)
    records = {
        record["url"]: record for record in run.records() if record["rendered"] and record["status"] == 200
    }
    candidates = sorted(records.keys() - (job.urls if len(job.urls) == 1 else ()))
    sample = rng.sample(candidates, min(pages, len(candidates)))
    feed = job.feed.with_stem(f"{job.feed.stem}-pressed")
    settings = [*job.settings, "JSLINKS_REUSE=false", f"JSLINKS_PAGE_TIMEOUT={seconds}"]
    pressed = crawl("jslinks", replace(job, urls=sample, feed=feed, follow=0, settings=settings))
    oracle = {record["url"]: record for record in pressed.records() if record["url"] in sample}
    true = {edge for record in oracle.values() for edge in _edges(record, truth)}
    listed = {edge: link for url in oracle for edge, link in _edges(records[url], truth).items()}
    lost = true - listed.keys()
    with_steps = sorted(
        edge
        for edge, link in listed.items()
        if link["steps"] and link["skipped"] != "unsafe" and not _is_unsteady(link["url"], truth)
    )
    replays = rng.sample(with_steps, min(_STEPS_A_PAGE * pages, len(with_steps)))
    with person(job.cookie, is_patient=True) as visitor:
        broken = [edge for edge in replays if not visitor.reaches(edge[0], listed[edge])]
    wrongly_complete = {page for page, _ in lost if records[page]["complete"]}
    cut_short = {url for url, record in oracle.items() if _CUT_SHORT.intersection(record["limits"])}
    false = {edge for edge in listed.keys() - true if edge[0] not in cut_short}
    return Pagewise(len(oracle), len(cut_short), true, lost, false, wrongly_complete, len(replays), broken)


class Agreement(NamedTuple):
    pages: int
    odd_pages: int
    """How many of them only one of two crawls has."""
    edges: set[Edge]
    """Those of the pages that both have."""
    odd_edges: set[Edge]


def agreement(job: Job, run: Run, truth: Truth) -> Agreement:
    """Crawls again."""
    again = crawl("jslinks", replace(job, feed=job.feed.with_stem(f"{job.feed.stem}-again")))
    first, second = (_links_by_page(each, truth) for each in (run, again))
    both, either = first.keys() & second.keys(), first.keys() | second.keys()
    one, other = ({(page, link) for page in both for link in each[page]} for each in (first, second))
    return Agreement(len(either), len(either - both), one | other, one ^ other)


def _links_by_page(run: Run, truth: Truth) -> dict[str, set[str]]:
    """Pages that differ only in an ignored parameter, such as a time, are one."""
    return {
        truth.target(record["url"]): {link for _, link in _edges(record, truth)} for record in run.records()
    }


def _is_unsteady(url: str, truth: Truth) -> bool:
    """An ignored parameter may hold the time, so that no second try leads to the same URL."""
    return any(name in truth.ignored for name, _ in parse_qsl(urlsplit(url).query))


def _edges(record: Record, truth: Truth) -> dict[Edge, Record]:
    seen = (link for link in record["links"] if link["kind"] == "page" and not link["guessed"])
    return {
        (record["url"], truth.target(link["url"])): link for link in seen if truth.is_internal(link["url"])
    }
