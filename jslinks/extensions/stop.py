"""Ends a crawl soon after it is told to stop. Leases that are cut short lapse, so a job loses nothing."""

import asyncio
import signal
import threading
from types import FrameType

from scrapy import signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from jslinks.crawling.component import Component

GRACE_SECONDS = 4
"""For the pages in progress, once a limit such as CLOSESPIDER_TIMEOUT is reached. Ctrl-C gives none."""

_CHECK_SECONDS = 0.5


class PromptStop(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._stopping: asyncio.Task[None] | None = None
        self._grace: asyncio.TimerHandle | None = None
        # Scrapy sends no signal when it begins to close.
        self._ticker = create_looping_call(self._check)
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _open(self) -> None:
        self._ticker.start(_CHECK_SECONDS, now=False)
        scrapys_handler, loop = signal.getsignal(signal.SIGTERM), asyncio.get_running_loop()
        if not callable(scrapys_handler) or threading.current_thread() is not threading.main_thread():
            return

        def interrupt(number: int, frame: FrameType | None) -> None:
            scrapys_handler(number, frame)
            loop.call_soon_threadsafe(self._stop)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, interrupt)

    def _check(self) -> None:
        if self._grace is None and self._crawler.engine.state is EngineState.SPIDER_CLOSING:
            self._grace = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._stop)

    def _stop(self) -> None:
        self._stopping = asyncio.create_task(self._crawler.stop_async(mode="fast"))

    def _close(self) -> None:
        if self._ticker.running:
            self._ticker.stop()
        if self._grace:
            self._grace.cancel()
