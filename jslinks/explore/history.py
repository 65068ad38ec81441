"""What has been done since the page was loaded, for moves whose outcome may depend on more than their way.

Loading the page before every move would be exact, and too dear. So a move is suspect only where it
puts content in the same place as an earlier one, or takes over a parameter from an earlier link.
Whatever follows a search is suspect too.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from jslinks.explore import tuning
from jslinks.explore.moves import Move, Role
from jslinks.explore.tab import Outcome
from jslinks.policy.families.addresses import address_of

_ANY = ""


class Influences:
    """Which groups of a site's controls are known to have no part in what others give."""

    def __init__(self) -> None:
        self._agreements: Counter[tuple[str, str]] = Counter()
        self._known: set[tuple[str, str]] = set()

    def note(self, earlier: Move, later: Move, *, mattered: bool) -> None:
        for pair in _pairs(earlier, later):
            self._agreements[pair] += 1
            if mattered:
                self._known.add(pair)

    def is_ruled_out(self, earlier: Move, later: Move) -> bool:
        return any(
            pair not in self._known and self._agreements[pair] >= tuning.AGREEMENTS
            for pair in _pairs(earlier, later)
        )


def _pairs(earlier: Move, later: Move) -> list[tuple[str, str]]:
    return [(earlier.control.group, later.control.group), (earlier.control.group, _ANY)]


@dataclass(slots=True)
class _Trace:
    move: Move
    places: set[Hashable]
    """Regions of the page, and parameters."""
    undone: bool = False


class History:
    def __init__(self, url: str, influences: Influences) -> None:
        self.related_bars: set[tuple[str, str]] = set()
        """Bars whose controls draw into the same place."""
        self.is_fresh = True
        """No move has changed the page."""
        self._own_parameters = _parameters(url)
        self._influences = influences
        self._traces: dict[Move, _Trace] = {}
        self._by_place: dict[Hashable, dict[Move, None]] = {}
        self._spoilers: dict[Move, None] = {}
        """Moves that may bear on any other: searches, and routes that could not be left."""
        self._stateful: set[str] = set()
        """The keys of controls that showed something else when they were pressed again."""

    def clear(self) -> None:
        self._traces.clear()
        self._by_place.clear()
        self._spoilers.clear()
        self.is_fresh = True

    def undo(self, move: Move) -> None:
        if trace := self._traces.get(move):
            trace.undone = True

    def add(self, move: Move, outcome: Outcome) -> None:
        if move.role is Role.REPEAT and (before := move.way[-1].outcome) and before.drawn != outcome.drawn:
            self._stateful.add(move.control.key)
        if outcome.spoiled or (move.searches and (outcome.view or outcome.links)):
            self._spoilers[move] = None
        self.is_fresh &= not outcome.view
        if not (places := self._places(outcome)):
            return
        self._traces.pop(move, None)
        self._traces[move] = _Trace(move, places)
        for place in places:
            moves = self._by_place.setdefault(place, {})
            for earlier in [earlier for earlier in moves if self._supersedes(move, earlier)]:
                del moves[earlier]
            moves[move] = None

    def lingering(self, move: Move, outcome: Outcome, *, has_new_link: bool) -> list[Move]:
        """The earlier moves, not on its way, that may have had a part in this outcome."""
        sharing = {earlier for place in self._places(outcome) for earlier in self._by_place.get(place, ())}
        sharing -= {move, *move.way} if sharing else set()
        found = []
        for trace in (trace for trace in self._traces.values() if trace.move in sharing) if sharing else ():
            earlier = trace.move
            if earlier.way == move.way and earlier.control.bar != move.control.bar and outcome.regions:
                self.related_bars.add((earlier.control.bar, move.control.bar))
            replaced = any(self._supersedes(made, earlier) for made in (*move.way, move))
            if not (trace.undone or replaced):
                found.append(earlier)
        if has_new_link and not (move.search or outcome.spoiled or move.searches):
            found += self._spoilers
        return [earlier for earlier in found if not self._influences.is_ruled_out(earlier, move)]

    def _supersedes(self, move: Move, earlier: Move) -> bool:
        """Alternatives in one bar, such as tabs, each replace what the last one showed.

        A second press of one control, come to by another way, may add to what the first showed.
        """
        one, other = move.control, earlier.control
        is_beside = (one.bar, one.group) == (other.bar, other.group)
        if earlier.outcome and earlier.outcome.left:
            return is_beside or one.key == other.key
        if one.key == other.key:
            return one.key not in self._stateful and (earlier in move.way or move in earlier.way)
        return is_beside and self._stateful.isdisjoint((one.key, other.key))

    def _places(self, outcome: Outcome) -> set[Hashable]:
        urls = (link.url for link in outcome.links if link.kind == "page") if outcome.left else ()
        parameters = {parameter for url in urls for parameter in _parameters(url)} - self._own_parameters
        return {*outcome.regions, *parameters}


def _parameters(url: str) -> set[tuple[str, str]]:
    return {(part.key, part.value) for part in address_of(url).parameters} if "?" in url else set()


def way_through(earlier: Iterable[Move], move: Move) -> list[Move] | None:
    """The moves by which a person would do the same; None if one of them cannot be followed."""
    way = list(dict.fromkeys(needed for made in (*earlier, move) for needed in (*made.way, made)))
    ends = (made.acts or made.searches or (made.outcome and made.outcome.left) for made in earlier)
    return None if any(ends) else way
