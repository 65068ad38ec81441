"""Puts a Playwright context's requests before the guard, and fetches those that may be sent.

Playwright shows no request that follows a redirect, and carries added headers along to it. So the browser is
not left to fetch: each hop is judged and fetched here, and the browser gets the result.
"""

import json
import logging
import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from playwright.async_api import APIResponse, BrowserContext, Error, Frame, Request, Route

from jslinks.browser.guard import admit, fed_headers, with_credentials
from jslinks.browser.job import Job
from jslinks.browser.portable.preludes import (
    ANNOUNCEMENTS,
    STREAM_QUESTIONS,
    STREAM_TYPE,
    UNREDIRECTED_STREAM,
    WORKER_PRELUDE,
)
from jslinks.browser.public_cache import CachedFile, Fields, PublicCache, for_decoded_body, joined, lifetime
from jslinks.browser.session import BrowserCookie
from jslinks.browser.watch import PageRequest, Watch
from jslinks.extract.headers import REDIRECTS
from jslinks.model.urls import origin, resolve
from jslinks.policy.verdict import READING_METHODS

logger = logging.getLogger(__name__)

_KINDS = {"xhr": "XHR", "eventsource": "EventSource", "beacon": "Ping", "cspreport": "CSPViolationReport"}
_PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")
_MOST_REDIRECTS = 20
_CORS = "access-control-allow-origin"
_POLICY_HEADERS = {"content-security-policy", "content-security-policy-report-only"}
_REPORTING_HEADERS = ("report-to", "reporting-endpoints", "nel", "speculation-rules")
_REPORT_DIRECTIVE = re.compile(r"\breport-(?:uri|to)\s[^;,]*", re.IGNORECASE)
_WOULD_LEAK = "this browser would send it a cookie that was given for another port"
_TRANSPORT_HEADERS = ("host", "connection", "content-length", "accept-encoding", "cookie")


