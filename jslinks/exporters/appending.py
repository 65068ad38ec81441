"""Refuse `-o` before any work is done, where appending would corrupt the file."""

import codecs
from pathlib import Path

from scrapy.utils.misc import load_object

from jslinks.exporters import FEED_EXPORTERS
from jslinks.exporters.base import CannotAppend
from jslinks.exporters.encodings import UTF8, checked_encoding, is_unicode, is_wide


def check_appendable(path: Path, feed_format: str, encoding: str | None = UTF8) -> None:
    """Raise a FileExistsError, whose message is one line for the user, unless `path` can be added to."""
    if feed_format in FEED_EXPORTERS and path.is_file() and path.stat().st_size:
        encoding = checked_encoding(encoding)
        with path.open("rb") as file:
            start = file.read(3)
        if is_wide(encoding) or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise CannotAppend(path, "UTF-16 and UTF-32 are only written anew")
        if start == codecs.BOM_UTF8 and not is_unicode(encoding):
            raise CannotAppend(path, f"it is UTF-8, not {encoding}")
        load_object(FEED_EXPORTERS[feed_format]).check_appendable(path)
