"""The last pipeline: queues what a page leads to, stores its record and ends its lease."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from jslinks.crawling.component import Component
from jslinks.frontier.scheduler import worker_of
from jslinks.frontier.stored import mark_too_deep
from jslinks.frontier.worker import is_record
from jslinks.policy.follow import explain


class FrontierPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def process_item(self, item: Any) -> Any:
        if is_record(item) and (worker := worker_of(self._crawler)):
            found = item.pop("tasks", ())
            mark_too_deep(item, found, worker.rules.max_depth)
            for link in item["links"]:
                explain(link)
            if not await worker.finish(item, found):
                raise DropItem("left to another worker or another run", log_level="DEBUG")
        return item