class Router:
    top: Frame

    def __init__(self, context: BrowserContext, watch: Watch, cache: PublicCache) -> None:
        self.worker_scripts: set[str] = set()
        self.cookies: list[BrowserCookie] = []
        """As they were written, with the port to which each is bound."""
        self._context, self._watch, self._cache = context, watch, cache
        self._engine = context.browser.browser_type.name if context.browser else ""

    async def answer(self, route: Route) -> None:
        with suppress(Error):  # the page may go at any time
            try:
                await self._answer(route)
            except Error as error:
                logger.debug("Fetching for the page failed: %s", error.message.partition("\n")[0])
                await route.abort()

    async def may_open_stream(self, url: str) -> bool:
        """Answers a page or a worker that opens a socket."""
        return self._watch.job is not None and await self._may_connect(url)

    async def _may_connect(self, url: str, method: str = "GET") -> bool:
        """Whether the browser may make a request by itself. It would send all of the host's cookies."""
        address = re.sub("^ws", "http", url)
        barred = self._barred_cookies(address)
        if not (barred and any(each["name"] in barred for each in await self._context.cookies(address))):
            return True
        if self._watch.calls:
            self._watch.calls.hold(url, method, _WOULD_LEAK)
        return False

    async def _answer(self, route: Route) -> None:
        watch, job = self._watch, self._watch.job
        request, is_popup = self._read(route.request)
        if job is None or request.kind == "Font":
            await route.abort()
        elif request.url.startswith(ANNOUNCEMENTS):
            announcement = unquote(request.url.removeprefix(ANNOUNCEMENTS))
            watch.requests.append((json.loads(announcement)["url"], "api", "GET"))
            await _fulfil(route, 200, [(_CORS, "*")], watch.hear(announcement).encode())
        elif request.url.startswith(STREAM_QUESTIONS):
            may_open = await self.may_open_stream(unquote(request.url.removeprefix(STREAM_QUESTIONS)))
            await _fulfil(route, 200, [(_CORS, "*")], json.dumps(may_open).encode())
        elif is_popup:
            watch.note(request)
            await route.abort()
        elif document := watch.take_document(request):
            await _fulfil(route, document.status, fed_headers(document), document.body)
        elif request.kind == "Image" and not job.wants_images:
            await route.fulfill(body=_PIXEL, content_type="image/gif")
        elif _needs_browser(request) and not await self._may_connect(request.url, request.method):
            watch.note(request)
            job.failures.note_held(request.url)
            await route.abort()
        elif not (call := await admit(watch, job, request)):
            # A frame keeps its page on a 204, but one that is loading waits for an end.
            stays = request.kind == "Document" and (request.is_top or not watch.loading)
            await (route.fulfill(status=204) if stays else route.abort())
        elif _is_event_stream(request):
            await route.continue_(
                headers={**(with_credentials(job, request) or request.headers), "accept": STREAM_TYPE}
            )
        elif _needs_browser(request):
            await route.continue_()
        elif file := self._cached(request):
            await self._give(route, 200, file.headers, file.body)
        else:
            response = await self._fetch(job, request)
            call.status = response.status
            await self._finish(route, job, request, response)

    def _read(self, request: Request) -> tuple[PageRequest, bool]:
        """The request in the guard's terms, and whether a pop-up makes it."""
        kind = _KINDS.get(request.resource_type, request.resource_type.title())
        if "sec-websocket-key" in request.headers:
            kind = "WebSocket"
        elif kind == "Document" and not request.is_navigation_request():
            kind = "Ping"  # Firefox's word for whatever it has no other for
        try:
            frame = request.frame
        except Error:  # a pop-up's first request comes before its frame
            frame = None
        read = PageRequest(
            request.url, request.method, kind, request.headers, self._body(request), frame is self.top
        )
        return read, frame is None or frame.page is not self.top.page

    def _body(self, request: Request) -> bytes | None:
        """Where the browser shows only a length, the agent may have told of a body that has it."""
        headers = request.headers
        if (body := request.post_data_buffer) is not None:
            return body
        has_none = self._engine == "chromium" or not headers.keys() & {"content-length", "content-type"}
        if has_none or request.method in READING_METHODS:
            return b""
        calls = self._watch.calls
        told = ((calls and calls.announced_body(request.url, request.method)) or "").encode(errors="replace")
        return told if headers.get("content-length") == str(len(told)) else None

    def _cached(self, request: PageRequest) -> CachedFile | None:
        return self._cache.get(request.url, request.headers) if _is_file(request) else None

    async def _fetch(self, job: Job, request: PageRequest) -> APIResponse:
        headers = dict(with_credentials(job, request) or request.headers)
        headers = {name: value for name, value in headers.items() if name not in _TRANSPORT_HEADERS}
        if barred := self._barred_cookies(request.url):
            cookies = [
                each for each in await self._context.cookies(request.url) if each["name"] not in barred
            ]
            headers["cookie"] = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
        return await self._context.request.fetch(
            request.url,
            method=request.method,
            headers=headers,
            data=request.body or None,
            max_redirects=0,
            timeout=job.timeout * 1000,
        )

    def _barred_cookies(self, url: str) -> set[str]:
        """The names of those that the user gave for another port of this host."""
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        own = [cookie for cookie in self.cookies if cookie["domain"].lstrip(".") == parts.hostname]
        allowed = {cookie["name"] for cookie in own if cookie["sourcePort"] in (-1, port)}
        return {cookie["name"] for cookie in own} - allowed

    async def _finish(self, route: Route, job: Job, first: PageRequest, response: APIResponse) -> None:
        request = first
        for _ in range(_MOST_REDIRECTS):
            if response.status not in REDIRECTS or "location" not in response.headers:
                break
            following = _redirected(request, response)
            if not (following and (call := await admit(self._watch, job, following))):
                return await route.abort()
            request, response = following, await self._fetch(job, following)
            call.status = response.status
        if response.status in REDIRECTS:
            return await route.abort()
        if (
            request is not first
            and first.url not in self.worker_scripts
            and self._may_send_browser(job, request)
        ):
            # The page must know the final URL, against which the file's own references resolve.
            return await _fulfil(route, 303, [("location", request.url)], b"")
        if origin(request.url) != origin(first.url):
            return await route.abort()  # the page could read it as if its own origin had sent it
        headers = [(entry["name"], entry["value"]) for entry in response.headers_array]
        body = await response.body()
        # Callers of the service share only what came without a cookie, and the browser may hide that.
        asked_with = ["cookie"] if job.profile.isolated else []
        if (
            request is first
            and _is_file(first)
            and (seconds := lifetime(response.status, headers, asked_with)) > 0
        ):
            self._cache.put(first.url, first.headers, CachedFile(headers, body, seconds))
        await self._give(route, response.status, headers, body)
        return await response.dispose()

    def _may_send_browser(self, job: Job, request: PageRequest) -> bool:
        """Whether the browser can ask for it by itself. Playwright cannot give WebKit a redirect."""
        needs_us = with_credentials(job, request) or self._barred_cookies(request.url)
        return request.method == "GET" and not needs_us and self._engine != "webkit"

    async def _give(self, route: Route, status: int, headers: Fields, body: bytes) -> None:
        if route.request.url in self.worker_scripts:
            body = WORKER_PRELUDE.encode() + body
        # The fetch has stored the cookies. Playwright lets any origin read a response that names none.
        kept = [field for field in for_decoded_body(headers) if field[0].lower() != "set-cookie"]
        await _fulfil(route, status, kept if _CORS in joined(kept) else [*kept, (_CORS, "none")], body)


def _needs_browser(request: PageRequest) -> bool:
    """It is a stream, or has a body that the browser does not show, so it cannot be fetched here."""
    return request.body is None or request.kind == "WebSocket" or _is_event_stream(request)


def _is_event_stream(request: PageRequest) -> bool:
    return request.headers.get("accept") == UNREDIRECTED_STREAM


def _is_file(request: PageRequest) -> bool:
    return request.kind in ("Script", "Stylesheet")


def _redirected(request: PageRequest, response: APIResponse) -> PageRequest | None:
    url = resolve(response.headers["location"], request.url)
    if not (url and url.startswith(("http://", "https://"))):
        return None
    dropped = set() if origin(url) == origin(request.url) else {"authorization"}
    if response.status in (301, 302, 303) and request.method not in READING_METHODS:
        request = request._replace(method="GET", body=b"")
        dropped.add("content-type")
    headers = {name: value for name, value in request.headers.items() if name not in dropped}
    return request._replace(url=url, headers=headers)


async def _fulfil(route: Route, status: int, headers: Fields, body: bytes) -> None:
    # Playwright does not show a policy's reports, so none is asked for.
    fields = {name: value for name, value in joined(headers).items() if name not in _REPORTING_HEADERS}
    for name in fields.keys() & _POLICY_HEADERS:
        fields[name] = _REPORT_DIRECTIVE.sub("", fields[name])
    await route.fulfill(status=status, headers=fields, body=body)
