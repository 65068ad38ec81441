"""Run one benchmark by name or, with no name, recall and then speed."""

import importlib
import pkgutil
import subprocess
import sys

import benchmarks
from benchmarks.harness import BenchmarkError

DEFAULT = ("recall", "speed")


def main(argv: list[str]) -> int:
    modules = pkgutil.iter_modules(benchmarks.__path__)
    names = [module.name for module in modules if not module.ispkg and not module.name.startswith("_")]
    if argv in ([], ["--quick"]):
        # A process for each, since a benchmark leaves the network for good once its sites are built.
        return max(
            subprocess.call([sys.executable, "-m", "benchmarks", name, *argv]) != 0 for name in DEFAULT
        )
    usage = f"usage: ./run bench [NAME] [--quick | --help | ...]\nNAME is one of: {', '.join(names)}"
    if argv[0] in ("-h", "--help"):
        print(usage)
        return 0
    if argv[0] not in names:
        print(f"No benchmark is named {argv[0]!r}.\n{usage}", file=sys.stderr)
        return 2
    try:
        return int(importlib.import_module(f"benchmarks.{argv[0]}").main(argv[1:]))
    except BenchmarkError as error:
        print(f"{argv[0]}: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(int(main(sys.argv[1:])))
