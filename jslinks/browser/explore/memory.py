"""What a site's controls gave on its other pages. A site repeats its header on every page."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from jslinks.browser.explore.moves import Control, Move
from jslinks.sighting import Sighting

CHEAP_MILLISECONDS = 1.5
"""A gesture this quick costs less than the chance of missing what it does on one page."""

_MOST_ENTRIES = 50_000
_MOST_WORDINGS = 200


@dataclass(slots=True)
class Entry:
    """What one move gave."""

    links: Sequence[Sighting]
    children: Sequence[Control]
    again: bool
    cost: float
    sections: set[str]
    """The first path segments of the pages where it was made: sections and languages differ."""
    agreed: int = 1
    differed: int = 0
    skips: int = 0

    @property
    def is_confirmed(self) -> bool:
        return self.agreed >= 2 + 3 * self.differed

    @property
    def is_due(self) -> bool:
        """Whether it is time to check it again."""
        return self.skips >= min(2**self.agreed, 50)


@dataclass(slots=True)
class Group:
    """What is known of all controls that come from the same code."""

    tried: int = 0
    pages: int = 0
    fruitful: bool = False
    routes: int = 0
    agreed: int = 0
    differed: int = 0
    cost: float = float("inf")
    real_tries: int = 0
    needs_real: bool = False
    skipped_pages: int = 0
    wordings: set[str] = field(default_factory=set)

    @property
    def is_barren(self) -> bool:
        return not self.fruitful and self.pages >= 3 and self.tried >= 4

    @property
    def is_steady(self) -> bool:
        """So many of its controls gave the same on a second page that the rest need no second page."""
        return self.agreed >= 8 + 10 * self.differed


class Memory:
    """One origin's."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.groups: dict[str, Group] = {}
        self.stalled: set[str] = set()
        """URLs that pages have waited for in vain."""
        self.routes: set[str] = set()
        """Routes that gestures led to."""
        self.routers: set[str] = set()
        """Routers that have shown such a route on a fresh load."""
        self.route_shapes: set[str] = set()
        """The kinds of route that were explored from the page that leads to them."""
        self.real_tries: Counter[str] = Counter()
        """For each section, how often real input gave no more than synthetic events."""
        self.search_word = ""

    def group(self, name: str) -> Group:
        if name not in self.groups:
            _make_room(self.groups)
            self.groups[name] = Group()
        return self.groups[name]

    def barren_groups(self) -> list[str]:
        """The large ones, whose members are not worth describing one by one."""
        return [name for name, group in self.groups.items() if group.is_barren and group.tried >= 10][-200:]

    def note_try(self, move: Move, cost: float, *, first_on_page: bool) -> None:
        group = self.group(move.group)
        group.tried += 1
        group.pages += first_on_page
        group.cost = min(group.cost, cost)
        if len(group.wordings) < _MOST_WORDINGS:
            group.wordings.add(move.control.wording)

    def observe(self, move: Move, seen: Entry, is_at_load: Callable[[Sighting], bool]) -> None:
        """Compare what a move gave with what it gave before. A link that this page shows anyway agrees."""
        entry, group = self.entries.get(move.name), self.group(move.group)
        if entry is None:
            _make_room(self.entries)
            self.entries[move.name] = seen
            return
        now, before = {link.url for link in seen.links}, {link.url for link in entry.links}
        if now <= before and all(link.url in now or is_at_load(link) for link in entry.links):
            old_children = {child.key for child in entry.children}
            has_new_children = any(child.key not in old_children for child in seen.children)
            entry.agreed = 1 if has_new_children else entry.agreed + 1
            entry.children = seen.children if has_new_children else entry.children
            entry.again |= seen.again
            entry.cost, entry.skips = min(entry.cost, seen.cost), 0
            entry.sections |= seen.sections
            group.agreed += entry.agreed == 2
        else:
            seen.differed, seen.sections = entry.differed + 1, entry.sections | seen.sections
            self.entries[move.name] = seen
            group.differed += seen.differed == 1


def _make_room(oldest_first: dict[str, Entry] | dict[str, Group]) -> None:
    if len(oldest_first) >= _MOST_ENTRIES:
        for name in list(oldest_first)[: _MOST_ENTRIES // 2]:
            del oldest_first[name]
