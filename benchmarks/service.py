"""The render service: against a browser for each URL, its latency, and its memory among hostile pages."""

import argparse
import asyncio
import ctypes
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import httpx
import psutil
from playwright.async_api import async_playwright

from benchmarks.harness import BenchmarkError
from benchmarks.harness.measure import PR_SET_CHILD_SUBREAPER
from benchmarks.harness.network import free_port, isolate, serving
from benchmarks.harness.nginx import nginx
from benchmarks.harness.table import print_table, progress
from benchmarks.sites import Site
from benchmarks.soak import MOST_GROWTH, SCRIPT, by_tenths
from jslinks.browser.locate import find_chromium

LEAST_SPEED_UP = 5
LEAST_SPEED_UP_ELSEWHERE = 3
CALLERS = 10
HOSTILE_EVERY = 25
HOSTILE_TIMEOUT = 5
HOSTILE = {
    "spins": "for (;;);",
    "fills-memory": "const kept = []; for (;;) kept.push(new Array(1e6).fill(0.5));",
    "grows": "setInterval(() => document.body.insertAdjacentHTML('beforeend', '<p>More'.repeat(200)));",
    "alerts": "for (;;) alert(1);",
    "opens-windows": "for (let n = 0; n < 500; n++) open(location.href);",
    "reloads": "location.reload();",
    "polls": "(async () => { for (;;) await fetch('small.js?' + Math.random()); })();",
    "starts-workers": "for (let n = 0; n < 4; n++) new Worker(URL.createObjectURL(new Blob(['for (;;);'])));",
    "fills-storage": "for (let n = 0; ; n++) localStorage[n] = document.cookie = n + '=' + 'x'.repeat(4000);",
}
PROGRAM = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright, playwright.chromium.launch(executable_path=sys.argv[2]) as browser:
    page = browser.new_page()
    page.goto(sys.argv[1], timeout=120_000)
    page.content()
