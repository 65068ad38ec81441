"""Reads the links in a response, with no Scrapy and no browser. docs/extraction.md says what is read."""

import re
import zlib

from w3lib.encoding import html_to_unicode

from jslinks.extract import limits
from jslinks.extract.css import css_references
from jslinks.extract.extraction import Extraction
from jslinks.extract.formats import Format, format_of, is_document
from jslinks.extract.headers import REDIRECTS, Headers, header_references
from jslinks.extract.markup import read_markup
from jslinks.extract.prose import comment_references
from jslinks.extract.references import declared, guessed
from jslinks.extract.relations import parse_refresh
from jslinks.extract.robots import robots_directives
from jslinks.extract.script.reading import read_data_file, read_script
from jslinks.extract.sitemaps import is_robots_file, read_xml, robots_sightings, url_list_sightings
from jslinks.model.sighting import Readable, Sighting
from jslinks.model.urls import Resolver

__all__ = ["Extraction", "extract", "is_document"]

_MARKUP = ("html", "xhtml", "svg")
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|template|a)(\s[^<>]*)?/>")
# Python's names for these encodings are not labels that a browser knows.
_WEB_NAMES = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "big5hkscs": "big5-hkscs",
    "cp874": "tis-620",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
}


def extract(
    url: str,
    body: bytes,
    headers: Headers,
    *,
    status: int = 200,
    expected: Readable | None = None,
    page_url: str | None = None,
) -> Extraction:
    """Read one response.

    `headers` has lower-case names. `expected` is what the link to this file said it is, and `page_url`
    the page that loaded it, against which a script's URLs resolve.
    """
    result = _read_headers(headers, status, expected, Resolver(url))
    content_type = next(reversed(headers.get("content-type", ())), None)
    if url.endswith("/robots.txt"):
        expected = "data"
    form = format_of(content_type, body, expected)
    if form == "gzip":
        body = _gunzip(body, result)
        form = format_of(None, body, expected)
    if len(body) > limits.MAX_DOCUMENT_BYTES:
        result.limit(limits.TOO_LARGE)
    elif form and status not in REDIRECTS and (status < 400 or form in _MARKUP):
        _read(form, body, content_type, url, page_url or url, result)
    elif form == "html" and body:
        result.sightings += _redirect_guesses(body, content_type, url, result.sightings)

    for value in headers.get("x-robots-tag", ()):
        result.obey(robots_directives(value))
    result.sightings = list(dict.fromkeys(result.sightings))
    if len(result.sightings) > limits.MAX_LINKS:
        del result.sightings[limits.MAX_LINKS :]
        result.limit(limits.TOO_MANY_LINKS)
    return result


def _read_headers(headers: Headers, status: int, expected: Readable | None, resolve: Resolver) -> Extraction:
    result = Extraction()
    result.sightings += declared(header_references(headers, status, expected), resolve, "header")
    result.canonical = next((each.url for each in result.sightings if "canonical" in each.rel), None)
    for value in headers.get("refresh", ())[:1]:
        result.refresh = parse_refresh(value, resolve)
    if status in REDIRECTS:
        result.redirect = next(map(resolve, headers.get("location", ())), None)
    return result


def _redirect_guesses(
    body: bytes, content_type: str | None, url: str, known: list[Sighting]
) -> list[Sighting]:
    """No visitor sees the body of a redirect."""
    page = Extraction()
    _read("html", body, content_type, url, url, page)
    urls = {url, *(sighting.url for sighting in known)}
    return [each._replace(found_by="source") for each in page.sightings if each.url not in urls]


def _read(
    form: Format, body: bytes, content_type: str | None, url: str, page_url: str, result: Extraction
) -> None:
    encoding, text = html_to_unicode(content_type, body, url=url)
    result.encoding = _WEB_NAMES.get(encoding, encoding)
    if form in _MARKUP:
        result.is_html = form != "svg"
        html = text if form == "html" else _SELF_CLOSED.sub(r"<\1\2></\1>", text)
        read_markup(html, Resolver(url, encoding), result)
    elif form == "xml":
        read_xml(text, url, result)
    elif form == "css":
        resolve = Resolver(url)
        result.sightings += declared(css_references(text), resolve, "source")
        result.sightings += guessed(comment_references(text), resolve, resolve)
    elif form in ("script", "json"):
        guesses = read_script(text) if form == "script" else read_data_file(text)
        result.sightings += guessed(guesses.references, Resolver(page_url), Resolver(url))
        result.limit(*guesses.limits)
    elif form == "text":
        read = robots_sightings if is_robots_file(text) else url_list_sightings
        result.sightings += read(text, url)


def _gunzip(body: bytes, result: Extraction) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(body, limits.MAX_DOCUMENT_BYTES + 1)
    except zlib.error:
        result.limit(limits.DAMAGED)
        return b""
