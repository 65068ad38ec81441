"""What `rel` and refresh values mean, in markup and in response headers alike."""

import re

from jslinks.extract.extraction import Refresh
from jslinks.extract.references import Reference, readable_by_name
from jslinks.model.record import Kind
from jslinks.model.sighting import Readable
from jslinks.model.urls import Resolver

_CONNECTION_HINTS = {"preconnect", "dns-prefetch"}
_ASSETS = {"preload", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "image_src"}
_ENDPOINTS = {"pingback", "edituri", "webmention", "hub", "https://api.w.org/"}
_FEED_TYPES = ("rss+xml", "atom+xml", "rdf+xml", "feed+json")
_REFRESH = re.compile(
    r"\s*(?=[\d.])(\d*+)[\d.]*+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL
)


def related(href: str, rel: str, media_type: str, load_as: str) -> Reference | None:
    """The reference in a `<link>` element or a Link header."""
    relations = set(rel.lower().split())
    if relations and relations <= _CONNECTION_HINTS:
        return None
    kind: Kind | None = None
    readable: Readable | None = None
    if "stylesheet" in relations or load_as == "style":
        readable = "style"
    elif "modulepreload" in relations or load_as in ("script", "worker"):
        readable = "script"
    elif relations & {"manifest", "sitemap"} or media_type.endswith(_FEED_TYPES):
        readable = "data"
    elif "prefetch" in relations:
        readable = readable_by_name(href)
    if readable or relations & _ASSETS or "opensearch" in media_type:
        kind = "api" if load_as == "fetch" else "asset"
    elif relations & _ENDPOINTS or media_type.endswith(("json", "oembed")):
        kind = "api"
    rel_values = tuple(sorted(relations))
    return Reference(href, kind, nofollow="nofollow" in relations, readable=readable, rel=rel_values)


def refresh_target(content: str) -> str | None:
    """The address in a refresh value such as `5; url='next'`."""
    match = _REFRESH.match(content)
    if not match or not (target := match[2]):
        return None
    return target[1:].partition(target[0])[0] if target[0] in "'\"" else target


def parse_refresh(content: str, resolve: Resolver) -> Refresh | None:
    match, target = _REFRESH.match(content), refresh_target(content)
    url = resolve(target) if target else None
    return Refresh(float(match[1] or 0), url) if match and url else None
