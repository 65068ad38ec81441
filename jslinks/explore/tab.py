"""What the explorer needs of a page, whether a browser shows it or a test simulates it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from jslinks.explore import tuning
from jslinks.model.record import FoundBy, Step
from jslinks.model.sighting import Sighting

RESIZE = "resize"
"""The gesture, and the key, of the control that narrows the window."""
NOT_FIRST = -1
"""As `Target.by`: the control is worked only straight after the step before it."""


class Control(NamedTuple):
    """One gesture on one element."""

    key: str
    """Its handler, structure, label and row. It is the same on every load and page, by whichever way."""
    signature: str
    """The same, less the row."""
    group: str
    """Its handler and structure."""
    do: str
    value: str = ""
    on: str = ""
    text: str = ""
    traits: frozenset[str] = frozenset()
    """See `describe` in browser/js/traits.js."""
    bar: str = ""
    """The element that holds it and its alternatives."""
    row: str = ""
    """A digest of the words beside it."""
    acts: str = ""
    """Why it may change the site, if it may."""


class LoadedPage(NamedTuple):
    """A page that has loaded."""

    url: str
    controls: Sequence[Control]
    inputs: Mapping[str, str]
    """A digest of each value that the page hands to its scripts, by the place that holds it."""
    work: int = 0
    """What the load took."""
    responsive: bool = False
    section: str = ""
    """The folder of its first script. Copies of a template, as for each version, differ in it."""
    has_news: bool = False
    """It links to a page that no page before it did."""

    @property
    def is_large(self) -> bool:
        return self.work > tuning.CHEAP_LOAD


class Target(NamedTuple):
    move: int
    key: str
    signature: str
    by: int | None
    """The move that must have drawn the control, where the same key may stand for something else."""
    repeat: int
    """How often in a row it has been worked before."""


class GestureOrder(NamedTuple):
    way: Sequence[Target]
    """The last is to be worked. As many of the others are worked first as it takes to reach it."""
    do: str
    direct: bool
    """It is not worth the way, if it is out of reach."""
    forced: bool
    """Work it even though it is hidden."""
    acts: bool
    """Let no request out."""
    narrow: bool
    real: bool
    """Use real input."""
    familiar: bool
    """Its like has been worked before."""
    pause: bool
    """End the batch if the control changes the page and can be worked again."""


@dataclass(frozen=True, slots=True)
class Outcome:
    work: int = 1
    missing: bool = False
    """The control was out of reach."""
    replayed: Sequence[tuple[int, Sequence[int]]] = ()
    """The moves that were made again on the way, each with its `regions`."""
    undone: Sequence[int] = ()
    """The moves whose choice was taken back on the way."""
    links: Sequence[Sighting] = ()
    controls: Sequence[Control] = ()
    """Those that came into reach or were drawn anew, and new ones that are hidden."""
    ids: Sequence[str] = ()
    """Those of the elements that it drew, which a fragment can point to."""
    flood: bool = False
    """It drew many known controls anew, as sorting a table does."""
    left: bool = False
    """It would have left the page, or moved to another route."""
    spoiled: bool = False
    """Some of that route still shows."""
    view: str = ""
    """A digest of all that changed; empty if nothing did."""
    drawn: str = ""
    """A digest of the content that it added; empty if it added none."""
    regions: Sequence[int] = ()
    """The elements that it put content into, numbered for this load."""
    folded: bool = False
    """It only took content away."""
    remains: bool = False
    """The control can be worked again."""
    replaced: bool = False
    """It is a new element that looks the same."""
    anchor: str = ""
    """The URL of a link whose fragment names no element, and whose click the page kept to itself."""
    position: str = ""
    """Where a scroll stopped; empty if it did not move."""
    before: Sequence[Step] | None = ()
    """The hovers that show a hidden control; None if none do."""
    after: Sequence[Step] = ()
    """What completed the gesture, such as Enter in a field."""
    reliable: bool = True
    """False if a request failed, was held or may have written. Nothing is learned from it."""

    def __str__(self) -> str:
        gave = "out of reach" if self.missing else f"{len(self.links)} links, {len(self.controls)} controls"
        return f"{gave}, work {self.work}, {len(self.replayed)} replayed"


class ExploredPage(Protocol):
    can_reload: bool

    async def perform(self, orders: Sequence[GestureOrder], take: Callable[[Outcome], None]) -> None:
        """Carry out the first order and perhaps more, and hand over each outcome, even if cancelled.

        The orders agree in `acts` and `narrow`. One with `real` comes alone.
        """

    async def reload(self) -> None: ...

    async def describe_all(self, group: str) -> Sequence[Control]:
        """The rest of a group of minor controls, of which only a sample is described at first."""

    async def shows_other_view(self, url: str) -> bool:
        """Whether the page shows something else when it is loaded at this URL, where it then stays."""


class Links(Protocol):
    """The page's record."""

    def add(
        self, sightings: Iterable[Sighting], found_by: FoundBy, steps: Sequence[Step] = (), *, acts: str = ""
    ) -> list[Sighting]:
        """Returns those that the page did not have yet. Of two ways to a link, the shorter is kept."""

    def add_anchors(self, ids: Iterable[str]) -> None: ...

    def lacks(self, sighting: Sighting) -> bool: ...

    def limit(self, *reasons: str) -> None: ...
