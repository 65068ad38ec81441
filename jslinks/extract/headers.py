"""Links in response headers."""

import re
from collections.abc import Iterator, Mapping, Sequence

from jslinks.extract.references import Reference
from jslinks.extract.relations import refresh_target, related
from jslinks.model.sighting import Readable

Headers = Mapping[str, Sequence[str]]

REDIRECTS = (301, 302, 303, 307, 308)

_POLICY = "content-security-policy"
_REPORT_URI = re.compile(r"report-uri\s([^;,]*)")
_LINK = re.compile(r'<([^<>]*)>((?:[^",<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))')


def header_references(headers: Headers, status: int, expected: Readable | None) -> Iterator[Reference]:
    """A redirect's target comes first, and is expected to be what the request expected."""
    if status in (*REDIRECTS, 201, 300):
        for href in headers.get("location", ())[:1]:
            yield Reference(href, "asset" if expected else None, readable=expected)
    yield from map(Reference, filter(None, map(refresh_target, headers.get("refresh", ()))))
    yield from map(Reference, headers.get("content-location", ()))
    for href in (*headers.get("sourcemap", ()), *headers.get("x-sourcemap", ())):
        yield Reference(href, "asset", readable="data")
    for policy in (*headers.get(_POLICY, ()), *headers.get(f"{_POLICY}-report-only", ())):
        for targets in _REPORT_URI.findall(policy):
            yield from (Reference(href, "api", "POST") for href in targets.split())
    for value in headers.get("link", ()):
        for href, rest in _LINK.findall(value):
            given = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(rest)}
            if reference := related(href, given.get("rel", ""), given.get("type", ""), given.get("as", "")):
                yield reference
