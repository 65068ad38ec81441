"""Stops the download of a file that holds no links, once its headers or first kilobyte show that."""

from dataclasses import dataclass
from time import monotonic

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from jslinks.crawling.component import Component
from jslinks.crawling.requests import options_of, state_of
from jslinks.extract.formats import is_binary, is_document

_DOWNLOAD = "_jslinks_download"
_FIRST_BYTES = 1024
# Up to this size, reading a body costs less than the new connection that stopping it would.
_SMALL = 8192


@dataclass(slots=True)
class _Download:
    content_type: str | None
    started: float
    first_bytes: bytes | None
    """None once there is no more to learn from them."""


class BodyMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._on_headers, signals.headers_received)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    def _on_headers(self, headers: Headers, body_length: int | str, request: Request) -> None:
        if (wanted := options_of(request).body) is None:
            return
        content_type = (headers.get(b"Content-Type") or b"").decode("latin-1") or None
        download = _Download(content_type, monotonic() - request.meta.get("download_latency", 0), None)
        request.meta[_DOWNLOAD] = download
        if isinstance(body_length, int) and body_length <= _SMALL:
            return
        may_be_wanted = options_of(request).expected or _is_wanted(request, content_type, b"<html>")
        if wanted == "none" or not may_be_wanted:
            raise StopDownload(fail=False)
        if b"Content-Encoding" not in headers:
            download.first_bytes = b""

    def _on_bytes(self, data: bytes, request: Request) -> None:
        download: _Download | None = request.meta.get(_DOWNLOAD)
        if download is None or download.first_bytes is None:
            return
        download.first_bytes += data[:_FIRST_BYTES]
        if len(download.first_bytes) >= _FIRST_BYTES:
            first_bytes, download.first_bytes = download.first_bytes, None
            if not _is_wanted(request, download.content_type, first_bytes):
                raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        download: _Download | None = request.meta.pop(_DOWNLOAD, None)
        if download:
            state_of(request).seconds = round(monotonic() - download.started, 3)
        if "download_stopped" in response.flags or (options_of(request).body == "none" and response.body):
            response = response.replace(body=b"")
        if not response.body:
            response.headers.pop(b"Content-Encoding", None)
        if download and monotonic() - download.started >= request.meta.get("download_timeout", float("inf")):
            response.flags.append("dataloss")  # The download timed out, and what came is read.
        elif download and "dataloss" in response.flags and self._crawler.settings.getbool("RETRY_ENABLED"):
            assert self._crawler.spider is not None
            return get_retry_request(request, spider=self._crawler.spider, reason="cut off") or response
        return response


def _is_wanted(request: Request, content_type: str | None, first_bytes: bytes) -> bool:
    is_text = options_of(request).body == "text" and not is_binary(first_bytes)
    return is_text or is_document(content_type, first_bytes, options_of(request).expected)
