"""Clears away a browser that Playwright's driver could not, because one of the two had died or frozen."""

import re
import shutil
from contextlib import suppress

import psutil

from jslinks.browser.cdp import BrowserError, Session

# Chromium may rewrite its arguments as one string.
_PROFILE = re.compile(r"--user-data-dir=((?:(?! --).)+playwright_chromiumdev_profile-\w+)")
_EXIT_SECONDS = 1


class Remains:
    """The process and temporary profile of a browser that this process has started."""

    def __init__(self) -> None:
        self._process: psutil.Process | None = None
        self._profiles: list[str] = []

    async def locate(self, browser: Session) -> None:
        with suppress(BrowserError, psutil.Error):
            entries = (await browser.send("SystemInfo.getProcessInfo"))["processInfo"]
            process = psutil.Process(next(entry["id"] for entry in entries if entry["type"] == "browser"))
            if psutil.Process() in process.parents():
                self._process = process
                self._profiles = _PROFILE.findall(" ".join(process.cmdline()))

    def remove(self) -> None:
        with suppress(psutil.Error):
            if self._process and self._process.is_running():
                family = [self._process, *self._process.children(recursive=True)]
                for process in family:
                    with suppress(psutil.Error):
                        process.kill()
                psutil.wait_procs(family, _EXIT_SECONDS)
        for profile in self._profiles:
            shutil.rmtree(profile, ignore_errors=True)
