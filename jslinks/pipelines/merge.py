"""Turns a visit's sightings into the record's links."""

from typing import Any, Self, cast

from scrapy.crawler import Crawler

from jslinks.crawling.visit import VISIT, Visit
from jslinks.spiders.links import LinksSpider


class MergePipeline:
    def __init__(self, spider: LinksSpider) -> None:
        self._scope = spider.policy.scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(LinksSpider, crawler.spider))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, dict) and isinstance(visit := item.get(VISIT), Visit):
            visit.merge(self._scope.is_internal)
            record = visit.record
            item.update(links=record["links"], limits=record["limits"], complete=record["complete"])
        return item
