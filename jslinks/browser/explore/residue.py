"""State that earlier moves have left in a page, and that would get into links whose steps do not make it."""

from jslinks.browser.explore.addresses import parameters_of
from jslinks.browser.explore.memory import Memory
from jslinks.browser.explore.moves import Move
from jslinks.model.sighting import Sighting


class Residue:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._has_searched = False
        self._parameters: set[str] = set()
        """Those that the page was about to leave with. It has been kept here, and may remember them."""
        self._doubts: dict[Move, set[str]] = {}

    def clear(self) -> None:
        self._has_searched = False
        self._parameters.clear()

    def bears_on(self, move: Move) -> bool:
        """Whether the page must be loaded again before the move."""
        is_doubted = not self._parameters.isdisjoint(self._doubts.get(move, ()))
        is_searched = self._has_searched and not move.is_search
        return is_searched or (is_doubted and not self._memory.group(move.group).is_unmixed)

    def doubts(self, move: Move, links: list[Sighting], *, left: bool, showed: bool) -> bool:
        """Takes in what a move did. True if it should be made again, as its links may be mixed."""
        self._has_searched |= move.is_search and showed
        if not left:
            return False
        group = self._memory.group(move.group)
        pages = (link.url for link in links if link.kind == "page")
        parameters = {part for url in pages for part in parameters_of(url)} - {*parameters_of(move.at)}
        shared = parameters & self._parameters
        self._parameters |= parameters
        if move in self._doubts:
            group.is_unmixed |= not shared and self._doubts[move] <= parameters
        elif shared and not group.is_unmixed:
            self._doubts[move] = shared
            return True
        return False
