"""What the exporters share."""

import codecs
import io
import logging
import re
from abc import abstractmethod
from pathlib import Path
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from jslinks.exporters.encodings import UTF8, checked_encoding
from jslinks.exporters.store import RecordStore

logger = logging.getLogger(__name__)

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class CannotAppend(FileExistsError):
    """Adding to this file would corrupt it. Scrapy leaves a feed alone after a FileExistsError."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"cannot append to {path}: {reason}. Use -O to replace it, or another name")


def local_path(file: IO[bytes]) -> Path | None:
    """The file that a feed is written straight into: none for a pipe, a compressor or an upload."""
    if not isinstance(file, io.BufferedWriter) or not isinstance(file.name, str) or file.fileno() <= 2:
        return None
    path = Path(file.name)
    return path if path.is_file() else None


def has_links(item: dict[str, Any]) -> bool:
    return "url" in item and isinstance(item.get("links"), list)


def as_dict(item: Any) -> dict[str, Any]:
    return item if isinstance(item, dict) else ItemAdapter(item).asdict()


def xml_text(text: str) -> str:
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _NOT_IN_XML.sub("\ufffd", escaped)


def xml_comment(text: str | None) -> str:
    return f"<!-- {re.sub('--+', '-', xml_text(text))} -->\n" if text else ""


class Exporter(BaseItemExporter):
    """An exporter that knows what `-o` means for its format."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file = file
        self.path = local_path(file)
        self.earlier = self.path if self.path and self.path.stat().st_size else None
        """The file, if it holds something already."""
        if self.earlier:
            self.check_appendable(self.earlier)
        self.codec = checked_encoding(self.encoding)
        if self.earlier and self.codec == "utf-8-sig":
            self.codec = UTF8
        self.text = codecs.getwriter(self.codec)(file, "xmlcharrefreplace")
        """Writes to `file` in FEED_EXPORT_ENCODING. XML and HTML, which declare UTF-8, do not use it."""

    @classmethod
    def check_appendable(cls, path: Path) -> None:
        """Raise CannotAppend unless this format can go on after what `path` holds."""

    def end_earlier_line(self) -> None:
        if self.earlier:
            with self.earlier.open("rb") as earlier:
                earlier.seek(-1, io.SEEK_END)
                if earlier.read() != b"\n":
                    self.file.write(b"\n")


class WholeCrawlExporter(Exporter):
    """Keeps the records on disk and writes at the end, when each link's target has answered."""

    has_rows = False
    """Whether it can be cut into batches."""

    def __init__(self, file: IO[bytes], *, crawl: RecordStore | None = None, **options: Any) -> None:
        super().__init__(file, **options)
        self.records = RecordStore()
        self.crawl = self.records if crawl is None else crawl
        """Judges the links. Where `records` are one batch, it has those of all batches."""
        self.left_out = 0

    @classmethod
    def check_appendable(cls, path: Path) -> None:
        raise CannotAppend(path, "this format is one document")

    def export_item(self, item: Any) -> None:
        fields = as_dict(item)
        if has_links(fields):
            self.records.add(fields)
        else:
            self.export_other(fields)

    def export_other(self, fields: dict[str, Any]) -> None:
        """Take an item that is not a crawl's record."""
        self.left_out += 1

    def finish_exporting(self) -> None:
        with self.records:
            self.write()
        self.file.flush()
        if self.left_out:
            logger.warning("%d items are not records of links; only JSON feeds hold them", self.left_out)

    @abstractmethod
    def write(self) -> None: ...
