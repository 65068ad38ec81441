"""The edges of a page's graph, and the steps that they make."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby

from jslinks.explore import tuning
from jslinks.explore.tab import RESIZE, Control, Outcome
from jslinks.model.record import Step
from jslinks.model.sighting import Sighting

_LONGEST_RUN = 20


class Role(StrEnum):
    """Why a control is worked."""

    FIRST = "first"
    REPEAT = "repeat"
    """The same control again, as with a pager."""
    ECHO = "echo"
    """Another move has drawn it anew, and it may do something else there."""
    PAIR = "pair"
    """After a control of another bar that draws into the same place, as with two filters."""
    HIDDEN = "hidden"
    """It never showed."""
    PREFACE = "preface"
    """It clears the way to all others, as declining a consent wall does."""


@dataclass(eq=False, slots=True)
class Move:
    number: int
    control: Control
    way: tuple["Move", ...] = ()
    """The moves that lead to it from a fresh load."""
    role: Role = Role.FIRST
    by: int = 0
    """The number of the move that drew the control; 0 for the load."""
    repeat: int = 0
    outcome: Outcome | None = None
    learned: bool = False
    """Its outcome was taken from other pages."""
    paid: bool = False
    """It, or a move that follows from it, gave a link."""
    is_barren: bool = False
    """It has led to no link on pages like this one, whatever the rest of its group does."""
    real: bool = False
    suspect: tuple[Outcome, list["Move"]] | None = None
    """What it gave while these earlier moves may have had a part in that. It is made again without them."""
    doubts: int = 0
    """How often it has been suspect."""
    acts: str = field(init=False)
    narrow: bool = field(init=False)
    search: "Move | None" = field(init=False)
    """The move on its way that typed into a search box."""
    name: str = field(init=False)
    """The same for this move on every page."""

    def __post_init__(self) -> None:
        control, parent = self.control, self.parent
        self.acts = control.acts or (parent.acts if parent else "")
        self.narrow = control.do == RESIZE or bool(parent and parent.narrow)
        self.search = parent and (parent.search or (parent if parent.searches else None))
        has_context = parent and self.role in (Role.REPEAT, Role.ECHO, Role.PAIR)
        self.name = str(hash((parent.name, control.key))) if parent and has_context else control.key

    def __str__(self) -> str:
        control = self.control
        manner = " ".join([self.role, *sorted(control.traits), *(["real"] if self.real else [])])
        gesture = f"{control.do} {control.value} {control.text!r}"
        return f"{'>' * min(len(self.way), 9)}{gesture} [{manner}] {control.group}"

    @property
    def parent(self) -> "Move | None":
        return self.way[-1] if self.way else None

    @property
    def forced(self) -> bool:
        return "hidden" in self.control.traits

    @property
    def searches(self) -> bool:
        return "searches" in self.control.traits

    @property
    def is_minor(self) -> bool:
        return "minor" in self.control.traits

    @property
    def is_reachable(self) -> bool:
        """Whether steps are known that would let a person make it."""
        return all(made.outcome is None or made.outcome.before is not None for made in (*self.way, self))

    @property
    def dry_repeats(self) -> int:
        """How many presses in a row, just before this one, led to no link."""
        run = reversed(self.way[len(self.way) - self.repeat :])
        return next((count for count, earlier in enumerate(run) if earlier.paid), self.repeat)


def step(do: str, value: str, on: str, text: str) -> Step:
    return Step(do=do, on=on, text=text, value=value) if value else Step(do=do, on=on, text=text)


def _own_steps(move: Move) -> list[Step]:
    control, outcome = move.control, move.outcome or Outcome()
    do = "hover" if control.do == "leave" else control.do
    own = step(do, outcome.position or control.value, control.on, control.text)
    return [*(outcome.before or ()), own, *outcome.after]


def steps_of(moves: Iterable[Move]) -> list[Step]:
    """A long run of one gesture is one step, with `times`."""
    steps: list[Step] = []
    every = (own for move in moves for own in _own_steps(move))
    for _, same in groupby(every, lambda own: (own["do"], own["on"])):
        run = list(same)
        steps += run if len(run) <= _LONGEST_RUN else [{**run[-1], "times": len(run)}]
    return steps


def repeats_typing(move: Move, link: Sighting, outcome: Outcome) -> bool:
    """Whether a link only holds what was typed: as a record's name, or as the page's own changed address."""
    typed = [made.control for made in (*move.way[-tuning.SHORT_WAY :], move) if made.control.do == "type"]
    path, _, query = link.url.partition("?")
    is_own_address = link.kind == "page" and not outcome.left and link.element is None
    if move.control.do == "type" and is_own_address and f"={move.control.value}&" in f"{query}&":
        return True
    return any(
        field.value in path.split("/")
        for field in typed
        if field.value.isalpha() and "searches" not in field.traits
    )
