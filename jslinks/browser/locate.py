"""Finds a Chromium on the machine. `python -m jslinks.browser.locate` prints its path, or exits with 1."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# A headless shell starts sooner and costs less than a whole browser.
_COMMANDS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_WHOLE_BROWSERS = ("chromium-*/*/chrome", "chromium-*/*/*.app/Contents/MacOS/*")
_PLAYWRIGHT_FOLDERS = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright")


def installed_chromiums(windowed: bool = False) -> list[str]:
    """The paths of each Chromium or Chrome, then of those that Playwright downloaded. Some may not start."""
    found = [shutil.which(command) for command in _COMMANDS if not (windowed and "headless" in command)]
    patterns = _WHOLE_BROWSERS if windowed else ("chromium*/*/*headless?shell", *_WHOLE_BROWSERS)
    for folder in filter(None, (os.environ.get("PLAYWRIGHT_BROWSERS_PATH"), *_PLAYWRIGHT_FOLDERS)):
        for pattern in patterns:
            found += map(str, sorted(Path(folder).expanduser().glob(pattern))[-1:])
    return list(dict.fromkeys(filter(None, found)))


def find_chromium(windowed: bool = False) -> str | None:
    """The first that runs at all. Ubuntu's `chromium-browser` may be a stub that only asks for a snap."""
    return next(filter(_runs, installed_chromiums(windowed)), None)


def _runs(path: str) -> bool:
    try:
        return subprocess.run([path, "--version"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


if __name__ == "__main__":
    if chromium := find_chromium():
        print(chromium)
    sys.exit(not chromium)
