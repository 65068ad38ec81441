"""Addresses as a file writes them, and their resolution into sightings.

A reference does not depend on where its file was found, so the analysis of a script or style that
recurs on many pages is kept, and only the resolution is repeated.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from jslinks.extract.shapes import is_stand_in
from jslinks.model.record import FoundBy, Kind
from jslinks.model.sighting import Readable, Sighting
from jslinks.model.urls import Resolver, anchor_in, extension, kind_of, origin

Base = Literal["page", "file", "map", "bundle", "router", "app"]
"""What a relative address starts from: the page, the file that holds it (`map` is for that file's source
map), the folder of the build that the file belongs to, the root of the page's router, or the folder in which
the application is mounted."""

_READABLE_BY_EXTENSION: dict[str, Readable] = {"js": "script", "mjs": "script", "css": "style"}
_WHY_IT_ACTS = {
    False: "its markup asks for confirmation, or names a method that writes",
    True: "its code asks for confirmation, or is named after an order",
}
_LONGEST_CACHED = 512
_HASH_ROUTE = re.compile(r"[^#]*#(?:!|(?=/))")
_DIGEST = re.compile(r"[.-](?=[a-z]*[A-Z\d])\w{6,}(?=\.)")


class Reference(NamedTuple):
    href: str
    kind: Kind | None = None
    """None leaves it to the URL's scheme and extension."""
    method: str = "GET"
    text: str = ""
    nofollow: bool = False
    acts: bool = False
    readable: Readable | None = None
    base: Base = "page"
    public_path: str = ""
    """Where the build says that its files are, for the base `bundle`."""
    home_only: bool = False
    """The evidence is too weak for a link to another site."""
    element: str | None = None
    rel: tuple[str, ...] = ()
    inert: bool = False
    """Markup holds it where no browser of today requests it, so it is only a guess."""
    hints: str = ""
    is_button: bool = False


@dataclass
class GuessList:
    references: list[Reference] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)

    def add(self, other: "GuessList") -> None:
        self.references += other.references
        self.limits += other.limits


def readable_by_name(href: str) -> Readable | None:
    return _READABLE_BY_EXTENSION.get(extension(href))


def declared(
    references: Iterable[Reference], resolve: Resolver, found_by: FoundBy, malformed: list[str] | None = None
) -> Iterator[Sighting]:
    """Sightings of references that are plainly addresses, all relative to one base.

    Those that are no URL at all are added to `malformed`.
    """
    for reference in dict.fromkeys(references):
        if url := resolve(reference.href):
            yield (_sighting if len(reference.href) + len(url) > _LONGEST_CACHED else _cached_sighting)(
                reference, url, found_by
            )
        elif malformed is not None and resolve.is_malformed(reference.href):
            malformed.append(reference.href)


def _sighting(reference: Reference, url: str, found_by: FoundBy) -> Sighting:
    href, kind = reference.href, reference.kind
    return Sighting(
        url,
        found_by,
        kind if kind and url.startswith("http") else kind_of(url),
        reference.method,
        reference.text,
        reference.nofollow,
        _WHY_IT_ACTS[found_by == "source"] if reference.acts else "",
        reference.readable,
        element=reference.element,
        rel=reference.rel,
        hints=reference.hints,
        is_button=reference.is_button,
        fragment=anchor_in(href) if "#" in href and kind in (None, "page") else "",
    )


_cached_sighting = lru_cache(maxsize=16_384)(_sighting)


def guessed(references: Iterable[Reference], page: Resolver, file: Resolver) -> Iterator[Sighting]:
    """Sightings of references read in the code or data of `file`, which runs in `page`."""
    home = (origin(page.base), origin(file.base))
    for reference in references:
        url = _resolved(reference, page, file)
        if url and (origin(url) in home or not (reference.home_only or is_stand_in(url))):
            yield from declared([reference._replace(href=url)], page, "source")


def _resolved(reference: Reference, page: Resolver, file: Resolver) -> str | None:
    href = reference.href
    match reference.base:
        case "file":
            return file(href)
        case "map":
            return None if _is_renamed(file.base, href) else file(href)
        case "bundle":
            # "static/js/2.js" in /shop/static/js/main.js lies under /shop/.
            folder, slash, _ = href.partition("/")
            root, found, _ = file.base.partition("?")[0].rpartition(f"/{folder}/")
            if slash and found:
                return file(f"{root}/{href}")
            return page(reference.public_path + href) if reference.public_path else file(href)
        case "router" | "app" if root_of_routes := _HASH_ROUTE.match(page.url):
            return page(root_of_routes[0] + href)
        case "app":
            return page(_shared_folder(page.base, file.base) + href.removeprefix("/"))
        case _:
            return page(href)


def _is_renamed(script_url: str, map_href: str) -> bool:
    """A script that was copied under another name has left its map behind."""
    script, source_map = (
        _DIGEST.sub("", url.partition("?")[0].split("/")[-1]) for url in (script_url, map_href)
    )
    is_beside = "/" not in map_href and source_map.endswith(".js.map")
    return is_beside and script.endswith(".js") and source_map != f"{script}.map"


def _shared_folder(page_url: str, file_url: str) -> str:
    """An application is mounted in the deepest folder that holds both its page and its script."""
    if not origin(page_url) or origin(page_url) != origin(file_url):
        return "/"
    page_path, folder = page_url.partition("?")[0] + "/", file_url.partition("?")[0]
    while folder and not page_path.startswith(folder + "/"):
        folder = folder.rpartition("/")[0]
    return folder + "/"
