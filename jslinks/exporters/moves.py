"""Reads a crawl as if its site stood at another address."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Self

import orjson
from ada_url import normalize_url

from jslinks.encoding import json_bytes
from jslinks.exporters import ExportError
from jslinks.exporters.base import has_links
from jslinks.exporters.scratch import CACHED_URLS, Numbering, Scratch

Item = dict[str, Any]

_URL_FIELDS = ("url", "referrer", "canonical", "forwards_to")


class Moves:
    def __init__(self, moves: Mapping[str, str]) -> None:
        """From old origins or folders to new ones, all with no final slash."""
        self._moves = sorted(moves.items(), key=lambda move: -len(move[0]))
        self.url = lru_cache(CACHED_URLS)(self._url)

    @classmethod
    def parse(cls, options: Iterable[str]) -> Self:
        """Read the values of `--map`."""
        return cls(dict(map(_parse_move, options)))

    def items(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items with their URLs moved. Of a build's page and the published one, the build's is kept."""
        if not self._moves:
            yield from items
            return
        with Numbering() as moved, Scratch("CREATE TABLE record (url TEXT, json BLOB)") as published:
            for item in items:
                if not has_links(item):
                    yield item
                    continue
                url, record = item["url"], self._record(item)
                if record["url"] == url and self._is_at_new_place(url):
                    published.db.execute("INSERT INTO record VALUES (?, ?)", (url, json_bytes(record)))
                else:
                    moved.add(record["url"])
                    yield record
            for url, encoded in published.db.execute("SELECT * FROM record"):
                if url not in moved:
                    yield orjson.loads(encoded)

    def _url(self, url: str) -> str:
        return next((new + url[len(old) :] for old, new in self._moves if _is_under(url, old)), url)

    def _is_at_new_place(self, url: str) -> bool:
        return any(_is_under(url, new) for _, new in self._moves)

    def _record(self, record: Item) -> Item:
        fields: Item = {name: self.url(record[name]) for name in _URL_FIELDS if record.get(name)}
        if causes := record.get("limit_urls"):
            fields["limit_urls"] = {limit: list(map(self.url, urls)) for limit, urls in causes.items()}
        return record | fields | {"links": self._links(record)}

    def _links(self, record: Item) -> list[Item]:
        """A page may link to one URL at both of its addresses. The link that was crawled then stands."""
        links: dict[tuple[str, str, str | None], Item] = {}
        for link in record["links"]:
            url = self.url(link["url"])
            is_moved = url != link["url"]
            link = link | {"url": url, "internal": link["internal"] or self._is_at_new_place(url)}
            key = (link["method"], url, link.get("operation"))
            if twin := links.get(key):
                fragments = sorted({*twin.get("fragments", ()), *link.get("fragments", ())})
                link = (link if is_moved else twin) | {"fragments": fragments}
            links[key] = link
        return list(links.values())


def _is_under(url: str, place: str) -> bool:
    return url.startswith(place) and url[len(place) : len(place) + 1] in "/?#"


def _parse_move(text: str) -> tuple[str, str]:
    try:
        old, new = (normalize_url(side.strip()).rstrip("/") for side in text.split("="))
        if old.startswith(("http://", "https://")) and new.startswith(("http://", "https://")):
            return old, new
    except ValueError:
        pass
    raise ExportError(f"--map takes two URLs, as in https://old.example=https://new.example, not {text}")
