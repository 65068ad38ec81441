"""Reads the head and the chunks of an HTTP/1 response by Chromium's rules, which are looser than the RFC."""

import re
from collections.abc import Callable
from typing import NamedTuple

LONGEST_HEAD = 256 * 1024

_STATUS = re.compile(rb".{0,4}?http(?:/(\d)\.(\d))?\S*\s*(\d*)", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(rb"\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE)
_MEDIA_TYPE = re.compile(rb'(?:^|,)\s*([\w.+-]+/[\w.+-]+)[^;,]*((?:[^,"]|"[^"]*")*)')
_CHUNK_SIZE = re.compile(rb"([\da-fA-F]+)[ \t]*(?:;.*)?")
_LONGEST_CHUNK_LINE = 16 * 1024


class MalformedResponseError(ValueError):
    """A browser would show an error page."""


class Head(NamedTuple):
    status: int
    fields: list[tuple[bytes, bytes]]
    """With lower-case names. Those that describe the body are in their one standard form."""


def may_be_http(start: bytes) -> bool:
    return len(start) < 8 or _STATUS.match(start[:8]) is not None


def read_head(head: bytes) -> Head:
    """Lines that are no header are skipped. A head that is ambiguous is refused."""
    status = _STATUS.match(head)
    if not status or b"\0" in head:
        raise MalformedResponseError("the answer is not HTTP")
    lines = _FOLD.sub(b" ", head[status.end() :].replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    fields = [(name.lower(), value.strip()) for name, value in _FIELD.findall(lines.partition(b"\n")[2])]

    def words(name: bytes) -> set[bytes]:
        return {word.strip() for key, value in fields if key == name for word in value.lower().split(b",")}

    if len({value for name, value in fields if name == b"location"}) > 1:
        raise MalformedResponseError("the answer has Location headers that differ")
    is_modern = (status[1] or b"1", status[2] or b"0") >= (b"1", b"1")
    standard = []
    if is_modern and b"chunked" in words(b"transfer-encoding"):
        standard.append((b"transfer-encoding", b"chunked"))
    elif len(lengths := words(b"content-length")) > 1:
        raise MalformedResponseError("the answer has Content-Length headers that differ")
    else:
        standard += [(b"content-length", length) for length in lengths if length.isdigit()]
    connection = words(b"connection")
    if b"close" in connection or not (is_modern or b"keep-alive" in connection):
        standard.append((b"connection", b"close"))
    if content_type := _content_type(b",".join(value for name, value in fields if name == b"content-type")):
        standard.append((b"content-type", content_type))
    replaced = (b"transfer-encoding", b"content-length", b"connection", b"content-type")
    return Head(int(status[3][:9] or 200), [field for field in fields if field[0] not in replaced] + standard)


def _content_type(listed: bytes) -> bytes:
    """The last type that is well formed counts. Repeated without a charset, it keeps its earlier one."""
    media_type = parameters = b""
    for name, rest in _MEDIA_TYPE.findall(listed):
        if name.lower() != media_type or b"charset" in rest.lower():
            media_type, parameters = name.lower(), rest
    return media_type + parameters


class ChunkedBody:
    """Joins the chunks of a body. Lines may end in a bare LF, and a size may be padded with blanks."""

    def __init__(self, on_data: Callable[[bytes], None], on_end: Callable[[bytes], None]) -> None:
        """`on_end` gets the bytes that follow the body."""
        self.is_whole = False
        self._on_data, self._on_end = on_data, on_end
        self._line = b""
        self._left = 0
        self._in_trailer = False

    def feed(self, data: bytes) -> None:
        data, self._line, at = self._line + data, b"", 0
        while at < len(data) and not self.is_whole:
            if self._left:
                piece = data[at : at + self._left]
                self._left -= len(piece)
                at += len(piece)
                self._on_data(piece)
            elif (end := data.find(b"\n", at)) >= 0:
                self._read_line(data[at:end].rstrip(b"\r"))
                at = end + 1
                if self.is_whole:
                    self._on_end(data[at:])
            elif len(data) - at > _LONGEST_CHUNK_LINE:
                raise MalformedResponseError("the answer's chunks are malformed")
            else:
                self._line, at = data[at:], len(data)

    def _read_line(self, line: bytes) -> None:
        if self._in_trailer:
            self.is_whole = not line
        elif size := _CHUNK_SIZE.fullmatch(line):
            self._left = int(size[1], 16)
            self._in_trailer = not self._left
        elif line:
            raise MalformedResponseError("the answer's chunks are malformed")
