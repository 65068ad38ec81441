"""A build folder's files, and the address at which it expects to be published."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from jslinks.errors import InputError
from jslinks.extract import extract
from jslinks.model.sighting import Sighting
from jslinks.model.urls import normalise, origin

INDEXES = ("index.html", "index.htm")
NOT_FOUND = "404.html"

_NO_PAGES = {NOT_FOUND, "200.html", "500.html", "404/index.html"}
_NOWHERE = "http://unknown.invalid"
# Relative links resolve under this, and say nothing about the base path.
_RELATIVE = "/relative" * 9 + "/"


class Base(NamedTuple):
    origin: str = ""
    """Empty if the site names none."""
    path: str = "/"

    def __str__(self) -> str:
        return self.origin + self.path

    @classmethod
    def parse(cls, text: str) -> "Base":
        has_origin = "://" in text
        url = normalise(text.strip() if has_origin else f"{_NOWHERE}/{text.strip().lstrip('/')}") or ""
        if not url.startswith(("http://", "https://")) or "?" in url or "#" in text:
            raise InputError(
                f"--base takes a path or a URL, as in /docs/ or https://example.com/, not {text}"
            )
        return cls(origin(url) if has_origin else "", urlsplit(url).path.rstrip("/") + "/")


class Folder:
    """Names are looked up in listings, so letter case counts on any file system, and `..` leads nowhere."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listings: dict[Path, dict[str, bool]] = {}

    def find(self, path: str) -> Path | None:
        """The file for a URL's path below the base: `a.html` for `a`, and `a/index.html` for `a/`."""
        *folders, name = unquote(path, errors="surrogateescape").split("/")
        place = self.root
        for folder in filter(None, folders):
            if not self._listing(place).get(folder):
                return None
            place /= folder
        names = (name, f"{name}.html") if name else INDEXES
        return next((place / name for name in names if self._listing(place).get(name) is False), None)

    def pages(self) -> Iterator[str]:
        """The URL path of each HTML file, below the base."""
        for place, folders, files in os.walk(self.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
            for name in sorted(files):
                path = Path(place, name).relative_to(self.root).as_posix()
                if name.endswith((".html", ".htm")) and name[0] != "." and path not in _NO_PAGES:
                    yield quote(os.fsencode(path.removesuffix(name) if name == INDEXES[0] else path))

    def expected_base(self) -> Base:
        """Where the front page's own absolute links find this folder's files."""
        files: dict[Base, set[Path]] = defaultdict(set)
        weights: Counter[Base] = Counter()
        own_pages: set[str] = set()
        for sighting in self._front_page_links():
            if sighting.url.startswith(f"{_NOWHERE}/relative/"):
                own_pages.update([sighting.url] if sighting.element == "a" else ())
            elif (found := self._split(sighting.url)) and found[1] not in files[found[0]]:
                base, file = found
                files[base].add(file)
                # One anchor that fits a base may just be broken. A script or style sheet that fits is proof.
                weights[base] += 2 if sighting.readable in ("script", "style") and not base.origin else 1
                own_pages.update([sighting.url] if sighting.element == "a" and not base.origin else ())
        ranked = [base for base, weight in weights.most_common() if weight >= 2]
        local = next((base for base in ranked if not base.origin), None)
        for base in ranked:
            if base.origin and weights[base] > len(own_pages) and (not local or local.path == base.path):
                return base
        return local or Base()

    def _front_page_links(self) -> list[Sighting]:
        if not (index := self.find("")):
            return []
        page = extract(_NOWHERE + _RELATIVE, index.read_bytes(), {"content-type": ["text/html"]})
        return [each for each in page.sightings if each.found_by == "markup" and each.url.startswith("http")]

    def _split(self, url: str) -> tuple[Base, Path] | None:
        """The shortest base under which a URL names a file here, and that file.

        The whole path is not tried as a base, since any folder's URL would then name the index.
        """
        path, site = urlsplit(url).path, origin(url).removeprefix(_NOWHERE)
        for end in (place + 1 for place, character in enumerate(path[:-1]) if character == "/"):
            if file := self.find(path[end:]) or self.find(f"{path[end:]}/"):
                return Base(site, path[:end]), file
        return None

    def _listing(self, folder: Path) -> dict[str, bool]:
        """Whether each name is a folder's. A link that leads nowhere is left out."""
        if folder not in self._listings:
            with os.scandir(folder) as entries:
                listing = {
                    entry.name: entry.is_dir() for entry in entries if entry.is_dir() or entry.is_file()
                }
            self._listings[folder] = listing
        return self._listings[folder]
