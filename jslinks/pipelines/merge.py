"""Turns a visit's sightings into the record's links."""

from typing import Any, Self

from scrapy.crawler import Crawler

from jslinks.crawling.context import CrawlContext, context_of
from jslinks.crawling.visit import VISIT, Visit


class MergePipeline:
    def __init__(self, context: CrawlContext) -> None:
        self._scope = context.policy.scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, dict) and isinstance(visit := item.get(VISIT), Visit):
            visit.merge(self._scope.is_internal)
            record = visit.record
            item.update(links=record["links"], limits=record["limits"], complete=record["complete"])
        return item
