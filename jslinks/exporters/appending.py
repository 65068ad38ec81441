"""Refuse `-o` before any work is done, where appending would corrupt the file."""

from pathlib import Path

from scrapy.utils.misc import load_object

from jslinks.exporters import FEED_EXPORTERS


def check_appendable(path: Path, feed_format: str) -> None:
    """Raise a FileExistsError, whose message is one line for the user, unless `path` can be added to."""
    if feed_format in FEED_EXPORTERS and path.is_file() and path.stat().st_size:
        load_object(FEED_EXPORTERS[feed_format]).check_appendable(path)
