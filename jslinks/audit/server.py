"""Serves a build folder on loopback, as static hosts do."""

import mimetypes
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jslinks.audit.folder import NOT_FOUND, Base, Folder

# Python's own table: the machine's may call a script plain text.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".xhtml": "application/xhtml+xml"}
# Scripts and styles are left as they are, or their `integrity` would no longer match.
_REWRITTEN = frozenset({".html", ".htm", ".xhtml", ".xml", ".txt"})
_NOT_FOUND_PAGE = b"<!doctype html><title>Not found</title>"


@contextmanager
def serving(folder: Folder, base: Base) -> Iterator[str]:
    """Gives the server's origin."""
    with _Server(folder, base) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.origin
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, folder: Folder, base: Base) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.base = folder, base
        self.origin = f"http://127.0.0.1:{self.server_port}"
        host, path = (re.escape(part) for part in (base.origin.partition("://")[2], base.path[:-1]))
        self._published = re.compile(rf"(?:https?:)?//{host}(?={path}(?![\w.:%@~-]))".encode())

    def localised(self, document: bytes) -> bytes:
        """Its links to the published site then lead to this build."""
        return self._published.sub(self.origin.encode(), document) if self.base.origin else document

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A check hangs up once it has the status.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        try:
            self._answer()
        except PermissionError:
            self.send_error(HTTPStatus.FORBIDDEN)

    do_HEAD = do_GET

    def _answer(self) -> None:
        folder, base = self.server.folder, self.server.base.path
        path, mark, query = self.path.partition("?")
        rest = "/".join(path.split("/")[base.count("/") :])
        is_inside = unquote(f"{path}/").startswith(unquote(base))
        if f"http://{self.headers['Host']}" != self.server.origin:  # a web page that has rebound its name
            self.send_error(HTTPStatus.MISDIRECTED_REQUEST)
        elif is_inside and (rest or path.endswith("/")) and (file := folder.find(rest)):
            self._send_file(HTTPStatus.OK, file)
        elif is_inside and folder.find(f"{rest}/"):
            self._begin(HTTPStatus.MOVED_PERMANENTLY, 0, Location=f"{path}/{mark}{query}")
        elif file := folder.find(NOT_FOUND):
            self._send_file(HTTPStatus.NOT_FOUND, file)
        else:
            self._begin(HTTPStatus.NOT_FOUND, len(_NOT_FOUND_PAGE), Content_Type="text/html")
            self.wfile.write(_NOT_FOUND_PAGE if self.command == "GET" else b"")

    def _send_file(self, status: HTTPStatus, path: Path) -> None:
        suffix = path.suffix.lower()
        kind = _TYPES.get(suffix, "application/octet-stream")
        with path.open("rb") as file:
            document = self.server.localised(file.read()) if suffix in _REWRITTEN else None
            if document is not None and _is_utf8(document):
                kind += "; charset=utf-8"
            self._begin(status, path.stat().st_size if document is None else len(document), Content_Type=kind)
            if self.command == "HEAD":
                return
            if document is None:
                self.connection.sendfile(file)
            else:
                self.wfile.write(document)

    def _begin(self, status: HTTPStatus, length: int, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content_Length": str(length), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _is_utf8(document: bytes) -> bool:
    try:
        document.decode()
    except UnicodeDecodeError:
        return False
    return True
