"""Clears away a browser and its driver, for when one of the two has died or frozen."""

import re
import shutil
from contextlib import suppress

import psutil

from jslinks.browser.chromium.cdp import CdpSession
from jslinks.browser.tab import BrowserError

# Chromium may rewrite its arguments as one string.
_PROFILE = re.compile(r"--user-data-dir=((?:(?! --).)+playwright_chromiumdev_profile-\w+)")
_EXIT_SECONDS = 0.5


class Leftovers:
    """The processes and temporary profile of a browser that this process has started."""

    def __init__(self) -> None:
        self._browser: psutil.Process | None = None
        self._driver: psutil.Process | None = None
        self._profiles: list[str] = []

    async def locate(self, session: CdpSession) -> None:
        with suppress(BrowserError, psutil.Error):
            entries = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
            browser = psutil.Process(next(entry["id"] for entry in entries if entry["type"] == "browser"))
            line = [browser, *browser.parents()]
            if psutil.Process() in line:
                self._browser, self._driver = browser, line[line.index(psutil.Process()) - 1]
                self._profiles = _PROFILE.findall(" ".join(browser.cmdline()))

    def remove(self, *, driver_too: bool) -> None:
        family: list[psutil.Process] = []
        with suppress(psutil.Error):
            if self._browser and self._browser.is_running():
                family = [self._browser, *self._browser.children(recursive=True)]
        for process in [*family, self._driver] if driver_too and self._driver else family:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(family, _EXIT_SECONDS)
        for profile in self._profiles:
            shutil.rmtree(profile, ignore_errors=True)
