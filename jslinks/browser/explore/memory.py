"""What a site's controls gave on its other pages. A site repeats its header on every page."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from jslinks.browser.explore.addresses import (
    base_of,
    counters_of,
    counts_on,
    parameters_of,
    parts_of,
    section_of,
)
from jslinks.browser.explore.claims import Claims
from jslinks.browser.explore.moves import Control, Move
from jslinks.model.record import Step
from jslinks.model.sighting import Sighting

_MOST_ENTRIES = 50_000
_MOST_WORDINGS = 200
_HIGH_MILLISECONDS = 15
_CHECK_MILLISECONDS_A_PAGE = 1
_LAST_NAME = re.compile(r"//.*[/=]([^/=.?#]+)(?:\.\w+|/)?$")


class Cost(NamedTuple):
    milliseconds: float = float("inf")
    """The least that it has taken, which a busy machine hardly changes."""
    laborious: bool = False
    """It has changed much of a page, or had a long one laid out."""

    @property
    def is_high(self) -> bool:
        return _HIGH_MILLISECONDS <= self.milliseconds < float("inf")

    def join(self, other: "Cost") -> "Cost":
        return Cost(min(self.milliseconds, other.milliseconds), self.laborious or other.laborious)


@dataclass(slots=True)
class Entry:
    """What one move gave."""

    links: Sequence[Sighting]
    children: Sequence[Control]
    own_steps: list[Step]
    again: bool
    cost: Cost
    page: str
    sections: set[str]
    """Where it was made."""
    revealed: bool
    """Another gesture brought its control."""
    names_its_page: bool = False
    """A link repeats a part of the page's own URL, as a language switch does."""
    is_relative: bool | None = None
    """Whether pages of another path get its links to its own page as links to theirs. None until one has."""
    common: Sequence[Sighting] | None = None
    """Of a result that varies, the links that it has always had."""
    agreed: int = 1
    differed: int = 0
    skips: int = 0
    is_whole: bool = False
    """All that follows from it has been found known."""

    @property
    def is_confirmed(self) -> bool:
        return self.agreed >= 2 + 3 * self.differed

    def moved_to(self, base: str) -> list[Sighting]:
        """Its links, with those to its own page turned into links to another."""
        own = f"{base_of(self.page)}?"
        return [
            link._replace(url=f"{base}?{link.url.removeprefix(own)}") if link.url.startswith(own) else link
            for link in self.links
        ]

    def fits(self, url: str) -> bool:
        """A link to its own page may depend on the page's path, and take over its query."""
        if self.is_relative is False or not self.leads_home:
            return True
        if self.is_relative:
            return parameters_of(url) == parameters_of(self.page)
        return base_of(url) == base_of(self.page)

    @property
    def leads_home(self) -> bool:
        return self.names_its_page and any(
            link.url.startswith(f"{base_of(self.page)}?") for link in self.links
        )

    def links_on(self, url: str) -> Sequence[Sighting]:
        if self.common is not None and not self.is_confirmed:
            return self.common
        return self.moved_to(base_of(url)) if self.is_relative else self.links

    def holds_in(self, section: str) -> bool:
        return self.revealed or section in self.sections or len(self.sections) >= 3

    @property
    def is_due(self) -> bool:
        """Whether it is time to check it again. The more it costs, the more pages share that cost."""
        spread = min(self.cost.milliseconds / _CHECK_MILLISECONDS_A_PAGE, 200) if self.cost.is_high else 0
        return self.skips >= max(min(3**self.agreed, 60), spread)


@dataclass(slots=True)
class Group:
    """What is known of all controls that come from the same code."""

    tried: int = 0
    pages: int = 0
    credit: int = 0
    """Tries that may give nothing before it no longer counts as fruitful."""
    stale: int = 0
    """Tries since one of them led to a link that no gesture had given."""
    routes: int = 0
    agreed: int = 0
    differed: int = 0
    cost: Cost = field(default_factory=Cost)
    vain_reloads: int = 0
    """Reloads for one of them since any gave a link."""
    real_tries: int = 0
    """Tries with real input since one of them led to a link."""
    answers_real: bool = False
    is_unmixed: bool = False
    """One of them gave the same on a fresh load as after other moves."""
    floods: bool = False
    """It is a search box that has shown very many controls."""
    results_tried: int = 0
    """Of a search box: how many of the controls that it has shown were worked."""
    spared_pages: int = 0
    wordings: set[str] = field(default_factory=set)

    @property
    def fruitful(self) -> bool:
        """One of them has lately led to a link that its page did not show."""
        return self.credit > 0

    @property
    def needs_real(self) -> bool:
        return self.answers_real and self.real_tries < 10

    @property
    def is_lively(self) -> bool:
        """One of them has lately led to a link that no gesture had given."""
        return self.fruitful and self.stale < 10

    @property
    def is_barren(self) -> bool:
        return not self.fruitful and self.tried >= (4 if self.pages >= 3 else 40)

    @property
    def is_steady(self) -> bool:
        """So many of its controls gave the same on a second page that the rest need no second page."""
        return self.agreed >= (4 if self.cost.is_high else 12) + 4 * self.differed


