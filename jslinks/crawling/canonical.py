"""Reads the address that a page declares as its own, with rel=canonical."""

import re

from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from jslinks.model.urls import resolve

_IN_HEADER = re.compile(rb'<([^<>]*)>[^<]*;\s*rel\s*=\s*"?canonical\b', re.IGNORECASE)
_LONGEST_HEAD = 2**19


def canonical_of(response: Response, url: str) -> str | None:
    """Search engines heed it only in the head or in a header, so the body is not parsed again."""
    if declared := _IN_HEADER.search(b",".join(response.headers.getlist(b"Link"))):
        return resolve(declared[1].decode(errors="replace"), url)
    head = response.body[:_LONGEST_HEAD].partition(b"</head>")[0]
    if b"canonical" not in head.lower():
        return None
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    encoding, text = html_to_unicode(content_type, head)
    tree = LexborHTMLParser(text)
    if not (link := tree.css_first('head > link[rel~="canonical" i][href]')):
        return None
    base = tree.css_first("base[href]")
    base_url = resolve(base.attributes["href"] or "", url) if base else None
    return resolve(link.attributes["href"] or "", base_url or url, encoding)
