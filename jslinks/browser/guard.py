"""Decides, in the browser's network layer, which of a page's requests are sent.

It listens on the browser's own session, which also sees pop-ups and workers. Only the types of request
that can change a site come here; scripts and style sheets go straight to the HTTP cache.
"""

import asyncio
from base64 import b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from jslinks.browser.agent import IMPORT_POLICY
from jslinks.browser.cdp import BrowserError, Message, Session
from jslinks.browser.job import Document, Job
from jslinks.browser.public_cache import PublicCache, lifetime
from jslinks.browser.watch import Watch
from jslinks.config import Config
from jslinks.model.urls import origin, without_fragment
from jslinks.policy.addresses import is_private
from jslinks.policy.scope import host
from jslinks.policy.trackers import TRACKER_HOSTS, is_tracker
from jslinks.policy.verdict import READING_METHODS
from jslinks.policy.words import STRONG, english

_DATA_TYPES = ("XHR", "Fetch", "EventSource", "Other")
_UNWANTED_TYPES = ("Ping", "CSPViolationReport", "Media", "Prefetch")
# The body is decoded already, Scrapy has the cookies, and the rest would have the browser send or wipe data.
_DROPPED_HEADERS = (
    *("content-type", "content-length", "content-encoding", "content-disposition", "transfer-encoding"),
    *("set-cookie", "refresh", "clear-site-data", "report-to", "reporting-endpoints", "nel"),
    *("speculation-rules", "cross-origin-opener-policy"),
)
# A script or a style sheet is worth a look if its URL may give an order, or it is called like JSONP.
_SUSPECT_PARTS = {
    *(spelled for verb in english(*STRONG) for spelled in (verb, verb.title())),
    *(f"{key}=" for key in (*english("commands"), "callback", "id")),
    *("cancel", "reset", "clear", "toggle", "vote"),
}
_ALWAYS_PAUSED = (
    *(
        ("resourceType", kind)
        for kind in ("Document", "XHR", "Fetch", "Other", "Ping", "Media", "CSPViolationReport")
    ),
    *(("urlPattern", f"*{part.replace(' ', '?')}*") for part in _SUSPECT_PARTS),
    *(("urlPattern", f"*{name}/*") for name in TRACKER_HOSTS),
)
_EVERYTHING = ("urlPattern", "*")
_FRAME_WAIT_SECONDS = 1


