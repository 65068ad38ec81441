"""Links in response headers."""

import re
from collections.abc import Iterator, Mapping, Sequence

from jslinks.extract.relations import refresh_target, related
from jslinks.sighting import Readable, Sighting
from jslinks.urls import Resolver, kind_of

Headers = Mapping[str, Sequence[str]]

REDIRECTS = (301, 302, 303, 307, 308)

_LINK = re.compile(r'<([^<>]*)>((?:[^",<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))')


def header_sightings(
    url: str, headers: Headers, status: int, expected: Readable | None
) -> Iterator[Sighting]:
    """A redirect's target comes first."""
    resolve = Resolver(url)
    if status in (*REDIRECTS, 201, 300):
        for location in headers.get("location", ())[:1]:
            if target := resolve(location):
                yield Sighting(target, "header", "asset" if expected else kind_of(target), readable=expected)
    refreshes = filter(None, map(refresh_target, headers.get("refresh", ())))
    for href in (*refreshes, *headers.get("content-location", ())):
        if target := resolve(href):
            yield Sighting(target, "header", kind_of(target))
    for href in (*headers.get("sourcemap", ()), *headers.get("x-sourcemap", ())):
        if target := resolve(href):
            yield Sighting(target, "header", "asset", readable="data")
    for value in headers.get("link", ()):
        yield from _link_header(value, resolve)


def _link_header(value: str, resolve: Resolver) -> Iterator[Sighting]:
    for href, rest in _LINK.findall(value):
        given = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(rest)}
        if (url := resolve(href)) and (
            sighting := related(url, "header", given.get("rel", ""), given.get("type", ""), given.get("as", ""))
        ):
            yield sighting
