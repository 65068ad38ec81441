"""The Scrapy add-on: `ADDONS = {"jslinks.addon.Addon": 500}` renders any spider's scripted pages."""

from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from jslinks.crawling.reactor import ReactorCheck
from jslinks.linkextractors import RoutesMiddleware
from jslinks.middlewares.render import HANDLER, RenderMiddleware

if TYPE_CHECKING:
    from jslinks.browser.handler import RenderHandler

# Responses pass from high numbers to low: this comes after retries, redirects and decompression.
_RENDER_PRIORITY = 520


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        settings.setdefault_in_component_priority_dict(
            "DOWNLOADER_MIDDLEWARES", RenderMiddleware, _RENDER_PRIORITY
        )
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", RoutesMiddleware, 100)
        settings.setdefault_in_component_priority_dict("EXTENSIONS", ReactorCheck, 0)
        name = "DOWNLOAD_HANDLERS_BY_NAME"
        settings.set(
            name,
            {HANDLER: LazyHandler, **settings.getdict(name)},
            max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["addon"]),
        )


class LazyHandler:
    """Scrapy imports every handler at the start, and a crawl with no script should not load Playwright."""

    lazy = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "RenderHandler":
        from jslinks.browser.handler import RenderHandler

        return RenderHandler(crawler)
