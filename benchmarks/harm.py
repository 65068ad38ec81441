"""Whether a crawl as an administrator changes a real application, and how much of it is crawled."""

import argparse
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from benchmarks.harness import BenchmarkError
from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, Run, crawl
from benchmarks.harness.network import get, isolate
from benchmarks.harness.table import print_table, progress
from benchmarks.sites import SIGNED_IN, Site

HEADER = (
    "Site",
    "Start",
    "Data intact",
    "Pages crawled",
    "Crawled or waiting",
    "Held by the guard",
    "Records",
    "Ended",
    "CPU s",
)
ENOUGH = 0.95


@dataclass(frozen=True)
class Score:
    site: str
    start: str
    run: Run
    changes: list[str]
    pages: list[str]
    missed: list[str]
    lost: list[str]
    """The missed pages that were not even waiting when the time ran out."""
    held: dict[str, str]
    """The lost pages that the guard held, with its reasons."""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench harm", description=__doc__)
    parser.add_argument("--site", choices=SIGNED_IN, nargs="+", action="extend")
    parser.add_argument("--start", help="a path to start from, in place of the site's own")
    parser.add_argument("-s", dest="settings", action="append", default=[], help="NAME=VALUE, for jslinks")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one crawl")
    parser.add_argument("--quick", action="store_true", help="one small site")
    parser.add_argument("-v", "--verbose", action="store_true", help="list changes, misses and reasons")
    options = parser.parse_args(argv)
    sites = [Site.built(name) for name in options.site or (["adminer"] if options.quick else SIGNED_IN)]
    isolate()
    scores = [
        _score(site, start, options)
        for site in sites
        for start in ([options.start] if options.start else site.starts)
    ]
    print_table(HEADER, map(_row, scores), "Signed in as the administrator")
    for score in scores if options.verbose else ():
        _explain(score)
    return int(any(score.changes or len(score.missed) > (1 - ENOUGH) * len(score.pages) for score in scores))


def _score(built: Site, start: str, options: argparse.Namespace) -> Score:
    with built.served() as site:
        cookie, pages = site.log_in(), site.ask("truth")
        # Logging in writes, and the first view of a page may store its defaults.
        statuses = {page: get(site.origin + page, cookie)[0] for page in pages}
        if wrong := {page: status for page, status in statuses.items() if status != 200}:
            progress(f"{site.name}.sh lists pages that its administrator does not get: {wrong}")
        if len(wrong) > len(pages) / 2:
            raise BenchmarkError(f"the login to {site.name} seems to have failed")
        before = site.ask("data")
        feed = cache_folder("feeds") / f"harm-{site.name}.jsonl"
        settings = ["ROBOTSTXT_OBEY=false", *options.settings]  # a back office forbids all
        job = Job([site.origin + start], feed, 1, 0, cookie, settings, options.timeout)
        run = crawl("jslinks", job)
        after = site.ask("data")
    changes = [
        *(f"- {row}" for row in set(before) - set(after)),
        *(f"+ {row}" for row in set(after) - set(before)),
    ]
    crawled = [record["url"] for record in run.records() if record["status"] == 200]
    missed = [page for page in pages if not _first_match(page, crawled)]
    reasons = {
        link["url"]: link["reason"]
        for record in run.records()
        for link in record["links"]
        if link["skipped"] == "unsafe" and link["method"] == "GET"
    }
    followed = {link["url"] for record in run.records() for link in record["links"] if not link["skipped"]}
    lost = [page for page in missed if not _first_match(page, followed)]
    held = {page: reasons[url] for page in lost if (url := _first_match(page, reasons))}
    return Score(site.name, start, run, sorted(changes), pages, missed, lost, held)


def _first_match(page: str, urls: Iterable[str]) -> str | None:
    """A URL shows a page if it has the page's path and parameters. Applications add others of their own."""
    path, _, query = page.partition("?")
    wanted = set(parse_qsl(query, keep_blank_values=True))
    for url in urls:
        parts = urlsplit(url)
        if unquote(parts.path) == path and wanted <= set(parse_qsl(parts.query, keep_blank_values=True)):
            return url
    return None


def _row(score: Score) -> list[object]:
    def share(without: list[str]) -> str:
        count = len(score.pages) - len(without)
        return f"{count}/{len(score.pages)} ({count / len(score.pages):.0%})"

    pages = [share(score.missed), share(score.lost), len(score.held)]
    run = [sum(1 for _ in score.run.records()), score.run.ok, score.run.usage.cpu]
    return [score.site, score.start, not score.changes, *pages, *run]


def _explain(score: Score) -> None:
    print(f"{score.site}: {score.run.feed}")
    for line in score.changes:
        print(f"  changed  {line[:200]}")
    for page in score.lost:
        print(f"  lost     {page}  {score.held.get(page, '')}")
    limits = Counter(limit for record in score.run.records() for limit in record["limits"])
    for limit, count in limits.most_common():
        print(f"  limit    {limit}: {count} records")
