"""Real sites, each built, served and described by one shell script. docs/benchmarks.md has the verbs."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.harness import BenchmarkError
from benchmarks.harness.cache import build_once, cache_folder
from benchmarks.harness.network import free_port, serving
from benchmarks.harness.nginx import Server, nginx
from benchmarks.harness.truth import Truth
from jslinks.policy.verdict import url_acts

SCRIPTS = {script.stem: script for script in sorted(Path(__file__).parent.rglob("*.sh"))}
APPLICATIONS = [name for name, script in SCRIPTS.items() if script.parent.name == "sites"]
HELD_OUT = [name for name, script in SCRIPTS.items() if script.parent.name == "held_out"]
SIGNED_IN = [name for name, script in SCRIPTS.items() if script.parent.name == "signed_in"]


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
        return self.starts[0]

    @property
    def starts(self) -> list[str]:
        return re.findall(r"Start: (\S+)", SCRIPTS[self.name].read_text())

    def ask(self, verb: str) -> list[str]:
        """The lines that the script prints for `verb`: none if it has no such verb."""
        command = [SCRIPTS[self.name], verb, self.folder, self.origin.rpartition(":")[2]]
        answer = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if answer.returncode:
            raise BenchmarkError(f"{self.name}.sh {verb} failed: {answer.stderr[-500:]}")
        return answer.stdout.splitlines()

    def truth(self) -> Truth:
        return Truth(self.origin, self.ask("truth"), self.ask("routes"), self.ask("ignored"))

    def log_in(self) -> str:
        return "; ".join(self.ask("cookie"))

    def sample(self, pages: int) -> list[str]:
        """The start page and an even spread of the others, less those that jslinks would not request."""
        others = [path for path in self.ask("truth") if path != self.start and not url_acts(path)]
        count = min(pages - 1, len(others))
        return [self.start, *(others[index * len(others) // count] for index in range(count))]

    @contextmanager
    def behind_nginx(self, latency: float = 0, port: int = 0) -> Iterator[tuple["Site", Server]]:
        """nginx serves a site that is a folder of files, www, and stands in front of any other."""
        files = self.folder / "www"
        with (
            nullcontext(self) if files.exists() else self.served() as site,
            nginx(site.origin or files, latency=latency, port=port) as server,
        ):
            yield replace(site, origin=server.origin), server

    @contextmanager
    def served(self) -> Iterator["Site"]:
        """Start the site's own server. A site that has data is served from a copy, which a crawl may harm."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = self.folder
            if self.name not in SIGNED_IN and self.ask("data"):  # those restore their data themselves
                folder = shutil.copytree(folder, Path(scratch, self.name), symlinks=True)
            port = free_port()
            command = [SCRIPTS[self.name], "serve", folder, str(port)]
            with serving(command, port, self.folder / "server.log") as origin:
                yield replace(self, folder=folder, origin=origin)
