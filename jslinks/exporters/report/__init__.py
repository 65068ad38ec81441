"""One HTML file that shows a crawl, offline. The page's scripts do the counting and searching."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from importlib.resources import files

from jslinks.exporters.base import WholeCrawlExporter
from jslinks.exporters.report.data import data_lines

# Each comes after those that it imports.
SCRIPTS = ("dom", "crawl", "rows", "views", "search", "query", "download", "sections", "tree", "main")

_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)
_CHUNK_BYTES = 3 * 2**16  # a multiple of three, so that its base64 has no padding


class ReportExporter(WholeCrawlExporter):
    """The crawl goes in as base64, so nothing that a site wrote is ever parsed as markup."""

    def write(self) -> None:
        style = _source("report.css")
        script = "".join(_IMPORT.sub("", _source(f"{name}.js")) for name in SCRIPTS)
        policy = f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
        page = _source("report.html")
        for name, value in (("policy", policy), ("style", style), ("script", script)):
            page = page.replace(f"<!--{name}-->", value)
        before, after = page.split("<!--data-->")
        self.file.write(before.encode())
        for chunk in _packed(data_lines(self.records)):
            self.file.write(chunk)
        self.file.write(after.encode())


def _source(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _packed(lines: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj()
    pending = b""
    for line in lines:
        pending += compressor.compress(line)
        while len(pending) >= _CHUNK_BYTES:
            yield base64.b64encode(pending[:_CHUNK_BYTES])
            pending = pending[_CHUNK_BYTES:]
    yield base64.b64encode(pending + compressor.flush())
