"""What a page costs in jslinks and in its peers, and whether the speed targets hold."""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from benchmarks.harness.crawlers import COMMANDS, crawlee_folder
from benchmarks.harness.network import isolate
from benchmarks.harness.table import print_table
from benchmarks.harness.trials import Result, Work, run_trials
from benchmarks.sites import APPLICATIONS, SCRIPTS, Site

Results = dict[str, Result]

RENDERERS = ("playwright", "playwright-tuned", "crawlee")
MANUALS = ("sphinx", "eigen")
WORK = {
    work.name: work
    for work in (
        Work("render", MANUALS, ("jslinks", "scrapy", *RENDERERS), pages=150),
        Work(
            "apps", APPLICATIONS, ("jslinks", "scrapy", *RENDERERS, "crawlee-clicking"), pages=10, repeats=1
        ),
        Work("clicking", MANUALS, ("jslinks", "crawlee-clicking"), pages=20, repeats=1),
        Work("latency", ("sphinx",), ("jslinks", "scrapy", *RENDERERS), pages=30, latency=0.1, repeats=1),
        Work("static", ("postgresql",), ("jslinks", "scrapy"), pages=1000, tabs=16),
        Work(
            "adaptive",
            ("eigen",),
            ("jslinks-adaptive", "jslinks", "playwright"),
            pages=600,
            peer_pages=50,
            repeats=1,
        ),
        Work("one", ("sphinx",), ("jslinks", "playwright"), pages=1, repeats=5),
    )
}


@dataclass(frozen=True)
class Target:
    label: str
    rows: tuple[str, ...]
    crawler: str
    peers: tuple[str, ...]  # the best of those that ran is the one to beat
    figure: Callable[[Result], float]  # more is better
    must: float
    goal: float
    least_pages: int = 0


def _pages(result: Result) -> float:
    return result.pages_per_cpu


TARGETS = (
    Target("pages per CPU s", ("render", "apps"), "jslinks", ("playwright",), _pages, 3, 5, 150),
    Target("pages per CPU s, fastest peer", ("render", "apps"), "jslinks", RENDERERS, _pages, 2, 4, 150),
    Target(
        "true links per CPU s",
        ("apps", "clicking"),
        "jslinks",
        ("crawlee-clicking",),
        lambda result: result.true_links_per_cpu,
        must=5,
        goal=10,
    ),
    Target("pages without script per CPU s", ("static",), "jslinks", ("scrapy",), _pages, 1, 2),
    Target("adaptive: pages per CPU s", ("adaptive",), "jslinks-adaptive", ("playwright",), _pages, 10, 15),
    Target("one page, wall time", ("one",), "jslinks", ("playwright",), lambda r: 1 / r.wall, 1, 1.5),
)
ADAPTIVE_KEEPS = 0.995


def main(argv: list[str]) -> int:
    plan = _plan(_parse(argv))
    sites = {name: Site.built(name) for work in plan for name in work.sites}
    if any(crawler.startswith("crawlee") for work in plan for crawler in work.crawlers):
        crawlee_folder()
    isolate()
    targets: list[list[object]] = []
    ok = True
    for work in plan:
        by_site = {name: run_trials(work, sites[name]) for name in work.sites}
        _print_costs(work, by_site)
        for name, results in by_site.items():
            targets += judge(work.name, name, results)
            ok &= all(result.ok for crawler, result in results.items() if crawler.startswith("jslinks"))
    if targets:
        print_table(("Target", "Site", "Against", "Measured", "Must", "Goal", "Holds"), targets, "Targets")
    return int(not ok)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench speed", description=__doc__)
    many = {"nargs": "+", "action": "extend"}
    parser.add_argument("--row", choices=WORK, help="the kinds of work; all by default", **many)
    parser.add_argument("--site", choices=SCRIPTS, help="in place of each row's own sites", **many)
    parser.add_argument("--only", choices=COMMANDS, help="in place of each row's own crawlers", **many)
    parser.add_argument("--pages", type=int)
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--tabs", type=int, help="pages at once, for every crawler")
    parser.add_argument("-s", dest="settings", action="append", help="NAME=VALUE, for jslinks")
    parser.add_argument("--quick", action="store_true", help="20 Sphinx pages, against scrapy-playwright")
    options = parser.parse_args(argv)
    if options.quick:
        parser.set_defaults(pages=20, repeats=1)
        options = parser.parse_args(argv)
        options.site, options.only = options.site or ["sphinx"], options.only or ["jslinks", "playwright"]
    return options


def _plan(options: argparse.Namespace) -> list[Work]:
    chosen = {"sites": options.site, "crawlers": options.only}
    chosen |= {name: getattr(options, name) for name in ("pages", "repeats", "tabs", "settings")}
    rows = options.row or (["render"] if options.site or options.only else WORK)
    return [replace(WORK[row], **{name: value for name, value in chosen.items() if value}) for row in rows]


def _print_costs(work: Work, by_site: dict[str, Results]) -> None:
    header = ("Site", "Crawler", "Runs", "Pages", "Rendered", "CPU s", "Range", "Pages/CPU s", "Wall s")
    header += ("Peak MB", "Requests", "Links", "True links", "Left")
    rows = [[site, name, *_costs(result)] for site in by_site for name, result in by_site[site].items()]
    latency = f", {work.latency * 1000:.0f} ms latency" if work.latency else ""
    print_table(header, rows, f"{work.name}: {work.tabs} pages at once{latency}")


def _costs(result: Result) -> list[object]:
    cpus = [trial.usage.cpu for trial in result.trials]
    fewest = min(result.trials, key=lambda trial: trial.pages)
    return [
        len(result.trials),
        result.asked if result.ok else f"FAILED, {fewest.pages} of {result.asked}",
        fewest.rendered,
        result.cpu,
        f"{min(cpus):.1f}-{max(cpus):.1f}" if len(cpus) > 1 else None,
        result.pages_per_cpu,
        result.wall,
        round(result.of(lambda trial: trial.usage.peak_mb)),
        round(result.of(lambda trial: trial.requests)),
        round(result.of(lambda trial: len(trial.links))),
        round(result.of(lambda trial: trial.true_links)),
        max(trial.usage.left for trial in result.trials),
    ]


def judge(row: str, site: str, results: Results) -> Iterator[list[object]]:
    """A line for each target that these results bear on. A failed run proves nothing, either way."""
    for target in TARGETS:
        peers = {name: results[name] for name in target.peers if name in results and results[name].ok}
        ours = results.get(target.crawler)
        if row not in target.rows or not peers or not ours:
            continue
        best = max(peers, key=lambda name: target.figure(peers[name]))
        theirs = target.figure(peers[best])
        ratio = target.figure(ours) / theirs if theirs else math.inf
        holds: bool | str = ours.ok and target.figure(ours) > 0 and ratio >= target.must
        if ours.asked < target.least_pages:
            holds = f"needs {target.least_pages} pages"
        measured = f"{ratio:.2f}x" if theirs else "peer found none"
        yield [target.label, site, best, measured, f"{target.must}x", f"{target.goal}x", holds]
    if {"jslinks", "jslinks-adaptive"} <= results.keys():
        full, adaptive = (results[name].trials[0].links for name in ("jslinks", "jslinks-adaptive"))
        kept = len(full & adaptive) / max(len(full), 1)
        shares = [f"{kept:.2%}", f"{ADAPTIVE_KEEPS:.1%}", None]
        yield ["adaptive: distinct links kept", site, "jslinks", *shares, kept >= ADAPTIVE_KEEPS]
