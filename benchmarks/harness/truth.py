"""What a site is known to have, and how the links of a feed are matched against it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from benchmarks.harness.crawlers import Record

ROUTE_MARKS = ("/", "!")


def target_of(url: str, ignored: Collection[str] = (), *, bare_routes: bool = False) -> str:
    """`url` without its origin, percent-encoding, anchor and `ignored` parameters. A hash route stays."""
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    target = _with_query(parts.path or "/", parts.query, ignored)
    if route.startswith(ROUTE_MARKS) or (route and bare_routes):
        target += "#" + _with_query(route.partition("#")[0], route_query, ignored)
    return target


def comparable(url: str) -> str:
    """One spelling for a link, whichever crawler wrote it down."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    return f"{parts.scheme}://{parts.netloc.lower()}{target_of(url)}"


def _with_query(path: str, query: str, ignored: Collection[str]) -> str:
    pairs = [f"{name}={value}" for name, value in parse_qsl(query, True) if name not in ignored]
    return unquote(path) + ("?" + "&".join(pairs) if pairs else "")


@dataclass
class Sighted:
    """One internal URL of a feed. It counts as guessed only if every page that lists it says so."""

    guessed: bool = True
    pages: list[str] = field(default_factory=list)
    found_by: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Truth:
    origin: str
    paths: Collection[str]  # what a crawler should find
    routes: Collection[str] = ()  # regular expressions, without queries, for what else exists
    ignored: Collection[str] = ()  # query parameters that do not tell pages apart

    @cached_property
    def _bare_routes(self) -> bool:
        fragments = filter(None, (urlsplit(path).fragment for path in self.paths))
        return any(not fragment.startswith(ROUTE_MARKS) for fragment in fragments)

    def target(self, url: str) -> str:
        return target_of(url, self.ignored, bare_routes=self._bare_routes)

    def is_internal(self, url: str) -> bool:
        return f"{url}/".startswith(f"{self.origin}/")

    def internal_links(self, records: Iterable[Record]) -> dict[str, Sighted]:
        links: dict[str, Sighted] = {}
        for record in records:
            for link in record["links"]:
                url = link["url"]
                if self.is_internal(url):
                    if "#" in url and "#" not in self.target(url):
                        url = url.partition("#")[0]
                    sighted = links.setdefault(url, Sighted())
                    sighted.guessed &= link.get("guessed", False)
                    sighted.pages.append(record["url"])
                    sighted.found_by.update(link.get("found_by", ()))
        return links

    def missed(self, urls: Iterable[str]) -> list[str]:
        found = set(map(self.target, urls))
        return [path for path in self.paths if self.target(path) not in found]
