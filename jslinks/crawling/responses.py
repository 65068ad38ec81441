"""Gives Scrapy's responses to the extractors, which know nothing of Scrapy."""

from urllib.parse import quote
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response

from jslinks.extract import Extraction, extract

BODY = "jslinks_body"
"""Request meta: which bodies are downloaded: `document` (one that may hold links), `text` or `none`."""
SECONDS = "jslinks_seconds"
"""How long the download took, with its body."""
ANONYMOUS = "jslinks_anonymous"
"""Request meta: it is sent with none of the crawl's credentials."""
KEEP = "jslinks_keep"
"""Request meta: the same URL will be requested again."""
EXPECTED = "jslinks_expected"
"""Request meta: what the link to this file said it is (`script`, `style` or `data`)."""
LOADED_BY = "jslinks_loaded_by"
"""Request meta: the page that loads this script, against which its URLs resolve."""
GATED = "jslinks_gated"
"""Request meta: the response is a cookie gate that could not be passed."""
SENT_BACK = "jslinks_sent_back"
"""Request meta: it asks for the page to which its task's URL redirected, in that URL's place."""

_extractions: WeakKeyDictionary[Response, Extraction] = WeakKeyDictionary()


def extraction_of(response: Response, request: Request) -> Extraction:
    """What the response itself holds. It is read once, however often this is called."""
    if response not in _extractions:
        headers = {
            name.decode("latin-1").lower(): [_text(value) for value in values]
            for name, values in response.headers.items()
        }
        _extractions[response] = extract(
            request.url,
            response.body,
            headers,
            status=response.status,
            expected=request.meta.get(EXPECTED),
            page_url=request.meta.get(LOADED_BY),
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
