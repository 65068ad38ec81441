"""Which moves need not be made on a page: those known from other pages, and those that lead nowhere."""

from collections import Counter, deque
from collections.abc import Container

from jslinks.browser.explore.addresses import section_of
from jslinks.browser.explore.memory import Cost, Entry, Memory
from jslinks.browser.explore.moves import Move
from jslinks.sighting import Sighting

# How many moves in a row may give nothing before their like is left out.
_MINOR_TRIES = 3
_ECHO_TRIES = 4
_ALIKE_TRIES = 10
_GROUP_TRIES = 30
_SEARCH_RESULTS = 10
_CREDIT = 100
_REAL_TRIES = 6
_HEAVY_REAL_TRIES = 2
_HEAVY_RELOADS = 3
_LIVELY_RELOADS = 8

# A gesture this quick costs less than the chance of missing what it does on one page of many.
_CHEAP_MILLISECONDS = 4
_CHEAP_MOVES = 15
# A costly one whose links vary is made less often once it has taken this long for none that is new.
_STALE_MILLISECONDS = 200
_STALE_GROUP_MILLISECONDS = 1000

_LIST_SIZE = 10
_BARREN_CHECK_PAGES = 25
_REFINEMENTS = ("type", "select", "press")
_POINTER_GESTURES = ("click", "dblclick", "contextmenu", "hover")


