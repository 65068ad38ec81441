"""Finds the links that a page has stamped with a string that it makes up for each load.

An editor's preview does that to every link of the site, so each load of the editor would copy the site again.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from jslinks.policy.families.addresses import OPAQUE, Address, address_of, class_of
from jslinks.policy.families.ledger import Crawl, Ledger, Probe, UnansweredError
from jslinks.policy.families.snapshots import Snapshot

Pair = tuple[str, str]

_MANY_PATHS = 5


def stamps_among(links: Sequence[Address]) -> dict[Pair, set[str]]:
    """The opaque parameters that links to many paths share, each with the names of all that go with it."""
    return {
        stamp: {key for key, _ in _shared(link for link in links if stamp in link.pairs)}
        for stamp in sorted(_shared(links))
        if class_of(stamp[1]) == OPAQUE
    }


def _shared(links: Iterable[Address]) -> set[Pair]:
    uses = {(pair, link.path) for link in links for pair in link.pairs}
    return {pair for pair, paths in Counter(pair for pair, _ in uses).items() if paths >= _MANY_PATHS}


async def stamped_copies(
    page: Snapshot, links: Sequence[Address], crawl: Crawl, ledger: Ledger, probe: Probe
) -> dict[str, str]:
    """The URLs of such links to known pages, each with the name of its stamp and `=`."""
    found: dict[str, str] = {}
    for stamp, keys in stamps_among(links).items():
        question = ("stamp", page.address.origin, stamp[0])
        if not await ledger.finding(question, partial(_is_renewed, page, stamp, probe)):
            continue
        bare = {link.url: link.without(*keys) for link in links if stamp in link.pairs}
        # The site may never link to a page without a stamp. Then the first link stands for the rest.
        unknown = set(await crawl.unknown(list(bare.values())))
        firsts = {plain: url for url, plain in reversed(bare.items()) if plain in unknown}
        followed = {firsts[plain] for plain in await ledger.claim("stamped", firsts)}
        found |= dict.fromkeys(bare.keys() - followed, f"{stamp[0]}=")
    return found


async def _is_renewed(page: Snapshot, stamp: Pair, probe: Probe) -> bool:
    """Whether a second load of the page stamps its links with another value."""
    if stamp[1] in page.url:
        raise UnansweredError  # it only hands the value on, which says nothing of where that came from
    again = await probe(page.url)
    values = {address_of(url).slots.get(stamp[0]) for url in (again.links if again else ())} - {None}
    return bool(values) and stamp[1] not in values
