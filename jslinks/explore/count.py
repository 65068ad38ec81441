"""What became of each of a page's controls."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum, auto

from jslinks.explore.moves import Move
from jslinks.explore.tab import RESIZE
from jslinks.model.record import Controls


class _Status(IntEnum):
    SKIPPED = auto()
    LEARNED = auto()
    TRIED = auto()


class Count:
    """A control may have several moves. One that is pressed outweighs one that is learned."""

    def __init__(self) -> None:
        self._statuses: dict[str, _Status] = {}

    def note_made(self, move: Move) -> None:
        status, key = _Status.LEARNED if move.learned else _Status.TRIED, move.control.key
        self._statuses[key] = max(status, self._statuses.get(key, status))

    def note_skipped(self, move: Move) -> None:
        self._statuses[move.control.key] = _Status.SKIPPED

    def total(self, waiting: Iterable[Move]) -> Controls:
        statuses = dict.fromkeys((move.control.key for move in waiting), _Status.SKIPPED) | self._statuses
        # The window is no control, but a page that was not narrowed has left something out.
        counts = Counter(
            status for key, status in statuses.items() if key != RESIZE or status is _Status.SKIPPED
        )
        tried, learned, skipped = counts[_Status.TRIED], counts[_Status.LEARNED], counts[_Status.SKIPPED]
        return Controls(found=counts.total(), tried=tried, learned=learned, skipped=skipped)
