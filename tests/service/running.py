"""Starts `jslinks serve` as a user does, and calls it."""

import os
import signal
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import httpx
import psutil

from tests.support import start

PATIENCE = 90


class Service:
    def __init__(self, *options, cwd, tabs=2, env=None):
        self.process = start("serve", "--port", 0, "-s", f"JSLINKS_TABS={tabs}", *options, cwd=cwd, env=env)
        line = self.process.stdout.readline()
        assert line, self.process.communicate()[1]
        self.port = urlsplit(line.split()[-1]).port
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}",
            timeout=PATIENCE,
            trust_env=False,
            limits=httpx.Limits(max_connections=None),
        )

    def render(self, url, **parameters):
        return self.client.get("/render.html", params={"url": url, **parameters})

    def links(self, url, **parameters):
        return self.client.get("/links", params={"url": url, **parameters})

    def dial(self, url):
        """A call whose caller hangs up by closing the socket."""
        caller = socket.create_connection(("127.0.0.1", self.port))
        target = f"/render.html?{urlencode({'url': url, 'timeout': 90})}"
        caller.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return caller

    @property
    def load(self):
        health = self.client.get("/health").json()
        return health["running"], health["waiting"]

    @property
    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        try:
            errors = self.process.communicate(timeout=PATIENCE)[1]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        assert "Traceback" not in errors and "Warning" not in errors, errors


class Gate:
    """A page that is answered only once the test opens the gate."""

    def __init__(self, body=""):
        self._body = body
        self._opened = threading.Event()
        self.open = self._opened.set
        self.arrivals = []

    def __call__(self, hit):
        self.arrivals.append(hit)
        self._opened.wait(2 * PATIENCE)
        return self._body


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            living += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return living


def problem(response):
    return response.status_code, response.json()["detail"]
