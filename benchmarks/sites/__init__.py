"""Real applications, each built, served and described by one shell script. docs/benchmarks.md has the verbs."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.harness import BenchmarkError
from benchmarks.harness.cache import build_once, cache_folder
from benchmarks.harness.network import free_port, serving

SCRIPTS = {script.stem: script for script in sorted(Path(__file__).parent.rglob("*.sh"))}
HELD_OUT = [name for name, script in SCRIPTS.items() if script.parent.name == "held_out"]
KNOWN = [name for name in SCRIPTS if name not in HELD_OUT]


@dataclass(frozen=True)
class Site:
    name: str
    folder: Path
    origin: str = ""

    @classmethod
    def built(cls, name: str) -> "Site":
        folder = cache_folder(name)
        build_once(folder, [SCRIPTS[name], "build", folder])
        return cls(name, folder)

    @property
    def start(self) -> str:
        return re.findall(r"Start: (\S+)", SCRIPTS[self.name].read_text())[0]

    def ask(self, verb: str) -> list[str]:
        """The lines that the script prints for `verb`: none if it has no such verb."""
        answer = subprocess.run([SCRIPTS[self.name], verb, self.folder], capture_output=True, text=True)
        if answer.returncode:
            raise BenchmarkError(f"{self.name}.sh {verb} failed: {answer.stderr[-500:]}")
        return answer.stdout.splitlines()

    def log_in(self) -> str:
        return "; ".join(self.ask("cookie"))

    @contextmanager
    def served(self) -> Iterator["Site"]:
        """Start the site's own server. A site that has data is served from a copy, which a crawl may harm."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = self.folder
            if self.ask("data"):
                folder = shutil.copytree(folder, Path(scratch, self.name), symlinks=True)
            port = free_port()
            command = [SCRIPTS[self.name], "serve", folder, str(port)]
            with serving(command, port, self.folder / "server.log") as origin:
                yield replace(self, folder=folder, origin=origin)
