"""Takes a dear move's outcome from other pages, where this page gives its scripts what those did.

The pages on which a group gave the same are its witnesses. An input in which they differ does not
matter to it. Every other input must be the same here, and there must be none that they all lacked.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from cachetools import LRUCache

from jslinks.explore import tuning
from jslinks.explore.moves import Move
from jslinks.explore.tab import Outcome

logger = logging.getLogger(__name__)

Result = tuple[frozenset[tuple[str, str]], frozenset[str]]


def result_of(outcome: Outcome) -> Result:
    """What two outcomes must have in common to be the same: their links, and the controls that they show."""
    links = ((link.method, link.url) for link in outcome.links if link.kind != "asset")
    return frozenset(links), frozenset(shown.key for shown in outcome.controls if "minor" not in shown.traits)


@dataclass(slots=True)
class _Entry:
    outcome: Outcome
    on: str
    row: str | None
    """The words beside the control; None if they have differed."""
    pages: int = 1
    varies: bool = False


@dataclass(slots=True)
class _Witnesses:
    inputs: dict[str, str | None] = field(default_factory=dict)
    """The value in each place; None if it has differed, or was missing on some."""
    agreeing: int = 0
    """How many pages have confirmed a result of an earlier one."""
    varies: bool = False

    def admit(self, inputs: Mapping[str, str]) -> None:
        places = self.inputs.keys() | inputs.keys()
        self.inputs = {
            place: value if (value := self.inputs.get(place)) == inputs.get(place) else None
            for place in places
        }
        self.agreeing += 1

    def cover(self, inputs: Mapping[str, str]) -> bool:
        return inputs.keys() <= self.inputs.keys() and all(
            value is None or inputs.get(place) == value for place, value in self.inputs.items()
        )


class SiteResults:
    def __init__(self) -> None:
        self.entries: LRUCache[str, _Entry] = LRUCache(tuning.MOST_RESULTS)
        self.wanted: LRUCache[str, int] = LRUCache(tuning.MOST_RESULTS)
        """On how many pages a move was too dear to make."""
        self.groups: LRUCache[str, _Witnesses] = LRUCache(tuning.MOST_RESULTS // 10)


class PageResults:
    """One page's share in the results of its site."""

    def __init__(self, site: SiteResults, inputs: Mapping[str, str]) -> None:
        self._site, self._inputs = site, inputs
        self._observed: set[str] = set()
        self._showed_others: list[Move] = []
        self._confirmed: set[str] = set()
        self._unchecked: set[str] = set()
        """The groups of which this page has confirmed a known result, and those of which it left one out."""
        self._covered: dict[str, tuple[int, bool]] = {}

    def observe(self, move: Move, outcome: Outcome) -> None:
        control, entries = move.control, self._site.entries
        if move.name in self._observed or not outcome.reliable:
            return
        self._observed.add(move.name)
        if control.group not in self._site.groups:
            self._site.groups[control.group] = _Witnesses(dict(self._inputs))
        if not (entry := entries.get(move.name)):
            entries[move.name] = _Entry(outcome, control.on, control.row)
            return
        (links, keys), (known_links, known_keys) = result_of(outcome), result_of(entry.outcome)
        if links != known_links or {*outcome.ids} != {*entry.outcome.ids}:
            self._note_variation(move)
        else:
            if keys != known_keys:
                self._showed_others.append(move)
            entry.pages += 1
            entry.row = entry.row if entry.row == control.row else None
            self._confirmed.add(control.group)

    def _note_variation(self, move: Move) -> None:
        logger.debug("%s: gives something else than on other pages", move)
        for known in (self._site.entries.get(move.name), self._site.groups.get(move.control.group)):
            if known:
                known.varies = True

    def leave_out(self, move: Move) -> None:
        if (entry := self._site.entries.get(move.name)) and not entry.varies:
            self._unchecked.add(move.control.group)

    def testify(self, pays: Callable[[Move], bool]) -> None:
        """Once searched to its end, the page is a witness for the groups that it checked in full.

        Which controls a move shows may depend on earlier moves. That counts only where its class `pays`.
        """
        for move in filter(pays, self._showed_others):
            self._note_variation(move)
        for group in self._confirmed - self._unchecked:
            if witnesses := self._site.groups.get(group):
                witnesses.admit(self._inputs)

    def recall(self, move: Move) -> Outcome | None:
        control = move.control
        entry, witnesses = self._site.entries.get(move.name), self._site.groups.get(control.group)
        if not entry or not witnesses or entry.varies or entry.row not in (None, control.row):
            return None
        # Until one of its members varies, a group vouches for each.
        pages = entry.pages if witnesses.varies else witnesses.agreeing + 1
        if pages < tuning.WITNESSES or not self._is_covered(control.group, witnesses):
            return None
        return entry.outcome if entry.on == control.on else _moved(entry.outcome, entry.on, control.on)

    def is_worth_learning(self, move: Move) -> bool:
        """Whether a move that is too dear for one page recurs, and making it here would spare later pages."""
        entry, witnesses = self._site.entries.get(move.name), self._site.groups.get(move.control.group)
        if entry is None or witnesses is None:
            self._site.wanted[move.name] = pages = self._site.wanted.get(move.name, 0) + 1
            return pages >= tuning.WITNESSES
        return not entry.varies and entry.pages < tuning.MOST_WITNESSES

    def _is_covered(self, group: str, witnesses: _Witnesses) -> bool:
        agreeing, is_covered = self._covered.get(group, (-1, False))
        if agreeing != witnesses.agreeing:
            self._covered[group] = (witnesses.agreeing, is_covered := witnesses.cover(self._inputs))
        return is_covered


def _moved(outcome: Outcome, there: str, here: str) -> Outcome:
    """The outcome of a control that stands elsewhere on this page, as does what it shows beside it."""
    ends = zip(reversed(there.split(" > ")), reversed(here.split(" > ")), strict=False)
    shared = len([*takewhile(lambda two: two[0] == two[1], ends)])
    old, new = (" > ".join(selector.split(" > ")[: -shared or None]) + " > " for selector in (there, here))
    controls = [
        shown._replace(on=new + shown.on.removeprefix(old)) if shown.on.startswith(old) else shown
        for shown in outcome.controls
    ]
    return replace(outcome, controls=controls)