class Guard:
    def __init__(self, browser: Session, config: Config, *, shared: bool) -> None:
        """`shared`: the browser has other clients, whose requests are none of our business."""
        self._browser = browser
        self.allow_writes = config.allow_writes
        self._shared = shared
        self._contexts: dict[Watch, str] = {}
        self._frames: dict[str, Watch] = {}
        self._frame_added = asyncio.Event()
        self._paused: set[tuple[str, str]] = set()
        self._enabling: asyncio.Future[Message]
        self._public_cache = PublicCache()
        browser.on("Fetch.requestPaused", lambda event: browser.spawn(self._answer(event)))
        browser.on("Fetch.authRequired", self._authenticate)

    def add(self, watch: Watch, context: str) -> None:
        self._contexts[watch] = context

    def add_frame(self, watch: Watch, frame: str, *, main: bool = False) -> None:
        self._frames[frame] = watch
        watch.main_frame = frame if main else watch.main_frame
        self._frame_added.set()
        self._frame_added = asyncio.Event()

    def forget_frames(self, watch: Watch) -> None:
        self._frames = {
            frame: owner
            for frame, owner in self._frames.items()
            if owner is not watch or frame == watch.main_frame
        }

    def remove(self, watch: Watch) -> None:
        watch.main_frame = ""
        self.forget_frames(watch)
        self._contexts.pop(watch, None)

    async def prepare(self, job: Job) -> None:
        """Have the requests that this job needs decided, or changed, come here."""
        wanted = set(_ALWAYS_PAUSED)
        if job.access.headers:
            wanted.update(
                ("urlPattern", f"{home}/*") for home in job.access.origins if not job.profile.isolated
            )
        if job.profile.isolated or job.profile.proxy_login:
            wanted.add(_EVERYTHING)
        if not wanted <= self._paused:
            self._paused |= wanted
            patterns = [{key: value} for key, value in self._paused]
            enable = self._browser.send(
                "Fetch.enable", patterns=patterns, handleAuthRequests=_EVERYTHING in self._paused
            )
            self._enabling = asyncio.ensure_future(enable)
        await asyncio.shield(self._enabling)

    async def _answer(self, event: Message) -> None:
        command, params = await self._decide(event)
        await self._browser.send(f"Fetch.{command}", requestId=event["requestId"], **params)

    async def _decide(self, event: Message) -> tuple[str, Message]:
        watch = self._frames.get(event["frameId"]) or await self._owner(event["frameId"])
        if "responseStatusCode" in event or "responseErrorReason" in event:
            if watch and (call := watch.awaited.pop(event["requestId"], None)):
                call.status = event.get("responseStatusCode", call.status)
            elif watch and event["resourceType"] in ("Script", "Stylesheet") and lifetime(event) > 0:
                watch.unshared.discard(event["requestId"])
                await self._share(event)
            return "continueRequest", {}
        if watch and (document := watch.take_document(event)):
            return "fulfillRequest", _response(document)
        if watch is None and self._shared:
            return "continueRequest", {}
        if not (watch and (job := watch.job) and await self._allows(watch, job, event)):
            # A frame keeps its page if its navigation is aborted, but one that is loading waits for an end.
            waits = watch and watch.loading and event["frameId"] != watch.main_frame
            return "failRequest", {"errorReason": "BlockedByClient" if waits else "Aborted"}
        credentials = _credentials(job, event["request"])
        if event["requestId"] in watch.awaited:
            credentials["interceptResponse"] = True
        if job.profile.isolated:
            return self._pass_isolated(watch, job, event, credentials)
        return "continueRequest", credentials

    def _pass_isolated(
        self, watch: Watch, job: Job, event: Message, credentials: Message
    ) -> tuple[str, Message]:
        """Notes what a request may leave in its tab, and answers it from the shared cache if it can."""
        request, kind = event["request"], event["resourceType"]
        is_foreign_frame = kind == "Document" and origin(request["url"]) != origin(job.url)
        watch.left_home |= is_foreign_frame or "@" in urlsplit(request["url"]).netloc
        may_be_public = kind in ("Script", "Stylesheet") and not credentials
        if may_be_public and (cached := self._public_cache.get(request)):
            return "fulfillRequest", cached
        watch.unshared.add(event["requestId"])
        return "continueRequest", {"interceptResponse": True} if may_be_public else credentials

    async def _share(self, event: Message) -> None:
        with suppress(BrowserError):
            content = await self._browser.send("Fetch.getResponseBody", requestId=event["requestId"])
            body = content["body"]
            self._public_cache.put(
                event, body if content["base64Encoded"] else b64encode(body.encode()).decode()
            )

    async def _owner(self, frame: str) -> Watch | None:
        """A frame's first request can arrive before the news of the frame. A pop-up is no frame of ours."""
        with suppress(BrowserError):
            target = (await self._browser.send("Target.getTargetInfo", targetId=frame))["targetInfo"]
            owner = next(
                (watch for watch, context in self._contexts.items() if context == target["browserContextId"]),
                None,
            )
            if owner and target["type"] == "page":
                self._browser.post("Target.closeTarget", targetId=frame)
                return Watch(holding=True, requests=owner.requests, job=owner.job)
            return owner
        with suppress(TimeoutError):
            async with asyncio.timeout(_FRAME_WAIT_SECONDS):
                while frame not in self._frames:
                    await self._frame_added.wait()
        return self._frames.get(frame)

    async def _allows(self, watch: Watch, job: Job, event: Message) -> bool:
        request, kind = event["request"], event["resourceType"]
        url, method = request["url"], request["method"]
        if kind == "Other" and url.endswith("/favicon.ico"):
            return False  # the browser's own request, and no link of the page
        if kind == "Document" or kind in _DATA_TYPES or watch.holding or method not in READING_METHODS:
            watch.note(event)
        if not job.profile.private and is_private(host(url)):
            return False
        if reason := _never_sent(job, event):
            if watch.calls and method not in READING_METHODS:
                watch.calls.refuse(url, method, reason)
            return False
        if kind == "Image" and job.profile.isolated and not job.wants_images:
            return False
        if kind == "Document":
            # A frame that a gesture opens is reported, and explored as a page of its own.
            is_frame = event["frameId"] != watch.main_frame
            if not (is_frame and watch.loading and method == "GET" and await job.may_open(url)):
                return False
        if not ((call := watch.decide(event)) and call.sent):
            if not watch.holding:  # the agent reports no failure then
                job.failures.note_held(url)
            return False
        if kind == "Document" or kind in _DATA_TYPES:
            watch.awaited[event["requestId"]] = call
            job.on_request(url)
        return True

    def _authenticate(self, event: Message) -> None:
        watch = self._frames.get(event["frameId"])
        login = watch.job.profile.proxy_login if watch and watch.job else None
        answer = {"response": "CancelAuth" if watch else "Default"}
        if login and event["authChallenge"].get("source") == "Proxy":
            answer = {"response": "ProvideCredentials", "username": login[0], "password": login[1]}
        self._browser.post(
            "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer
        )


def _never_sent(job: Job, event: Message) -> str:
    if is_tracker(event["request"]["url"]) and not is_tracker(job.url):
        return "it reports to a known tracker"
    return "it is a beacon, and reads nothing" if event["resourceType"] in _UNWANTED_TYPES else ""


def _response(document: Document) -> Message:
    headers = [(name, value) for name, value in document.headers if name.lower() not in _DROPPED_HEADERS]
    headers += [
        ("Content-Type", document.content_type),
        ("Content-Security-Policy-Report-Only", IMPORT_POLICY),
    ]
    return {
        "responseCode": document.status,
        "responsePhrase": "OK",
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": b64encode(document.body).decode(),
    }


def _credentials(job: Job, request: Message) -> Message:
    """Added headers hold for one hop: a redirect comes here again, and gets them only if it stays home."""
    if not job.access.headers or origin(without_fragment(request["url"])) not in job.access.origins:
        return {}
    headers = {
        name.lower(): value for name, value in (*request["headers"].items(), *job.access.headers.items())
    }
    return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}
