"""Decides, before they are fetched, which of a page's links are followed. docs/traps.md has the rules."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from operator import eq

from jslinks.policy.families.addresses import Address
from jslinks.policy.families.allowances import account_of, examine, lineage_of, prefix_of
from jslinks.policy.families.candidates import Candidate, Relation, candidates_of
from jslinks.policy.families.combined import choices_among, has_content, recombined, refinements
from jslinks.policy.families.cuts import reason_for
from jslinks.policy.families.filters import combinations
from jslinks.policy.families.ledger import Crawl, Ledger, Probe
from jslinks.policy.families.loops import links_of_a_copy
from jslinks.policy.families.mazes import made_up_names
from jslinks.policy.families.orders import sort_orders
from jslinks.policy.families.parameters import copies, empty_queries, respellings
from jslinks.policy.families.ranks import Ranks
from jslinks.policy.families.searches import stacked_searches
from jslinks.policy.families.snapshots import Snapshot, Trail
from jslinks.policy.families.stamps import stamped_copies
from jslinks.policy.families.views import idle_views

BLANK_FORMS = 10
"""On how many pages a form that only adds blank fields is followed."""

# Below these sizes and depths of a trail, following every link costs less than asking.
_SIZE_FOR_SAMPLES = 30
_SIZE_FOR_SERIES, _HOPS_FOR_SERIES = 100, 8
_SIZE_FOR_MAZES, _DEPTH_FOR_MAZES = 300, 50
_FEWEST_STEPS = 4

_LARGEST_SIZE = 999
_MOST_OFFERS = 500

_COMBINES_FILTERS = "it combines filters, each of which is followed once"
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

    async def admit(self, page: Snapshot, probe: Probe) -> Admission:
        if not (unseen := await self.crawl.unknown(list(page.links))):
            return Admission()
        offered = await self.ledger.offers(page.trail.offered)
        candidates = candidates_of(page.address, {url: page.links[url] for url in unseen}, offered)
        admission = await _Review(self, page, probe, candidates, offered).decide()
        followed = (candidate.link for candidate in candidates if candidate.url in admission.trails)
        admission.ranks = self._ranks.of(followed, page.address)
        return admission


def is_unexamined(trail: Trail) -> bool:
    """Whether a page stands outside any series, in a crawl that is still too small for samples."""
    return not trail.hops and not trail.after_error and trail.size < _SIZE_FOR_SAMPLES


class _Review:
    """One page's unseen links."""

    def __init__(
        self, families: Families, page: Snapshot, probe: Probe, candidates: list[Candidate], offered: Set[int]
    ) -> None:
        self._crawl, self._ledger, self._whole = families.crawl, families.ledger, families.whole
        self._page, self._own, self._trail = page, page.address, page.trail
        self._probe, self._candidates, self._offered = probe, candidates, offered
        self._size = page.trail.size * len(candidates)
        self._barren = page.trail.barren
        self._cut: dict[str, str] = {}
        self._recombined: set[str] = set()
        self._refined = refinements(page, candidates)

    async def decide(self) -> Admission:
        trail = self._trail
        if self._page.is_error and trail.after_error:
            self._refuse(self._open(), "its error pages link to more of them")
        await self._cut_blank_forms()
        self._recombined = await recombined(self._page, self._open(), self._ledger)
        if self._size >= _SIZE_FOR_SAMPLES:
            await self._cut_barren_combinations()
            await self._cut_copies()
        if not self._page.is_error:
            if self._size >= _SIZE_FOR_SAMPLES:
                await self._cut_loops()
                await self._cut_views()
            if self._size >= _SIZE_FOR_MAZES or trail.depth >= _DEPTH_FOR_MAZES:
                await self._cut_mazes()
            if trail.hops >= (1 if self._size >= _SIZE_FOR_SERIES else _HOPS_FOR_SERIES):
                await self._cut_barren()
        await self._cut_respellings()
        return Admission(self._cut, await self._trails())

    def _open(self, *relations: Relation) -> list[Candidate]:
        """The candidates, of these relations or of any, that may still be cut."""
        return [
            candidate
            for candidate in self._candidates
            if (not relations or candidate.relation in relations)
            and candidate.url not in self._cut
            and not (self._whole and self._whole.search(candidate.url))
        ]

    def _refuse(self, candidates: Iterable[Candidate], why: str) -> None:
        self._cut |= {each.url: reason_for(prefix_of(each, self._page), why) for each in candidates}

    async def _cut_blank_forms(self) -> None:
        """A blank search may list everything. One in a site's header gives each page a twin."""
        page = self._page
        for candidate in self._open() if page.by_gesture else ():
            url = candidate.url
            fields = url.removeprefix(page.url)
            is_twin = url in page.by_gesture and _BLANK_FIELDS.fullmatch(fields)
            if is_twin and not await self._ledger.spend({self._own.origin + fields: BLANK_FORMS}, 1):
                why = "it only adds the blank fields of a form to its page"
                self._cut[url] = reason_for(f"{self._own.origin}/", why, fields)

    async def _cut_copies(self) -> None:
        for find, why in (
            (stamped_copies, "that parameter is made up anew for each load of a page"),
            (copies, "its pages are the same without that parameter"),
        ):
            links = [candidate.link for candidate in self._open() if candidate.link.parameters]
            for url, written in (
                await find(self._page, links, self._crawl, self._ledger, self._probe)
            ).items():
                self._cut[url] = reason_for(f"{self._own.origin}/", why, written)

    async def _cut_loops(self) -> None:
        found = await links_of_a_copy(self._page, self._open(), self._ledger, self._probe)
        self._refuse(found, "it gives one page for any path, whose relative links then make more paths")

    async def _cut_views(self) -> None:
        choices = choices_among(self._page, self._open(), self._recombined)
        found = await combinations(self._page, self._open(), choices, self._crawl, self._ledger, self._probe)
        self._refuse(found, _COMBINES_FILTERS)
        self._refuse(await stacked_searches(self._page, self._open(), self._ledger), _COMBINES_FILTERS)
        found = await sort_orders(self._page, self._open(), self._ledger, self._probe)
        self._refuse(found, "it only sorts a list whose rows are reached without it")
        found = await idle_views(self._page, self._open(), self._ledger, self._probe)
        self._refuse(found, "it only sets an option that changed nothing on pages like this one")

    async def _cut_barren_combinations(self) -> None:
        page, candidates = self._page, self._open()
        choices = choices_among(page, candidates, self._recombined | self._refined)
        if not (self._trail.combined or page.is_error):
            # It has a new value, and so may lead to tools of its own. Only its settings can be cut.
            keys = self._own.slots.keys() if len(self._own.parameters) > 1 else None
            choices = [each for each in choices if each.link.slots.keys() == keys]
        # An application's page is asked in any case, so that a view which shows a part of it is barren.
        if (choices or self._refined) and (
            page.is_error or not await has_content(page, candidates, self._ledger)
        ):
            self._refuse(choices, "it combines parameters, each value of which is followed once")

    async def _cut_mazes(self) -> None:
        names = list(filter(_has_new_word, self._open(Relation.NEW, Relation.STEP)))
        found = await made_up_names(self._page, names, self._crawl, self._ledger, self._probe)
        self._refuse(found, "it has a page for any name, with links to more names")

    async def _cut_barren(self) -> None:
        candidates = self._open(Relation.STEP, Relation.REPEAT)
        if self._trail.hops * len(candidates) >= _FEWEST_STEPS:
            examined = await examine(self._page, candidates, self._offered, self._ledger, self._probe)
            self._barren = examined.barren
            self._refuse(examined.refused, "page after page of it gave nothing new")

    async def _cut_respellings(self) -> None:
        candidates = [each for each in self._open() if len(each.link.parameters) > 1]
        urls = await respellings([each.link for each in candidates], self._ledger)
        if self._size >= _SIZE_FOR_SAMPLES:
            urls |= await empty_queries([each.link for each in self._open()], self._crawl)
            found = (each for each in self._open() if each.url in urls)
            self._refuse(found, "the same parameters are followed in another order or spelling")

    async def _trails(self) -> dict[str, str]:
        page, own, before, trails = self._page, self._own, self._trail, {}
        if not (followed := [each for each in self._candidates if each.url not in self._cut]):
            return {}
        # Only a pager's own number differs from page to page of a series, and no page repeats it.
        offers = [each for each in self._candidates if not _only_counts(each, own)][:_MOST_OFFERS]
        keys = {key for each in offers for key in each.keys}
        offered = await self._ledger.keep_offers(keys) if keys else ""
        size = min(before.size * len(followed), _LARGEST_SIZE)
        dump = cache(Trail.dump)
        for candidate in followed:
            link, relation = candidate.link, candidate.relation
            folders = (*before.folders[-2:], _shared_segments(link, own))
            trail = Trail(size, before.depth + 1, folders, offered, after_error=page.is_error)
            if link.url in self._recombined or link.url in self._refined:
                trail = trail._replace(combined=True)
            if relation is not Relation.NEW:
                trail = trail._replace(
                    hops=before.hops + 1,
                    repeats=before.repeats + 1 if relation is Relation.REPEAT else before.repeats,
                    barren=self._barren,
                    family=lineage_of(candidate, page),
                    account=account_of(candidate, page),
                )
            trails[link.url] = dump(trail)
        return trails


def _only_counts(candidate: Candidate, own: Address) -> bool:
    return (
        candidate.relation is Relation.STEP
        and len(candidate.keys) == 1
        and candidate.link.numberless == own.numberless
    )


def _has_new_word(candidate: Candidate) -> bool:
    return candidate.relation is Relation.NEW or (
        not candidate.is_offered and any(text.isalpha() for _, text in candidate.added)
    )


def _shared_segments(link: Address, own: Address) -> int:
    return sum(takewhile(bool, map(eq, link.segments, own.segments)))
