"""Tells a response's format from its type, its first bytes and what it was expected to be."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import Literal

from jslinks.model.sighting import Readable

Format = Literal["html", "xhtml", "svg", "css", "script", "json", "xml", "gzip", "text"]

_BY_TYPE: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "xhtml",
    "image/svg+xml": "svg",
    "text/css": "css",
}
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
VAGUE_TYPES = ("text/plain", "application/octet-stream")
"""Servers give these to files whose type they do not know."""
_START = rb"(?:\xef\xbb\xbf)?\s*"
_HTML = re.compile(
    _START + rb"<(?:!--|(?:!doctype\s+html|html|head|body|script|iframe|h1|div|font|table|a|style|title"
    rb"|b|br|p|meta|link)[\s>])",
    re.IGNORECASE,
)
_XML = re.compile(_START + rb"<(?:\?xml|urlset|sitemapindex|rss|feed)\b")
_URL_LIST = re.compile(
    _START + rb"(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE (?:[^>\[]|\[.*?\])*>\s*)*+"
    rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)\s",
    re.DOTALL,
)
_JSON = re.compile(_START + rb"(?:\)\]\}'\s*)?[\[{]")


def format_of(content_type: str | None, first_bytes: bytes, expected: Readable | None) -> Format | None:
    """None for a file that holds no links that can be read."""
    start = _start(first_bytes)
    media_type = re.split("[;,]", content_type or "")[0].strip().lower()
    if expected:
        return _expected_format(start, expected)
    if media_type in ("text/html", *VAGUE_TYPES, *_UNKNOWN_TYPES) and _URL_LIST.match(start):
        return "xml"
    if media_type in _BY_TYPE:
        return _BY_TYPE[media_type]
    if media_type.endswith(("javascript", "ecmascript")):
        return "script"
    if media_type.endswith(("/json", "+json")):
        return "json"
    if media_type.endswith(("/xml", "+xml")) or (media_type in _UNKNOWN_TYPES and _XML.match(start)):
        return "xhtml" if re.search(rb"<html[\s>]", start) else "xml"
    if media_type in _UNKNOWN_TYPES and _HTML.match(start):
        return "html"
    return None


def _start(first_bytes: bytes) -> bytes:
    start = first_bytes[:1024]
    return (
        start.decode("utf-16", "ignore").encode() if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else start
    )


def is_binary(first_bytes: bytes) -> bool:
    return b"\0" in _start(first_bytes)


def _expected_format(start: bytes, expected: Readable) -> Format | None:
    """Servers mislabel such files, and many answer for a missing one with their front page."""
    if expected == "data" and start.startswith(b"\x1f\x8b"):
        return "gzip"
    if expected == "data" and (_XML.match(start) or re.search(rb"<(urlset|sitemapindex|rss)\s", start)):
        return "xml"
    if _HTML.match(start) and not (start.lstrip().startswith(b"<!--") and b"<html" not in start.lower()):
        return None
    if is_binary(start):
        return None
    if expected == "data":
        return "json" if _JSON.match(start) else "text"
    return "script" if expected == "script" else "css"


def is_document(content_type: str | None, first_bytes: bytes, expected: Readable | None = None) -> bool:
    """Whether a response that starts like this is worth downloading to its end."""
    return format_of(content_type, first_bytes, expected) is not None
