"""Where one tab's page stands, as the guard sees it, and the requests that it has made."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from jslinks.browser.cdp import Message
from jslinks.browser.job import Document, Job
from jslinks.policy.unsafe import READING_METHODS

_REQUEST_WAIT_SECONDS = 0.3


@dataclass(eq=False)
class Watch:
    job: Job | None = None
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
    _replay: bool = False
    _noted: asyncio.Event = field(default_factory=asyncio.Event)
    _first_posts: set[str] = field(default_factory=set)

    def expect(self, job: Job, *, replay: bool) -> None:
        self.job, self._expected, self._replay = job, job.document, replay
        self.requests.clear()
        if not replay:
            self._first_posts.clear()

    def take_document(self, event: Message) -> Document | None:
        if event["frameId"] != self.main_frame or event["resourceType"] != "Document" or not self._expected:
            return None
        document, self._expected = self._expected, None
        self.loading, self.holding = True, False
        return document

    def may_post(self, url: str) -> bool:
        """A page that is loaded again, to replay gestures, repeats only the POSTs of its first load."""
        address = url.partition("?")[0]
        if self.loading and not self._replay:
            self._first_posts.add(address)
        return self.loading and address in self._first_posts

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

    def note(self, event: Message) -> None:
        request, kind = event["request"], event["resourceType"]
        reads = request["method"] in READING_METHODS
        self.saw_write |= not reads
        self._noted.set()
        if kind == "Document":
            self.requests.append((request["url"], "page" if reads else "form", request["method"]))
        elif kind != "CSPViolationReport":
            role = "api" if kind in ("XHR", "Fetch", "EventSource") or not reads else "asset"
            self.requests.append((request["url"], role, request["method"]))
