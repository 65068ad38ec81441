"""JSON and JSON Lines. Scrapy's own exporters walk each field of each link in Python."""

import io
import json
import re
from pathlib import Path
from typing import Any

import orjson

from jslinks.encoding import json_bytes
from jslinks.exporters.base import CannotAppend, Exporter
from jslinks.exporters.encodings import UTF8, is_unicode

_EDGE_BYTES = 4096
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_BOM = b"\xef\xbb\xbf"


class _JsonItems(Exporter):
    def encode(self, item: Any) -> bytes:
        plain = type(item) is dict and self.fields_to_export is None
        return json_bytes(item if plain else dict(self.get_serialized_fields(item)))

    def write(self, utf8: bytes) -> None:
        """In an encoding that lacks characters, all but ASCII is escaped, which any reader takes."""
        if self.codec == UTF8:
            self.file.write(utf8)
        elif is_unicode(self.codec):
            self.text.write(utf8.decode())
        else:
            self.text.write(_NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], utf8.decode()))


class JsonLinesExporter(_JsonItems):
    @classmethod
    def check_appendable(cls, path: Path) -> None:
        if _edges(path)[0][:1] not in (b"{", b""):
            raise CannotAppend(path, "it is not JSON Lines")

    def start_exporting(self) -> None:
        self.end_earlier_line()

    def export_item(self, item: Any) -> None:
        self.write(self.encode(item) + b"\n")
        self.file.flush()


class JsonExporter(_JsonItems):
    """One array, with a record on each line. Appending adds to the array that is there."""

    _separator = b""

    @classmethod
    def check_appendable(cls, path: Path) -> None:
        head, tail = _edges(path)
        if head and not (head.startswith(b"[") and _array_end(tail) is not None):
            raise CannotAppend(path, "it is not a whole JSON array")

    def start_exporting(self) -> None:
        head, tail = _edges(self.earlier) if self.earlier else (b"", b"")
        if not self.earlier or not head:
            self.write(b"[\n")
            return
        # The closing bracket becomes white space and nothing moves, so that a resumed job, which
        # cuts the file back to this length, finds the same array.
        closing = _array_end(tail) or 0
        self.file.truncate(self.earlier.stat().st_size - closing)
        self.file.seek(0, io.SEEK_END)
        self.file.write(b"\n" * closing)
        self._separator = b"" if tail[: len(tail) - closing].rstrip().endswith(b"[") else b",\n"

    def export_item(self, item: Any) -> None:
        encoded = self.encode(item)
        if self.indent:
            encoded = orjson.dumps(orjson.loads(encoded), option=orjson.OPT_INDENT_2)
        self.write(self._separator + encoded)
        self._separator = b",\n"

    def finish_exporting(self) -> None:
        self.write(b"\n]\n")
        self.file.flush()


def _edges(path: Path) -> tuple[bytes, bytes]:
    """A file's first bytes after any white space, and its last bytes."""
    with path.open("rb") as file:
        head = file.read(_EDGE_BYTES).removeprefix(_BOM).lstrip()
        file.seek(max(0, path.stat().st_size - _EDGE_BYTES))
        return head, file.read()


def _array_end(tail: bytes) -> int | None:
    """How many bytes close the array; none if it was opened for appending, None if it was cut short."""
    content = tail.rstrip()
    if content.endswith(b"]") and content[:-1].rstrip().endswith((b"}", b"[")):
        return len(tail) - len(content) + 1
    opened = content.endswith((b"}", b"[")) and tail.endswith(b"\n")
    return 0 if opened else None
