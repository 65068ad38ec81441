"""What `rel` and refresh values mean, in markup and in response headers alike."""

import re

from jslinks.extract.references import Reference, readable_by_name
from jslinks.model.record import Kind
from jslinks.model.sighting import Readable

_CONNECTION_HINTS = {"preconnect", "dns-prefetch"}
_ASSETS = {"preload", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "image_src"}
_ENDPOINTS = {"pingback", "edituri", "webmention", "hub", "https://api.w.org/"}
_FEED_TYPES = ("rss+xml", "atom+xml", "rdf+xml", "feed+json")
_REFRESH = re.compile(r"\s*[\d.]+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)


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
    return Reference(href, kind, nofollow="nofollow" in relations, readable=readable)


def refresh_target(content: str) -> str | None:
    """The address in a refresh value such as `5; url='next'`."""
    match = _REFRESH.match(content)
    if not match or not (target := match[1]):
        return None
    return target[1:].partition(target[0])[0] if target[0] in "'\"" else target


def robots_directives(content: str) -> set[str]:
    """The words of a robots meta tag or header, up to any that address one named crawler."""
    directives: set[str] = set()
    for part in content.lower().split(","):
        name, colon, _ = part.strip().partition(":")
        if colon and not name.startswith(("max-", "unavailable_after", "jslinks")):
            break
        directives.update(part.replace(":", " ").split())
    return directives | {"noindex", "nofollow"} if "none" in directives else directives
