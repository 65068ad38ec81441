"""Controls, and the ways to them."""

import re
from dataclasses import dataclass, field
from itertools import groupby, starmap
from typing import Any, NamedTuple, Self

from jslinks.browser.cdp import Message
from jslinks.model.record import Step
from jslinks.policy.controls import control_acts

RESIZE = "resize"

_LONGEST_RUN = 20
_DIGITS = re.compile(r"\d+")


class Control(NamedTuple):
    """One gesture on one element, as js/controls.js describes it."""

    key: str
    look: str
    group: str
    do: str
    value: str
    on: str
    text: str
    traits: frozenset[str]
    acts: str = ""

    @classmethod
    def of(cls, description: list[Any]) -> Self:
        *fields, cues, traits = description
        return cls._make((*fields, frozenset(traits), control_acts(cues)))

    @property
    def is_out_of_sight(self) -> bool:
        """Not even a hover shows it. One that a hover shows cannot wait for the end: its row may be gone."""
        return "hidden" in self.traits and "hoverable" not in self.traits

    @property
    def wording(self) -> str:
        """Its label, less the numbers that tell it from others of the same meaning."""
        return _DIGITS.sub("", self.text)


def step(do: str, value: str, on: str, text: str) -> Step:
    return Step(do=do, on=on, text=text, value=value) if value else Step(do=do, on=on, text=text)


@dataclass
class Allowance:
    """How many more moves may be made within a route, which is also explored as a page of its own."""

    left: int


@dataclass(eq=False)
class Move:
    control: Control
    at: str
    """The route on which the control was found."""
    parent: "Move | None" = None
    """The move that revealed the control, or the previous use of the same control."""
    repeat: int = 0
    dry: int = 0
    """How many moves in a row, up to this one, gave no link."""
    allowance: Allowance | None = None
    forced: bool = False
    """The control never showed, and is worked all the same."""
    is_needed: bool = False
    """It has been weighed, and is to be made."""
    is_preface: bool = False
    """It clears the way to all the others, as declining a consent wall does."""
    unreachable: bool = False
    """No steps are known that would let a person make it."""
    real: bool = False
    """Made with real input."""
    was_missed: bool = False
    """The control has been out of reach."""
    own_steps: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        control, parent = self.control, self.parent
        self.own_steps = self.own_steps or [step(control.do, control.value, control.on, control.text)]
        self.forced |= "hoverable" in control.traits
        self.acts: str = control.acts or (parent.acts if parent else "")
        self.narrow: bool = control.do == RESIZE or bool(parent and parent.narrow)
        self.is_search: bool = (
            parent.is_search if parent and self.is_revealed else "searches" in control.traits
        )
        """It types into a search box that the page shows at first, or follows from that."""

    def __str__(self) -> str:
        control = self.control
        manner = [name for name in ("real", "forced", "acts", "repeat", "allowance") if getattr(self, name)]
        gesture = f"{control.do} {control.value} {control.text!r} {control.key}"
        return f"{self.at} {'>' * len(self.trail)}{gesture} {manner or ''}"

    @property
    def setting(self) -> tuple[bool, bool]:
        """Moves are sent together only if the page is in the same setting for them."""
        return self.narrow, self.is_search

    @property
    def group(self) -> str:
        return self.control.group + "*" * bool(self.repeat)

    @property
    def look(self) -> str:
        return self.control.look + "*" * bool(self.repeat)

    @property
    def is_minor(self) -> bool:
        return "minor" in self.control.traits

    @property
    def is_echo(self) -> bool:
        """It was drawn anew in the place of a look-alike, and may or may not do something else."""
        return "echo" in self.control.traits

    @property
    def is_revealed(self) -> bool:
        return self.parent is not None and not self.parent.is_preface

    @property
    def trail(self) -> list["Move"]:
        """The moves that lead to this one from a fresh load."""
        trail, move = [], self.parent
        while move:
            trail.append(move)
            move = move.parent
        return trail[::-1]

    @property
    def steps(self) -> list[Step]:
        return steps_of([*self.trail, self])

    @property
    def target(self) -> Message:
        key = RESIZE if self.control.do == RESIZE else self.control.key
        return {"key": key, "look": self.control.look, "at": self.at, "repeat": self.repeat}

    def take_steps(self, outcome: Message) -> None:
        """Complete its steps with what the agent had to do before and after the gesture itself."""
        control, hovers = self.control, outcome.get("before", ())
        own = step(control.do, outcome.get("position") or control.value, control.on, control.text)
        self.own_steps = [*starmap(step, hovers or ()), own, *starmap(step, outcome.get("after", ()))]
        self.unreachable = hovers is None or bool(self.parent and self.parent.unreachable)

    def again(self, at: str, dry: int) -> "Move":
        return Move(self.control, at, self, self.repeat + 1, dry, self.allowance, real=self.real)


def steps_of(moves: list[Move]) -> list[Step]:
    """A long run of one gesture is one step, with `times`."""
    steps: list[Step] = []
    every = (own for move in moves for own in move.own_steps)
    for _, same in groupby(every, lambda own: (own["do"], own["on"])):
        run = list(same)
        steps += run if len(run) <= _LONGEST_RUN else [{**run[-1], "times": len(run)}]
    return steps
