"""Finds a Chromium on the machine. `python -m jslinks.browser.locate` prints its path, or exits with 1."""

import os
import shutil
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


def find_chromium(windowed: bool = False) -> str | None:
    """The path of an installed Chromium or Chrome, else of one that Playwright downloaded."""
    for command in _COMMANDS:
        if not (windowed and "headless" in command) and (path := shutil.which(command)):
            return path
    patterns = _WHOLE_BROWSERS if windowed else ("chromium*/*/*headless?shell", *_WHOLE_BROWSERS)
    for folder in filter(None, (os.environ.get("PLAYWRIGHT_BROWSERS_PATH"), *_PLAYWRIGHT_FOLDERS)):
        for pattern in patterns:
            if found := sorted(Path(folder).expanduser().glob(pattern)):
                return str(found[-1])
    return None


if __name__ == "__main__":
    if chromium := find_chromium():
        print(chromium)
    sys.exit(not chromium)
