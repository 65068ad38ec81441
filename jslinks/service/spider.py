"""The `links` spider with no frontier: it stays open, and its downloader serves the calls."""

import asyncio
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import HtmlResponse
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from jslinks.config import Config
from jslinks.crawling.requests import OPTIONS, Caller, RequestOptions
from jslinks.crawling.starts import Start
from jslinks.middlewares.render import RenderMiddleware
from jslinks.policy.access import Access
from jslinks.spiders.links import LinksSpider

_DEFAULTS = {
    "RETRY_ENABLED": False,  # The caller decides that.
    "DNSCACHE_ENABLED": False,  # Its answers never expire.
    "REACTOR_THREADPOOL_MAXSIZE": 64,  # A slow name server must not hold up other callers' names.
}
# With any other value, something of one call would stay behind or reach another.
_FIXED = {
    "JSLINKS_RENDER": "auto",
    "JOBDIR": None,
    "HTTPCACHE_ENABLED": False,
    "CONNECTION_KEEPALIVE_TIMEOUT": 0,
    "SCHEDULER": default_settings.SCHEDULER,
    "STATS_CLASS": "scrapy.statscollectors.DummyStatsCollector",
}
_MIDDLEWARES = {
    "jslinks.middlewares.reuse.ReuseMiddleware": None,
    "jslinks.middlewares.cookies.SessionCookiesMiddleware": None,
    "jslinks.middlewares.gate.GateMiddleware": None,
    "jslinks.middlewares.robots.RobotsMiddleware": None,
    "jslinks.service.middlewares.RecentRobotsMiddleware": 100,
    "jslinks.service.middlewares.CarriedCookiesMiddleware": 700,
    "jslinks.service.middlewares.DirectDownloadMiddleware": 1000,
}
_ABOVE_ALL = 2 * SETTINGS_PRIORITIES["cmdline"]


class ServiceSpider(LinksSpider):
    name = "serve"
    default_feed = False

    allow_private = False

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdict(_DEFAULTS, priority="addon")
        launch = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
        # The guard keeps images from the calls that did not ask for them.
        flags = ["--blink-settings=imagesEnabled=true", *launch.get("args", ())]
        changes: dict[str, Any] = {
            **_FIXED,
            "PLAYWRIGHT_LAUNCH_OPTIONS": {**launch, "args": flags},
            "DOWNLOADER_MIDDLEWARES": {**settings.getdict("DOWNLOADER_MIDDLEWARES"), **_MIDDLEWARES},
            "EXTENSIONS": dict.fromkeys(settings.getwithbase("EXTENSIONS")),
            "ITEM_PIPELINES": dict.fromkeys(settings.getdict("ITEM_PIPELINES")),
        }
        settings.setdict(changes, priority=_ABOVE_ALL)

    def configure(self, settings: BaseSettings) -> None:
        super().configure(settings)
        self.config = Config.from_settings(settings)
        self.access.private = self.allow_private
        self.crawler.signals.connect(self._stay_open, signals.spider_idle)

    def read_starts(self) -> list[Start]:
        return []

    def _stay_open(self) -> None:
        raise DontCloseSpider

    async def warm_up(self) -> None:
        """Start the browser and its tabs, on a page that needs no network. Raises CloseSpider."""
        middleware = self.crawler.get_downloader_middleware(RenderMiddleware)
        assert middleware is not None

        async def render() -> None:
            options = RequestOptions(caller=Caller(Access(private=self.allow_private)))
            meta = {OPTIONS: options, "jslinks_explore": False}
            request = Request("http://warm-up.invalid/", meta=meta)
            page = HtmlResponse(
                request.url, headers={"Content-Type": "text/html"}, body=b"<script>0</script>"
            )
            await middleware.process_response(request, page)

        for outcome in await asyncio.gather(
            *(render() for _ in range(self.config.tabs)), return_exceptions=True
        ):
            if outcome:
                raise outcome
