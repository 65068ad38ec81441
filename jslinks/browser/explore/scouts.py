"""A site's first pages are explored one at a time. Side by side, each would learn the same menus."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# One page learns what the controls give, and the next confirms it.
_SCOUTS = 2
_LONGEST_TURN_SECONDS = 8


class Scouts:
    def __init__(self) -> None:
        self._turns = [asyncio.Event() for _ in range(_SCOUTS)]
        self._come = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Waits for the scouts before this page. One that is slow does not hold up the crawl for long."""
        place, self._come = self._come, self._come + 1
        own = self._turns[place] if place < _SCOUTS else asyncio.Event()
        try:
            for earlier in self._turns[:place]:
                await earlier.wait()
            if place < _SCOUTS:
                asyncio.get_running_loop().call_later(_LONGEST_TURN_SECONDS, own.set)
            yield
        finally:
            own.set()