class Memory:
    """One origin's."""

    def __init__(self) -> None:
        self.claims = Claims()
        """The moves that pages now in the browser have taken on."""
        self.ambiguous: set[str] = set()
        """Looks that several controls of one page had."""
        self.stale_looks: Counter[str] = Counter()
        """Like `Group.stale`, for the controls of one look."""
        self.stalled: set[str] = set()
        """URLs that pages have waited for in vain."""
        self.routes: set[str] = set()
        """Routes that gestures led to."""
        self.routers: set[str] = set()
        """Routers that have shown such a route on a fresh load."""
        self.anchor_parameters: set[str] = set()
        """Those by which hash routes name a heading, as in `#/guide?id=setup`."""
        self.route_shapes: set[str] = set()
        """The kinds of route that were explored from the page that leads to them."""
        self.real_tries: Counter[str] = Counter()
        """For each section, how often real input gave no more than synthetic events."""
        self.searched: dict[str, str] = {}
        """For each search box that puts its word in its page's URL, the first such page."""
        self.pagers: set[str] = set()
        """Looks that have led from a numbered page to a later one."""
        self._entries: dict[str, Entry] = {}
        self._groups: dict[str, Group] = {}
        self._sectional: set[str] = set()
        """Moves that give one thing in one section of the site, and another in the next."""
        self._links: set[int] = set()
        self._numbers: set[int] = set()

    def name(self, move: Move) -> str:
        """The same for a move on every page. Only look-alikes are named by the way to them."""
        name, link = f"*{move.repeat}{move.forced}", move
        while link.control.look in self.ambiguous:
            name += link.control.look + link.control.key.partition("#")[2]
            revealer = next(
                (earlier for earlier in reversed(link.trail) if earlier.control is not link.control), None
            )
            if revealer is None:
                break
            link = revealer
        else:
            name += link.control.look + str(link.repeat)
        return f"{name}/{section_of(move.at)}" if name in self._sectional else name

    def entry(self, move: Move) -> Entry | None:
        return self._entries.get(self.name(move))

    def group(self, name: str) -> Group:
        return self._groups.get(name) or self._groups.setdefault(name, Group())

    def may_matter(self, control: Control) -> bool:
        group = self.group(control.group)
        return group.fruitful or group.tried < 10

    def barren_groups(self) -> list[str]:
        """The large ones, whose members are not worth describing one by one."""
        return [name for name, group in self._groups.items() if group.tried >= 10 and group.is_barren][-200:]

    def note_try(self, move: Move, cost: Cost, *, first_on_page: bool) -> None:
        group = self.group(move.group)
        group.tried += 1
        group.stale += 1
        group.credit -= 1
        group.real_tries += move.real
        group.pages += first_on_page
        group.cost = group.cost.join(cost)
        self.stale_looks[move.look] += 1
        if len(group.wordings) < _MOST_WORDINGS:
            group.wordings.add(move.control.wording)

    def note_links(self, move: Move, links: Sequence[Sighting]) -> bool:
        """Whether a link is new to the crawl. Known parameters in another mix are not."""
        if any(counts_on(move.at, link.url) for link in links):
            self.pagers.add(move.control.look)
        parts = {hash(part) for link in links for part in parts_of(link.url, move.at)}
        if is_new := not parts <= self._links:
            self._links |= parts
            for maker in (*move.trail, move):
                self.group(maker.group).stale = self.stale_looks[maker.look] = 0
        return is_new

    def note_page(self, url: str) -> bool:
        """Whether its query has a number that no page of its path has had, as the last page so far does."""
        numbers = {hash((base_of(url), pair)) for pair in counters_of(url).items()}
        is_new = not numbers <= self._numbers
        self._numbers |= numbers
        return is_new

    def observe(self, move: Move, seen: Entry, is_at_load: Callable[[Sighting], bool]) -> None:
        """Compare what a move gave with what it gave before. A link that this page shows anyway agrees."""
        entry, group = self.entry(move), self.group(move.group)
        base = base_of(seen.page)
        own_name = _LAST_NAME.search(move.at)
        seen.names_its_page = own_name is not None and any(own_name[1] in link.url for link in seen.links)
        seen.names_its_page |= any(link.url.startswith(f"{base}?") for link in seen.links)
        if entry is None:
            self._entries[self.name(move)] = seen
            return
        now = {link.url for link in seen.links}

        def agrees(before: Sequence[Sighting]) -> bool:
            is_known = now <= {link.url for link in before}
            return is_known and all(link.url in now or is_at_load(link) for link in before)

        is_same = not entry.is_relative and agrees(entry.links)
        if is_same or (entry.is_relative is not False and agrees(entry.moved_to(base))):
            if base != base_of(entry.page):
                entry.is_relative = not is_same
            old = {child.look for child in entry.children}
            if any(child.look not in old and self.group(child.group).is_lively for child in seen.children):
                entry.agreed, entry.children = 0, seen.children
            entry.agreed += 1
            entry.again |= seen.again
            entry.cost, entry.skips = entry.cost.join(seen.cost), 0
            entry.sections |= seen.sections
            group.agreed += entry.agreed == 2
        elif entry.sections.isdisjoint(seen.sections):
            self._sectional.add(self.name(move))
            self._entries[self.name(move)] = seen
        else:
            seen.differed, seen.sections = entry.differed + 1, entry.sections | seen.sections
            always = entry.links if entry.common is None else entry.common
            seen.common = [link for link in always if link.url in now or is_at_load(link)]
            seen.cost = entry.cost.join(seen.cost)
            self._entries[self.name(move)] = seen
            group.differed += seen.differed == 1

    def make_room(self) -> None:
        """Whatever is forgotten is only learned again."""
        for store in vars(self).values():
            if len(store) > _MOST_ENTRIES and store is not self.claims:
                store.clear()
