"""Decides, before they are fetched, which of a page's links are followed. docs/traps.md has the rules."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from operator import eq

from jslinks.policy.families.addresses import WORD, Address, address_of, class_of
from jslinks.policy.families.cuts import reason_for
from jslinks.policy.families.dates import is_date
from jslinks.policy.families.filters import combinations
from jslinks.policy.families.ledger import Crawl, Ledger, Look
from jslinks.policy.families.mazes import made_up_names
from jslinks.policy.families.moves import Kind, Move, moves_of, renewed_slots, repeats_folders
from jslinks.policy.families.options import barren_options, recombined
from jslinks.policy.families.orders import sort_orders
from jslinks.policy.families.pages import Page, Trail
from jslinks.policy.families.parameters import copies
from jslinks.policy.families.payment import pays
from jslinks.policy.families.ranks import Ranks
from jslinks.policy.families.series import (
    Axis,
    Series,
    count_axis,
    date_axis,
    multiplies,
    series_of,
    shows_date,
    unsteady_parts,
)

PATIENCE, LONG_PATIENCE = 36, 250
"""How many barren pages in a row are followed; and how many among dates that seem to have an end."""
LOOP_PATIENCE = 20
"""The same for links that only repeat their own folders. Unlike a series, those have no gaps to cross."""
ALLOWANCE, PATTERN_ALLOWANCE = 360, 120
"""How many links the barren pages of one family may add between them, in all and of one pattern."""
REFILL = 2
BLANK_FORMS = 10

# Below these sizes and depths of a trail, following every link costs less than asking.
_SIZE_FOR_SAMPLES = 30
_SIZE_FOR_SERIES, _HOPS_FOR_SERIES = 100, 8
_SIZE_FOR_MAZES, _DEPTH_FOR_MAZES = 300, 50
_FEWEST_STEPS = 4
_LARGEST_SIZE = 999
_MOST_MOVES = 500

_BARREN = "page after page of it gave nothing new"
_BLANK_FIELDS = re.compile(r"\?[^=&]+=(?:&[^=&]+=)*")


@dataclass
class Admission:
    cut: dict[str, str] = field(default_factory=dict)
    """The reason for each URL that is not followed."""
    trails: dict[str, str] = field(default_factory=dict)
    """What each new URL that is followed takes along."""
    ranks: dict[str, int] = field(default_factory=dict)
    """For those of them that can wait, how long: see ranks.py."""


class Families:
    def __init__(self, crawl: Crawl, whole: re.Pattern[str] | None = None) -> None:
        self.crawl = crawl
        self.ledger = Ledger(crawl)
        self.whole = whole
        self._ranks = Ranks()

    async def admit(self, page: Page, look: Look) -> Admission:
        if not (unseen := await self.crawl.unknown(list(page.links))):
            return Admission()
        offered = await self.ledger.moves(page.trail.offered)
        moves = moves_of(page.address, {url: page.links[url] for url in unseen}, offered)
        admission = await _Review(self, page, look, moves, offered).decide()
        followed = (move.link for move in moves if move.link.url in admission.trails)
        admission.ranks = self._ranks.of(followed, page.address)
        return admission


class _Review:
    """One page's unseen links."""

    def __init__(
        self, families: Families, page: Page, look: Look, moves: list[Move], offered: Set[int]
    ) -> None:
        self._crawl, self._ledger, self._whole = families.crawl, families.ledger, families.whole
        self._page, self._own, self._trail = page, page.address, page.trail
        self._look, self._moves, self._offered = look, moves, offered
        self._size = page.trail.size * len(moves)
        self._barren = page.trail.barren
        self._cut: dict[str, str] = {}
        self._recombined: set[str] = set()

    async def decide(self) -> Admission:
        trail = self._trail
        if self._page.is_error and trail.after_error:
            self._refuse(self._open(), "its error pages link to more of them")
        await self._cut_blank_forms()
        self._recombined = await recombined(self._page, self._open(), self._ledger)
        if self._size >= _SIZE_FOR_SAMPLES:
            await self._cut_options()
            await self._cut_copies()
        if not self._page.is_error:
            if self._size >= _SIZE_FOR_SAMPLES:
                await self._cut_views()
            if self._size >= _SIZE_FOR_MAZES or trail.depth >= _DEPTH_FOR_MAZES:
                await self._cut_mazes()
            if trail.hops >= (1 if self._size >= _SIZE_FOR_SERIES else _HOPS_FOR_SERIES):
                await self._cut_barren()
        return Admission(self._cut, await self._trails())

    def _open(self, *kinds: Kind) -> list[Move]:
        """The moves, of these kinds or of any, that may still be cut."""
        return [
            move
            for move in self._moves
            if (not kinds or move.kind in kinds)
            and move.link.url not in self._cut
            and not (self._whole and self._whole.search(move.link.url))
        ]

    def _refuse(self, moves: Iterable[Move], why: str) -> None:
        self._cut |= {move.link.url: reason_for(self._family(move), why) for move in moves}

    async def _cut_blank_forms(self) -> None:
        """A blank search may list everything. One in a site's header gives each page a twin."""
        page = self._page
        for move in self._open() if page.by_gesture else ():
            url = move.link.url
            fields = url.removeprefix(page.url)
            is_twin = url in page.by_gesture and _BLANK_FIELDS.fullmatch(fields)
            if is_twin and not await self._ledger.spend({self._own.origin + fields: BLANK_FORMS}, 1):
                why = "it only adds the blank fields of a form to its page"
                self._cut[url] = reason_for(f"{self._own.origin}/", why, fields)

    async def _cut_copies(self) -> None:
        links = [move.link for move in self._open() if move.link.parameters]
        for url, written in (await copies(self._page, links, self._crawl, self._ledger, self._look)).items():
            why = "its pages are the same without that parameter"
            self._cut[url] = reason_for(f"{self._own.origin}/", why, written)

    async def _cut_views(self) -> None:
        found = await combinations(self._page, self._open(), self._crawl, self._ledger, self._look)
        self._refuse(found, "it combines filters, each of which is followed once")
        found = await sort_orders(self._page, self._open(), self._ledger, self._look)
        self._refuse(found, "it only sorts a list whose rows are reached without it")

    async def _cut_options(self) -> None:
        if self._trail.combined or self._page.is_error:
            found = await barren_options(self._page, self._open(), self._recombined, self._ledger)
            self._refuse(found, "it combines parameters, each value of which is followed once")

    async def _cut_mazes(self) -> None:
        names = [move for move in self._open(Kind.NEW, Kind.STEP) if _has_new_word(move)]
        found = await made_up_names(self._page, names, self._crawl, self._ledger, self._look)
        self._refuse(found, "it has a page for any name, with links to more names")

    async def _cut_barren(self) -> None:
        page, trail, ledger = self._page, self._trail, self._ledger
        moves = self._open(Kind.STEP, Kind.REPEAT)
        if trail.hops * len(moves) < _FEWEST_STEPS:
            return
        suspects, series = await self._without_finite(moves)
        if not suspects:
            if moves and shows_date(page):
                await self._cut_empty_dates(moves)
            else:
                self._barren = Trail().barren
            return
        made_up = series or await unsteady_parts(page, trail.account, ledger, self._look)
        if await pays(page, self._offered, made_up, ledger):
            self._barren = 0
            # A calendar's events may lie far apart, so one restores all of its allowance.
            await ledger.refill([trail.family, trail.account], ALLOWANCE if made_up.was_far else REFILL)
            return
        self._barren += 1
        accounts: dict[str, list[Move]] = {}
        for move in sorted(suspects, key=lambda move: move.link.url):
            accounts.setdefault(self._account(move), []).append(move)
        for account, group in accounts.items():
            allowances = {self._lineage(group[0]): ALLOWANCE, account: PATTERN_ALLOWANCE}
            patience = LOOP_PATIENCE if all(repeats_folders(move.link) for move in group) else PATIENCE
            granted = await ledger.spend(allowances, len(group)) if self._barren < patience else 0
            self._refuse(group[granted:], _BARREN)

    async def _cut_empty_dates(self, moves: Sequence[Move]) -> None:
        """A calendar may refuse a far date only because the probe spelled it wrongly."""
        has_paid = await pays(self._page, self._offered, Series(was_far=True), self._ledger)
        self._barren = 0 if has_paid else self._barren + 1
        self._refuse(moves if self._barren >= LONG_PATIENCE else (), _BARREN)

    async def _without_finite(self, suspects: Sequence[Move]) -> tuple[list[Move], Series | None]:
        """Leave out what belongs to a series with an end. Also return the page's endless series, if any."""
        page, own = self._page, self._own
        if not suspects or not own.numbers:
            return list(suspects), None
        dates = date_axis(page)
        axes = {move.link.url: dates or count_axis(own, move.link) for move in suspects}
        of_page = set(filter(None, axes.values())) or {Axis(len(own.numbers) - 1)}
        series = {axis: await series_of(page, axis, self._ledger, self._look) for axis in sorted(of_page)}
        endless = next((each for each in series.values() if each.was_far), None)
        if not dates and multiplies(own):
            return list(suspects), endless

        def is_finite(move: Move) -> bool:
            if move.kind is Kind.REPEAT and self._trail.repeats:
                return False  # a relative link can repeat without end, whatever the numbers do
            if renewed_slots(move.link, own):
                return False
            axis = axes[move.link.url]
            return series[axis].ends if axis else all(each.ends for each in series.values())

        return [move for move in suspects if not is_finite(move)], endless

    def _family(self, move: Move) -> str:
        """The start of the URL that a link shares with those that led to it."""
        link, trail = move.link, self._trail
        if repeats_folders(link):
            return link.url[: link.parts[1].start]
        prefixes = [link.prefix(self._own)]
        if trail.family and link.url.startswith(trail.family):
            prefixes.append(trail.family)
        if move.kind is not Kind.STEP and self._page.referrer:
            prefixes.append(link.prefix(address_of(self._page.referrer)))
        return min(prefixes, key=len)

    def _lineage(self, move: Move) -> str:
        """The family that is charged for a link: its page's, which widens to hold what it leads to."""
        family, before = self._family(move), self._trail.family
        return family if not before or before.startswith(family) else before

    def _account(self, move: Move) -> str:
        """A calendar's empty days must not use up the allowance for its months."""
        link, family = move.link, self._lineage(move)
        if move.kind is Kind.REPEAT or not (is_date(link) or link.pattern == self._own.pattern):
            return f"{family} others"
        view = [part.value for part in link.parameters if class_of(part.value) == WORD][:1]
        numbers = len(link.numbers) if is_date(link) else 0
        return f"{family} {link.pattern.removeprefix(link.origin)} {numbers} {view}"

    async def _trails(self) -> dict[str, str]:
        before, trails = self._trail, {}
        followed = [move for move in self._moves if move.link.url not in self._cut]
        if not followed:
            return {}
        # Only a pager's own number differs from page to page of a series, and no page repeats it.
        moves = [move for move in self._moves if not _only_counts(move, self._own)][:_MOST_MOVES]
        keys = {key for move in moves for key in move.keys}
        offered = await self._ledger.keep_moves(keys) if keys else ""
        size = min(before.size * len(followed), _LARGEST_SIZE)
        dump = cache(Trail.dump)
        for move in followed:
            folders = (*before.folders[-2:], _shared_segments(move.link, self._own))
            trail = Trail(size, before.depth + 1, folders, offered, after_error=self._page.is_error)
            if move.link.url in self._recombined or (before.combined and move.link.pairs & self._own.pairs):
                trail = trail._replace(combined=True)
            if move.kind is not Kind.NEW:
                trail = trail._replace(
                    hops=before.hops + 1,
                    repeats=before.repeats + (move.kind is Kind.REPEAT),
                    barren=self._barren,
                    family=self._lineage(move),
                    account=self._account(move),
                )
            trails[move.link.url] = dump(trail)
        return trails


def _only_counts(move: Move, own: Address) -> bool:
    return move.kind is Kind.STEP and len(move.keys) == 1 and move.link.numberless == own.numberless


def _has_new_word(move: Move) -> bool:
    return move.kind is Kind.NEW or (not move.is_offered and any(text.isalpha() for _, text in move.added))


def _shared_segments(link: Address, own: Address) -> int:
    return sum(takewhile(bool, map(eq, link.segments, own.segments)))
