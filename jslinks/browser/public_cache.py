"""Scripts and style sheets that are the same for everyone, shared by callers who share nothing else."""

import time
from collections import OrderedDict
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from scrapy.extensions.httpcache import parse_cachecontrol

from jslinks.browser.cdp import Message

_MOST_BYTES = 64 * 2**20
_ENTRY_BYTES = 2048
_LONGEST_GUESS_SECONDS = 3600
_BODY_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class _Entry(NamedTuple):
    expires: float
    response: Message


class PublicCache:
    """Requests and responses are those of `Fetch.requestPaused`."""

    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[str, str], _Entry] = OrderedDict()
        self._size = 0

    def get(self, request: Message) -> Message | None:
        """The arguments of `Fetch.fulfillRequest`."""
        entry = self._entries.get(key := _key(request))
        if entry is None or entry.expires < time.time():
            return None
        self._entries.move_to_end(key)
        return entry.response

    def put(self, event: Message, base64_body: str) -> None:
        headers = [
            header for header in event["responseHeaders"] if header["name"].lower() not in _BODY_HEADERS
        ]
        response = {"responseCode": 200, "responseHeaders": headers, "body": base64_body}
        self._drop(key := _key(event["request"]))
        self._entries[key] = _Entry(time.time() + lifetime(event), response)
        self._size += len(base64_body) + _ENTRY_BYTES
        while self._size > _MOST_BYTES:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: tuple[str, str]) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= len(entry.response["body"]) + _ENTRY_BYTES


def _key(request: Message) -> tuple[str, str]:
    return request["url"], request["headers"].get("Origin", "")


def lifetime(event: Message) -> float:
    """For how many seconds a response may be given to anyone."""
    headers: dict[str, str] = {}
    for header in event.get("responseHeaders", ()):
        name = header["name"].lower()
        headers[name] = f"{headers[name]},{header['value']}" if name in headers else header["value"]
    control = parse_cachecontrol(headers.get("cache-control", "").encode())
    varies = {name.strip() for name in headers.get("vary", "").lower().split(",")} - {
        "",
        "accept-encoding",
        "origin",
    }
    identified = any(name.lower() in ("cookie", "authorization") for name in event["request"]["headers"])
    is_private = varies or "set-cookie" in headers or control.keys() & {b"private", b"no-store", b"no-cache"}
    if event.get("responseStatusCode") != 200 or is_private or (identified and b"public" not in control):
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
