"""The bounded queue in front of the tabs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from jslinks.service.errors import TimedOut, Unavailable


class Queue:
    def __init__(self, tabs: int, places: int) -> None:
        self.tabs, self.places = tabs, places
        self.running = self.waiting = 0
        self._free = asyncio.Semaphore(tabs)

    @asynccontextmanager
    async def turn(self, seconds: float) -> AsyncIterator[float]:
        """Callers run in the order in which they came, and are cut off at the loop time that this gives."""
        if self.running + self.waiting >= self.tabs + self.places:
            raise Unavailable(f"all {self.tabs} tabs are busy, and the queue of {self.places} is full")
        deadline, stage = asyncio.get_running_loop().time() + seconds, "waiting for a free tab"
        try:
            async with asyncio.timeout_at(deadline), self._tab():
                stage = "loading the page"
                yield deadline
        except TimeoutError:
            raise TimedOut(f"the timeout of {seconds:g} seconds passed while {stage}") from None

    @asynccontextmanager
    async def _tab(self) -> AsyncIterator[None]:
        self.waiting += 1
        try:
            await self._free.acquire()
        finally:
            self.waiting -= 1
        self.running += 1
        try:
            yield
        finally:
            self.running -= 1
            self._free.release()
