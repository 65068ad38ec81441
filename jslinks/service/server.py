"""Runs uvicorn and a Scrapy engine in one event loop, and ends them in that order."""

import asyncio
import signal
import socket
from collections.abc import Callable
from dataclasses import dataclass

import uvicorn
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import CloseSpider
from scrapy.settings import Settings

from jslinks.service.app import create_app
from jslinks.service.endpoints import Endpoints
from jslinks.service.queue import Queue
from jslinks.service.spider import ServiceSpider
from jslinks.web import CannotServe, Exposure

# Longer than a proxy keeps an idle connection, so that it never sends a call down one that is closing.
_KEEP_ALIVE_SECONDS = 75
_GRACE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Options:
    exposure: Exposure
    allow_private: bool
    queue: int
    max_timeout: float


class RenderService:
    def __init__(self, settings: Settings, options: Options) -> None:
        self._options = options
        self._process = AsyncCrawlerProcess(settings)
        self._crawler = self._process.create_crawler(ServiceSpider)
        self._server: uvicorn.Server | None = None
        self._stopped = False
        self._failure = ""

    def run(self, listener: socket.socket, on_ready: Callable[[], object]) -> None:
        """Serves until SIGTERM or Ctrl-C. Raises InputError and CannotServe."""
        from twisted.internet import reactor

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._stop())
        main = asyncio.get_event_loop().create_task(self._main(listener, on_ready))
        main.add_done_callback(lambda _: reactor.stop())  # type: ignore[misc]
        self._process.start(stop_after_crawl=False, install_signal_handlers=False)
        main.result()
        if self._failure:
            raise CannotServe(self._failure)

    async def _main(self, listener: socket.socket, on_ready: Callable[[], object]) -> None:
        crawler = self._crawler
        started = asyncio.ensure_future(crawler.signals.wait_for(signals.engine_started))
        crawling = self._process.crawl(crawler, allow_private=self._options.allow_private)
        try:
            await asyncio.wait([started, crawling], return_when=asyncio.FIRST_COMPLETED)
            if not crawling.done() and isinstance(crawler.spider, ServiceSpider):
                await self._serve(crawler.spider, listener, on_ready)
        except CloseSpider as error:
            self._failure = error.reason
        finally:
            started.cancel()
            await crawler.stop_async(mode="fast")
            await crawling

    async def _serve(
        self, spider: ServiceSpider, listener: socket.socket, on_ready: Callable[[], object]
    ) -> None:
        await spider.warm_up()
        options = self._options
        endpoints = Endpoints(
            spider, Queue(spider.config.tabs, options.queue), options.max_timeout, self._stop
        )
        config = uvicorn.Config(
            create_app(endpoints, options.exposure),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=round(options.max_timeout) + _GRACE_SECONDS,
        )
        self._server = uvicorn.Server(config)
        if not self._stopped:
            on_ready()
            await self._server.serve([listener])

    def _stop(self, failure: str = "") -> None:
        self._stopped, self._failure = True, self._failure or failure
        if self._server:
            self._server.should_exit = True
