"""Time and memory of each output format, of `jslinks diff`, and of opening the HTML report."""

import argparse
import random
import sys
import time
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from scrapy.exporters import JsonLinesItemExporter

from benchmarks.harness.measure import measure
from benchmarks.harness.table import print_table, progress
from jslinks.browser.locate import find_chromium
from jslinks.exporters.json import JsonExporter, JsonLinesExporter
from jslinks.exporters.store import plain_link
from jslinks.frontier.contract import Task, blank_record
from jslinks.model.record import Link, Record

FORMATS = ("json", "jsonl", "csv", "pages", "txt", "sitemap", "graphml", "html")
LINKS_PER_PAGE = 100
ORIGIN = "https://shop.example"

_PLAIN_LINK = plain_link(ORIGIN, element="a")

# The harness samples memory twice a second, which misses a short run's peak.
_JSLINKS_WITH_PEAK = """
import atexit, resource, runpy
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
runpy.run_module("jslinks", run_name="__main__")
"""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run bench exporters", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10,000 links only")
    parser.add_argument("--links", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    options = parser.parse_args(argv)
    commands, reports = [], []
    for links in [10_000] if options.quick else options.links:
        with TemporaryDirectory() as name:
            commands += _time_commands(Path(name), links)
            reports.append((links, *_time_report(Path(name) / "out.html")))
    print_table(("Output", "Links", "CPU s", "Peak MB", "File MB"), commands, "jslinks export and diff")
    print_table(("Links", "Opens in s", "First search s", "Next search s"), reports, "The report in Chromium")
    print_table(("Exporter", "CPU µs per link"), _time_json_writers(), "Writing JSON Lines during a crawl")
    return 0


def records(links: int, seed: int = 0) -> Iterator[Record]:
    """A shop. Each page has a menu of 40 links, 30 links to other pages and 30 that no other page has."""
    chance = random.Random(seed)
    pages = links // LINKS_PER_PAGE

    def address(page: int) -> str:
        return f"{ORIGIN}/department-{page % 12}/product-{page}" if page else f"{ORIGIN}/"

    for page in range(pages):
        menu = [_link(address(n % pages), f"Department {n}", hidden=n % 4 == 1) for n in range(40)]
        others = [(page + 1) % pages, *chance.sample(range(pages), min(pages, 29))]
        related = [_link(address(n), f"Product {n}", hidden=n % 5 == 1) for n in others]
        own = [_link(f"{address(page)}?photo={n}", f"Photo {n}", hidden=n < 5) for n in range(30)]
        task = Task(address(page), len(str(page)) if page else 0, address(page - 1) if page else None)
        yield blank_record(task) | {
            "status": 404 if page % 50 == 49 else 200,
            "content_type": "text/html",
            "title": f"Product {page}",
            "not_found": page % 50 == 49,
            "rendered": True,
            "complete": True,
            "anchors": ["details", "reviews"],
            "links": menu + related + own,
        }


def _link(url: str, text: str, *, hidden: bool) -> Link:
    return _PLAIN_LINK | {
        "url": url,
        "text": text,
        "found_by": ["gesture" if hidden else "markup"],
        "hidden": hidden,
        "steps": [{"do": "click", "on": "nav > button:nth-child(2)", "text": "More"}] if hidden else [],
    }


def _write_feed(path: Path, links: int, seed: int) -> Path:
    with path.open("wb") as file:
        exporter = (JsonExporter if path.suffix == ".json" else JsonLinesExporter)(file)
        exporter.start_exporting()
        for record in records(links, seed):
            exporter.export_item(record)
        exporter.finish_exporting()
    return path


def _time_commands(folder: Path, links: int) -> Iterator[tuple[object, ...]]:
    def run(name: str, *args: str | Path, output: Path | None = None) -> tuple[object, ...]:
        progress(f"{name}, {links:,} links")
        log = folder / "log"
        usage = measure([sys.executable, "-c", _JSLINKS_WITH_PEAK, *args], log=log)
        if usage.status:
            raise RuntimeError(log.read_text())
        peak_mb = int(log.read_text().split()[-1]) // 1024
        return name, links, usage.cpu, peak_mb, output and output.stat().st_size / 1e6

    feed = _write_feed(folder / "feed.jsonl", links, seed=0)
    for name in FORMATS:
        output = folder / f"out.{name}"
        yield run(name, "export", feed, "-O", output, output=output)
    output = folder / "again.jsonl"
    yield run("jsonl, from a JSON array", "export", folder / "out.json", "-O", output, output=output)
    yield run("audit", "audit", feed, "--fail-on=none")
    yield run("diff", "diff", feed, _write_feed(folder / "later.jsonl", links, seed=1), "--fail-on=none")


def _time_report(report: Path) -> tuple[float, ...]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        moments = [time.monotonic()]
        page.goto(f"{report.as_uri()}#links")
        page.wait_for_selector("#rows li", timeout=120_000)
        for words in ("photo 7", "product 42", None):
            page.evaluate("new Promise(requestAnimationFrame)")
            moments.append(time.monotonic())
            if words:
                page.fill("[name=search]", words)
    return tuple(end - start for start, end in pairwise(moments))


def _time_json_writers() -> Iterator[tuple[str, float]]:
    sample = list(records(20_000))
    for name, exporter in (
        ("jslinks", JsonLinesExporter(BytesIO())),
        ("Scrapy", JsonLinesItemExporter(BytesIO())),
    ):
        started = time.process_time()
        for record in sample:
            exporter.export_item(record)
        yield name, (time.process_time() - started) / 20_000 * 1e6
