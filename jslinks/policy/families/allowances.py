"""Ends a family whose pages give nothing new: barren pages spend its allowance, and paying ones refill it."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from jslinks.policy.families.addresses import WORD, address_of, class_of
from jslinks.policy.families.candidates import Candidate, Relation, renewed_slots, repeats_folders
from jslinks.policy.families.dates import is_date
from jslinks.policy.families.ledger import Ledger, Probe
from jslinks.policy.families.loops import is_loop
from jslinks.policy.families.payment import pays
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
from jslinks.policy.families.snapshots import UNEXAMINED, Snapshot

PATIENCE, LONG_PATIENCE = 36, 250
"""How many barren pages in a row are followed; and how many among dates that seem to have an end."""
ALLOWANCE, PATTERN_ALLOWANCE = 360, 120
"""How many links the barren pages of one family may add between them, in all and of one pattern."""
REFILL = 2
LONG_SERIES = 16
"""Most pagers end sooner, and so are spared the test of whether they grow with each visit."""


class Examined(NamedTuple):
    barren: int
    """How many pages in a row gave nothing new, this one included."""
    refused: Sequence[Candidate] = ()


async def examine(
    page: Snapshot, candidates: Sequence[Candidate], offered: Set[int], ledger: Ledger, probe: Probe
) -> Examined:
    """`candidates` are the page's steps and repeats, and `offered` the keys of those on the page before."""
    trail = page.trail
    suspects, series = await _without_finite(page, candidates, ledger, probe)
    if not suspects:
        if not (candidates and shows_date(page)):
            return Examined(UNEXAMINED)
        # A calendar may refuse a far date only because the probe spelled it wrongly.
        barren = 0 if await pays(page, offered, Series(was_far=True), ledger) else trail.barren + 1
        return Examined(barren, candidates if barren >= LONG_PATIENCE else ())
    made_up = series or await unsteady_parts(page, trail.account, ledger, probe)
    if await pays(page, offered, made_up, ledger):
        # A calendar's events may lie far apart, so one restores all of its allowance.
        await ledger.refill([trail.family, trail.account], ALLOWANCE if made_up.was_far else REFILL)
        return Examined(0)
    barren, refused = trail.barren + 1, list[Candidate]()
    if barren >= PATIENCE:
        return Examined(barren, suspects)
    accounts: dict[str, list[Candidate]] = {}
    for candidate in sorted(suspects, key=lambda candidate: candidate.url):
        if await is_loop(candidate.link, ledger, probe):
            refused.append(candidate)  # unlike a series, a loop has no real page beyond its barren ones
        else:
            accounts.setdefault(account_of(candidate, page), []).append(candidate)
    for account, group in accounts.items():
        allowances = {lineage_of(group[0], page): ALLOWANCE, account: PATTERN_ALLOWANCE}
        refused += group[await ledger.spend(allowances, len(group)) :]
    return Examined(barren, refused)


async def _without_finite(
    page: Snapshot, suspects: Sequence[Candidate], ledger: Ledger, probe: Probe
) -> tuple[list[Candidate], Series | None]:
    """Leave out what belongs to a series with an end. Also return the page's endless series, if any."""
    own = page.address
    if not suspects or not own.numbers:
        return list(suspects), None
    dates = date_axis(page)
    axes = {candidate.url: dates or count_axis(own, candidate.link) for candidate in suspects}
    of_page = set(filter(None, axes.values())) or {Axis(len(own.numbers) - 1)}
    is_long = page.trail.hops >= LONG_SERIES
    series = {axis: await series_of(page, axis, ledger, probe, is_long=is_long) for axis in sorted(of_page)}
    endless = next((each for each in series.values() if each.was_far), None)
    if not dates and multiplies(own):
        return list(suspects), endless

    def is_finite(candidate: Candidate) -> bool:
        if candidate.relation is Relation.REPEAT and page.trail.repeats:
            return False  # a relative link can repeat without end, whatever the numbers do
        if renewed_slots(candidate.link, own):
            return False
        axis = axes[candidate.url]
        return series[axis].ends if axis else all(each.ends for each in series.values())

    return [candidate for candidate in suspects if not is_finite(candidate)], endless


def prefix_of(candidate: Candidate, page: Snapshot) -> str:
    """The start of the URL that a link shares with those that led to it. It names the link's family."""
    link, before = candidate.link, page.trail.family
    if repeats_folders(link):
        return link.url[: link.parts[1].start]
    prefixes = [link.prefix(page.address)]
    if before and link.url.startswith(before):
        prefixes.append(before)
    if candidate.relation is not Relation.STEP and page.referrer:
        prefixes.append(link.prefix(address_of(page.referrer)))
    return min(prefixes, key=len)


def lineage_of(candidate: Candidate, page: Snapshot) -> str:
    """The family that is charged for a link: its page's, which widens to hold what it leads to."""
    family, before = prefix_of(candidate, page), page.trail.family
    return family if not before or before.startswith(family) else before


def account_of(candidate: Candidate, page: Snapshot) -> str:
    """The part of the family's allowance for a link. A calendar's days must not use up that of its months."""
    link, family = candidate.link, lineage_of(candidate, page)
    if candidate.relation is Relation.REPEAT or not (is_date(link) or link.pattern == page.address.pattern):
        return f"{family} others"
    view = [part.value for part in link.parameters if class_of(part.value) == WORD][:1]
    numbers = len(link.numbers) if is_date(link) else 0
    return f"{family} {link.pattern.removeprefix(link.origin)} {numbers} {view}"
