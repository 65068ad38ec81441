"""Writes a feed to standard output, whose reader may be slow, or leave before the end as `head` does."""

import asyncio
import io
import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

PIPE_CLOSED = "pipe_closed"
"""The crawl's finish reason when the reader has left."""

# Queued writes, about one for each record. Past the first limit no new page is fetched; past the second,
# writing waits.
_PAUSE_BACKLOG = 100
_MOST_BACKLOG = 1000


class PipeStorage:
    """Scrapy's storage for `stdout:`. The feed option `descriptor` names another pipe."""

    supported_modes = frozenset({"append", "create", "overwrite"})  # a stream has nothing to destroy

    def __init__(self, crawler: Crawler, descriptor: int) -> None:
        self._crawler, self._descriptor = crawler, descriptor

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None) -> Self:
        return cls(crawler, (feed_options or {}).get("descriptor", 1))

    def open(self, spider: Spider) -> IO[bytes]:
        self._pipe = _Pipe(self._crawler, self._descriptor)
        self._file = io.BufferedWriter(self._pipe)
        return self._file

    async def store(self, file: IO[bytes]) -> None:
        self._file.flush()
        await self._pipe.drain()


class _Pipe(io.RawIOBase):
    """Writes from a thread. A write that blocked the event loop would make the open pages run out of time."""

    name = None

    def __init__(self, crawler: Crawler, descriptor: int) -> None:
        self._crawler, self._descriptor = crawler, descriptor
        self._writer = ThreadPoolExecutor(1)
        self._backlog: deque[Future[None]] = deque()
        self._resuming: asyncio.Task[None] | None = None
        self._reader_left = False

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        chunk = bytes(data)
        while self._backlog and (self._backlog[0].done() or len(self._backlog) >= _MOST_BACKLOG):
            self._check(self._backlog.popleft())
        if not self._reader_left:
            self._backlog.append(self._writer.submit(self._send, chunk))
        if len(self._backlog) >= _PAUSE_BACKLOG and not self._resuming:
            self._crawler.engine.pause()
            self._resuming = asyncio.ensure_future(self._resume())
        return len(chunk)

    async def drain(self) -> None:
        await self._caught_up()
        while self._backlog:
            self._check(self._backlog.popleft())
        self._writer.shutdown()

    def _send(self, chunk: bytes) -> None:
        rest = memoryview(chunk)
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]

    def _check(self, written: Future[None]) -> None:
        try:
            written.result()
        except BrokenPipeError:
            if not self._reader_left:
                self._reader_left = True
                deferred_from_coro(self._crawler.engine.close_spider_async(reason=PIPE_CLOSED, mode="fast"))

    async def _caught_up(self) -> None:
        await asyncio.wrap_future(self._writer.submit(lambda: None))

    async def _resume(self) -> None:
        await self._caught_up()
        self._resuming = None
        self._crawler.engine.unpause()
