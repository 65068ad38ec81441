"""Serves a web application to its user alone: on loopback by default, and out of other web pages' reach."""

import secrets
import socket
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
MAX_BODY = 1024 * 1024


class CannotServe(Exception):
    """The server cannot start; the message says why."""


@dataclass(frozen=True, slots=True)
class Exposure:
    """Where an application listens, and who may use it."""

    host: str = LOOPBACK
    token: str | None = None
    """Sent as `Authorization: Bearer`, or by a browser as the password that it asks for."""
    names: Iterable[str] = ()
    """Further host names that lead to it, such as a reverse proxy's."""

    @property
    def local(self) -> bool:
        return _is_loopback(self.host) and not self.names


def _as_json(request: HTTPConnection, status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)


class Protection:
    """ASGI middleware: `app.add_middleware(Protection, exposure=Exposure(...))`.

    A protected request must not come from another site's page, and must bring the token if there is one.
    Off loopback and with no token, it is refused. With `public_reads`, GET and HEAD are not protected.
    Every request must name this server in `Host`, which defeats DNS rebinding, or bring the token.
    `explain` makes the response to a refused request.
    """

    def __init__(
        self,
        app: ASGIApp,
        exposure: Exposure,
        public_reads: bool = False,
        max_body: int = MAX_BODY,
        explain: Callable[[HTTPConnection, int, str], Response] = _as_json,
    ) -> None:
        self._explain = explain
        self._app = app
        self._exposure = exposure
        self._public_reads = public_reads
        self._max_body = max_body
        self._names = {name.lower() for name in (exposure.host, *exposure.names)}
        if not exposure.local:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(request := HTTPConnection(scope))):
            app = response = self._explain(request, *refusal)
            if response.status_code == 401:
                response.headers["WWW-Authenticate"] = 'Basic realm="jslinks: the token is the password"'
        await app(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        has_token = self._has_token(request.headers.get("authorization", ""))
        if not (has_token or self._is_own_name(request.headers.get("host", ""))):
            return 403, "This server does not answer to that host name. See --allow-host."
        if self._public_reads and request.scope.get("method") in ("GET", "HEAD"):
            return None
        if _is_from_another_site(request):
            return 403, "Requests from other sites' pages are refused."
        if self._exposure.token and not has_token:
            return 401, "This needs the token: send `Authorization: Bearer TOKEN`."
        if not (self._exposure.token or self._exposure.local):
            return 403, "Off loopback this needs a token: start the server with JSLINKS_TOKEN set."
        if "transfer-encoding" in request.headers:
            return 411, "Send the body with a Content-Length."
        if int(request.headers.get("content-length", 0)) > self._max_body:
            return 413, f"The body is larger than {self._max_body:,} bytes."
        return None

    def _has_token(self, authorization: str) -> bool:
        scheme, _, credentials = authorization.partition(" ")
        given = credentials.strip().encode("latin-1")
        if scheme.lower() == "basic":
            try:
                given = b64decode(given).partition(b":")[2]
            except ValueError:
                return False
        token = self._exposure.token
        return bool(token and secrets.compare_digest(given, token.encode()))

    def _is_own_name(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._names or _is_loopback(name):
                return True
            ip_address(name)  # Only a name can be rebound.
        except ValueError:
            return False
        return not self._exposure.local


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Browsers say where a request comes from, and a page cannot forge it; other clients say nothing."""
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return True
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


@contextmanager
def listening(host: str, port: int) -> Iterator[tuple[socket.socket, str]]:
    """A listening socket and its URL. Port 0 takes a free one."""
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CannotServe(f"cannot listen on {shown}:{port}: {error}") from error
    with listener:
        # Connections inherit this. Without it, each response on a kept connection waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener, f"http://{shown}:{listener.getsockname()[1]}/"


def serve(app: ASGIApp, host: str, port: int, announce: Callable[[str], object]) -> None:
    """Runs until interrupted. `announce` gets the server's URL once it listens."""
    with listening(host, port) as (listener, url):
        announce(url)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])
