"""Recall and precision on real applications, beside plain Scrapy and stock scrapy-playwright."""

import argparse
from collections import Counter
from dataclasses import dataclass

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, Run, crawl
from benchmarks.harness.network import isolate
from benchmarks.harness.oracle import Oracle
from benchmarks.harness.pagewise import Agreement, Pagewise, agreement, compare
from benchmarks.harness.table import print_table
from benchmarks.harness.truth import Sighted, Truth
from benchmarks.sites import APPLICATIONS, HELD_OUT, SCRIPTS, Site

CRAWLERS = ("jslinks", "scrapy", "playwright")
PEER_PAGES = 400
HEADER = (
    *("Site", "Crawler", "Recall", "Seen, real", "Guessed, real"),
    *("Records", "Incomplete", "CPU s", "Wall s", "Data intact", "Exit 0"),
)
PAGEWISE_HEADER = (
    "Site",
    "Pages",
    "Cut short",
    "Edges found",
    "False edges",
    "Wrongly complete",
    "Steps that work",
)


@dataclass(frozen=True)
class Score:
    site: str
    crawler: str
    run: Run
    truth: Truth
    links: dict[str, Sighted]
    misses: list[str]
    false: list[str]
    changes: list[str] | None  # None where the site has no data
    pagewise: Pagewise | None
    twice: Agreement | None

    def recall(self) -> tuple[int, int]:
        return len(self.truth.paths) - len(self.misses), len(self.truth.paths)

    def precision(self, *, guessed: bool) -> tuple[int, int]:
        urls = {url for url, sighted in self.links.items() if sighted.guessed == guessed}
        return len(urls.difference(self.false)), len(urls)


def main(argv: list[str]) -> int:
    options = _parse(argv)
    sites = [Site.built(name) for name in options.site]
    isolate()
    scores = [_score(site, crawler, options) for site in sites for crawler in options.only]
    rows = [_row(score) for score in scores]
    if len(sites) > 1:
        rows += [_total([score for score in scores if score.crawler == name]) for name in options.only]
    print_table(HEADER, rows, "Recall and precision")
    if compared := [_pagewise_row(score.site, score.pagewise) for score in scores if score.pagewise]:
        print_table(PAGEWISE_HEADER, compared, "Page by page, against JSLINKS_REUSE=false")
    if twice := [_agreement_row(score.site, score.twice) for score in scores if score.twice]:
        print_table(("Site", "Pages in only one", "Edges in only one"), twice, "Two crawls")
    if options.verbose:
        for score in scores:
            _explain(score)
    return int(any(score.changes or not score.run.ok for score in scores if score.crawler == "jslinks"))


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench recall", description=__doc__)
    many = {"nargs": "+", "action": "extend"}
    parser.add_argument("--site", choices=SCRIPTS, **many)
    parser.add_argument("--held-out", action="store_true", help="the sites that are kept for a first try")
    parser.add_argument("--only", choices=CRAWLERS, **many)
    parser.add_argument("-s", dest="settings", action="append", default=[], help="NAME=VALUE, for jslinks")
    parser.add_argument("--timeout", type=float, default=900, help="seconds for one crawl")
    parser.add_argument("--sample", type=int, default=8, help="pages to compare one by one; 0 for none")
    parser.add_argument("--sample-seconds", type=float, default=600, help="for one of those pages")
    parser.add_argument("--twice", action="store_true", help="crawl again, and compare the edges")
    parser.add_argument("--quick", action="store_true", help="two small sites")
    parser.add_argument("-v", "--verbose", action="store_true", help="list misses and false links")
    options = parser.parse_args(argv)
    default_sites = ["antd", "swagger"] if options.quick else HELD_OUT if options.held_out else APPLICATIONS
    options.site = options.site or default_sites
    options.only = options.only or CRAWLERS
    return options


def _score(built: Site, crawler: str, options: argparse.Namespace) -> Score:
    with built.served() as site:
        truth, cookie = site.truth(), site.log_in()
        before = site.ask("data")  # after logging in, which itself writes
        job = Job(
            [site.origin + site.start],
            cache_folder("feeds") / f"recall-{site.name}-{crawler}.jsonl",
            follow=PEER_PAGES,
            cookie=cookie,
            settings=options.settings,
            timeout=options.timeout,
        )
        run = crawl(crawler, job)
        changes = sorted(set(before) ^ set(site.ask("data"))) if before else None
        links = truth.internal_links(run.records())
        false = Oracle(truth, cookie).false_links(links)
        misses = truth.missed([*job.urls, *links])
        pagewise = twice = None
        if crawler == "jslinks" and options.sample:
            pagewise = compare(job, run, truth, options.sample, options.sample_seconds)
        if crawler == "jslinks" and options.twice:
            twice = agreement(job, run, truth)
    return Score(site.name, crawler, run, truth, links, misses, false, changes, pagewise, twice)


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else ""


def _shares(scores: list[Score]) -> list[str]:
    counts = [(s.recall(), s.precision(guessed=False), s.precision(guessed=True)) for s in scores]
    return [_share(*map(sum, zip(*column, strict=True))) for column in zip(*counts, strict=True)]


def _row(score: Score) -> list[object]:
    complete = [record.get("complete", True) for record in score.run.records()]
    intact = None if score.changes is None else not score.changes
    cost = [len(complete), complete.count(False), score.run.usage.cpu, score.run.usage.wall]
    return [score.site, score.crawler, *_shares([score]), *cost, intact, score.run.ok]


def _pagewise_row(site: str, figures: Pagewise) -> list[object]:
    found = _share(len(figures.edges - figures.lost), len(figures.edges))
    working = _share(figures.replayed - len(figures.broken), figures.replayed)
    return [
        site,
        figures.pages,
        figures.cut_short,
        found,
        len(figures.false),
        len(figures.wrongly_complete),
        working,
    ]


def _agreement_row(site: str, figures: Agreement) -> list[object]:
    return [
        site,
        _share(figures.odd_pages, figures.pages),
        _share(len(figures.odd_edges), len(figures.edges)),
    ]


def _total(scores: list[Score]) -> list[object]:
    cpu, wall = sum(s.run.usage.cpu for s in scores), sum(s.run.usage.wall for s in scores)
    return ["all", scores[0].crawler, *_shares(scores), None, None, cpu, wall, None, None]


def _explain(score: Score) -> None:
    print(f"{score.site}, {score.crawler}: {score.run.feed}")
    for path in score.misses:
        print(f"  missed   {path}")
    for url in score.false:
        sighted = score.links[url]
        print(f"  false    {url}  ({'+'.join(sorted(sighted.found_by))} on {sighted.pages[0]})")
    if figures := score.pagewise:
        for name, edges in (
            ("lost", figures.lost),
            ("invented", figures.false),
            ("no steps", figures.broken),
        ):
            for page, link in sorted(edges):
                print(f"  {name:8} {link} on {page}")
    for page, link in sorted(score.twice.odd_edges) if score.twice else ():
        print(f"  odd      {link} on {page}")
    for line in score.changes or ():
        print(f"  changed  {line}")
    limits = Counter(limit for record in score.run.records() for limit in record.get("limits", ()))
    for limit, count in limits.most_common():
        print(f"  limit    {limit}: {count} records")
