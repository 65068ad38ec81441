"""Runs the `jslinks` command in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from jslinks.model.urls import origin

ROOT = Path(__file__).parents[2]
PATIENCE = 180
ENGINES = {
    "tuned": {},
    "portable": {"JSLINKS_PORTABLE": True},
    "firefox": {"PLAYWRIGHT_BROWSER_TYPE": "firefox"},
}
# `ENGINE=firefox pytest …` makes any test's crawls with that browser.
ENGINE = ENGINES[os.environ.get("ENGINE", "tuned")]


def start(*arguments, cwd, env=None):
    """Start `jslinks ARGUMENTS`, for a test that signals it."""
    # The machine's own proxy must not get a test's requests.
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return subprocess.Popen(
        [sys.executable, "-m", "jslinks", *map(str, arguments)],
        cwd=cwd,
        env={**inherited, "PYTHONPATH": str(ROOT), **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def run(*arguments, cwd, env=None):
    """Run `jslinks ARGUMENTS` to its end."""
    with start(*arguments, cwd=cwd, env=env) as process:
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


@dataclass
class Crawl:
    """A finished crawl. URLs on the start URL's origin are given and returned as paths."""

    origin: str
    records: list
    code: int
    stderr: str

    def short(self, url):
        return url.removeprefix(self.origin) if origin(url) == self.origin else url

    @property
    def pages(self):
        """The records, by URL."""
        return {self.short(record["url"]): record for record in self.records}

    def links(self, page=None):
        """The links of one page or of all, by URL; `POST /path` for a method other than GET."""
        return {
            f"{link['method']} {self.short(link['url'])}".removeprefix("GET "): link
            for record in ([self.pages[page]] if page else self.records)
            for link in record["links"]
        }

    def skipped(self, page=None):
        return {url: link["skipped"] for url, link in self.links(page).items()}


def crawl(url, *options, settings=None, spider="links", env=None, code=0, **arguments):
    """Crawl with these spider arguments and settings, and check the exit code unless `code` is None."""
    named = [("-a", {"url": url, **arguments}), ("-s", ENGINE | (settings or {}))]
    flags = [
        part
        for flag, values in named
        for name, value in values.items()
        if value is not None
        for part in (flag, f"{name}={json.dumps(value) if isinstance(value, dict) else value}")
    ]
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed.jsonl")
        done = run("crawl", spider, *flags, "-O", feed, *options, cwd=folder, env=env)
        records = [json.loads(line) for line in feed.read_bytes().splitlines()] if feed.exists() else []
    assert code in (None, done.returncode), f"exit {done.returncode}:\n{done.stderr}"
    assert "Traceback" not in done.stderr, done.stderr
    return Crawl(origin(url or ""), records, done.returncode, done.stderr)
