"""The links spider under smaller limits, so that a short crawl meets them."""

from jslinks.browser.chromium import pool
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
