"""Serves the demo site on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_SITE = Path(__file__).parent / "site"
_ROUTED = ("/shop/", "/guides/", "/orders/")


class _Shop(SimpleHTTPRequestHandler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args, directory=str(_SITE))

    def translate_path(self, path: str) -> str:
        return super().translate_path("/index.html" if path.startswith(_ROUTED) else path)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def demo_site() -> Iterator[str]:
    """Gives the URL of its front page."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Shop) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
