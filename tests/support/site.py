"""A real web server on loopback, which keeps a log of what reaches it."""

import mimetypes
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = ""
    """An iterable is sent piece by piece, with no length."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = None
    """By default from the path's extension, else HTML. Empty for no Content-Type."""
    delay: float = 0


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def anchors(*urls):
    return " ".join(f'<a href="{url}">link</a>' for url in urls)


@dataclass
class Hit:
    method: str
    target: str
    headers: Message
    body: bytes
    time: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


class Site:
    """`pages` maps a target, a path or `*` to text, a `Reply`, or a function from a `Hit` to either.

    Anything else, and a function's None, is a 404.
    """

    def __init__(self, pages=None, address="127.0.0.1", tls=None):
        self.pages = dict(pages or {})
        self.hits = []
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, target="/"):
        return self.origin + target

    @property
    def targets(self):
        """What was requested, in order."""
        return [hit.target for hit in self.hits]

    def reply(self, hit):
        page = next((self.pages[key] for key in (hit.target, hit.path, "*") if key in self.pages), None)
        page = page(hit) if callable(page) else page
        if page is None:
            return Reply("<title>Not found</title>Not found", 404, type="text/html")
        return page if isinstance(page, Reply) else Reply(page)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        hit = Hit(self.command, self.path, self.headers, sent, time.monotonic())
        self.server.site.hits.append(hit)
        reply = self.server.site.reply(hit)
        time.sleep(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        guessed_type = mimetypes.guess_type(hit.path)[0] or "text/html; charset=utf-8"
        headers = {
            "Content-Type": guessed_type if reply.type is None else reply.type,
            **({"Content-Length": len(body)} if whole else {"Connection": "close"}),
            **reply.headers,
        }
        self.send_response(reply.status)
        for name, value in headers.items():
            if value != "":
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            for piece in [body] if whole else body:
                self.wfile.write(piece)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def log_message(self, *_):
        pass
