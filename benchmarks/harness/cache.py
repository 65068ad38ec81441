"""The folder where sites, peers' environments and feeds are kept between runs."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from benchmarks.harness import BenchmarkError
from benchmarks.harness.table import progress


def cache_folder(*parts: str) -> Path:
    root = os.environ.get("JSLINKS_BENCH_CACHE") or platformdirs.user_cache_path("jslinks") / "bench"
    folder = Path(root, *parts).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def build_once(folder: Path, *commands: Sequence[str | Path]) -> None:
    """Run the commands that fill `folder`, unless they have all succeeded before."""
    marker, log = folder / ".built", folder / "build.log"
    if marker.exists():
        return
    progress(f"Building {folder}")
    with log.open("wb") as output:
        if any(subprocess.call(command, stdout=output, stderr=output) for command in commands):
            raise BenchmarkError(f"could not build {folder.name}; see {log}")
    marker.touch()
