"""Stops the download of a binary file. A description may come under any content type, so bytes decide."""

import re
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from jslinks.catalogue.reading.xml import decode
from jslinks.crawling.responses import BODY

_START = "_jslinks_start"
_ENOUGH = 4096
_control = re.compile(r"[\x00-\x08]")


class SkipBinaries:
    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._on_headers, signals.headers_received)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _on_headers(self, headers: Headers, request: Request) -> None:
        is_page = (headers.get(b"Content-Type") or b"").lower().startswith(b"text/")
        watched = request.meta.get(BODY) == "any" and not is_page and b"Content-Encoding" not in headers
        request.meta[_START] = b"" if watched else None

    def _on_bytes(self, data: bytes, request: Request) -> None:
        if (start := request.meta.get(_START)) is None:
            return
        start += data[:_ENOUGH]
        request.meta[_START] = start if len(start) < _ENOUGH else None
        if len(start) >= _ENOUGH and _control.search(decode(start)):
            raise StopDownload(fail=False)
