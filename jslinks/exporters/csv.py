"""Spreadsheets, with a row for each link or for each page."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import orjson

from jslinks.encoding import json_bytes
from jslinks.exporters.base import CannotAppend, WholeCrawlExporter
from jslinks.exporters.encodings import UTF8
from jslinks.exporters.judgement import Result, Ruling
from jslinks.exporters.pages import Pages
from jslinks.exporters.scratch import Scratch
from jslinks.exporters.steps import describe_steps
from jslinks.exporters.store import links_of, plain_link
from jslinks.frontier.stopped import STOPPED
from jslinks.model.record import Link

COLUMNS = (
    "source",
    "url",
    "text",
    "method",
    "kind",
    "status",
    "result",
    "problem",
    "final_url",
    "internal",
    "nofollow",
    "hidden",
    "guessed",
    "found_by",
    "steps",
    "skipped",
    "source_title",
    "source_depth",
    "reason",
    "element",
    "rel",
    "operation",
    "fragments",
    "dead_fragments",
)
PAGE_COLUMNS = (
    "url",
    "status",
    "result",
    "title",
    "description",
    "h1",
    "canonical",
    "noindex",
    "click_depth",
    "inlinks",
    "orphan",
    "redirects",
    "bytes",
    "seconds",
    "complete",
)
LONGEST_CELL = 32_767  # Excel spills a longer one into further rows

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
_BREAKS = re.compile(r"[\x00-\x1f\x85\u2028\u2029]+")
_BOOLEAN = ("false", "true")


class _TableExporter(WholeCrawlExporter):
    has_rows = True

    @classmethod
    def check_appendable(cls, path: Path) -> None:
        if "url" not in _header(path):
            raise CannotAppend(path, "it has other columns")

    def _write_table(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        chosen = list(self.fields_to_export or columns)
        renamed = self.fields_to_export if isinstance(self.fields_to_export, Mapping) else {}
        header = [renamed.get(name, name) for name in chosen]
        if self.earlier and (earlier := _header(self.earlier)) != header:
            chosen = earlier  # the user has moved, added or deleted columns
        if chosen != list(columns):
            places = [columns.index(name) if name in columns else None for name in chosen]
            rows = (["" if place is None else row[place] for place in places] for row in rows)

        self.end_earlier_line()
        writer = csv.writer(self.text)
        if not self.earlier:
            if self.path and self.codec == UTF8:
                self.file.write(codecs.BOM_UTF8)  # without it, Excel does not read UTF-8
            writer.writerow(map(text_cell, header))
        writer.writerows(rows)


class CsvExporter(_TableExporter):
    """A feed with no records of links, such as one of services, gets a row for each item."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self.others = Scratch("CREATE TABLE item (json BLOB)")
        self.other_columns: dict[str, None] = {}

    def export_other(self, fields: dict[str, Any]) -> None:
        super().export_other(fields)
        self.other_columns.update(dict.fromkeys(fields))
        self.others.db.execute("INSERT INTO item VALUES (?)", (json_bytes(fields),))

    def write(self) -> None:
        with self.others:
            if self.left_out and not self.records:
                self.left_out = 0
                self._write_table(list(self.other_columns), self._other_rows())
            else:
                self._write_table(COLUMNS, self._link_rows())

    def _link_rows(self) -> Iterator[Sequence[object]]:
        for record in self.records:
            url = record["url"]
            if STOPPED in record["limits"]:
                notice = Ruling(Result.UNCHECKED, problem=self.crawl.stopped or "")
                yield self._link_row(("", "", ""), plain_link(url, found_by=[]), notice)
            elif ruling := self.crawl.start_ruling(record):
                yield self._link_row(("", "", ""), plain_link(url, found_by=[]), ruling)
            source = (text_cell(url), text_cell(record["title"] or ""), record["depth"])
            for link in links_of(record):
                yield self._link_row(source, link, self.crawl.ruling(link, url))

    def _link_row(self, source: tuple[object, ...], link: Link, ruling: Ruling) -> Sequence[object]:
        return (
            source[0],
            text_cell(link["url"]),
            text_cell(link["text"]),
            text_cell(link["method"]),
            text_cell(link["kind"]),
            ruling.status,
            ruling.result,
            text_cell(ruling.problem),
            text_cell(ruling.final_url),
            _BOOLEAN[link["internal"]],
            _BOOLEAN[link["nofollow"]],
            _BOOLEAN[link["hidden"]],
            _BOOLEAN[link["guessed"]],
            text_cell(" ".join(link["found_by"])),
            text_cell(describe_steps(link["steps"])),
            text_cell(link["skipped"] or ""),
            source[1],
            source[2],
            text_cell(link["reason"] or ""),
            text_cell(link["element"] or ""),
            text_cell(" ".join(link["rel"])),
            text_cell(link["operation"] or ""),
            text_cell(" ".join(link["fragments"])),
            text_cell(" ".join(self.crawl.dead_fragments(link))),
        )

    def _other_rows(self) -> Iterator[Sequence[object]]:
        for (encoded,) in self.others.db.execute("SELECT json FROM item"):
            fields = orjson.loads(encoded)
            yield [_any_cell(fields.get(column)) for column in self.other_columns]


class PagesExporter(_TableExporter):
    def write(self) -> None:
        self._write_table(PAGE_COLUMNS, self._page_rows())

    def _page_rows(self) -> Iterator[Sequence[object]]:
        pages = _pages_of(self.crawl)
        for record in self.records:
            url, is_notice = record["url"], STOPPED in record["limits"]
            if not is_notice and not pages.is_page(record):
                continue
            fields = {
                **record,
                **pages.place(url)._asdict(),
                "result": STOPPED if is_notice else self.crawl.ruling_on(url).result,
                "redirects": len(self.crawl.hops(url)) - 1,
            }
            yield [_any_cell(fields[column]) for column in PAGE_COLUMNS]


_pages_of = lru_cache(1)(Pages)
"""The batches of a crawl share one."""


@lru_cache(20_000)
def text_cell(text: str) -> str:
    """Text that a spreadsheet shows on one line, and does not run."""
    if text[:1].isalnum() and text.isprintable() and ";" not in text:
        return text[:LONGEST_CELL]
    return _FORMULA.sub("'", _BREAKS.sub(" ", text))[:LONGEST_CELL]


def _any_cell(value: object) -> object:
    if isinstance(value, bool):
        return _BOOLEAN[value]
    if value is None or isinstance(value, int | float):
        return value
    return text_cell(value if isinstance(value, str) else json_bytes(value).decode())


def _header(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return next(csv.reader(io.StringIO(file.readline(LONGEST_CELL))), [])
