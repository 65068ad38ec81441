"""Decides which of a page's requests are sent. Each back end asks from its browser's network layer."""

from jslinks.browser.agent import IMPORT_POLICY
from jslinks.browser.calls import Call
from jslinks.browser.job import Document, Job
from jslinks.browser.watch import PageRequest, Watch
from jslinks.model.urls import origin, without_fragment
from jslinks.policy.addresses import is_private
from jslinks.policy.scope import host
from jslinks.policy.trackers import is_tracker
from jslinks.policy.verdict import READING_METHODS

_UNWANTED_TYPES = ("Ping", "CSPViolationReport", "Media", "Prefetch")
# The body is decoded already, Scrapy has the cookies, and the rest would have the browser send or wipe data.
_DROPPED_HEADERS = (
    *("content-type", "content-length", "content-encoding", "content-disposition", "transfer-encoding"),
    *("set-cookie", "refresh", "clear-site-data", "report-to", "reporting-endpoints", "nel"),
    *("speculation-rules", "cross-origin-opener-policy"),
)


async def admit(watch: Watch, job: Job, request: PageRequest) -> Call | None:
    """The call, if the request may be sent."""
    url, method, kind = request.url, request.method, request.kind
    if kind == "Other" and url.endswith("/favicon.ico"):
        return None  # the browser's own request, and no link of the page
    if request.is_for_data or watch.holding or method not in READING_METHODS:
        watch.note(request)
    if not job.profile.private and is_private(host(url)):
        return None
    if reason := _never_sent(job, request):
        if watch.calls and method not in READING_METHODS:
            watch.calls.refuse(url, method, reason)
        return None
    if kind == "Image" and job.profile.isolated and not job.wants_images:
        return None
    # A frame that a gesture opens is reported, and explored as a page of its own.
    may_be_frame = not request.is_top and watch.loading and method == "GET"
    if kind == "Document" and not (may_be_frame and await job.may_open(url)):
        return None
    if not ((call := watch.decide(request)) and call.sent):
        if not watch.holding:  # the agent reports no failure then
            job.failures.note_held(url)
        return None
    if request.is_for_data:
        job.on_request(url)
    return call


def _never_sent(job: Job, request: PageRequest) -> str:
    if is_tracker(request.url) and not is_tracker(job.url):
        return "it reports to a known tracker"
    return "it is a beacon, and reads nothing" if request.kind in _UNWANTED_TYPES else ""


def fed_headers(document: Document) -> list[tuple[str, str]]:
    """The headers with which the browser is given a document that Scrapy has fetched."""
    return [
        *((name, value) for name, value in document.headers if name.lower() not in _DROPPED_HEADERS),
        ("Content-Type", document.content_type),
        ("Content-Security-Policy-Report-Only", IMPORT_POLICY),
    ]


def with_credentials(job: Job, request: PageRequest) -> dict[str, str] | None:
    """The request's headers with the crawl's own, if it is to get them. A redirect must ask again."""
    if not job.access.headers or origin(without_fragment(request.url)) not in job.access.origins:
        return None
    return {name.lower(): value for name, value in (*request.headers.items(), *job.access.headers.items())}
