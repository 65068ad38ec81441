"""Which URLs belong to the site, and which of those a crawl covers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from jslinks.model.urls import extension, origin, without_fragment

if TYPE_CHECKING:
    from tldextract import TLDExtract

SCOPES = ("page", "prefix", "host", "domain")

_PORT = re.compile(r":\d+$")


class Scope:
    def __init__(self, mode: str, roots: Iterable[str] = ()) -> None:
        self.mode = mode
        self._site_of = domain if mode == "domain" else site
        self._roots: set[str] = set()
        self._prefixes: defaultdict[str, set[str]] = defaultdict(set)
        self._home: tuple[str, ...] = ()  # how most links start, which spares parsing them
        for root in roots:
            self.add(root)

    def add(self, root: str) -> None:
        """Widen the scope by a start URL, or by the URL that one redirects to."""
        if root not in self._roots:
            self._roots.add(root)
            self._home = (f"{origin(root)}/",)
            self._prefixes[self._site_of(origin(root))].add(_prefix(root))

    def is_internal(self, url: str) -> bool:
        return url.startswith(self._home) or self._site_of(origin(url)) in self._prefixes

    def covers(self, url: str) -> bool:
        """Whether the page at an internal URL is to be crawled."""
        if self.mode == "page":
            return url in self._roots
        if self.mode != "prefix":
            return True
        prefixes, path = self._prefixes.get(site(origin(url)), ()), _path(url) + "/"
        return any(path[: slash.end()] in prefixes for slash in re.finditer("/", path))


@lru_cache(maxsize=4096)
def site(url_origin: str) -> str:
    """Host and port, alike with and without `www.`, under http and https."""
    return url_origin.partition("://")[2].removeprefix("www.")


def host(url: str) -> str:
    return _PORT.sub("", origin(url).partition("://")[2]).strip("[]")


@lru_cache(maxsize=4096)
def domain(url_origin: str) -> str:
    """The registered domain, or the address."""
    name = host(url_origin)
    parts = suffix_list()(name)
    if parts.suffix or parts.ipv4 or ":" in name:
        return parts.top_domain_under_public_suffix or name
    return "localhost" if name.endswith(".localhost") else ".".join(name.split(".")[-2:])


@cache
def suffix_list() -> "TLDExtract":
    """The public suffixes that come with tldextract. Nothing is downloaded."""
    from tldextract import TLDExtract  # slow to import, and most crawls do without it

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _path(url: str) -> str:
    return without_fragment(url).partition("?")[0].removeprefix(origin(url))


def _prefix(root: str) -> str:
    """`/docs/` for `/docs`, `/docs/` and `/docs/index.html`."""
    path = _path(root)
    is_file = extension(root)[:1].isalpha()
    return (path.rpartition("/")[0] if is_file else path.rstrip("/")) + "/"
