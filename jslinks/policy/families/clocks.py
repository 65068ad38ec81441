"""Compares pages whose figures may change by themselves, as the age of a running job does."""

from collections.abc import Set

from jslinks.policy.families.ledger import Ledger, Probe
from jslinks.policy.families.snapshots import STRAY_WORDS, Snapshot


async def is_noise(differing: Set[str], strays: int, page: Snapshot, ledger: Ledger, probe: Probe) -> bool:
    """Whether at most `strays` of these words count. Figures do not, if they differ on a reload."""

    async def has_clocks() -> bool:
        again = await probe(page.url)
        return again is not None and sum(map(str.isdecimal, page.words ^ again.words)) >= STRAY_WORDS

    if len(differing) <= strays:
        return True
    only_figures = sum(not word.isdecimal() for word in differing) <= strays
    return only_figures and bool(await ledger.finding(("clocks", page.address.template), has_clocks))
