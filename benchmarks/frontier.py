"""The SQLite frontier at 1 and 10 million URLs: time per URL, Python's memory, and bytes on disk."""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness.table import print_table, progress
from jslinks.frontier.contract import Frontier, Rules, Task
from jslinks.frontier.sqlite.frontier import SqliteFrontier

HOSTS = 100
CHILDREN = 10
MENU = 20
CROSS_LINKS = 2
BATCH = 16
SAMPLE = 100_000
ENDLESS = 2**62


def url_of(number: int, hosts: int = HOSTS) -> str:
    return f"https://shop-{number % hosts}.example.com/catalogue/products/item?id={number}"


def links_of(number: int, size: int, chance: random.Random) -> Iterator[int]:
    """A tree, a menu that every page repeats, and links to earlier pages that no cache can hold."""
    yield from range(CHILDREN * number + 1, min(CHILDREN * (number + 1) + 1, size))
    yield from range(MENU)
    yield from (chance.randint(0, number) for _ in range(CROSS_LINKS))


def crawl(frontier: Frontier, size: int, pages: int) -> int:
    """Lease and finish this many pages as the scheduler would, with small records. Count the calls."""
    chance, calls = random.Random(pages), 0
    while pages and ((offer := frontier.lease(min(BATCH, pages))).leases or not frontier.is_done()):
        calls += 1 + 2 * len(offer.leases)
        pages -= len(offer.leases)
        for task, _ in offer.leases:
            frontier.free_slot(task.url)
            numbers = links_of(int(task.url.rpartition("=")[2]), size, chance)
            found = [Task(url_of(number), task.depth + 1, task.url) for number in numbers]
            frontier.finish(task, found, [{"url": task.url, "depth": task.depth, "links": []}], failed=False)
        if not offer.leases:
            time.sleep(offer.wait)
    return calls


def start(frontier: Frontier) -> None:
    if frontier.begin("benchmark"):
        frontier.seed([Task(url_of(0))])


def known(frontier: Frontier) -> int:
    counts = frontier.progress()
    return counts.waiting + counts.done


def run(size: int, order: str, whole: bool) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        with closing(SqliteFrontier(Path(folder), Rules(order=order))) as frontier:
            start(frontier)
            began = time.process_time()
            while known(frontier) < size:
                crawl(frontier, ENDLESS, size // 1000)
            filled, done_before = time.process_time(), frontier.progress().done
            urls = known(frontier)
            crawl(frontier, size, ENDLESS if whole else min(SAMPLE, size // 2))
            per_page = (time.process_time() - filled) / (frontier.progress().done - done_before)
        disk = sum(path.stat().st_size for path in Path(folder).iterdir())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return [urls, (filled - began) / urls * 1e6, per_page * 1e6, peak, disk // urls]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench frontier", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10,000 and 100,000 URLs")
    parser.add_argument("--order", choices=("bfs", "dfs"), default="bfs")
    parser.add_argument("--whole", action="store_true", help=f"finish every page, not {SAMPLE:,} of them")
    options = parser.parse_args(argv)
    header = ["URLs", "CPU µs to queue a URL", "CPU µs to finish a page", "Peak MB", "Disk bytes per URL"]
    rows = []
    for size in (10_000, 100_000) if options.quick else (1_000_000, 10_000_000):
        # A fresh process for each size, so that the peak of memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            rows.append(pool.submit(run, size, options.order, options.whole).result())
        progress(", ".join(f"{name}: {value:,.0f}" for name, value in zip(header, rows[-1], strict=True)))
    print_table(header, rows, "The frontier on SQLite")
    return 0
