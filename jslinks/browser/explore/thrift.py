"""Decides which moves need not be made on a page: those known from other pages, and those that lead nowhere."""

from collections import Counter, deque
from collections.abc import Container
from urllib.parse import urlsplit

from jslinks.browser.explore.memory import CHEAP_MILLISECONDS, Entry, Memory
from jslinks.browser.explore.moves import Move

# How many fruitless moves in a row a group of controls gets on one page.
_MINOR_TRIES = 3
_ECHO_TRIES = 4
_REVEALED_TRIES = 30
_SAME_WORDING_TRIES = 10

_REAL_TRIES = 6
_POINTER_GESTURES = ("click", "dblclick", "contextmenu", "hover")
_CHEAP_MOVES = 30
_LIST_SIZE = 10
_BARREN_CHECK_PAGES = 20


class Thrift:
    def __init__(self, memory: Memory, url: str) -> None:
        folder, _, rest = urlsplit(url).path[1:].partition("/")
        self.section = folder if rest else ""
        self.group_sizes: Counter[str] = Counter()
        self._memory = memory
        self._dry: Counter[str | tuple[str, str]] = Counter()
        self._tried_groups: set[str] = set()
        self._barren_groups: set[str] = set()
        self._cheap_moves = 0

    def note_try(self, move: Move, cost: float) -> None:
        self._memory.note_try(move, cost, first_on_page=move.group not in self._tried_groups)
        self._tried_groups.add(move.group)
        self._dry.update((move.group, (move.group, move.control.wording)))

    def note_fruit(self, move: Move) -> list[str]:
        """A move that gave a link vouches for those that led to it. Returns the groups once held barren."""
        revived = []
        for maker in {maker.group: maker for maker in (*move.trail, move)}.values():
            group = self._memory.group(maker.group)
            revived += [maker.group] * group.is_barren
            group.fruitful = True
            self._dry[maker.group] = self._dry[maker.group, maker.control.wording] = 0
        return revived

    def tries_left(self, move: Move) -> int:
        """How many more fruitless moves like this one are worth making here."""
        if "minor" in move.control.traits and not self._memory.group(move.group).fruitful:
            return _MINOR_TRIES - self._dry[move.group]
        replaces_itself = move.parent and move.parent.control.look == move.control.look
        if move.control.is_echo and not replaces_itself and not self._memory.group(move.group).fruitful:
            return _ECHO_TRIES - self._dry[move.group]
        if move.parent is None and not move.forced and "minor" not in move.control.traits:
            return _REVEALED_TRIES  # everything that the page shows at first is tried
        same_wording = _SAME_WORDING_TRIES - self._dry[move.group, move.control.wording]
        return min(_REVEALED_TRIES - self._dry[move.group], same_wording)

    def is_worth_a_reload(self, move: Move) -> bool:
        group = self._memory.group(move.group)
        return group.fruitful or not (
            "minor" in move.control.traits or move.forced or move.acts or self._dry[move.group] >= 3
        )

    def is_barren(self, move: Move) -> bool:
        """Whether its like gave nothing on other pages. A label of its own earns a control a try."""
        group = self._memory.group(move.group)
        if "minor" in move.control.traits:
            return not group.fruitful and group.tried >= 2 * _MINOR_TRIES
        if move.parent and not group.fruitful:
            return group.tried >= (
                _SAME_WORDING_TRIES if move.control.wording in group.wordings else _REVEALED_TRIES
            )
        in_list = self.group_sizes[move.group] >= _LIST_SIZE
        return group.is_barren and (in_list or move.control.wording in group.wordings)

    def spares(self, move: Move) -> bool:
        """Whether a barren move is left out. One of its group is made now and then, and cheap ones often."""
        if not self.is_barren(move):
            return False
        group = self._memory.group(move.group)
        if move.group not in self._barren_groups:
            self._barren_groups.add(move.group)
            group.skipped_pages += 1
            if group.skipped_pages % _BARREN_CHECK_PAGES == 0:
                return False
        return "minor" in move.control.traits or not self._is_cheap(group.cost)

    def wants_real_input(self, move: Move) -> bool:
        """Whether a move that did nothing is made again with real input, which costs much more."""
        control, group = move.control, self._memory.group(move.group)
        possible = control.do in _POINTER_GESTURES or (control.do, control.value) == ("press", "Enter")
        if move.real or move.forced or move.repeat or not possible or "minor" in control.traits:
            return False
        is_suspect = "trusted" in control.traits or self._memory.real_tries[self.section] < _REAL_TRIES
        if not (group.needs_real or (is_suspect and group.real_tries < _REAL_TRIES // 2)):
            return False
        group.real_tries += 1
        self._memory.real_tries[self.section] += 1
        return True

    def _is_cheap(self, cost: float) -> bool:
        self._cheap_moves += cost < CHEAP_MILLISECONDS
        return cost < CHEAP_MILLISECONDS and self._cheap_moves <= _CHEAP_MOVES

    def recall(self, move: Move, on_page: Container[str]) -> list[tuple[Move, Entry]] | None:
        """What a move and all that follows from it would give, nearest first, if other pages agree on that."""
        entry = self._memory.entries.get(move.name)
        if entry is None or entry.is_due or (move.parent is None and self.section not in entry.sections):
            return None
        recalled: list[tuple[Move, Entry]] = []
        queue, names = deque([move]), {move.name}
        while queue:
            current = queue.popleft()
            known = self._memory.entries.get(current.name)
            vouched = (
                known
                and current.parent
                and not known.differed
                and self._memory.group(current.group).is_steady
            )
            if not (known and (known.is_confirmed or vouched)):
                if current is move or not self.is_barren(current):
                    return None
                continue
            recalled.append((current, known))
            following = [
                Move(child, move.at, current) for child in known.children if child.key not in on_page
            ]
            for later in (*following, *[current.again(move.at, 0)] * known.again):
                if later.name not in names:
                    names.add(later.name)
                    queue.append(later)
        if (
            len(recalled) == 1
            and not move.forced
            and "minor" not in move.control.traits
            and self._is_cheap(entry.cost)
        ):
            return None
        entry.skips += 1
        return recalled
