"""Crawling from a Python program. docs/python.md has examples."""

import asyncio
import weakref
from collections.abc import AsyncIterator, Generator, Iterable, Mapping
from contextlib import closing
from typing import Any, Self

from jslinks.api.process import CrawlProcess, order_for
from jslinks.model.record import Record


def crawl(
    url: str | Iterable[str] = "", *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> Generator[Record, None, None]:
    """Crawl from one URL or several, and yield each record as its page is done.

    `arguments` and `settings` are the command line's `-a` and `-s`. The crawl starts with the loop, and stops
    when that is left. The loop raises `InputError` for a wrong argument, and `CrawlError` if the crawl fails.
    """
    with closing(CrawlProcess(order_for(url, arguments, settings or {}))) as process:
        yield from iter(process.next_record, None)


def acrawl(
    url: str | Iterable[str] = "", *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> "AsyncRecords":
    """`crawl`, for `async for`."""
    return AsyncRecords(order_for(url, arguments, settings or {}))


class AsyncRecords(AsyncIterator[Record]):
    """Not an asynchronous generator: after `break`, that would crawl on until the event loop closed it."""

    def __init__(self, order: bytes) -> None:
        self._order = order
        self._process: CrawlProcess | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Record:
        if self._process is None:
            self._process = CrawlProcess(self._order)
            weakref.finalize(self, self._process.close)
        try:
            record = await asyncio.to_thread(self._process.next_record)
        except BaseException:
            await self.aclose()
            raise
        if record is None:
            raise StopAsyncIteration
        return record

    async def aclose(self) -> None:
        """Stop the crawl."""
        if self._process:
            await asyncio.to_thread(self._process.close)
