"""Sitemaps, by the protocol at sitemaps.org."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import quote, urlsplit

from scrapy.crawler import Crawler
from scrapy.exporters import XmlItemExporter

from jslinks.exporters.base import (
    CannotAppend,
    Exporter,
    WholeCrawlExporter,
    local_path,
    xml_comment,
    xml_text,
)
from jslinks.exporters.names import format_for
from jslinks.exporters.outcome import PAGE_TYPES
from jslinks.exporters.scratch import Scratch
from jslinks.model.record import Link, Record

logger = logging.getLogger(__name__)

MOST_URLS = 50_000
MOST_BYTES = 50_000_000  # the protocol's 50 MiB, less room for the root element
LONGEST_URL = 2047

# Browsers leave these as they are; RFC 3986, which the protocol asks for, does not.
_NOT_IN_URI = re.compile(r"[^A-Za-z0-9\-._~:/?@!$&'()*+,;=%]|%(?![0-9A-Fa-f]{2})")


class SitemapExporter(WholeCrawlExporter):
    """A sitemap may list one origin only, so further origins get files beside the first."""

    has_rows = True

    def write(self) -> None:
        first = self.path or Path("sitemap.xml")
        schema = """
            CREATE TABLE page (url TEXT, referrer TEXT, origin TEXT, loc TEXT, canonical TEXT);
            CREATE TABLE checked (url TEXT, referrer TEXT);
        """
        with Scratch(schema) as pages:
            origins = self._collect(pages)
            if self.crawl.stopped:
                logger.warning("The sitemap lacks pages. %s", self.crawl.stopped)
            if not origins:
                logger.warning("The sitemap is empty: %s", self._why_empty())
                self.file.writelines(_document("urlset", ()))
            query = "SELECT origin, loc FROM page ORDER BY origin, rowid"
            for origin, rows in groupby(pages.db.execute(query), itemgetter(0)):
                locations = map(itemgetter(1), rows)
                if origin == origins[0]:
                    _write_origin(self.file, first, origin, locations)
                    continue
                path = first.with_stem(f"{first.stem}-{re.sub(r'[^A-Za-z0-9.-]+', '-', origin)}")
                logger.warning("A sitemap lists one origin: the pages of %s are in %s", origin, path.name)
                with path.open("wb") as file:
                    _write_origin(file, path, origin, locations)
        self.file.write(xml_comment(self.crawl.stopped).encode())

    def _collect(self, pages: Scratch) -> list[str]:
        """Fill the table of pages, and return their origins, the start URL's first."""
        for record in self.records:
            url = record["url"]
            if _may_be_indexed(record):
                origin, location = _origin_and_location(url)
                if len(location) <= LONGEST_URL:
                    row = (url, record["referrer"], origin, location, self._original_of(record))
                    pages.db.execute("INSERT INTO page VALUES (?, ?, ?, ?, ?)", row)
            # These are outside the crawl, and have a record only because their status was checked.
            outside = (link["url"] for link in record["links"] if _is_outside(link))
            checked = [(target, url) for target in outside if target in self.crawl]
            pages.db.executemany("INSERT INTO checked VALUES (?, ?)", checked)
        pages.db.execute("DELETE FROM page WHERE (url, referrer) IN checked")
        # A copy stays unless its original is listed: a staging site may name pages that were not crawled.
        pages.db.execute("DELETE FROM page WHERE canonical IN (SELECT url FROM page WHERE canonical IS NULL)")
        origins = pages.db.execute("SELECT origin FROM page GROUP BY origin ORDER BY min(rowid)")
        return [origin for (origin,) in origins]

    def _why_empty(self) -> str:
        noindex = sum(record["noindex"] and record["status"] == 200 for record in self.records)
        return f"{noindex:,} pages are marked noindex" if noindex else "no HTML page answered with status 200"

    def _original_of(self, record: Record) -> str | None:
        """The other page that this one says it is a copy of."""
        original = self.crawl.follow(record["canonical"])[0] if record["canonical"] else None
        return None if original == record["url"] else original


class XmlExporter(XmlItemExporter):
    """Scrapy's XML, but a file with "sitemap" in its name gets a sitemap."""

    @classmethod
    def from_crawler(cls, crawler: Crawler | None, file: Any, **options: Any) -> Self | Exporter:
        path = local_path(file)
        if path and format_for(path.name, "xml") == "sitemap":
            return SitemapExporter(file, **options)
        if path and path.stat().st_size:
            cls.check_appendable(path)
        return cls(file, **options)

    @classmethod
    def check_appendable(cls, path: Path) -> None:
        raise CannotAppend(path, "this format is one document")


def _may_be_indexed(record: Record) -> bool:
    return (
        record["status"] == 200
        and (record["content_type"] or "").startswith(PAGE_TYPES)
        and not (record["noindex"] or record["not_found"] or record["forwards_to"])
        and "#" not in record["url"]
    )


def _is_outside(link: Link) -> bool:
    return link["skipped"] in ("scope", "allow", "asset") and link["method"] == "GET"


def _origin_and_location(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    rest = url[len(f"{parts.scheme}://{parts.netloc}") :]
    return origin, origin + _NOT_IN_URI.sub(lambda match: quote(match[0]), rest)


def _write_origin(file: IO[bytes], path: Path, origin: str, locations: Iterable[str]) -> None:
    """Write a sitemap, or else an index of the numbered sitemaps that are written beside `path`."""
    parts = _split(_entry("url", location) for location in locations)
    first, second = next(parts), next(parts, None)
    if second is None:
        file.writelines(_document("urlset", first))
        return
    index = []
    for number, entries in enumerate(chain((first, second), parts), 1):
        part = path.with_stem(f"{path.stem}-{number}")
        with part.open("wb") as part_file:
            part_file.writelines(_document("urlset", entries))
        index.append(_entry("sitemap", f"{origin}/{quote(part.name)}"))
    file.writelines(_document("sitemapindex", index))
    advice = f"put it and its {len(index)} numbered parts, from {part.absolute().parent}, at {origin}/"
    logger.warning("The sitemap is an index: %s", advice)


def _split(entries: Iterable[bytes]) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for entry in entries:
        if len(part) == MOST_URLS or size + len(entry) > MOST_BYTES:
            yield part
            part, size = [], 0
        part.append(entry)
        size += len(entry)
    yield part


def _entry(element: str, location: str) -> bytes:
    escaped = xml_text(location).replace("'", "&apos;")
    return f"<{element}><loc>{escaped}</loc></{element}>\n".encode()


def _document(root: str, entries: Iterable[bytes]) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'.encode()
    yield from entries
    yield f"</{root}>\n".encode()
