"""Loopback, and nothing but loopback."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote

from benchmarks.harness import BenchmarkError

ISOLATED = "JSLINKS_BENCH_ISOLATED"
START_SECONDS = 120


def isolate() -> None:
    """Start this program again in a network namespace that has only loopback, unless it is in one.

    Real pages link to the internet. Call this once everything is downloaded, and before any server starts.
    """
    if os.environ.get(ISOLATED):
        return
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.orig_argv[1:]]
    sys.stdout.flush()
    os.execvpe("unshare", unshare + shell, {**environment, ISOLATED: "1"})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(command: Sequence[str | Path], port: int, log: Path) -> Iterator[str]:
    """Run a server for the length of the block, and give its origin once it listens on `port`."""
    with log.open("wb") as output:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise BenchmarkError(f"{command[0]} did not start: {log.read_text()[-500:]}")
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(5)
        server.kill()
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def get(url: str, cookie: str) -> tuple[int, str, bytes]:
    """The status, `Location` and body. It follows no redirect, and the status is 0 if there is no answer."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    headers = {"Cookie": cookie, "Accept": "text/html,*/*"}
    request = urllib.request.Request(quote(url, safe="%/:?&=+,;@[]!$'()*"), headers=headers)
    try:
        with opener.open(request, timeout=60) as reply:
            return reply.status, reply.headers.get("Location", ""), reply.read()
    except (OSError, HTTPException):
        return 0, "", b""
