"""Which of the pages now in the browser has taken on which move. Side by side, each would learn the same."""

import asyncio
from contextlib import suppress


class Claims(dict[str, "Claimant"]):
    """One site's, by the move's name."""

    waiting = 0


class Claimant:
    """One page's part in them."""

    def __init__(self, claims: Claims, patience: float) -> None:
        """`patience`: how many seconds, in all, it may wait for others."""
        self.awaited: Claimant | None = None
        self._claims = claims
        self._patience = patience
        self._own: list[str] = []
        self._ended = asyncio.Event()

    @property
    def may_wait(self) -> bool:
        return self._patience > 0

    def claim(self, name: str) -> bool:
        """False if another page has that move."""
        if name not in self._claims:
            self._claims[name] = self
            self._own.append(name)
        return self._claims[name] is self

    def defer_to_owner(self, name: str) -> bool:
        """Whether this page should now `wait` for the one that has the move: not if that one waits for it."""
        link: Claimant | None = self._claims[name]
        while link and link is not self:
            link = link.awaited
        self.awaited = None if link else self._claims[name]
        return self.awaited is not None

    async def wait(self) -> None:
        assert self.awaited
        clock = asyncio.get_running_loop().time
        deadline = clock() + self._patience
        self._claims.waiting += 1
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.awaited._ended.wait(), self._patience)
        finally:
            self._claims.waiting -= 1
        self.awaited, self._patience = None, deadline - clock()

    def end(self) -> None:
        while self._own:
            del self._claims[self._own.pop()]
        self._ended.set()
