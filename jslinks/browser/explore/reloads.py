"""Which moves that are out of reach are worth loading their page again for."""

from collections import Counter

from jslinks.browser.explore.memory import Memory
from jslinks.browser.explore.moves import Move
from jslinks.browser.explore.thrift import MINOR_TRIES, Thrift

_FAILED_REPLAYS = 2
_VAIN_RELOADS = 2
# How often in a row a heavy page is loaded for no link that is new to the crawl.
_DRY_RELOADS = 3
_PROMISING_DRY_RELOADS = 8


class Reloads:
    def __init__(self, memory: Memory, thrift: Thrift) -> None:
        self._memory, self._thrift = memory, thrift
        self._dry = 0
        self._failures: Counter[Move | None] = Counter()

    def note_new_link(self) -> None:
        self._dry = 0

    def note_failure(self, move: Move) -> None:
        """Even after a reload, the way to the move did not lead to it."""
        self._failures[move.parent] += move.is_revealed

    def is_worth_one(self, move: Move) -> bool:
        group = self._memory.group(move.group)
        if self._failures[move.parent] >= _FAILED_REPLAYS or (self._thrift.heavy and self._is_vain(move)):
            return False
        if group.fruitful:
            return self._memory.stale_looks[move.look] < (MINOR_TRIES if group.is_lively else 1)
        if not (group.tried or move.is_revealed or move.forced or move.acts or "link" in move.control.traits):
            return move.control.do in ("click", "dblclick")
        return not (move.is_minor or move.forced or move.acts or self._thrift.dry[move.group] >= MINOR_TRIES)

    def _is_vain(self, move: Move) -> bool:
        group = self._memory.group(move.group)
        if move.forced and group.stale >= MINOR_TRIES:
            return True
        return (
            group.tried > 0 and not group.fruitful and (move.is_minor or group.vain_reloads >= _VAIN_RELOADS)
        )

    def spend(self, move: Move) -> bool:
        """False if the page has had its share."""
        group = self._memory.group(move.group)
        most = _PROMISING_DRY_RELOADS if group.is_lively or not move.is_revealed else _DRY_RELOADS
        if self._thrift.heavy and self._dry >= most:
            return False
        self._dry += 1
        group.vain_reloads += 1
        return True
