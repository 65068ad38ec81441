"""Which moves are not worth making, because their like has led nowhere."""

from collections import Counter

from jslinks.browser.explore.addresses import section_of
from jslinks.browser.explore.memory import Cost, Memory
from jslinks.browser.explore.moves import RESIZE, Move

# How many moves in a row may give nothing before their like is left out.
MINOR_TRIES = 3
_ECHO_TRIES = 4
_ALIKE_TRIES = 10
_GROUP_TRIES = 30
_SEARCH_RESULTS = 10
_FLOOD = 100
_CREDIT = 100
_REAL_TRIES = 6
_HEAVY_REAL_TRIES = 2
_HEAVY_RESIZES = 2

# A gesture this quick costs less than the chance of missing what it does on one page of many.
_CHEAP_MILLISECONDS = 4
_CHEAP_MOVES = 15
# Costly ones that were made before are left out once they have taken this long for no link that is new.
_STALE_GROUP_MILLISECONDS = 1000

_LIST_SIZE = 10
CHECK_PAGES = 25
_REFINEMENTS = ("type", "select", "press")
_POINTER_GESTURES = ("click", "dblclick", "contextmenu", "hover")


class Thrift:
    def __init__(self, memory: Memory, url: str, *, heavy: bool) -> None:
        """A `heavy` page is costly to load again, or to lay out."""
        self.section = section_of(url)
        self.heavy = heavy
        self._is_furthest = memory.note_page(url)
        self.group_sizes: Counter[str] = Counter()
        self._memory = memory
        self.dry: Counter[str] = Counter()
        """For each group and look, the moves on this page since one gave the page a link."""
        self._tried_groups: set[str] = set()
        self._spared_groups: set[str] = set()
        self._cheap: Counter[str] = Counter()

    def note_try(self, move: Move, cost: Cost, shown: int) -> None:
        """`shown`: how many controls it brought."""
        self._memory.group(move.group).floods |= "searches" in move.control.traits and shown >= _FLOOD
        self._memory.note_try(move, cost, first_on_page=move.group not in self._tried_groups)
        self._tried_groups.add(move.group)
        if move.parent and "searches" in move.parent.control.traits and not move.is_minor:
            self._memory.group(move.parent.group).results_tried += 1
        self.dry.update((move.group, move.look))

    def note_fruit(self, move: Move) -> list[str]:
        """A move that gave a link vouches for those that led to it. Returns the groups once held barren."""
        revived = []
        for maker in (*move.trail, move):
            group = self._memory.group(maker.group)
            revived += [maker.group] * group.is_barren
            group.credit, group.vain_reloads = _CREDIT, 0
            group.real_tries *= not maker.real
            self.dry[maker.group] = self.dry[maker.look] = 0
        return revived

    def tries_left(self, move: Move) -> int:
        """How many more fruitless moves like this one are worth making on this page."""
        group, dry, parent = self._memory.group(move.group), self.dry, move.parent
        if parent and self.heavy and (search := self._memory.group(parent.group)).floods:
            return _SEARCH_RESULTS - search.results_tried
        if move.is_minor:
            return (_ALIKE_TRIES if group.fruitful else MINOR_TRIES) - dry[move.group]
        if not (move.is_revealed or move.forced):
            # Of what the page shows at first, everything with a listener of its own is tried.
            return _GROUP_TRIES - (dry[move.group] // 2 if "delegated" in move.control.traits else 0)
        if move.is_echo and not (parent and parent.look == move.look):
            return min(
                _ECHO_TRIES - dry[move.look],
                (_GROUP_TRIES if group.fruitful else _ECHO_TRIES) - dry[move.group],
            )
        return min(_ALIKE_TRIES - dry[move.look], _GROUP_TRIES - dry[move.group])

    def is_spent(self, move: Move) -> bool:
        """Whether its like has stopped giving the crawl anything. A new label earns a control a try."""
        group, stale = self._memory.group(move.group), self._memory.stale_looks[move.look]
        if move.control.do in _REFINEMENTS and any(earlier.control.do == "type" for earlier in move.trail):
            # The results for a word of our choosing have no end of variants.
            return group.tried >= MINOR_TRIES
        if self._is_searched_out(move):
            return True
        if move.is_minor:
            return group.stale >= (_GROUP_TRIES if group.fruitful else 2 * MINOR_TRIES)
        if self._is_too_costly(move):
            return True
        if group.fruitful:
            return (move.is_echo or move.control.do == "type") and stale >= _ALIKE_TRIES
        is_known = move.control.wording in group.wordings
        if move.control.do == RESIZE and self.heavy:
            return group.tried >= _HEAVY_RESIZES
        if move.forced and self.heavy:
            return group.tried >= (MINOR_TRIES if is_known else _ALIKE_TRIES)
        if move.is_revealed:
            return group.tried >= (_ALIKE_TRIES if is_known else _GROUP_TRIES)
        is_list = max(self.group_sizes[move.group], len(group.wordings)) >= _LIST_SIZE
        return group.is_barren and (is_known or is_list)

    def _is_searched_out(self, move: Move) -> bool:
        """A search with a flood of results has to be made again for each one that is pressed."""
        groups = (self._memory.group(made.group) for made in (move, *move.trail))
        return self.heavy and any(group.floods and group.results_tried >= _SEARCH_RESULTS for group in groups)

    def _is_too_costly(self, move: Move) -> bool:
        group, entry = self._memory.group(move.group), self._memory.entry(move)
        if move.forced and self.heavy and group.stale >= _GROUP_TRIES:
            return True
        # Time differs from run to run, so it only decides on moves whose links the crawl has had.
        if entry is None or not entry.holds_in(self.section):
            return False
        if move.control.do == "type" and group.cost.is_high and self._memory.stale_looks[move.look]:
            return True
        return self.wasted(move, group.cost, group.stale) >= _STALE_GROUP_MILLISECONDS

    def spares(self, move: Move) -> bool:
        """Whether a spent move is left out. One of its group is made now and then, and cheap ones often."""
        if not self.is_spent(move):
            return False
        group = self._memory.group(move.group)
        if move.group not in self._spared_groups:
            self._spared_groups.add(move.group)
            group.spared_pages += 1
            if group.spared_pages % CHECK_PAGES == 0:
                return False
        return not self.is_cheap(move, group.cost)

    def is_cheap(self, move: Move, cost: Cost) -> bool:
        is_plain = move.control.do in ("click", "hover") and not (
            move.is_revealed or move.forced or move.is_minor
        )
        is_quick = cost.milliseconds < _CHEAP_MILLISECONDS and not cost.laborious
        is_cheap = is_plain and is_quick and bool(move.control.text)
        if not is_cheap or self._cheap[move.group] >= MINOR_TRIES or self._cheap.total() >= _CHEAP_MOVES:
            return False
        self._cheap[move.group] += 1
        return True

    def is_shared(self, move: Move) -> bool:
        """Pages that are explored at once share out a large tree."""
        return move.is_revealed and self._memory.group(move.group).is_steady

    def is_being_learned(self, move: Move) -> bool:
        """Whether one more page's result may spare the others the move."""
        entry = self._memory.entry(move)
        return entry is None or not (entry.differed or entry.is_confirmed)

    def wants_real_input(self, move: Move) -> bool:
        """Whether a move that did nothing is made again with real input, which costs much more."""
        control, group = move.control, self._memory.group(move.group)
        possible = control.do in _POINTER_GESTURES or (control.do, control.value) == ("press", "Enter")
        if move.real or move.forced or move.repeat or move.is_minor or not possible:
            return False
        most = _HEAVY_REAL_TRIES * (control.do == "click") if self.heavy else _REAL_TRIES
        is_suspect = "trusted" in control.traits or self._memory.real_tries[self.section] < most
        if not (group.needs_real or (is_suspect and group.real_tries < MINOR_TRIES)):
            return False
        self._memory.real_tries[self.section] += not group.needs_real
        return True

    def wasted(self, move: Move, cost: Cost, stale_tries: int) -> float:
        """The milliseconds that a costly move has taken for nothing new. A pager's are never wasted."""
        may_be_pager = self._is_furthest or move.repeat > 0 or move.control.look in self._memory.pagers
        return stale_tries * cost.milliseconds if cost.is_high and not may_be_pager else 0
