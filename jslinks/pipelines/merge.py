"""Turns a visit's sightings into the record's links."""

from typing import Any, Self, cast

from scrapy.crawler import Crawler

from jslinks.crawl.visit import VISIT, Visit
from jslinks.extract.limits import MAX_LINKS, TOO_MANY_LINKS
from jslinks.merge import merge
from jslinks.spiders.links import LinksSpider


class MergePipeline:
    def __init__(self, spider: LinksSpider) -> None:
        self._scope = spider.policy.scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(LinksSpider, crawler.spider))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, dict) and isinstance(visit := item.get(VISIT), Visit):
            visit.merged = merge(visit.sightings, self._scope.is_internal)
            if len(visit.merged) > MAX_LINKS:
                del visit.merged[MAX_LINKS:]
                visit.limit(TOO_MANY_LINKS)
                item.update(complete=False, limits=visit.record["limits"])
            item["links"] = [merged.link for merged in visit.merged]
        return item
