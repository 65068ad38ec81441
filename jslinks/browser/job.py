"""What the browser is asked to render."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from jslinks.browser.failures import RequestFailures
from jslinks.browser.rendering import Rendering
from jslinks.browser.session import Cookies
from jslinks.policy.access import Access

JOB_KEY = "jslinks_job"


class Document(NamedTuple):
    """A response that Scrapy has fetched, which the browser is fed in place of fetching it again."""

    url: str
    status: int
    headers: Sequence[tuple[str, str]]
    body: bytes
    content_type: str


class Profile(NamedTuple):
    """What is fixed when a tab is made. A page gets a tab with its own profile."""

    user_agent: str
    language: str = "en"
    proxy: str | None = None
    proxy_login: tuple[str, str] | None = None
    proxy_bypass: tuple[str, ...] = ()
    private: bool = False
    """Whether loopback and private addresses may be reached."""
    verify_certificates: bool = True
    isolated: bool = False
    """The page shares nothing with others: it gets a new or wiped tab, and learns nothing from them."""


class GateAnswer(NamedTuple):
    """The button or link to press on a cookie gate."""

    label: str
    may_send: bool
    """Whether its requests go out, under the rules for a page that is loading. Otherwise none does."""


@dataclass(slots=True)
class Job:
    document: Document
    profile: Profile
    access: Access
    cookies: Cookies
    may_open: Callable[[str], Awaitable[bool]]
    """Whether robots.txt lets a frame load this URL."""
    on_request: Callable[[str], None]
    """Told of each request for data or a frame that is let through."""
    failures: RequestFailures
    timeout: float
    explore: bool = True
    reuse: bool = True
    """Dear controls may be learned from other pages, or skipped."""
    family: str = ""
    """The pages with which it shares a budget of loads, if any."""
    answer: GateAnswer | None = None
    """Pressed in place of exploring. The cookies that it sets are read back."""
    known: Mapping[str, object] = field(default_factory=dict)
    """The URLs in the markup, as keys: the browser need not report them."""
    tokens: Collection[str] = ()
    """The forgery tokens in the document's forms and meta tags."""
    route: str | None = None
    """A URL that the server does not know, for the document's router to show."""
    is_probe: bool = False
    is_start: bool = False
    is_only_start: bool = False
    on_preview: Callable[[Rendering], None] | None = None
    """Given the links so far, now and then, while a long exploration goes on."""
    attempts: list[Rendering] = field(default_factory=list)
    """What each run has found, added as it ends or is cancelled."""
    wants_html: bool = False
    wants_images: bool = False
    """Honoured on isolated tabs of a browser that was started with images on."""
    wait: float = 0
    """Seconds on the page's own clock that belong to its load, if more than the usual few."""

    @property
    def url(self) -> str:
        return self.route or self.document.url
