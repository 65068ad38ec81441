"""Gives Scrapy's responses to the extractors, which know nothing of Scrapy."""

from urllib.parse import quote
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response

from jslinks.crawling.requests import options_of
from jslinks.extract import Extraction, extract

_extractions: WeakKeyDictionary[Response, Extraction] = WeakKeyDictionary()


def extraction_of(response: Response, request: Request) -> Extraction:
    """What the response itself holds. It is read once, however often this is called."""
    if response not in _extractions:
        options = options_of(request)
        headers = {
            name.decode("latin-1").lower(): [_text(value) for value in values]
            for name, values in response.headers.items()
        }
        _extractions[response] = extract(
            request.url,
            response.body,
            headers,
            status=response.status,
            expected=options.expected,
            page_url=options.loaded_by,
        )
    return _extractions[response]


def _text(value: bytes) -> str:
    """A browser requests a byte that is no UTF-8 as that byte, escaped."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return quote(value, safe=bytes(range(128)))


def carries_credentials(request: Request) -> bool:
    return b"Cookie" in request.headers or b"Authorization" in request.headers


def media_type(response: Response) -> str | None:
    """`text/html` for `Content-Type: Text/HTML; charset=utf-8`."""
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    return content_type.partition(";")[0].strip().lower() or None


def size_of(response: Response) -> int | None:
    """The body's size once decompressed; where it was not downloaded, the size that the server declared."""
    if response.body:
        return len(response.body)
    declared = response.headers.get("Content-Length") or b""
    return int(declared) if declared.isdigit() else None
