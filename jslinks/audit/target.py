"""Gets the records of what is to be audited: a site, a build folder, or the feed of an earlier crawl."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import getproxies

from scrapy import signals
from scrapy.crawler import Crawler

from jslinks.audit.folder import Base, Folder
from jslinks.audit.server import serving
from jslinks.audit.sweep import Sweep
from jslinks.encoding import json_bytes
from jslinks.errors import InputError
from jslinks.exporters.moves import Moves
from jslinks.exporters.sources import feed_items, read_items

NO_ORIGIN = "http://localhost"
"""Stands for a folder's origin when it has none, so that two runs give the same URLs."""

_FEED = re.compile(r"(?!.*://).*\.(?:jsonl?|jl|ndjson)(?:\.gz)?")
_ADDRESS = re.compile(r"(?![.~])[^/]*[.:].*|localhost(?:/.*)?|//.*")


class CrawlEnded(Exception):
    """The crawl failed or was interrupted, and has said so. The argument is its exit code."""


class AuditTarget:
    def __init__(self, names: list[str], base: str | None) -> None:
        self._urls = [name for name in names if _is_address(name)]
        self._feeds = [name for name in names if _FEED.fullmatch(name) and not Path(name).is_dir()]
        paths = [Path(name).expanduser() for name in names if name not in (*self._urls, *self._feeds)]
        if missing := next((path for path in paths if not path.is_dir()), None):
            raise InputError(f"{missing} is neither a folder nor a URL")
        if len(paths) > 1 or len([kind for kind in (paths, self._urls, self._feeds) if kind]) > 1:
            raise InputError("audit takes one folder, or URLs, or feeds")
        if base is not None and not paths:
            raise InputError("--base is for a folder")
        self._folder = Folder(paths[0]) if paths else None
        self._base = Base()
        if self._folder:
            self._base = self._folder.expected_base() if base is None else Base.parse(base)
        self._is_base_inferred = base is None and self._base != Base()

    @property
    def is_feed(self) -> bool:
        return bool(self._feeds)

    @property
    def hidden_origin(self) -> str:
        return NO_ORIGIN if self._folder and not self._base.origin else ""

    def items(
        self, crawler: Crawler, run: Callable[[dict[str, Any]], int], cleanup: ExitStack
    ) -> Iterator[dict[str, Any]]:
        """`run` crawls with these further spider arguments, and gives the exit code."""
        if self._feeds:
            return (item for feed in self._feeds for item in feed_items(feed))
        is_kept = crawler.settings["JOBDIR"] or crawler.settings["JSLINKS_REDIS_URL"]
        urls, moves = self._urls, Moves({})
        if self._folder:
            if is_kept:
                raise InputError("the audit of a folder cannot be kept in a job: its server's port changes")
            urls, moves = self._serve(self._folder, crawler, cleanup)
        spool = Path(cleanup.enter_context(TemporaryDirectory(prefix="jslinks-")), "records.jsonl")
        with spool.open("wb") as file:

            def keep(item: Any) -> None:
                file.write(json_bytes(item) + b"\n")

            crawler.signals.connect(keep, signals.item_scraped)
            if code := run({"default_feed": False} | ({"url": "\n".join(urls)} if urls else {})):
                raise CrawlEnded(code)
        if (reason := crawler.stats.get_value("finish_reason")) != "finished":
            raise InputError(f"the crawl stopped before its end ({reason}), so the site was not audited")
        return read_items(None, crawler.settings) if is_kept else moves.items(feed_items(str(spool)))

    def _serve(self, folder: Folder, crawler: Crawler, cleanup: ExitStack) -> tuple[list[str], Moves]:
        starts = [""] if folder.find("") else list(folder.pages())
        if not starts:
            raise InputError(f"{folder.root} holds no HTML file")
        if self._is_base_inferred:
            print(f"Serving {folder.root} as {self._base}, as its links expect; see --base.", file=sys.stderr)
        origin = cleanup.enter_context(serving(folder, self._base))
        home = origin + self._base.path
        if (direct := getproxies().get("no", "")) != "*":
            os.environ["no_proxy"] = f"{direct},127.0.0.1".lstrip(",")
        # A preview build's robots.txt is meant to keep search engines out, not its owner.
        crawler.settings.set("ROBOTSTXT_OBEY", False, priority="project")
        Sweep(crawler, folder, home)
        return [home + path for path in starts], Moves({origin: self._base.origin or NO_ORIGIN})


def _is_address(name: str) -> bool:
    return bool(_ADDRESS.fullmatch(name)) and not (_FEED.fullmatch(name) or os.path.lexists(name))
