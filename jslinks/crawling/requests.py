"""What a request of a crawl carries in its meta, besides its task and the switches that users know."""

from dataclasses import dataclass
from typing import Any, Literal

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from jslinks.frontier import host_of
from jslinks.model.sighting import Readable
from jslinks.policy.access import Access

OPTIONS = "jslinks_options"
_STATE = "_jslinks_state"


@dataclass(slots=True)
class Caller:
    """A call to the service. Its page shares nothing with any other."""

    access: Access
    deadline: float | None = None
    """The loop time by which the browser must be done."""
    wait: float = 0
    wants_images: bool = False


@dataclass(slots=True)
class RequestOptions:
    """What the maker of a request wants of the components."""

    body: Literal["document", "text", "none"] | None = None
    """Which bodies are downloaded. A `document` is one that may hold links; None means any."""
    expected: Readable | None = None
    """What the link to this file said it is."""
    loaded_by: str | None = None
    """The page that loads this script, against which its URLs resolve."""
    shell: str | None = None
    """A page whose router may show this URL, if the server does not know it."""
    is_wanted_again: bool = False
    is_anonymous: bool = False
    """It is sent with none of the crawl's credentials."""
    is_outage_check: bool = False
    caller: Caller | None = None


@dataclass(slots=True)
class RequestState:
    """What the components have found out. A request and its retries share one."""

    sent_at: float = 0
    seconds: float | None = None
    """How long the download took, with its body."""
    server: str = ""
    """The address that answered."""
    outages: int = 0
    had_extra_tries: bool = False
    gates_passed: int = 0
    is_gated: bool = False
    """The response is a cookie gate that could not be passed."""
    was_sent_back: bool = False
    """It asks for the page to which its task's URL redirected, in that URL's place."""
    first_of_kind: str = ""
    """The kind of possible command of which it is the first to be requested."""


def options_of(request: Request) -> RequestOptions:
    options: RequestOptions = request.meta.get(OPTIONS) or request.meta.setdefault(OPTIONS, RequestOptions())
    return options


def state_of(request: Request) -> RequestState:
    state: RequestState = request.meta.get(_STATE) or request.meta.setdefault(_STATE, RequestState())
    return state


def side_request(
    url: str, options: RequestOptions | None = None, *, render: bool = False, **meta: Any
) -> Request:
    """A request outside the frontier, for how a URL answers now. `render` loads it, and makes no gesture."""
    return Request(
        url,
        NO_CALLBACK,
        meta={
            **dict.fromkeys(("verbatim_url", "dont_redirect", "dont_cache"), True),
            OPTIONS: options or RequestOptions(),
            "download_slot": host_of(url),
            "jslinks_render": render,
            "jslinks_explore": False,
            **meta,
        },
    )


async def try_download(crawler: Crawler, request: Request) -> Response | None:
    """None if it fails or is refused, in whatever way."""
    try:
        return await crawler.engine.download_async(request)
    except CloseSpider:
        raise
    except Exception:
        return None
