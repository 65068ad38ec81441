"""Takes a dear move's outcome from other pages, where this page gives its scripts what those did.

The pages on which a move gave the same are its witnesses. An input in which they differ does not
matter to it. Every other input must be the same here, and there must be none that they all lacked.
"""

import logging
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from itertools import takewhile

from cachetools import LRUCache

from jslinks.explore import tuning
from jslinks.explore.moves import Move
from jslinks.explore.tab import Outcome
from jslinks.model.urls import without_fragment
from jslinks.policy.families.addresses import address_of

logger = logging.getLogger(__name__)

Result = tuple[frozenset[tuple[str, str]], frozenset[str]]


def result_of(outcome: Outcome) -> Result:
    """What two outcomes must have in common to be the same: their links, and the controls that they show."""
    links = ((link.method, link.url) for link in outcome.links if link.kind != "asset")
    return frozenset(links), frozenset(shown.key for shown in outcome.controls if "minor" not in shown.traits)


@dataclass(frozen=True, eq=False)
class _Witnesses:
    """The moves that were made on the same pages share one."""

    inputs: Mapping[str, str | None]
    """The value in each place; None if it has differed, or was missing on some."""
    pages: int = 1

    def joined_by(self, inputs: Mapping[str, str]) -> "_Witnesses":
        shared = {
            place: value if (value := self.inputs.get(place)) == inputs.get(place) else None
            for place in self.inputs.keys() | inputs.keys()
        }
        return _Witnesses(shared, self.pages + 1)

    def cover(self, inputs: Mapping[str, str]) -> bool:
        unlike = [place for place, value in self.inputs.items() if value not in (None, inputs.get(place))]
        if unlike := [*unlike, *(inputs.keys() - self.inputs.keys())]:
            logger.debug("Results of %d pages are not reused, for the inputs %s", self.pages, unlike[:5])
        return not unlike


@dataclass(slots=True)
class _Entry:
    outcome: Outcome
    witnesses: _Witnesses
    url: str
    """The page on which it was first made."""
    on: str
    row: str | None
    """The words beside the control; None if they have differed."""
    links_vary: bool = False
    follows_query: bool = False
    """Its links differed on a page with other parameters, so each set of parameters has its own entry."""
    unsteady_groups: frozenset[str] = frozenset()
    """Those of the controls that it showed on some pages only. These are left out of `outcome`."""


class SiteResults:
    def __init__(self) -> None:
        self.entries: LRUCache[str, _Entry] = LRUCache(tuning.MOST_RESULTS)
        self.wanted: LRUCache[str, int] = LRUCache(tuning.MOST_RESULTS)
        """On how many pages a move was too dear to make."""


class PageResults:
    """One page's share in the results of its site."""

    def __init__(self, site: SiteResults, url: str, inputs: Mapping[str, str]) -> None:
        self._site, self._url, self._inputs = site, url, inputs
        self._parameters = _parameter_names(url)
        self._observed: set[str] = set()
        self._alone = _Witnesses(inputs)
        self._joined: dict[_Witnesses, _Witnesses] = {}
        self._covered: dict[_Witnesses, bool] = {}

    def _name(self, move: Move) -> str:
        entry = self._site.entries.get(move.name)
        return f"{move.name}?{self._parameters}" if entry and entry.follows_query else move.name

    def observe(self, move: Move, outcome: Outcome) -> None:
        control, entries = move.control, self._site.entries
        if move.name in self._observed or not outcome.reliable:
            return
        self._observed.add(move.name)
        own = _Entry(outcome, self._alone, self._url, control.on, control.row)
        entry = entries.get(name := self._name(move))
        if entry is None or (entry.witnesses.pages == 1 and _is_exception(entry.outcome, outcome, entry.url)):
            entries[name] = own
            return
        if _is_exception(outcome, entry.outcome, self._url):
            return
        (links, keys), (known_links, known_keys) = result_of(outcome), result_of(entry.outcome)
        if links != known_links or {*outcome.ids} != {*entry.outcome.ids}:
            logger.debug("%s: differs from other pages in %s", move, sorted(links ^ known_links)[:3])
            if not entry.links_vary and (others := _parameter_names(entry.url)) != self._parameters:
                entries.update({f"{name}?{others}": replace(entry), f"{name}?{self._parameters}": own})
                entry.follows_query = True
            entry.links_vary = True
            return
        if move.searches and len(keys ^ known_keys) > len(keys & known_keys):
            # A search can depend on an earlier one, which later pages learn and skip. So start anew.
            entries[name] = replace(own, links_vary=entry.links_vary, follows_query=entry.follows_query)
            return
        if unsteady := keys ^ known_keys:
            shown = (*outcome.controls, *entry.outcome.controls)
            entry.unsteady_groups |= {control.group for control in shown if control.key in unsteady}
            steady = [control for control in entry.outcome.controls if control.key not in unsteady]
            entry.outcome = replace(entry.outcome, controls=steady)
        entry.row = entry.row if entry.row == control.row else None
        if entry.witnesses not in self._joined:
            self._joined[entry.witnesses] = entry.witnesses.joined_by(self._inputs)
        entry.witnesses = self._joined[entry.witnesses]

    def recall(self, move: Move, promising_groups: Set[str]) -> Outcome | None:
        """Which controls a move shows may vary. That matters unless their like are known to give nothing."""
        control, entry = move.control, self._site.entries.get(self._name(move))
        if not entry or entry.links_vary or not promising_groups.isdisjoint(entry.unsteady_groups):
            return None
        if entry.witnesses.pages < tuning.WITNESSES or entry.row not in (None, control.row):
            return None
        if _links_to(entry.outcome, self._url):
            return None
        if entry.witnesses not in self._covered:
            self._covered[entry.witnesses] = entry.witnesses.cover(self._inputs)
        if not self._covered[entry.witnesses]:
            return None
        return entry.outcome if entry.on == control.on else _moved(entry.outcome, entry.on, control.on)

    def is_worth_learning(self, move: Move) -> bool:
        """Whether a move that is too dear for one page recurs, and making it here would spare later pages."""
        if entry := self._site.entries.get(self._name(move)):
            return not entry.links_vary and entry.witnesses.pages < tuning.MOST_WITNESSES
        self._site.wanted[move.name] = pages = self._site.wanted.get(move.name, 0) + 1
        return pages > tuning.WITNESSES


def _parameter_names(url: str) -> str:
    return "&".join(sorted({part.key for part in address_of(url).parameters}))


def _links_to(outcome: Outcome, url: str) -> bool:
    return any(url in (link.url, without_fragment(link.url)) for link in outcome.links)


def _is_exception(here: Outcome, elsewhere: Outcome, url: str) -> bool:
    """Whether a move that leads to this page merely does something else on it, as a menu's entry does."""
    (links, keys), (usual_links, usual_keys) = result_of(here), result_of(elsewhere)
    differs = (links, keys, {*here.ids}) != (usual_links, usual_keys, {*elsewhere.ids})
    is_otherwise_same = all(url in (link, without_fragment(link)) for _, link in links ^ usual_links)
    return differs and is_otherwise_same and _links_to(elsewhere, url)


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
