"""Scripts and style sheets that are the same for everyone, shared by callers who share nothing else."""

import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from cachetools import TLRUCache
from scrapy.extensions.httpcache import parse_cachecontrol

Fields = list[tuple[str, str]]

_MOST_BYTES = 64 * 2**20
_ENTRY_BYTES = 2048
_LONGEST_GUESS_SECONDS = 3600
_BODY_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class CachedFile(NamedTuple):
    headers: Fields
    body: bytes
    seconds: float


class PublicCache:
    def __init__(self) -> None:
        self._files: TLRUCache[tuple[str, str], CachedFile] = TLRUCache(
            _MOST_BYTES, lambda _, file, now: now + file.seconds, getsizeof=_size
        )

    def get(self, url: str, asked_with: Mapping[str, str]) -> CachedFile | None:
        return self._files.get(_key(url, asked_with))

    def put(self, url: str, asked_with: Mapping[str, str], file: CachedFile) -> None:
        """`file.body` is decoded."""
        if _size(file) <= _MOST_BYTES:
            self._files[_key(url, asked_with)] = file._replace(headers=for_decoded_body(file.headers))


def for_decoded_body(headers: Fields) -> Fields:
    return [(name, value) for name, value in headers if name.lower() not in _BODY_HEADERS]


def joined(fields: Fields) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in ((name.lower(), value) for name, value in fields):
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    return headers


def _size(file: CachedFile) -> int:
    return len(file.body) + _ENTRY_BYTES


def _key(url: str, asked_with: Mapping[str, str]) -> tuple[str, str]:
    return url, asked_with.get("Origin") or asked_with.get("origin", "")


def lifetime(status: int | None, fields: Fields, asked_with: Iterable[str]) -> float:
    """For how many seconds a response may be given to anyone. `asked_with` names its request's headers."""
    headers = joined(fields)
    control = parse_cachecontrol(headers.get("cache-control", "").encode())
    varies = {name.strip() for name in headers.get("vary", "").lower().split(",")}
    varies -= {"", "accept-encoding", "origin"}
    identified = any(name.lower() in ("cookie", "authorization") for name in asked_with)
    is_private = varies or "set-cookie" in headers or control.keys() & {b"private", b"no-store", b"no-cache"}
    if status != 200 or is_private or (identified and b"public" not in control):
        return 0
    try:
        if age := control.get(b"s-maxage") or control.get(b"max-age"):
            return int(age) - int(headers.get("age", 0))
        if "expires" in headers:
            return parsedate_to_datetime(headers["expires"]).timestamp() - time.time()
        unchanged_for = time.time() - parsedate_to_datetime(headers["last-modified"]).timestamp()
    except (KeyError, ValueError):
        return 0
    return min(unchanged_for / 10, _LONGEST_GUESS_SECONDS)
