"""A script-less site that notes its load, and the `jslinks` command to crawl it with."""

import json
import random
import string
import subprocess
import threading
from collections import Counter
from contextlib import suppress

from tests import support


def tangle(size, seed=0):
    """A tree of pages with random links across it."""
    chance = random.Random(seed)
    paths = ["/", *(f"/{n}" for n in range(1, size))]
    return {path: [*paths[3 * n + 1 : 3 * n + 4], *chance.sample(paths, 2)] for n, path in enumerate(paths)}


def star(size):
    return {"/": [f"/{n}" for n in range(1, size)], **{f"/{n}": [] for n in range(1, size)}}


class Site:
    def __init__(self, graph, on_request=lambda path: None, robots=""):
        """`on_request` runs before each page is sent, and may return a status for it."""
        self.graph, self.on_request = graph, on_request
        self.hits, self.times = Counter(), []
        self.at_once = self.most_at_once = 0
        self._lock = threading.Lock()
        self._server = support.Site({"/robots.txt": robots, **dict.fromkeys(graph, self._page)})
        self.url = self._server.origin

    def urls(self):
        return sorted(self.url + path for path in self.graph)

    def _page(self, hit):
        with self._lock:
            self.hits[hit.path] += 1
            self.times.append(hit.time)
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        status = self.on_request(hit.path) or 200
        with self._lock:
            self.at_once -= 1
        links = "".join(f'<a href="{link}">to {link}</a>' for link in self.graph[hit.path])
        word = "".join(random.Random(hit.path).choices(string.ascii_lowercase, k=9))
        return support.Reply(f"<!doctype html><title>{word}</title><p>{word}</p>{links}", status)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.close()


class Commands:
    """Runs `jslinks` in a folder, and leaves none of its processes behind."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def start(self, *arguments):
        self.processes.append(support.start(*arguments, cwd=self.folder))
        return self.processes[-1]

    def run(self, *arguments, status=0):
        return wait(self.start(*arguments), status)

    def status(self, *arguments):
        return json.loads(self.run("status", "--json", *arguments).stdout)

    def export(self, *arguments):
        return [json.loads(line) for line in self.run("export", *arguments).stdout.splitlines()]

    def read(self, name):
        text = (self.folder / name).read_text()
        return (
            json.loads(text) if name.endswith(".json") else [json.loads(line) for line in text.splitlines()]
        )

    def close(self):
        for process in self.processes:
            process.kill()
            with suppress(ValueError):
                process.communicate()


def wait(process, status=0):
    stdout, stderr = process.communicate(timeout=120)
    assert status is None or process.returncode == status, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def urls_of(records):
    return sorted(record["url"] for record in records)


def links_of(records):
    return sorted((record["url"], record["error"], record["links"]) for record in records)


def lines_with(text, result):
    assert "Traceback" not in result.stderr, result.stderr
    return [line for line in result.stderr.splitlines() if text in line]
