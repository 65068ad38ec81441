"""The links spider under smaller limits, so that a short crawl meets them, and one that reports words."""

from typing import ClassVar

from scrapy import Request, Spider

from jslinks.browser.chromium import pool
from jslinks.browser.rendering import META_KEY
from jslinks.spiders.links import LinksSpider


class ShortLivedSpider(LinksSpider):
    name = "short-lived"

    def __init__(self, **arguments):
        super().__init__(**arguments)
        pool.PAGES_PER_TAB, pool.PAGES_PER_BROWSER = 2, 6


class SwollenSpider(LinksSpider):
    name = "swollen"

    def __init__(self, **arguments):
        super().__init__(**arguments)
        pool.MEGABYTES_PER_TAB, pool._MEMORY_CHECK_SECONDS = 1, 0.01


class SmallMemorySpider(LinksSpider):
    name = "small-memory"

    def __init__(self, **arguments):
        super().__init__(**arguments)
        pool.MEGABYTES_PER_PAGE = 300


class WordsSpider(Spider):
    name = "words"
    custom_settings: ClassVar = {"ADDONS": {"jslinks.addon.Addon": 0}}

    async def start(self):
        yield Request(self.url)

    def parse(self, response):
        yield {"url": response.url, "words": response.meta[META_KEY].text.split()}
