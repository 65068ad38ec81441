"""Makes the frames of a headless shell that makes none by itself."""

import asyncio

from jslinks.browser.chromium.cdp import CdpSession

_TURN_SECONDS = 1


class Pacer:
    """One browser's tabs take turns, since two frames at once restart its compositor.

    That costs time and nothing else, so it is risked when a hung page keeps its turn.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def draw(self, tab: CdpSession) -> None:
        async with self._turn:
            frame = tab.post("HeadlessExperimental.beginFrame", noDisplayUpdates=True)
            await asyncio.wait([frame], timeout=_TURN_SECONDS)
        await asyncio.wait([frame])
