"""Lets more pages into the browser than there are cores only while the cores have time to spare.

Tabs that take turns on a core finish no sooner, and each costs a process with caches of its own.
"""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psutil

_CHECK_SECONDS = 0.3
# Pages that keep the cores busy and get no further may be hung.
_STALL_SECONDS = 3
_SPARE_PERCENT = 70
_FULL_PERCENT = 92


class PageThrottle:
    def __init__(self, tabs: int) -> None:
        self._most = tabs
        self._least = self._room = min(tabs, max(2, os.cpu_count() or 1))
        self._inside = 0
        self._line = asyncio.Lock()
        self._left = asyncio.Event()
        self._checked = self._moved = time.monotonic()
        psutil.cpu_percent()  # each call measures from the one before

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._line:
            while self._inside >= self._room:
                self._left.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._left.wait(), _CHECK_SECONDS)
                self._adjust()
            self._inside += 1
            self.note_progress()
        try:
            yield
        finally:
            self._inside -= 1
            self._left.set()

    def note_progress(self) -> None:
        self._moved = time.monotonic()

    def _adjust(self) -> None:
        now = time.monotonic()
        if now - self._checked < _CHECK_SECONDS:
            return
        self._checked, busy = now, psutil.cpu_percent()
        if busy < _SPARE_PERCENT or now - self._moved > _STALL_SECONDS:
            self._room = min(max(self._room, self._inside) + 1, self._most)
        elif busy > _FULL_PERCENT:
            self._room = max(self._room - 1, self._least)
