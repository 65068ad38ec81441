"""What has been done since a page was loaded, for moves whose result depends on more than their trail."""

from typing import NamedTuple

from jslinks.browser.explore.moves import Move

_LONGEST = 300


class _Redraw(NamedTuple):
    move: Move
    region: int
    """The part of the page that it drew anew."""
    bar: int
    """The element that holds its control."""


class History:
    """Tabs of one bar replace one another. A pager, or a filter in another bar, marks what follows."""

    def __init__(self) -> None:
        self._redraws: list[_Redraw] = []
        self._pagers: set[str] = set()

    def clear(self) -> None:
        self._redraws.clear()

    def note(self, move: Move, region: int, bar: int, *, is_new_view: bool) -> None:
        if region and len(self._redraws) < _LONGEST:
            self._redraws.append(_Redraw(move, region, bar))
            if move.repeat and is_new_view:
                self._pagers.add(move.control.key)

    def way_to(self, move: Move) -> list[Move]:
        """The moves, in order, that give what this one has just given."""
        way = [*move.trail, move]
        if not self._redraws or (own := self._redraws[-1]).move is not move:
            return way
        same_region = [
            earlier
            for earlier in self._redraws
            if earlier.region == own.region and earlier.move.at == move.at
        ]
        last_of_bar = {earlier.bar: earlier.move for earlier in same_region}
        lingering = [
            earlier.move
            for earlier in same_region
            if earlier.move in way
            or earlier.move.control.key in self._pagers
            or last_of_bar[earlier.bar] is earlier.move
        ]
        return list(dict.fromkeys(needed for made in lingering for needed in (*made.trail, made)))
