"""Serve the current folder on a port as single-page applications are: any unknown path is index.html."""

import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class CatchAll(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        file = super().translate_path(path)
        return file if Path(file).is_file() else "index.html"


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), CatchAll).serve_forever()
