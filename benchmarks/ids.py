"""A catalogue of `?id=` pages without script: whether it is crawled whole, and memory by tenths of it."""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from benchmarks.harness.cache import cache_folder
from benchmarks.harness.crawlers import Job, crawl
from benchmarks.harness.network import isolate
from benchmarks.harness.table import print_table
from benchmarks.soak import MOST_GROWTH, by_tenths

ROWS = 50


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench ids", description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--quick", dest="pages", action="store_const", const=2000, help="--pages 2000")
    parser.add_argument("-s", dest="settings", action="append", default=[], help="NAME=VALUE, for jslinks")
    options = parser.parse_args(argv)
    isolate()
    fetched: list[float] = []
    with _catalogue(options.pages, fetched) as origin:
        feed = cache_folder("feeds") / "ids.jsonl"
        run = crawl("jslinks", Job([f"{origin}/list"], feed, follow=1, settings=options.settings))
    means = by_tenths(run.usage.memory, fetched)
    print_table(("Tenth", *map(str, range(1, 11))), [["Mean MB", *means]], "Memory")
    growth = means[9] / means[4] - 1 if means[9] and means[4] else None
    products = sum("?id=" in record["url"] and record["status"] == 200 for record in run.records())
    most = options.pages + options.pages // ROWS + 50
    checks = [
        ["Products crawled", products, options.pages, run.ok and products == options.pages],
        ["Requests", len(fetched), f"at most {most:,}", len(fetched) <= most],
        [
            "Last tenth against the fifth",
            None if growth is None else f"{growth:+.1%}",
            f"at most {MOST_GROWTH:+.0%}",
            growth is not None and growth <= MOST_GROWTH,
        ],
    ]
    print_table(("Check", "Measured", "Wanted", "Holds"), checks)
    return int(not all(check[-1] for check in checks))


def _page(target: str, count: int) -> str | None:
    """A product says nothing but its number, so that only the end of its series tells it from a trap."""
    path, _, query = target.partition("?")
    value = next((value for _, value in parse_qsl(query)), "1")
    number, lists = int(value) if value.isdecimal() else 0, -(-count // ROWS)
    if path == "/product" and 1 <= number <= count:
        title, products, pages = f"Product {number}", [number % count + 1, number * 7 % count + 1], [1]
    elif path == "/list" and 1 <= number <= lists:
        title, pages = "Products", [near for near in range(number - 3, number + 4) if 1 <= near <= lists]
        products = list(range((number - 1) * ROWS + 1, min(number * ROWS, count) + 1))
    else:
        return None
    links = [f'<a href="/product?id={each}">Product {each}</a>' for each in products]
    links += [f'<a href="/list?page={each}">{each}</a>' for each in pages]
    return f"<!doctype html><title>{title}</title><h1>{title}</h1>{' '.join(links)}"


@contextmanager
def _catalogue(count: int, fetched: list[float]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self) -> None:
            fetched.append(time.time())
            body = (_page(self.path, count) or "").encode()
            status = "200 OK" if body else "404 Not Found"
            head = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
            self.wfile.write(head.encode() + body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
