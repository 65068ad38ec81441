"""Fills a throwaway catalogue by crawling the demo site's services."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from jslinks.catalogue.errors import CatalogueError
from jslinks.demo.server import demo_site


@contextmanager
def demo_catalogue() -> Iterator[str]:
    """Gives the database's file. The site stays up meanwhile, so that the catalogue's links to it work."""
    with demo_site() as home, TemporaryDirectory() as folder:
        url, file = f"{home}services/", str(Path(folder, "demo.db"))
        print(f"Running jslinks crawl services -a url={url}", file=sys.stderr)
        crawl = [sys.executable, "-m", "jslinks", "crawl", "services", "-a", f"url={url}", "--nolog"]
        environment = {**os.environ, "JSLINKS_DATABASE_URL": file, "no_proxy": "127.0.0.1"}
        if subprocess.run(crawl, env=environment, check=False).returncode:
            raise CatalogueError("the crawl of the demo site failed")
        yield file
