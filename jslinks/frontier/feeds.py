"""Scrapy's feed exporter, made to write a resumed job's feeds again from its store."""

from typing import Any

from scrapy import Spider
from scrapy.extensions.feedexport import FeedExporter

from jslinks.frontier.contract import FrontierError
from jslinks.frontier.scheduler import worker_of
from jslinks.frontier.sqlite_frontier import SqliteFrontier


class JobFeedExporter(FeedExporter):
    async def open_spider(self, spider: Spider) -> None:  # type: ignore[override]
        super().open_spider(spider)
        self._worker = worker = worker_of(self.crawler)
        if worker is None:
            # The job was refused, and these files may be those of the crawl that has it.
            self.slots = []
        elif isinstance(worker.frontier, SqliteFrontier) and self.settings["JOBDIR"]:
            try:
                await self._replay(worker.frontier, spider)
            except FrontierError as error:
                worker.fail(error)

    async def _replay(self, job: SqliteFrontier, spider: Spider) -> None:
        for item in job.records():
            await self.item_scraped(item, spider)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            await super().item_scraped(item, spider)
        except OSError as error:
            if self._worker:
                self._worker.fail(FrontierError(f"cannot write the feed: {error}"))
