"""Fills a throwaway catalogue by crawling the demo site's services."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from jslinks.catalogue.errors import CatalogueError


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def demo_catalogue() -> Iterator[str]:
    """Gives the database's file. The site stays up meanwhile, so that the catalogue's links to it work."""
    handler = partial(_Quiet, directory=str(files("jslinks.demo") / "site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, file = f"http://127.0.0.1:{server.server_port}/services/", str(Path(folder, "demo.db"))
        print(f"Running jslinks crawl services -a url={url}", file=sys.stderr)
        crawl = [sys.executable, "-m", "jslinks", "crawl", "services", "-a", f"url={url}", "--nolog"]
        environment = {**os.environ, "JSLINKS_DATABASE_URL": file, "no_proxy": "127.0.0.1"}
        if subprocess.run(crawl, env=environment, check=False).returncode:
            raise CatalogueError("the crawl of the demo site failed")
        yield file
        server.shutdown()