"""
SMALL_PAGE = '<!doctype html><title>Small</title><body><script src="small.js"></script>'
SMALL_SCRIPT = "for (let n = 0; n < 50; n++) document.body.innerHTML += `<a href=${n}.html>Page ${n}</a>`;"


@dataclass(frozen=True)
class Run:
    seconds: list[float]
    wall: float
    cpu: float

    @property
    def rate(self) -> float:
        return len(self.seconds) / self.wall

    def cells(self) -> list[float]:
        slowest = quantiles(self.seconds, n=100, method="inclusive")[-1]
        return [self.rate, self.cpu / len(self.seconds), median(self.seconds), slowest]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench service", description=__doc__)
    parser.add_argument("--pages", type=int, default=300, help="for each speed; a fifth for the peers")
    parser.add_argument("--requests", type=int, default=5000, help="for memory")
    parser.add_argument("--tabs", type=int, default=4, help="and browsers at once, for the peer")
    parser.add_argument("--quick", action="store_true", help="--pages 30 --requests 100")
    if "--quick" in argv:
        parser.set_defaults(pages=30, requests=100)
    options = parser.parse_args(argv)
    sphinx = Site.built("sphinx")
    isolate()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # or orphans' CPU time would be lost
    checks = []
    with tempfile.TemporaryDirectory() as scratch, nginx(Path(scratch)) as own:
        _write_site(Path(scratch))
        if options.pages:
            with sphinx.behind_nginx() as (site, _), _service(options.tabs) as service:
                sites = {
                    "small": [f"{own.origin}/small.html?{number}" for number in range(options.pages)],
                    "sphinx": [site.origin + path for path in site.sample(options.pages)],
                }
                checks += asyncio.run(_speed(service, sites, options.tabs))
        if options.requests:
            with _service(options.tabs) as service:
                checks += asyncio.run(_soak(service, own.origin, options.requests))
    print_table(("Check", "Measured", "Wanted", "Holds"), checks)
    return int(not all(check[-1] for check in checks))


@contextmanager
def _service(tabs: int) -> Iterator[str]:
    port = free_port()
    options = ["--port", str(port), "--allow-private", "-s", f"JSLINKS_TABS={tabs}"]
    with (
        tempfile.NamedTemporaryFile() as log,
        serving([sys.executable, "-m", "jslinks", "serve", *options], port, Path(log.name)) as origin,
    ):
        httpx.get(f"{origin}/health", timeout=120).raise_for_status()
        yield origin
        progress(Path(log.name).read_text().partition("\n")[2][-2000:])


async def _speed(service: str, sites: dict[str, list[str]], tabs: int) -> list[list[object]]:
    rows: list[list[object]] = []
    checks: list[list[object]] = []
    async with httpx.AsyncClient(base_url=service, timeout=120) as client, async_playwright() as playwright:
        chromium = find_chromium() or playwright.chromium.executable_path

        async def launch(url: str) -> None:
            async with await playwright.chromium.launch(executable_path=chromium) as browser:
                page = await browser.new_page()
                await page.goto(url, timeout=120_000)
                await page.content()

        async def run_program(url: str) -> None:
            program = await asyncio.create_subprocess_exec(sys.executable, "-c", PROGRAM, url, chromium)
            if await program.wait():
                raise BenchmarkError(f"Playwright could not render {url}")

        async def render(url: str) -> None:
            (await client.get("/render.html", params={"url": url, "timeout": 90})).raise_for_status()

        for name, urls in sites.items():
            progress(f"speed: {name}")
            peer, ours = await _run(launch, urls[::5], tabs), await _run(render, urls, CALLERS)
            programs = await _run(run_program, urls[::5], tabs)
            rows.append([name, f"a Playwright program for each URL, {tabs} at once", *programs.cells()])
            rows.append([name, f"a browser for each URL, {tabs} at once", *peer.cells()])
            rows.append([name, f"/render.html, {CALLERS} callers", *ours.cells()])
            elsewhere = await _run(render, _on_many_hosts(urls[::5]), CALLERS)
            rows.append([name, "/render.html, each call for another origin", *elsewhere.cells()])
            for label, run, least in (
                (name, ours, LEAST_SPEED_UP),
                (f"{name}, other origins", elsewhere, LEAST_SPEED_UP_ELSEWHERE),
            ):
                ratio = run.rate / peer.rate
                checks.append([f"Speed-up, {label}", ratio, f"at least {least}", ratio >= least])
    print_table(("Site", "Way", "Pages/s", "CPU s a page", "Median s", "99th percentile s"), rows, "Speed")
    return checks


def _on_many_hosts(urls: list[str]) -> list[str]:
    return [url.replace("127.0.0.1", f"127.1.{n // 250}.{n % 250 + 1}") for n, url in enumerate(urls)]


async def _soak(service: str, origin: str, requests: int) -> list[list[object]]:
    hostile, statuses = list(HOSTILE), Counter[tuple[str, int]]()
    ended: list[float] = []
    memory: list[tuple[float, float]] = []

    async def call(number: int) -> None:
        turn, rest = divmod(number, HOSTILE_EVERY)
        page = "ordinary" if rest else hostile[turn % len(hostile)]
        given = {"url": f"{origin}/{page}.html?{number}", "timeout": 90 if rest else HOSTILE_TIMEOUT}
        answer = await client.get("/links" if number % 4 == 0 else "/render.html", params=given)
        is_wrong = rest and "row " not in answer.text
        statuses[page, 0 if is_wrong and answer.is_success else answer.status_code] += 1
        ended.append(time.time())

    async def sample() -> None:
        while True:
            memory.append((time.time(), await asyncio.to_thread(_megabytes)))
            await asyncio.sleep(0.5)

    progress("memory")
    async with httpx.AsyncClient(base_url=service, timeout=120) as client:
        sampling = asyncio.create_task(sample())
        await _run(call, range(requests), (await client.get("/health")).json()["tabs"])
        sampling.cancel()
    means = by_tenths(memory, ended)
    print_table(("Tenth", *map(str, range(1, 11))), [["Mean MB", *means]], "Memory")
    print_table(("Page", "Status", "Calls"), [[*key, calls] for key, calls in sorted(statuses.items())])
    growth = means[9] / means[1] - 1 if means[9] and means[1] else float("nan")
    failed = sum(calls for (page, status), calls in statuses.items() if page == "ordinary" and status != 200)
    return [
        ["Growth, tenth 2 to 10", f"{growth:+.1%}", f"at most {MOST_GROWTH:+.0%}", growth <= MOST_GROWTH],
        ["Ordinary pages that failed", failed, 0, not failed],
    ]


async def _run(call: Callable[..., Awaitable[None]], inputs: Sequence[object], callers: int) -> Run:
    seconds: list[float] = []
    remaining = iter(inputs)

    async def caller() -> None:
        for given in remaining:
            began = time.monotonic()
            await call(given)
            seconds.append(time.monotonic() - began)

    started, cpu = time.monotonic(), _cpu_seconds()
    await asyncio.gather(*(caller() for _ in range(callers)))
    return Run(seconds, time.monotonic() - started, _cpu_seconds() - cpu)


def _cpu_seconds() -> float:
    """Of this process and all below it."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _megabytes() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def _write_site(folder: Path) -> None:
    files = {
        "small.html": SMALL_PAGE,
        "small.js": SMALL_SCRIPT,
        "ordinary.html": '<button data-children="[1]">More</button><script src="site.js"></script>',
        "site.js": SCRIPT,
        **{f"{name}.html": f"<!doctype html><body><script>{code}</script>" for name, code in HOSTILE.items()},
    }
    for name, text in files.items():
        (folder / name).write_text(text)
