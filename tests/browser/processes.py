"""A crawl that a test watches and disturbs while it runs. Only its own processes are touched."""

import json
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.browser.pages import FOUND
from tests.support import Crawl, start
from tests.support.crawling import PATIENCE


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def role_of(process):
    """`driver`, `browser`, or the type of one of Chromium's helpers."""
    with suppress(psutil.Error):
        command = " ".join(process.cmdline())
        if "--type=" in command:
            return command.partition("--type=")[2].split()[0]
        if "run-driver" in command:
            return "driver"
        if "--user-data-dir" in command and process.exe() != str(Path("/bin/sh").resolve()):
            return "browser"
    return None


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Running:
    def __init__(self, site, folder, options, spider):
        self._site, self._feed = site, folder / "feed.jsonl"
        self._temporary = folder / "tmp"
        self._temporary.mkdir()
        arguments = ["-a", f"url={site.url()}", "-a", f"deny={FOUND}", "-O", self._feed, *options]
        self.process = start("crawl", spider, *arguments, cwd=folder, env={"TMPDIR": str(self._temporary)})
        self.seen = set()

    def processes(self, *roles):
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.seen.update(children)
        return [child for child in children if not roles or role_of(child) in roles]

    def kill(self, role):
        victims = self.processes(role)
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        return victims

    def finish(self):
        _, stderr = self.process.communicate(timeout=PATIENCE)
        assert "Traceback" not in stderr, stderr
        records = [json.loads(line) for line in self._feed.read_bytes().splitlines()]
        return Crawl(self._site.origin, records, self.process.returncode, stderr)

    def leftovers(self):
        """The processes that were seen and still run, and the browser's temporary files."""
        files = [path.name for path in self._temporary.iterdir() if not path.name.startswith("jslinks")]
        return [*filter(is_alive, self.seen), *files]


@contextmanager
def running(site, *options, spider="links"):
    # Not under pytest's folder, whose path is too long for the sockets that Chromium keeps there.
    with tempfile.TemporaryDirectory() as folder:
        crawl = Running(site, Path(folder), options, spider)
        with crawl.process:
            try:
                yield crawl
            finally:
                crawl.process.kill()
                for process in filter(is_alive, crawl.seen):
                    process.kill()
