"""Scrapy's feed exporter, made to refuse a feed that it cannot write, and to judge batches as one crawl."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from jslinks.crawling.context import context_of
from jslinks.encoding import json_bytes
from jslinks.errors import InputError
from jslinks.exporters.base import WholeCrawlExporter, as_dict, has_links
from jslinks.exporters.scratch import Scratch
from jslinks.exporters.store import RecordStore
from jslinks.internals.feeds import HookedFeedExporter

_SCRAPYS_LOGGER = logging.getLogger(FeedExporter.__module__)
_USERINFO = re.compile(r"(?<=//)[^/\s]*@")


class CheckedFeedExporter(HookedFeedExporter):
    """A batch of a format that gives each link's result is written at the end, when all are known."""

    def __init__(self, crawler: Crawler) -> None:
        _SCRAPYS_LOGGER.addFilter(_make_plain)
        with _errors_raised():
            super().__init__(crawler)
        self._late: list[FeedSlot] = []
        self._crawl = RecordStore()
        self._items = Scratch("CREATE TABLE item (json BLOB)")
        for uri, options in self.feeds.items():
            self._check_placeholders(uri, options)
            exporter = self.exporters[options["format"]]
            has_records = context_of(crawler).stores_records
            if options["batch_item_count"] and has_records and issubclass(exporter, WholeCrawlExporter):
                if not exporter.has_rows:
                    raise InputError(
                        f"{options['format']} shows a whole crawl, and cannot be cut into batches"
                    )
                options["item_export_kwargs"] = {**options["item_export_kwargs"], "crawl": self._crawl}

    def _check_placeholders(self, uri: str, options: dict[str, Any]) -> None:
        assert self.crawler.spider
        for name in re.findall(r"(?<!%)%\((\w+)\)", uri):
            if name not in self.placeholders(self.crawler.spider, options):
                raise InputError(f"the feed's name has %({name})s, which is no argument of the spider")

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        self._late = [slot for slot in self.slots if "crawl" in slot.feed_options["item_export_kwargs"]]
        self.slots = [slot for slot in self.slots if slot not in self._late]

    async def export(self, item: Any, spider: Spider) -> None:
        if self._late:
            fields = as_dict(item)
            self._items.db.execute("INSERT INTO item VALUES (?)", (json_bytes(fields),))
            if has_links(fields):
                self._crawl.add(fields)
        await super().export(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        with self._crawl, self._items:
            written, self.slots, self._late = self.slots, self._late, []
            for (encoded,) in self._items.db.execute("SELECT json FROM item"):
                await self.item_scraped(orjson.loads(encoded), spider)
                await self.wait_for_full_batches()
            self.slots += written
            await super().close_spider(spider)


def _make_plain(record: logging.LogRecord) -> bool:
    """Scrapy logs a feed's URL with its password, and an upload's failure as a traceback."""
    cause = f": {record.exc_info[1]}" if record.exc_info else ""
    record.msg, record.args, record.exc_info = _USERINFO.sub("", record.getMessage() + cause), None, None
    return True


@contextmanager
def _errors_raised() -> Iterator[None]:
    """Scrapy logs what is wrong with a feed, and would then crawl with no feed at all."""
    causes: list[str] = []

    def take_error(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            causes.append(record.getMessage().partition(" For more info")[0])
        return record.levelno < logging.ERROR

    _SCRAPYS_LOGGER.addFilter(take_error)
    try:
        yield
    except (NotConfigured, ValueError) as error:
        if not causes and isinstance(error, NotConfigured):
            raise  # the crawl has no feeds
        raise InputError(
            f"cannot write the feed: {_USERINFO.sub('', ' '.join(causes) or str(error))}"
        ) from None
    finally:
        _SCRAPYS_LOGGER.removeFilter(take_error)
