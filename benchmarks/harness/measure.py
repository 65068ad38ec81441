"""What a command costs, counting every process that it starts.

Chromium's renderers often outlive their parent, and the CPU time of an orphan goes to whoever reaps it.
So each command runs under a small supervisor, this file as a script, which adopts the orphans.
"""

import contextlib
import ctypes
import json
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.5
SAMPLING_SHARE = 0.01
"""Of a core. Reading a large browser's memory is slow, and must not hold up the crawl that is timed."""
GRACE_SECONDS = 2


@dataclass(frozen=True)
class Usage:
    status: int
    cpu: float
    wall: float
    memory: list[tuple[float, float]]  # (seconds since the epoch, the tree's PSS in MB)
    left: int  # processes still alive GRACE_SECONDS after the command ended; they are then killed
    timed_out: bool

    @property
    def peak_mb(self) -> float:
        return max((megabytes for _, megabytes in self.memory), default=0.0)


def measure(
    command: Sequence[str | Path],
    *,
    log: Path | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 0,
) -> Usage:
    """Run `command` with its output in `log` and `env` added to the environment. Safe in threads."""
    supervisor = subprocess.run(
        [sys.executable, "-P", __file__, str(log or os.devnull), str(timeout), *map(str, command)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        check=True,
    )
    return Usage(**json.loads(supervisor.stdout))


def _supervise(command: Sequence[str], log: Path, timeout: float) -> Usage:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    memory: list[tuple[float, float]] = []
    threading.Thread(target=_sample_memory, args=(memory,), daemon=True).start()
    started = time.monotonic()
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    signal.signal(signal.SIGALRM, lambda *_: _kill_descendants())
    signal.setitimer(signal.ITIMER_REAL, timeout)
    pid, status = os.wait()
    while pid != process.pid:
        pid, status = os.wait()
    wall = time.monotonic() - started
    left = _reap_orphans()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = used.ru_utime + used.ru_stime
    return Usage(os.waitstatus_to_exitcode(status), cpu, wall, list(memory), left, 0 < timeout <= wall)


def _reap_orphans() -> int:
    deadline = time.monotonic() + GRACE_SECONDS
    left = 0
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            if time.monotonic() > deadline:
                left = max(left, _kill_descendants())
            time.sleep(0.02)
    return left


def _kill_descendants() -> int:
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    return len(descendants)


def _sample_memory(samples: list[tuple[float, float]]) -> None:
    spent = 0.0
    while True:
        time.sleep(max(SAMPLE_SECONDS, spent / SAMPLING_SHARE))
        total, began = 0, time.thread_time()
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
        samples.append((time.time(), total / 1e6))
        spent = time.thread_time() - began


if __name__ == "__main__":
    print(json.dumps(asdict(_supervise(sys.argv[3:], Path(sys.argv[1]), float(sys.argv[2])))))
