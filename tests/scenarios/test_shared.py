"""Each scenario of ../shared/scenarios as a test, so that they share the cores with the others."""

import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support.crawling import ROOT

FOLDER = ROOT.parent / "shared/scenarios"
# In a process of its own, since a file of scenarios expects its kit on the path.
LIST = """
import pathlib, runpy, kit
for file in sorted(pathlib.Path("cases").glob("*.py")):
    kit.SCENARIOS.clear()
    runpy.run_path(str(file))
    print(*(f"{file.stem}/{scenario.__name__}" for scenario in kit.SCENARIOS))
"""


def names():
    if not FOLDER.is_dir():
        return []
    listed = subprocess.check_output([sys.executable, "-B", "-c", LIST], cwd=FOLDER, text=True).split()
    # These have a time limit that they meet only with the cores to themselves: run them with run.py.
    return [name for name in listed if not name.startswith("truth/seed_")]


@pytest.mark.parametrize("name", names())
def test_scenario(name):
    file = FOLDER / "cases" / f"{name.partition('/')[0]}.py"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, FOLDER / "run.py", file, "--only", f"^{name}$"],
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
