"""A long crawl of scripted pages: the memory of the whole process tree, by tenths of the pages."""

import argparse
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, crawl
from benchmarks.harness.network import isolate
from benchmarks.harness.nginx import nginx
from benchmarks.harness.table import print_table

MOST_GROWTH = 0.15
MOST_MB = 1500
BRANCHES = 5

# Each page keeps a megabyte, a timer and a listener alive, as real pages do. Its children need a click.
SCRIPT = """
window.rows = Array.from({length: 20000}, (_, n) => ({n, label: `row ${n}`}));
setInterval(() => { document.title = rows[Date.now() % rows.length].label; }, 1000);
localStorage.setItem("last", location.pathname);
const menu = document.querySelector("button");
menu.addEventListener("click", () => {
  for (const n of JSON.parse(menu.dataset.children))
    menu.after(Object.assign(document.createElement("a"), {href: `${n}.html`, textContent: `Page ${n}`}));
}, {once: true});
"""


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench soak", description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--quick", dest="pages", action="store_const", const=300, help="--pages 300")
    parser.add_argument("-s", dest="settings", action="append", default=[], help="NAME=VALUE, for jslinks")
    options = parser.parse_args(argv)
    isolate()
    with tempfile.TemporaryDirectory() as scratch, nginx(Path(scratch)) as server:
        _write_site(Path(scratch), options.pages)
        feed = cache_folder("feeds") / "soak.jsonl"
        run = crawl("jslinks", Job([f"{server.origin}/0.html"], feed, follow=1, settings=options.settings))
        fetched = [hit.time for hit in server.take_hits() if hit.target.endswith(".html")]
    means = by_tenths(run.usage.memory, fetched)
    print_table(("Tenth", *map(str, range(1, 11))), [["Mean MB", *means]], "Memory")
    growth = means[9] / means[1] - 1 if means[9] and means[1] else None
    rendered = sum(record["rendered"] for record in run.records())
    peak, left = run.usage.peak_mb, run.usage.left
    checks = [
        ["Pages rendered", rendered, options.pages, run.ok and rendered == options.pages],
        [
            "Last tenth against the second",
            None if growth is None else f"{growth:+.1%}",
            f"at most {MOST_GROWTH:+.0%}",
            growth is not None and growth <= MOST_GROWTH,
        ],
        ["Peak MB", round(peak), f"under {MOST_MB:,}", peak < MOST_MB],
        ["Processes left", left, 0, not left],
    ]
    print_table(("Check", "Measured", "Wanted", "Holds"), checks)
    return int(not all(check[-1] for check in checks))


def by_tenths(memory: Sequence[tuple[float, float]], fetched: Sequence[float]) -> list[int | None]:
    """Mean memory while each tenth of the pages was being fetched; None where no sample fell."""
    edges = [fetched[(len(fetched) - 1) * tenth // 10] for tenth in range(11)] if fetched else [0.0] * 11
    tenths = [[size for time, size in memory if start <= time < end] for start, end in pairwise(edges)]
    return [round(fmean(sizes)) if sizes else None for sizes in tenths]


def _write_site(folder: Path, pages: int) -> None:
    (folder / "site.js").write_text(SCRIPT)
    for page in range(pages):
        children = list(range(page * BRANCHES + 1, min(pages, (page + 1) * BRANCHES + 1)))
        text = "".join(f"<p>Paragraph {n} of page {page}." for n in range(50))
        (folder / f"{page}.html").write_text(
            f'<!doctype html><title>Page {page}</title><a href="0.html">Home</a>'
            f'<button data-children="{children}">Below page {page}</button>{text}'
            '<script src="site.js"></script>'
        )
