"""Copies of the project, and Python environments in which it is not installed."""

import os
import shutil
import subprocess
import sysconfig
import venv

from tests.support.crawling import PATIENCE, ROOT

HIDDEN_MENU = {
    "/": """<title>Home</title>
        <button onclick="nav.innerHTML = '<a href=/' + 'hid' + 'den>x</a>'">Menu</button>
        <nav id=nav></nav>""",
    "/hidden": "<title>Hidden</title>",
}
_TOP_FILES = ("pyproject.toml", "setup.py", "scrapy.cfg", "requirements.txt", "README.md")


def copy_project(folder):
    shutil.copytree(ROOT / "jslinks", folder / "jslinks", ignore=shutil.ignore_patterns("__pycache__"))
    for name in _TOP_FILES:
        shutil.copy(ROOT / name, folder)
    return folder


def package_files(project):
    return {
        path.relative_to(project).as_posix() for path in (project / "jslinks").rglob("*") if path.is_file()
    }


def bare_environment(folder):
    """Return its Python. It borrows this environment's libraries, but cannot find jslinks."""
    venv.create(folder, symlinks=True)
    own = next(folder.glob("lib/python*/site-packages"))
    (own / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin" / "python"
    assert "No module named 'jslinks'" in call(python, "-c", "import jslinks", cwd=folder, code=1).stderr
    return python


def plain_variables():
    unwanted = ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE")
    return {
        name: value
        for name, value in os.environ.items()
        if name not in unwanted and not name.lower().endswith("_proxy")
    }


def call(*command, cwd, code=0, env=None):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**plain_variables(), **(env or {})},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done
