"""jslinks and its peers behind one interface: a job goes in, its cost and its feed come out."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import BenchmarkError
from benchmarks.harness.cache import build_once, cache_folder
from benchmarks.harness.measure import Usage, measure
from benchmarks.harness.table import progress
from jslinks.browser.locate import find_chromium

PEERS = Path(__file__).parents[1] / "peers"
CRAWLEE_PACKAGES = ("crawlee@3.18.1", "playwright@1.66.1")
PEER_TABS = 4

Record = dict[str, Any]


@dataclass(frozen=True)
class Job:
    urls: Sequence[str]
    feed: Path
    follow: int = 0  # 0 visits `urls` only. Peers stop at this many pages; jslinks has to end by itself
    tabs: int = 0  # 0 leaves jslinks its default
    cookie: str = ""
    settings: Sequence[str] = ()  # NAME=VALUE, for jslinks
    timeout: float = 0
    arguments: Sequence[str] = ()  # NAME=VALUE, for the jslinks spider


@dataclass(frozen=True)
class Run:
    usage: Usage
    feed: Path

    @property
    def ok(self) -> bool:
        return self.usage.status == 0

    def records(self) -> Iterator[Record]:
        with self.feed.open(encoding="utf-8") as lines:
            # A crawl that was killed at its timeout may leave half a line.
            yield from (json.loads(line) for line in lines if line.endswith("\n"))

    def links(self) -> set[str]:
        return {link["url"] for record in self.records() for link in record["links"]}


def chromium() -> str:
    """The executable that jslinks will choose, for the peers to use too."""
    if path := find_chromium():
        return path
    raise BenchmarkError("no Chromium: apt-get install chromium-headless-shell")


def _jslinks(job: Job, urls: Path, *settings: str) -> list[str | Path]:
    arguments = [f"url={job.urls[0]}" if len(job.urls) == 1 else f"url_file={urls}", *job.arguments]
    if not job.follow:
        arguments.append("scope=page")
    if job.cookie:
        arguments.append("headers=" + json.dumps({"Cookie": job.cookie}))
    if job.tabs:
        settings += (f"JSLINKS_TABS={job.tabs}",)
    return [
        *(sys.executable, "-m", "scrapy", "crawl", "links", "-O", job.feed),
        *(word for argument in arguments for word in ("-a", argument)),
        *(word for setting in (*settings, *job.settings) for word in ("-s", setting)),
    ]


def _peer_options(job: Job, urls: Path) -> list[str]:
    return [
        *(f"--urls={urls}", f"--feed={job.feed}"),
        *(f"--tabs={job.tabs or PEER_TABS}", f"--cookie={job.cookie}", f"--chromium={chromium()}"),
    ]


def _scrapy(job: Job, urls: Path, mode: str) -> list[str | Path]:
    return [
        sys.executable,
        PEERS / "scrapy_peer.py",
        mode,
        f"--follow={job.follow}",
        *_peer_options(job, urls),
    ]


def _crawlee(job: Job, urls: Path, *flags: str) -> list[str | Path]:
    script = shutil.copy(PEERS / "crawlee_peer.mjs", crawlee_folder())  # Node finds packages beside a script
    return ["node", script, *flags, *_peer_options(job, urls)]


def crawlee_folder() -> Path:
    """Crawlee for JavaScript, installed on its own. Its Python edition cannot find links by clicking."""
    folder = cache_folder("crawlee")
    build_once(folder, ["npm", "install", "--prefix", folder, "--ignore-scripts", *CRAWLEE_PACKAGES])
    return folder


COMMANDS = {
    "jslinks": _jslinks,
    "jslinks-adaptive": lambda job, urls: _jslinks(job, urls, "JSLINKS_RENDER=adaptive"),
    "scrapy": lambda job, urls: _scrapy(job, urls, "plain"),
    "playwright": lambda job, urls: _scrapy(job, urls, "stock"),
    "playwright-tuned": lambda job, urls: _scrapy(job, urls, "tuned"),
    "crawlee": _crawlee,
    "crawlee-clicking": lambda job, urls: _crawlee(job, urls, "--click"),
}


def crawl(crawler: str, job: Job) -> Run:
    """Run one crawler in an empty folder. Its output is kept beside the feed."""
    log = job.feed.with_suffix(".log")
    job.feed.write_text("")
    with tempfile.TemporaryDirectory() as scratch:
        urls = Path(scratch, "urls.txt")
        urls.write_text("".join(f"{url}\n" for url in job.urls))
        env = {"SCRAPY_SETTINGS_MODULE": "jslinks.settings"} if crawler.startswith("jslinks") else {}
        usage = measure(
            COMMANDS[crawler](job, urls), log=log, cwd=Path(scratch), env=env, timeout=job.timeout
        )
    outcome = "timed out" if usage.timed_out else f"exit {usage.status}"
    note = f"; {outcome}, see {log}" if usage.status else ""
    progress(f"{job.feed.stem}: {usage.cpu:.1f} CPU s, {usage.wall:.1f} s{note}")
    return Run(usage, job.feed)
