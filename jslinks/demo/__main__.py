"""`python -m jslinks.demo [options]` serves the shop on loopback and crawls it."""

import os
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from jslinks import cli

_SITE = Path(__file__).parent / "site"
_ROUTED = ("/shop/", "/guides/", "/orders/")


class _Shop(SimpleHTTPRequestHandler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args, directory=str(_SITE))

    def translate_path(self, path: str) -> str:
        return super().translate_path("/index.html" if path.startswith(_ROUTED) else path)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Shop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    print(f"Crawling the demo shop at {url}. Its HTML links to one page, /about.html.", file=sys.stderr)
    os.environ["no_proxy"] = "127.0.0.1"
    cli.main([url, *sys.argv[1:]])


if __name__ == "__main__":
    main()
