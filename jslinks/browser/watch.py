"""Where one tab's page stands, as the guard sees it, and the requests that it has made."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from jslinks.browser.calls import Call, Calls
from jslinks.browser.job import Document, Job
from jslinks.browser.rendering import Rendering
from jslinks.policy.verdict import READING_METHODS

_REQUEST_WAIT_SECONDS = 0.3
_METHOD_HEADERS = ("x-http-method-override", "x-http-method", "x-method-override")


class PageRequest(NamedTuple):
    url: str
    method: str
    kind: str
    """Its resource type, as Chromium spells it: `Document`, `XHR`, `Script` and so on."""
    headers: Mapping[str, str]
    body: bytes | None
    """None where the browser does not show it."""
    is_top: bool
    """It comes from the tab's top frame."""

    @property
    def is_for_data(self) -> bool:
        return self.kind in ("Document", "XHR", "Fetch", "EventSource", "Other")


@dataclass(eq=False)
class Watch:
    allow_writes: Sequence[re.Pattern[str]] = ()
    job: Job | None = None
    calls: Calls | None = None
    awaited: dict[str, Call] = field(default_factory=dict)
    """The calls whose status has not come yet, by the browser's id for them."""
    loading: bool = False
    """True from the document's arrival until just before the first gesture."""
    holding: bool = False
    """Nothing is sent."""
    saw_write: bool = False
    left_home: bool = False
    """A frame of another origin has been loaded, or a URL with a password."""
    unshared: set[str] = field(default_factory=set)
    """Requests whose responses the browser may keep, and that are not known to be the same for everyone."""
    requests: list[tuple[str, str, str]] = field(default_factory=list)
    """The URL, role and method of each request since they were last taken."""
    main_frame: str = ""
    _expected: Document | None = None
    _noted: asyncio.Event = field(default_factory=asyncio.Event)

    def expect(self, job: Job, *, replay: bool) -> None:
        self.job, self._expected = job, job.document
        self.requests.clear()
        self.awaited.clear()
        if replay and self.calls:
            self.calls.replay()
        else:
            self.calls = Calls(job, self.allow_writes)

    def take_document(self, request: PageRequest) -> Document | None:
        if not (request.is_top and request.kind == "Document" and self._expected):
            return None
        document, self._expected = self._expected, None
        self.loading, self.holding = True, False
        return document

    def hear(self, announcement: str) -> str:
        return self.calls.hear(announcement, loading=self.loading, holding=self.holding) if self.calls else ""

    def decide(self, request: PageRequest) -> Call | None:
        if self.calls is None:
            return None
        # Some clients send every write as a POST, and name its real method in a header.
        named = [value.upper() for name, value in request.headers.items() if name.lower() in _METHOD_HEADERS]
        return self.calls.decide(
            request.url,
            request.method,
            None if request.body is None else request.body.decode(errors="replace"),
            loading=self.loading,
            holding=self.holding,
            meant=next((method for method in named if method not in READING_METHODS), ""),
        )

    def annotate(self, rendering: Rendering) -> None:
        if self.calls:
            self.calls.annotate(rendering)

    async def await_request(self) -> None:
        """A request reaches the guard a little after the page has made it, if it has."""
        self._noted.clear()
        with suppress(TimeoutError):
            if not self.requests:
                await asyncio.wait_for(self._noted.wait(), _REQUEST_WAIT_SECONDS)

    def take_requests(self) -> list[tuple[str, str, str]]:
        taken = self.requests.copy()
        self.requests.clear()
        return taken

    def note(self, request: PageRequest) -> None:
        reads = request.method in READING_METHODS
        self.saw_write |= not reads
        self._noted.set()
        if request.kind == "Document":
            self.requests.append((request.url, "page" if reads else "form", request.method))
        elif request.kind != "CSPViolationReport":
            role = "api" if request.kind in ("XHR", "Fetch", "EventSource") or not reads else "asset"
            self.requests.append((request.url, role, request.method))
