"""Shared crawls: what Redis spends on a URL, and the speed-up from more workers on a slow site."""

import argparse
import os
import random
import shutil
import signal
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psutil
from redis import Redis

from benchmarks.frontier import ENDLESS, crawl, known, start
from benchmarks.harness import BenchmarkError
from benchmarks.harness.network import free_port, serving
from benchmarks.harness.nginx import Server, nginx
from benchmarks.harness.table import print_table, progress
from jslinks.frontier.contract import Rules
from jslinks.frontier.redis.frontier import RedisFrontier

LATENCY = 1.0
REQUESTS_PER_WORKER = 4
SITE_PAGES = 4000
MENU = 90
CHILDREN = 10


@contextmanager
def redis_server(folder: Path) -> Iterator[tuple[str, Any]]:
    if not (program := shutil.which("redis-server") or shutil.which("valkey-server")):
        raise BenchmarkError("redis-server is missing: apt-get install redis-server")
    port, data = free_port(), tempfile.mkdtemp(dir=folder)
    options = ["--bind", "127.0.0.1", "--port", str(port), "--dir", data, "--save", "", "--appendonly", "yes"]
    with serving([program, *options], port, folder / "redis.log"), Redis("127.0.0.1", port) as client:
        yield f"redis://127.0.0.1:{port}", client


def cpu_of(client: Any) -> float:
    used = client.info("cpu")
    return float(used["used_cpu_sys"] + used["used_cpu_user"])


def memory_of(client: Any) -> int:
    """Of everything but the records."""
    keys = {key for key in client.scan_iter() if not key.endswith(b":items")}
    return sum(client.memory_usage(key, samples=0) for key in keys)


def costs(folder: Path, size: int) -> list[tuple[str, object]]:
    """One client crawls the made-up site of `bench frontier`, with no HTTP."""
    with (
        redis_server(folder) as (url, client),
        closing(RedisFrontier(url, "costs", Rules(), lease_seconds=600, partitions=64)) as frontier,
    ):
        start(frontier)
        began, calls = time.monotonic(), 0
        while known(frontier) < size:
            calls += crawl(frontier, size, size // 100)
        filled, counts = memory_of(client), frontier.progress()
        calls += crawl(frontier, size, ENDLESS)
        wall, cpu = time.monotonic() - began, cpu_of(client)
        scripts = client.info("commandstats")["cmdstat_evalsha"]["calls"]
        if sum(map(len, frontier.drain())) != size:
            raise BenchmarkError("the crawl did not store each page once")
        finished = memory_of(client) / size
    return [
        ("URLs", size),
        ("Frontier operations a second, one client", round(calls / wall)),
        ("Script calls a page", scripts / size),
        ("Script calls a second of Redis CPU", round(scripts / cpu)),
        ("Pages a second of Redis CPU", round(size / cpu)),
        ("Bytes a waiting URL", round((filled - counts.done * finished) / counts.waiting)),
        ("Bytes a finished URL, drained", round(finished)),
    ]


def write_site(folder: Path) -> Path:
    folder.mkdir()
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(SITE_PAGES)]
    for number, word in enumerate(words):
        targets = words[1 : MENU + 1] + words[CHILDREN * number + 1 : CHILDREN * (number + 1) + 1]
        links = "".join(f'<a href="/{target}.html">All about {target}</a>' for target in targets)
        (folder / f"{word if number else 'index'}.html").write_text(f"<title>{word}</title>{links}")
    return folder


@contextmanager
def workers(count: int, site: str, redis_url: str, folder: Path) -> Iterator[list[psutil.Popen]]:
    settings = {
        "JSLINKS_REDIS_URL": redis_url,
        "JSLINKS_CRAWL": "speed",
        "CONCURRENT_REQUESTS": REQUESTS_PER_WORKER,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 100,
    }
    command = [sys.executable, "-m", "jslinks", site, "-O", f"{os.devnull}:jsonl"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    processes = [psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(count)]
    try:
        yield processes
    finally:
        for process in processes:
            process.send_signal(signal.SIGINT)
        psutil.wait_procs(processes)


def steady_rate(count: int, site: Server, seconds: float, folder: Path) -> tuple[float, float, float, int]:
    """Pages a second once all workers are up; a page's worker and Redis CPU in ms; a record's bytes."""
    with redis_server(folder) as (url, client), workers(count, site.origin, url, folder) as processes:

        def spent() -> tuple[float, float]:
            return sum(sum(process.cpu_times()[:2]) for process in processes), cpu_of(client)

        while client.scard("jslinks:{speed}:workers") < count:
            if any(process.poll() is not None for process in processes):
                raise BenchmarkError("a worker ended early")
            time.sleep(0.2)
        time.sleep(5 * LATENCY)
        before, began = spent(), time.time()
        time.sleep(seconds)
        after, ended = spent(), time.time()
        pages = sum(began <= hit.time < ended for hit in site.take_hits())
        [stream] = client.keys("*:items")
        record = client.memory_usage(stream, samples=0) // client.xlen(stream)
    worker_ms, redis_ms = ((late - early) / pages * 1000 for early, late in zip(before, after, strict=True))
    return pages / (ended - began), worker_ms, redis_ms, record


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench shared", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer URLs, fewer workers and shorter runs")
    quick = parser.parse_args(argv).quick
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(["Figure", "Value"], costs(folder, 5_000 if quick else 25_000), "The frontier on Redis")
        rates = {}
        with nginx(write_site(folder / "site"), latency=LATENCY) as site:
            for count in (1, 2) if quick else (1, 2, 4, 8):
                progress(f"{count} workers")
                rates[count] = steady_rate(count, site, 10 if quick else 30, folder)
    print_table(
        [
            "Workers",
            "Pages a second",
            "Efficiency",
            "Worker CPU ms a page",
            "Redis CPU ms a page",
            "Bytes a record",
        ],
        [[count, rate, f"{rate / rates[1][0] / count:.0%}", *rest] for count, (rate, *rest) in rates.items()],
        f"A site that answers in {LATENCY:g} s, {REQUESTS_PER_WORKER} requests at once from each worker",
    )
    return 0
