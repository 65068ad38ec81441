"""What a page's run needs of a browser. `chromium/` and `portable/` each provide it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from jslinks.browser.job import Job
from jslinks.browser.watch import Watch

Message = dict[str, Any]
"""A JSON object, to or from the browser or the agent."""

WIDE = (1366, 900)
NARROW = (390, 844)


class BrowserError(Exception):
    """The browser refused a command."""


class TargetLostError(BrowserError):
    """The page crashed or was closed."""


class BrowserLostError(TargetLostError):
    """The whole browser, or Playwright's driver, is gone."""


class Frame(Protocol):
    """A document in which scripts run. Its methods raise BrowserError."""

    @property
    def draw(self) -> Callable[[], Awaitable[None]] | None:
        """Has the browser draw once; None where it draws by itself."""

    async def evaluate(self, expression: str) -> Any: ...

    async def stop_script(self) -> None:
        """End a script that does not return."""


class Tab(Protocol):
    watch: Watch
    lingers: bool
    """Its page may still send something, so it must be gone before the next one loads."""
    databases: set[str]
    """Origins whose databases the next page must not find."""
    written_storage: dict[str, dict[str, str]]

    @property
    def top(self) -> Frame: ...

    async def frames(self) -> Sequence[Frame]:
        """All but the top one."""

    def check(self) -> None:
        """Raises TargetLostError if the page has crashed."""

    async def load(self, job: Job, *, replay: bool = False) -> None:
        """Start the job's document, with the session as it is now."""

    async def end_loading(self) -> None:
        """From here on, requests are judged as a gesture's."""

    async def read_cookies(self, job: Job) -> None: ...

    async def resize(self, size: tuple[int, int]) -> None: ...

    def holding_requests(self) -> AbstractAsyncContextManager[None]:
        """Let no request of any type out, for a control that plainly acts."""

    async def point(self, gesture: str, x: float, y: float) -> None:
        """Make a mouse gesture with real input."""

    async def press_enter(self) -> None: ...


class Tabs(Protocol):
    def tab(self, job: Job) -> AbstractAsyncContextManager[Tab]:
        """Lends a tab with the job's profile. Raises NoBrowserError."""
