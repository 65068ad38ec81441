"""Writes items to the outputs that a command names. A failure leaves every file as it was."""

import gzip
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Self, cast

from scrapy.exporters import BaseItemExporter
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from jslinks.exporters import FEED_EXPORTERS, LINK_FORMATS, ExportError
from jslinks.exporters.appending import check_appendable
from jslinks.exporters.base import has_links
from jslinks.exporters.names import GZIP, extension_of, format_for


@dataclass(frozen=True, slots=True)
class Output:
    path: Path | None
    """None for standard output."""
    format: str
    append: bool

    @classmethod
    def parse(cls, text: str, *, append: bool) -> Self:
        """Read `FILE`, `FILE:FORMAT` or `-:FORMAT`."""
        name, colon, feed_format = text.rpartition(":")
        if not colon or not feed_format.isalpha():
            name, feed_format = text, "jsonl" if text == "-" else extension_of(text)
        if feed_format.lower() not in FEED_EXPORTERS:
            known = "json, jsonl, csv, pages, txt, sitemap, graphml or html"
            raise ExportError(f"{text} names no known format: end it with .FORMAT or :FORMAT ({known})")
        return cls.named(name, format_for(name, feed_format.lower()), append=append)

    @classmethod
    def named(cls, name: str, feed_format: str, *, append: bool = False) -> Self:
        if "://" in name:
            raise ExportError("this command writes to local files and standard output, not to a URL")
        path = None if name in ("-", "stdout:") else Path(name).expanduser()
        return cls(path, feed_format, append)


def check_distinct(sources: Iterable[str], outputs: Sequence[Output]) -> None:
    paths = [output.path and output.path.resolve() for output in outputs]
    for source in sources:
        if Path(source).resolve() in paths:
            raise ExportError(f"{source} is the source: write to another file")
    if len(set(paths)) < len(paths):
        raise ExportError("two outputs go to the same place")


def write_outputs(items: Iterable[dict[str, Any]], outputs: Sequence[Output], settings: BaseSettings) -> int:
    """Return how many items were written."""
    count = records = 0
    with ExitStack() as stack:
        files = [stack.enter_context(opened(output, settings["FEED_EXPORT_ENCODING"])) for output in outputs]
        exporters = [
            _exporter(output.format, file, settings) for output, file in zip(outputs, files, strict=True)
        ]
        for exporter in exporters:
            exporter.start_exporting()
        for item in items:
            count += 1
            records += has_links(item)
            for exporter in exporters:
                exporter.export_item(item)
        if count and not records and (unfit := LINK_FORMATS.intersection(o.format for o in outputs)):
            raise ExportError(f"the source holds no records of links, which {min(unfit)} needs")
        for exporter, file in zip(exporters, files, strict=True):
            exporter.finish_exporting()
            file.flush()
    return count


def _exporter(feed_format: str, file: IO[bytes], settings: BaseSettings) -> BaseItemExporter:
    exporter_class = load_object(FEED_EXPORTERS[feed_format])
    options = {
        "fields_to_export": settings.getdictorlist("FEED_EXPORT_FIELDS") or None,
        "encoding": settings["FEED_EXPORT_ENCODING"] or "utf-8",
        "indent": settings.getint("FEED_EXPORT_INDENT"),
    }
    if hasattr(exporter_class, "from_crawler"):
        exporter_class = partial(exporter_class.from_crawler, None)
    return cast(BaseItemExporter, exporter_class(file, **options))


@contextmanager
def opened(output: Output, encoding: str | None = None) -> Iterator[IO[bytes]]:
    if output.path is None:
        yield sys.stdout.buffer
    elif output.path.is_relative_to("/dev") or (output.path.exists() and not output.path.is_file()):
        with output.path.open("ab") as file:
            yield file
    else:
        if output.append:
            check_appendable(output.path, output.format, encoding)
        opener = gzip.open if output.path.suffix == GZIP else open
        with _draft_of(output.path.resolve(), keep=output.append) as draft, opener(draft, "ab") as file:
            yield cast(IO[bytes], file)


@contextmanager
def _draft_of(path: Path, *, keep: bool) -> Iterator[Path]:
    """A file that takes the place of `path` on success. So do files written beside it: a sitemap's parts."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            folder = Path(stack.enter_context(TemporaryDirectory(prefix=".jslinks-", dir=path.parent)))
            draft = folder / path.name
            draft.touch()
            if path.exists():
                (shutil.copy if keep else shutil.copymode)(path, draft)
        except OSError as error:
            raise ExportError(f"cannot write {path}: {error.strerror}") from error
        yield draft
        for written in list(folder.iterdir()):
            written.replace(path.with_name(written.name))
