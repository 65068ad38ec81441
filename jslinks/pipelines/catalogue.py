"""Stores what a `services` crawl finds, and makes each document's record for the feed."""

import asyncio
import sys
from collections import Counter
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from jslinks.catalogue.crawl.context import catalogue_of
from jslinks.catalogue.crawl.feed import FOUND_DOCUMENT, FoundDocument
from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.store import writer
from jslinks.crawling.component import Component
from jslinks.frontier.contract import FrontierError
from jslinks.frontier.scheduler import worker_of


class CataloguePipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._catalogue = catalogue_of(crawler)
        self._database = self._catalogue.database
        self._outcomes: Counter[str] = Counter()
        self._turn = asyncio.Lock()
        crawler.signals.connect(self._close, signals.engine_stopped)

    async def process_item(self, item: Any) -> Any:
        if not (isinstance(item, dict) and isinstance(found := item.get(FOUND_DOCUMENT), FoundDocument)):
            return item
        try:
            async with self._turn:
                record = await asyncio.to_thread(self._store, found)
        except CatalogueError as error:
            found.visit.limit("catalogue")  # So that a resumed crawl fetches it again.
            if worker := worker_of(self._crawler):
                worker.fail(FrontierError(error))
            raise DropItem(str(error), log_level="DEBUG") from error
        self._outcomes[record["outcome"]] += 1
        self._crawler.stats.inc_value(f"catalogue/{record['outcome']}")
        return record

    def _store(self, found: FoundDocument) -> dict[str, Any]:
        task, result = found.visit.task, found.result
        with self._database.write() as connection:
            if isinstance(result, str):
                saved = writer.mark_down(connection, task.url, result)
            else:
                saved = writer.save(connection, result, task.referrer)
        return {
            "url": task.url,
            **saved.description,
            "found_on": saved.found_on,
            "outcome": saved.outcome,
            "changes": saved.changes,
        }

    def _close(self) -> None:
        self._database.close()
        if not self._crawler.settings.getbool("LOG_ENABLED") or self._crawler.stats.get_value(
            "finish_reason_error"
        ):
            return
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(self._outcomes.items()))
        lines = [f"Service descriptions: {counts or 'none'}. `jslinks catalogue` shows {self._database.name}"]
        if hosts := sorted(self._catalogue.passed_over):
            named = ", ".join(hosts[:3]) + (" and more" if len(hosts) > 3 else "")
            lines.append(
                f"Links to descriptions on {named} are outside the scope. "
                "Add -a scope=domain, or start there too."
            )
        print(*lines, sep="\n", file=sys.stderr)
