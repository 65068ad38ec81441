"""A crawl in a process of its own.

Scrapy's reactor starts only once in a process, and takes over its event loop, signals and logging.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO, Any, cast

from jslinks.errors import CrawlError, InputError
from jslinks.model.record import Record

_BAD_INPUT = 2
_STOP_SECONDS = 15
_LAST_LINES = 20
_CAUSE = re.compile(r"(?:^jslinks| ERROR): (.+)")


def order_for(url: str | Iterable[str], arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> bytes:
    """What to crawl, as one line. It goes through a pipe, since other users can read a command line."""
    urls = [url] if isinstance(url, str) else url
    given = {name: value for name, value in arguments.items() if value is not None}
    order = {
        "arguments": {"url": "\n".join(urls), **given},
        "settings": dict(settings),
        "is_verbose": bool(
            settings.get("LOG_ENABLED", "LOG_LEVEL" in settings and "LOG_FILE" not in settings)
        ),
    }
    try:
        return json.dumps(_plain(order)).encode() + b"\n"
    except TypeError as error:
        raise InputError(f"arguments and settings must be plain values: {error}") from None


def _plain(value: Any) -> Any:
    """Paths, patterns and Scrapy components in the form that the command line takes."""
    match value:
        case Mapping():
            return {_plain(name): _plain(member) for name, member in value.items()}
        case list() | tuple() | set():
            return [_plain(member) for member in value]
        case os.PathLike():
            return os.fspath(value)
        case re.Pattern():
            return f"(?i){value.pattern}" if value.flags & re.IGNORECASE else value.pattern
        case type():
            return f"{value.__module__}.{value.__qualname__}"
    return value


class CrawlProcess:
    def __init__(self, order: bytes) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "jslinks.api.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(path or os.curdir for path in sys.path)},
            start_new_session=True,  # Ctrl-C is for the caller, who may want to go on
        )
        self._orders = cast(IO[bytes], self._process.stdin)
        self._records = cast(IO[bytes], self._process.stdout)
        self._said: deque[str] = deque(maxlen=_LAST_LINES)
        self._listener = threading.Thread(
            target=self._listen, args=[json.loads(order)["is_verbose"]], daemon=True
        )
        self._listener.start()
        self._closing = threading.Lock()
        self._closed = False
        with suppress(BrokenPipeError):  # `next_record` says why it ended
            self._orders.write(order)
            self._orders.flush()

    def next_record(self) -> Record | None:
        """Waits for the next record. None after the last."""
        if self._closed:
            return None
        if (line := self._records.readline()).endswith(b"\n"):
            return cast(Record, json.loads(line))
        code = self._process.wait()
        was_stopped = self._closed
        self.close()
        if code and not was_stopped:
            raise (InputError if code == _BAD_INPUT else CrawlError)(self._cause(code))
        return None

    def close(self) -> None:
        """Stop the crawl as Ctrl-C does, so that its job and its other feeds stay whole."""
        with self._closing:
            if self._closed:
                return
            self._closed = True
            self._process.terminate()
            killer = threading.Timer(_STOP_SECONDS, self._kill)
            killer.start()
            self._records.read()  # or it would wait for us to take its last records
            self._process.wait()
            killer.cancel()
            self._listener.join(_STOP_SECONDS)
            with suppress(BrokenPipeError), self._records:
                self._orders.close()

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _listen(self, is_verbose: bool) -> None:
        with cast(IO[bytes], self._process.stderr) as log:
            for raw in log:
                self._said.append(line := raw.decode(errors="replace").rstrip())
                if is_verbose:
                    print(line, file=sys.stderr)

    def _cause(self, code: int) -> str:
        causes = [found[1] for line in self._said if (found := _CAUSE.search(line))]
        return causes[-1] if causes else "\n".join([f"the crawl ended with exit code {code}", *self._said])
