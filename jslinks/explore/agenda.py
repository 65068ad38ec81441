"""The order of a page's moves: depth first, so that a menu is searched while it is open."""

from collections import deque
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto

from jslinks.explore import tuning
from jslinks.explore.moves import Move, Role


class _Turn(IntEnum):
    """Moves that take away their neighbours, or change what those do, wait for them in this order."""

    BESIDE = auto()
    """It jumps within a pager, or stands beside the control that showed it, as "Previous" does."""
    CHOOSES = auto()
    CLOSES = auto()
    LONG = auto()


class Agenda:
    def __init__(self) -> None:
        self._next: list[Move] = []
        """The last one comes first."""
        self._later: dict[_Turn, deque[Move]] = {turn: deque() for turn in _Turn}
        self._lost: deque[Move] = deque()
        self._suspect: deque[Move] = deque()
        """These two wait until the page is loaded again."""
        self._side_doors: deque[Move] = deque()
        self._searches: list[Move] = []
        self._acting: deque[Move] = deque()

    def __iter__(self) -> Iterator[Move]:
        for moves in (
            self._next,
            *self._later.values(),
            self._lost,
            self._suspect,
            self._side_doors,
            self._searches,
            self._acting,
        ):
            yield from moves

    def add(self, moves: Iterable[Move]) -> None:
        prompt = []
        for move in sorted(moves, key=_promise):
            if move.control.acts and not (move.parent and move.parent.acts):
                self._acting.append(move)
            elif move.searches and not move.by:
                self._searches.append(move)
            elif _is_side_door(move) and "doubtful" not in move.control.traits:
                self._side_doors.append(move)
            elif turn := _turn(move):
                self._later[turn].append(move)
            else:
                prompt.append(move)
        self.put_back(prompt)

    def put_back(self, moves: list[Move]) -> None:
        self._next += reversed(moves)

    def lose(self, move: Move) -> None:
        """A suspect move comes first: its check may spare the others theirs."""
        (self._suspect if move.suspect else self._lost).append(move)

    def pop(self, *, prompt_only: bool) -> Move | None:
        if self._next:
            return self._next.pop()
        waiting = None if prompt_only else next(filter(None, self._later.values()), None)
        return waiting.popleft() if waiting else None

    def pop_lost(self) -> Move | None:
        waiting = self._suspect or self._lost
        return waiting.popleft() if waiting else None

    def revive_beside(self, move: Move) -> None:
        """The way to a lost control from a fresh load brings back its neighbours, and the first controls."""
        waiting = {move, *self._lost, *self._suspect}
        back: list[Move] = []
        for moves in (self._suspect, self._lost):
            for _ in range(len(moves)):
                lost = moves.popleft()
                is_spoiled = lost.suspect and (
                    lost.doubts > tuning.AGREEMENTS or waiting.intersection(lost.suspect[1])
                )
                (back if lost.by in (0, move.by) and not is_spoiled else moves).append(lost)
        self.put_back(back)

    def release_side_doors(self) -> bool:
        """They wait for the main controls, so that they get credit only for what those do not give."""
        return self._release(self._side_doors)

    def pop_searches(self) -> list[Move]:
        """A search waits for the other controls, since it may filter or reword the page for good."""
        searches, self._searches = self._searches, []
        return searches

    def release_acting(self) -> bool:
        """Controls that act come last: the page may show their act as done, though it was held."""
        return self._release(self._acting)

    def _release(self, moves: deque[Move]) -> bool:
        self.put_back(list(moves))
        moves.clear()
        return bool(self._next)


def _turn(move: Move) -> _Turn | None:
    control, parent = move.control, move.parent
    if move.role is Role.REPEAT:
        return _Turn.LONG if move.repeat == tuning.FAIR_REPEATS else None
    if move.search or move.searches or move.role is Role.PAIR:
        return None
    if "closes" in control.traits:
        return _Turn.CLOSES
    outcome = parent.outcome if parent else None
    if parent and outcome and outcome.remains and not outcome.replaced and parent.control.bar == control.bar:
        return _Turn.BESIDE
    if "jumps" in control.traits:
        return _Turn.BESIDE
    # Within a dialog or a step of a wizard a choice cannot wait: the way back to it would be long.
    return _Turn.CHOOSES if "chooses" in control.traits and not move.by else None


def _is_side_door(move: Move) -> bool:
    return move.is_minor and move.role is Role.FIRST and move.control.do not in ("hover", "dblclick")


def _promise(move: Move) -> tuple[bool, ...]:
    """The search box of a dialog comes first, and a repeat after what the last press showed.

    A click begins with a hover, so hovers go before clicks and get the credit for what they show.
    """
    control = move.control
    return (
        move.role is Role.REPEAT,
        not move.searches,
        "chooses" in control.traits,
        _is_side_door(move),
        "opens" not in control.traits,
        control.do != "hover",
    )
