"""Puts Chromium's requests before the guard.

It listens on the browser's own session, which also sees pop-ups and workers. Only the types of request
that can change a site come here, and the answers for scripts and style sheets that a tab does not have yet.
"""

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from jslinks.browser.chromium.cdp import CdpSession
from jslinks.browser.chromium.freshness import kept_headers
from jslinks.browser.guard import admit, fed_headers, with_credentials
from jslinks.browser.job import Job
from jslinks.browser.public_cache import CachedFile, Fields, PublicCache, lifetime
from jslinks.browser.tab import BrowserError, Message
from jslinks.browser.watch import PageRequest, Watch
from jslinks.config import Config
from jslinks.model.urls import origin
from jslinks.policy.trackers import TRACKER_HOSTS
from jslinks.policy.words import STRONG, english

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
_FILE_TYPES = ("Script", "Stylesheet")
_FRAME_WAIT_SECONDS = 1


class Interception:
    def __init__(self, browser: CdpSession, config: Config, *, shared: bool) -> None:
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
            if not job.profile.isolated:
                patterns += [{"resourceType": kind, "requestStage": "Response"} for kind in _FILE_TYPES]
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
            if watch and (kept := await self._take_response(watch, event)):
                return "continueResponse", {"responseCode": 200, "responseHeaders": _entries(kept)}
            return "continueRequest", {}
        if watch is None:
            return ("continueRequest", {}) if self._shared else ("failRequest", {"errorReason": "Aborted"})
        request = request_of(event, watch)
        if document := watch.take_document(request):
            return "fulfillRequest", _response(document.status, fed_headers(document), document.body)
        if not ((job := watch.job) and (call := await admit(watch, job, request))):
            # A frame keeps its page if its navigation is aborted, but one that is loading waits for an end.
            waits = watch.loading and not request.is_top
            return "failRequest", {"errorReason": "BlockedByClient" if waits else "Aborted"}
        changes: Message = {}
        if headers := with_credentials(job, request):
            changes["headers"] = _entries(list(headers.items()))
        if request.is_for_data:
            watch.awaited[event["requestId"]] = call
            changes["interceptResponse"] = True
        if job.profile.isolated:
            return self._pass_isolated(watch, job, request, event["requestId"], changes)
        return "continueRequest", changes

    async def _take_response(self, watch: Watch, event: Message) -> Fields | None:
        """Returns the headers with which the tab is to keep it, if it is."""
        headers = [(entry["name"], entry["value"]) for entry in event.get("responseHeaders", ())]
        if call := watch.awaited.pop(event["requestId"], None):
            call.status = event.get("responseStatusCode", call.status)
        elif (job := watch.job) and event["resourceType"] in _FILE_TYPES:
            if not job.profile.isolated:
                return kept_headers(event.get("responseStatusCode"), headers)
            if not with_credentials(job, request_of(event, watch)):
                await self._share(watch, event, headers)
        return None

    def _pass_isolated(
        self, watch: Watch, job: Job, request: PageRequest, request_id: str, changes: Message
    ) -> tuple[str, Message]:
        """Notes what a request may leave in its tab, and answers it from the shared cache if it can."""
        is_foreign_frame = request.kind == "Document" and origin(request.url) != origin(job.url)
        watch.left_home |= is_foreign_frame or "@" in urlsplit(request.url).netloc
        may_be_public = request.kind in _FILE_TYPES and not changes
        if may_be_public and (file := self._public_cache.get(request.url, request.headers)):
            return "fulfillRequest", _response(200, file.headers, file.body)
        watch.unshared.add(request_id)
        return "continueRequest", {"interceptResponse": True} if may_be_public else changes

    async def _share(self, watch: Watch, event: Message, headers: Fields) -> None:
        url, asked_with = event["request"]["url"], event["request"]["headers"]
        if (seconds := lifetime(event.get("responseStatusCode"), headers, asked_with)) <= 0:
            return
        watch.unshared.discard(event["requestId"])
        with suppress(BrowserError):
            content = await self._browser.send("Fetch.getResponseBody", requestId=event["requestId"])
            body = b64decode(content["body"]) if content["base64Encoded"] else content["body"].encode()
            self._public_cache.put(url, asked_with, CachedFile(headers, body, seconds))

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

    def _authenticate(self, event: Message) -> None:
        watch = self._frames.get(event["frameId"])
        login = watch.job.profile.proxy_login if watch and watch.job else None
        answer = {"response": "CancelAuth" if watch else "Default"}
        if login and event["authChallenge"].get("source") == "Proxy":
            answer = {"response": "ProvideCredentials", "username": login[0], "password": login[1]}
        self._browser.post(
            "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer
        )


def request_of(event: Message, watch: Watch) -> PageRequest:
    """The request of a `Fetch.requestPaused` event."""
    request = event["request"]
    body = b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    is_top = event["frameId"] == watch.main_frame
    return PageRequest(
        request["url"], request["method"], event["resourceType"], request["headers"], body, is_top
    )


def _response(status: int, headers: Fields, body: bytes) -> Message:
    return {
        "responseCode": status,
        "responsePhrase": "OK",
        "responseHeaders": _entries(headers),
        "body": b64encode(body).decode(),
    }


def _entries(headers: Fields) -> list[Message]:
    return [{"name": name, "value": value} for name, value in headers]
