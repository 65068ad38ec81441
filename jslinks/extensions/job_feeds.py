"""Scrapy's feed exporter, made to write a resumed job's feeds again from its store."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy import Spider
from scrapy.extensions.feedexport import BlockingFeedStorage, FeedSlot, FileFeedStorage
from scrapy.extensions.postprocessing import PostProcessingManager

from jslinks.exporters.appending import check_appendable
from jslinks.extensions.feeds import CheckedFeedExporter
from jslinks.frontier.contract import FrontierError
from jslinks.frontier.scheduler import worker_of
from jslinks.frontier.sqlite.frontier import SqliteFrontier
from jslinks.frontier.sqlite.rewind import Rewinder
from jslinks.frontier.worker import Worker

_ITEMS_BETWEEN_BREATHS = 100


class JobFeedExporter(CheckedFeedExporter):
    _worker: Worker | None = None
    _rewinder: Rewinder | None = None

    async def open_spider(self, spider: Spider) -> None:  # type: ignore[override]
        self._worker = worker_of(self.crawler)
        if self._worker is None:
            # The job was refused, and these files may be those of the crawl that has it.
            return
        job = self._worker.frontier
        if not isinstance(job, SqliteFrontier) or not self.settings["JOBDIR"]:
            super().open_spider(spider)
            return
        self._rewinder = Rewinder(job)
        try:
            super().open_spider(spider)
            for count, item in enumerate(job.records()):
                await self.item_scraped(item, spider)
                if count % _ITEMS_BETWEEN_BREATHS == 0:
                    await asyncio.sleep(0)
                    if self._worker.failed or not self.crawler.crawling:
                        break
        except (FrontierError, FileExistsError) as error:
            self.slots = [slot for slot in self.slots if slot.itemcount]
            self._fail(FrontierError(error))

    def prepare_slot(self, slot: FeedSlot) -> None:
        if self._rewinder and isinstance(slot.storage, FileFeedStorage):
            path = Path(slot.storage.path)
            # Under FEED_MODE "create", the file that exists may be this job's own.
            if slot.storage.write_mode == "xb" and (self._rewinder.has_written(path) or not path.exists()):
                slot.storage.write_mode = "ab"
            if slot.storage.write_mode == "ab":
                self._rewinder.rewind(path)
                check_appendable(path, slot.format, slot.feed_options["encoding"])
            elif slot.storage.write_mode == "wb":
                self._rewinder.claim(path)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            await super().item_scraped(item, spider)
        except OSError as error:
            self._fail(FrontierError(f"cannot write the feed: {error}"))
        except FrontierError as error:
            self._fail(error)

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        try:
            # Flush here, so that a full disk fails the crawl. Scrapy would only log it.
            if slot.itemcount:
                await slot.finish_exporting()
            if slot.file:
                slot.file.flush()
            spare = _spare_name(slot)
            await super().close_slot(slot, spider)
            if self.crawler.stats.get_value(f"feedexport/failed_count/{type(slot.storage).__name__}"):
                raise OSError(f"it was not stored whole{f', and is kept as {spare}' if spare else ''}")
            if spare:
                spare.unlink()
        except OSError as error:
            self._fail(FrontierError(f"cannot write the feed: {error}"))
        else:
            if self._rewinder and isinstance(slot.storage, FileFeedStorage):
                with suppress(FrontierError):
                    self._rewinder.note_end(Path(slot.storage.path))

    def refuse_slot(self, slot: FeedSlot) -> None:
        """Stop the crawl. Scrapy would go on, and drop the items of this feed."""
        self._fail(FrontierError("cannot write the feed: it exists, and its mode is create. -O replaces it"))

    def _fail(self, error: FrontierError) -> None:
        if self._worker:
            self._worker.fail(error)


def _spare_name(slot: FeedSlot) -> Path | None:
    """A second name for the temporary file of an upload, which Scrapy deletes even if the upload fails."""
    if not slot.file or not isinstance(slot.storage, BlockingFeedStorage):
        return None
    original = Path((slot.file.file if isinstance(slot.file, PostProcessingManager) else slot.file).name)
    spare = original.with_name(f"{original.name}-{Path(urlsplit(slot.uri).path).name}")
    with suppress(OSError):  # not every file system has hard links
        spare.hardlink_to(original)
        return spare
    return None
