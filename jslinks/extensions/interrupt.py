"""Makes the first Ctrl-C drop the downloads in flight. Their leases lapse, so a job loses nothing."""

import asyncio
import signal
import threading
from types import FrameType
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler


class FastInterrupt:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._stopping: asyncio.Task[None] | None = None
        crawler.signals.connect(self._install, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _install(self) -> None:
        scrapys_handler, loop = signal.getsignal(signal.SIGTERM), asyncio.get_running_loop()
        if not callable(scrapys_handler) or threading.current_thread() is not threading.main_thread():
            return

        def interrupt(number: int, frame: FrameType | None) -> None:
            scrapys_handler(number, frame)
            loop.call_soon_threadsafe(self._stop)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, interrupt)

    def _stop(self) -> None:
        self._stopping = asyncio.create_task(self._crawler.stop_async(mode="fast"))
