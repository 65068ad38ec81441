"""The order of a page's moves: depth first, so that a menu is searched while it is open."""

import re
from collections import deque
from enum import IntEnum, auto
from hashlib import sha1

from jslinks.browser.explore.addresses import section_of
from jslinks.browser.explore.moves import RESIZE, Control, Move
from jslinks.policy.controls import control_acts

_UNDOES = re.compile(
    r"^\W*(close|cancel|dismiss|back|prev(ious)?|first|last|reset|clear)\b|previous page|^[×✕✖x«‹<←]+$", re.I
)
_NUMBER = re.compile(r"[\d ]+")


class Turn(IntEnum):
    """Controls that take away their neighbours, or change what those do, wait for them in this order."""

    JUMPS = auto()
    DEFERRED = auto()
    CHOOSES = auto()
    UNDOES = auto()
    ACTS = auto()


class Agenda:
    """When nothing is left the window is narrowed; last of all, controls that never showed are worked."""

    def __init__(self, home: str, first: Move | None, *, responsive: bool) -> None:
        self.next: list[Move] = []
        """The last one comes first."""
        self._later: dict[Turn, deque[Move]] = {turn: deque() for turn in Turn}
        self._lost: dict[Move | None, deque[Move]] = {}
        """Out of reach until the page is loaded again, by what revealed them. None: the page's first."""
        self._back: list[Move] = []
        self.hidden: dict[str, Move] = {}
        self.load = 0
        """How often the page has been loaded again."""
        self._home, self._first = home, first
        self._responsive = responsive
        self._has_narrowed = False

    def add(self, moves: list[Move], *, deferred: bool = False) -> None:
        prompt = []
        for move in sorted(moves, key=_promise):
            if (turn := _turn(move) or (Turn.DEFERRED if deferred and not move.is_search else None)) is None:
                prompt.append(move)
            else:
                self._later[turn].append(move)
        self.put_back(prompt)

    def put_back(self, moves: list[Move]) -> None:
        self.next += reversed(moves)

    def refill(self) -> bool:
        """Find something to do next, short of loading the page again."""
        while not self.next:
            if self._back:
                self.put_back(self._back)
                self._back = []
            elif None in self._lost:
                return False
            elif waiting := next(filter(None, self._later.values()), None):
                self.next.append(waiting.popleft())
            elif not self._has_narrowed:
                self._has_narrowed = True
                self.next += [self._narrowing()] * bool(self.hidden or self._responsive)
            elif self.hidden:
                self.put_back([_forced(move) for move in self.hidden.values() if not move.is_minor])
                self.hidden.clear()
            else:
                return False
        return True

    @property
    def has_lost(self) -> bool:
        return bool(self._lost)

    def lose(self, move: Move) -> None:
        self._lost.setdefault(move.parent if move.is_revealed else None, deque()).append(move)

    def note_reload(self, replayed: Move) -> None:
        """A reload brings back the page's first controls, and the replayed move's neighbours."""
        self.load += 1
        for revealer in (None, replayed.parent):
            self._back += self._lost.pop(revealer, ())

    def pop_lost(self) -> Move:
        """What the page shows at first is worth a reload sooner than anything deeper."""
        revealer = None if None in self._lost else next(iter(self._lost))
        move = self._lost[revealer].popleft()
        if not self._lost[revealer]:
            del self._lost[revealer]
        return move

    def _narrowing(self) -> Move:
        """Pages that hide the same kinds of control are likely to show the same on a narrow screen."""
        name = sha1(str(sorted({move.group for move in self.hidden.values()})).encode()).hexdigest()[:12]
        return Move(
            Control(name, name, RESIZE + section_of(self._home), RESIZE, "390x844", "html", "", frozenset()),
            self._home,
            self._first,
        )


def _turn(move: Move) -> Turn | None:
    control = move.control
    if control.acts:
        return Turn.ACTS
    if move.repeat or move.is_search:
        return None
    if "closes" in control.traits or _UNDOES.search(control.text):
        return Turn.UNDOES
    if _NUMBER.fullmatch(control.text):
        return Turn.JUMPS
    # Within a dialog or a step of a wizard a choice cannot wait: the way back to it would be long.
    return Turn.CHOOSES if "chooses" in control.traits and not move.is_revealed else None


def _promise(move: Move) -> tuple[bool, ...]:
    """A search comes first, while nothing has changed what it finds.

    A click begins with a hover, so hovers go before clicks and get the credit for what they show.
    """
    control = move.control
    is_side_door = move.is_minor and control.do not in ("hover", "dblclick")
    return (
        not move.is_search,
        "chooses" in control.traits,
        is_side_door,
        "opens" not in control.traits,
        control.do != "hover",
    )


def _forced(move: Move) -> Move:
    move.forced = True
    # What a hidden dialog would have asked is not known.
    move.acts = move.acts or control_acts({"label": move.control.text, "forced": True})
    return move
