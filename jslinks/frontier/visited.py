"""The hashed identity of a URL, and a memory of those that were offered to the store lately."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple, TypeVar

from jslinks.frontier.contract import Task, host_of

T = TypeVar("T")

RECENT_URLS = 50_000
_EDGE = struct.Struct(">qHB")


class StoragePlace(NamedTuple):
    """Where a URL is kept."""

    key: int
    shard: int
    """A hash of the host."""


def shard_of(host: str) -> int:
    return zlib.crc32(host.encode()) & 0xFFFF


def key_of(url: str) -> int:
    return int.from_bytes(blake2b(url.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


def storage_place(url: str) -> StoragePlace:
    return StoragePlace(key_of(url), shard_of(host_of(url)))


def follow_edges(edges: bytes, depth: int) -> Iterator[tuple[StoragePlace, int]]:
    """What a page leads to, and at which depth, now that the page is at `depth`."""
    for key, shard, hops in _EDGE.iter_unpack(edges):
        yield StoragePlace(key, shard), depth + hops


def batches(values: Iterable[T], size: int = 1000) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


class RecentUrls:
    """Most links on a page are on the pages before it too. These cost one dictionary look-up."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[StoragePlace, int]] = {}

    def sift(
        self, tasks: Iterable[Task], parent_depth: int = 0
    ) -> tuple[list[tuple[StoragePlace, Task]], bytes]:
        """Return the tasks that may be news to the store, and the edges to keep with their parent.

        Edges carry a shorter path on to what a finished page leads to. One is left out if no
        path through the parent could be shorter, which spares those of a site's menu.
        """
        if len(self._known) > RECENT_URLS:
            self.forget()
        news, edges = [], bytearray()
        for task in tasks:
            known = self._known.get(task.url)
            if known is None or task.depth < known[1]:
                known = self._known[task.url] = (known[0] if known else storage_place(task.url), task.depth)
                news.append((known[0], task))
            hops = task.depth - parent_depth
            if parent_depth and 0 <= hops < known[1]:
                edges += _EDGE.pack(*known[0], hops)
        return news, bytes(edges)

    def others(self, urls: Iterable[str]) -> list[str]:
        return [url for url in urls if url not in self._known]

    def forget(self) -> None:
        self._known.clear()
