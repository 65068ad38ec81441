"""Answers from memory where a crawl would fetch a document again: hash routes, robots.txt, sitemaps."""

from typing import NamedTuple

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from jslinks.crawling.component import Component
from jslinks.crawling.requests import options_of
from jslinks.crawling.responses import media_type
from jslinks.crawling.signals import gate_passed
from jslinks.crawling.visit import Hint
from jslinks.frontier.contract import TASK
from jslinks.model.urls import without_fragment

_MOST_BYTES = 16 * 2**20
_ENTRY_BYTES = 4096


class _Kept(NamedTuple):
    """Not the response itself, which would count as in use and hold back the downloader."""

    kind: type[Response]
    status: int
    headers: dict[bytes, list[bytes]]
    body: bytes

    def size(self) -> int:
        return len(self.body) + _ENTRY_BYTES


class ReuseMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._forget, gate_passed)
        self._kept: LRUCache[str, _Kept] = LRUCache(_MOST_BYTES, _Kept.size)

    def _forget(self) -> None:
        self._kept.clear()

    def process_request(self, request: Request) -> Response | None:
        url = without_fragment(request.url)
        if request.method != "GET" or url not in self._kept:
            return None
        if request.meta.get("dont_cache") or request.meta.get("is_robotstxt_request"):
            return None
        kept = self._kept[url]
        return kept.kind(url, status=kept.status, headers=kept.headers, body=kept.body, flags=["reused"])

    def process_response(self, request: Request, response: Response) -> Response:
        url = without_fragment(request.url)
        if url not in self._kept and _is_wanted_again(request, response):
            headers = {name: [*values] for name, values in response.headers.items() if name != b"Set-Cookie"}
            kept = _Kept(type(response), response.status, headers, response.body)
            if kept.size() <= _MOST_BYTES:
                self._kept[url] = kept
        return response


def _is_wanted_again(request: Request, response: Response) -> bool:
    meta = request.meta
    if request.method != "GET" or "dataloss" in response.flags:
        return False
    if options_of(request).is_wanted_again or meta.get("is_robotstxt_request"):
        return response.status in (200, 401, 403, 404, 410)
    if response.status != 200 or TASK not in meta or media_type(response) != "text/html":
        return False
    # A start page may turn out to have hash routes.
    return "#" in request.url or Hint.START in meta[TASK].hints