class Thrift:
    def __init__(self, memory: Memory, url: str, *, heavy: bool) -> None:
        """A `heavy` page is costly to load again, or to lay out."""
        self.section = section_of(url)
        self._heavy = heavy
        self._dry_reloads = 0
        self._is_furthest = memory.note_page(url)
        self.group_sizes: Counter[str] = Counter()
        self._memory = memory
        self._dry: Counter[str] = Counter()
        """For each group and look, the moves on this page since one gave the page a link."""
        self._tried_groups: set[str] = set()
        self._spared_groups: set[str] = set()
        self._cheap: Counter[str] = Counter()

    def note_try(self, move: Move, cost: Cost) -> None:
        self._memory.note_try(move, cost, first_on_page=move.group not in self._tried_groups)
        self._tried_groups.add(move.group)
        if move.parent and "searches" in move.parent.control.traits and not move.is_minor:
            self._memory.group(move.parent.group).results_tried += 1
        self._dry.update((move.group, move.look))

    def note_fruit(self, move: Move, links: list[Sighting]) -> list[str]:
        """A move that gave a link vouches for those that led to it. Returns the groups once held barren."""
        if self._memory.note_links(move, links):
            self._dry_reloads = 0
        revived = []
        for maker in (*move.trail, move):
            group = self._memory.group(maker.group)
            revived += [maker.group] * group.is_barren
            group.credit, group.vain_reloads = _CREDIT, 0
            group.real_tries *= not maker.real
            self._dry[maker.group] = self._dry[maker.look] = 0
        return revived

    def tries_left(self, move: Move) -> int:
        """How many more fruitless moves like this one are worth making on this page."""
        group, dry, parent = self._memory.group(move.group), self._dry, move.parent
        if parent and self._is_costly_search(parent):
            return _SEARCH_RESULTS - self._memory.group(parent.group).results_tried
        if move.is_minor:
            return (_ALIKE_TRIES if group.fruitful else _MINOR_TRIES) - dry[move.group]
        if not (move.is_revealed or move.forced):
            # Of what the page shows at first, everything with a listener of its own is tried.
            return _GROUP_TRIES - (dry[move.group] // 2 if "delegated" in move.control.traits else 0)
        if move.is_echo and not (parent and parent.look == move.look):
            return min(
                _ECHO_TRIES - dry[move.look],
                (_GROUP_TRIES if group.fruitful else _ECHO_TRIES) - dry[move.group],
            )
        return min(_ALIKE_TRIES - dry[move.look], _GROUP_TRIES - dry[move.group])

    def is_worth_a_reload(self, move: Move) -> bool:
        group = self._memory.group(move.group)
        if self._heavy and group.tried and not group.fruitful and (move.is_minor or group.vain_reloads >= 2):
            return False
        if self._heavy and move.forced and group.stale >= _MINOR_TRIES:
            return False
        if group.fruitful:
            return self._memory.stale_looks[move.look] < (_MINOR_TRIES if group.is_lively else 1)
        if not (group.tried or move.is_revealed or move.forced or move.acts or "link" in move.control.traits):
            return move.control.do in ("click", "dblclick")
        return not (move.is_minor or move.forced or move.acts or self._dry[move.group] >= _MINOR_TRIES)

    def affords_reload(self, move: Move) -> bool:
        """A heavy page is loaded again only a few times in a row for nothing."""
        group = self._memory.group(move.group)
        most = _LIVELY_RELOADS if group.is_lively or not move.is_revealed else _HEAVY_RELOADS
        if self._heavy and self._dry_reloads >= most:
            return False
        self._dry_reloads += 1
        group.vain_reloads += 1
        return True

    def is_spent(self, move: Move) -> bool:
        """Whether its like has stopped giving the crawl anything. A new label earns a control a try."""
        group = self._memory.group(move.group)
        if move.control.do in _REFINEMENTS and any(earlier.control.do == "type" for earlier in move.trail):
            return (
                group.tried >= _MINOR_TRIES
            )  # the results for a word of our choosing have no end of variants
        search = next(filter(self._is_costly_search, (move, *move.trail)), None)
        if search and self._memory.group(search.group).results_tried >= _SEARCH_RESULTS:
            return True
        if move.is_minor:
            return group.stale >= (_GROUP_TRIES if group.fruitful else 2 * _MINOR_TRIES)
        if move.control.do == "type" and group.cost.is_high and self._memory.stale_looks[move.look]:
            return True
        if move.forced and self._heavy and group.stale >= _GROUP_TRIES:
            return True
        is_wasteful = self._wasted(move, group.cost, group.stale) >= _STALE_GROUP_MILLISECONDS
        if is_wasteful and self._memory.entry(move):
            return True
        if group.fruitful:
            return (move.is_echo or move.control.do == "type") and self._memory.stale_looks[
                move.look
            ] >= _ALIKE_TRIES
        is_known = move.control.wording in group.wordings
        if move.forced and self._heavy:
            return group.tried >= (_MINOR_TRIES if is_known else _ALIKE_TRIES)
        if move.is_revealed:
            return group.tried >= (_ALIKE_TRIES if is_known else _GROUP_TRIES)
        return group.is_barren and (
            is_known or max(self.group_sizes[move.group], len(group.wordings)) >= _LIST_SIZE
        )

    def _is_costly_search(self, move: Move) -> bool:
        """It has to be made again for each of its results that is pressed."""
        return (
            self._heavy and "searches" in move.control.traits and self._memory.group(move.group).cost.is_high
        )

    def spares(self, move: Move) -> bool:
        """Whether a spent move is left out. One of its group is made now and then, and cheap ones often."""
        if not self.is_spent(move):
            return False
        group = self._memory.group(move.group)
        if move.group not in self._spared_groups:
            self._spared_groups.add(move.group)
            group.spared_pages += 1
            if group.spared_pages % _BARREN_CHECK_PAGES == 0:
                return False
        return not self._is_cheap(move, group.cost)

    def _is_cheap(self, move: Move, cost: Cost) -> bool:
        is_plain = move.control.do in ("click", "hover") and not (
            move.is_revealed or move.forced or move.is_minor
        )
        is_quick = cost.milliseconds < _CHEAP_MILLISECONDS and not cost.laborious
        is_cheap = is_plain and is_quick and bool(move.control.text)
        if not is_cheap or self._cheap[move.group] >= _MINOR_TRIES or self._cheap.total() >= _CHEAP_MOVES:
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
        most = _HEAVY_REAL_TRIES * (control.do == "click") if self._heavy else _REAL_TRIES
        is_suspect = "trusted" in control.traits or self._memory.real_tries[self.section] < most
        if not (group.needs_real or (is_suspect and group.real_tries < _MINOR_TRIES)):
            return False
        self._memory.real_tries[self.section] += not group.needs_real
        return True

    def recall(self, move: Move, on_page: Container[str], wanted: int) -> list[tuple[Move, Entry]] | None:
        """What a move and all that follows from it would give, nearest first, if other pages agree on that.

        `on_page` are the looks that the page has shown, and that are dealt with where they were found.
        Once that is sure, it stops at `wanted` links.
        """
        memory = self._memory
        entry = memory.entry(move)
        if entry is None or not entry.holds_in(self.section):
            return None
        if entry.is_due and not (memory.group(move.group).is_steady and entry.skips < _BARREN_CHECK_PAGES):
            return None
        # What is unknown behind it stops mattering once several searches there gave the crawl nothing.
        is_searched_out = (
            memory.stale_looks[move.look] >= _MINOR_TRIES and move.control.look not in memory.ambiguous
        )
        recalled: list[tuple[Move, Entry]] = []
        queue, names = deque([move]), {memory.name(move)}
        while queue and not (recalled and (is_searched_out or entry.is_whole) and wanted <= 0):
            current = queue.popleft()
            known = memory.entry(current)
            if known is None or not self._is_trusted(current, known):
                if current is move or (not is_searched_out and self._is_promising(current, known)):
                    return None
                continue
            recalled.append((current, known))
            wanted -= len(known.links)
            children = [
                child
                for child in known.children
                if child.look not in on_page or child.look in memory.ambiguous
            ]
            following = [Move(child, move.at, current) for child in children if memory.may_matter(child)]
            for later in (*following, *[current.again(move.at, 0)] * known.again):
                if (name := memory.name(later)) not in names:
                    names.add(name)
                    queue.append(later)
        if len(recalled) == 1 and self._is_cheap(move, entry.cost):
            return None
        entry.skips += 1
        entry.is_whole = True
        return recalled

    def _wasted(self, move: Move, cost: Cost, stale_tries: int) -> float:
        """The milliseconds that a costly move has taken for nothing new. A pager's are never wasted."""
        may_be_pager = self._is_furthest or move.repeat > 0 or move.control.look in self._memory.pagers
        return stale_tries * cost.milliseconds if cost.is_high and not may_be_pager else 0

    def _is_trusted(self, move: Move, entry: Entry) -> bool:
        if entry.is_confirmed or entry.differed:
            wasted = self._wasted(move, entry.cost, self._memory.stale_looks[move.look])
            return entry.is_confirmed or wasted >= _STALE_MILLISECONDS
        group = self._memory.group(move.group)
        is_vouched_for = group.is_steady and not (entry.names_its_page or move.repeat)
        if entry.revealed:
            return not entry.links or is_vouched_for
        return is_vouched_for and (move.forced or group.cost.is_high)

    def _is_promising(self, move: Move, entry: Entry | None) -> bool:
        """Whether a move that is not known for sure is reason enough to make the way to it."""
        if self.is_spent(move) or (self.is_shared(move) and self._memory.name(move) in self._memory.claims):
            return False
        if entry and not entry.links and not entry.children:
            return False
        is_side_issue = move.is_minor or move.is_echo or move.repeat > 0 or entry is not None
        return self._memory.group(move.group).is_lively or not is_side_issue
