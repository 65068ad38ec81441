"""Ends a chain of feeds or sitemaps, each of which names a next one."""

from collections.abc import Sequence

from jslinks.policy.families.addresses import address_of
from jslinks.policy.families.admission import Admission
from jslinks.policy.families.allowances import PATIENCE
from jslinks.policy.families.cuts import reason_for
from jslinks.policy.families.ledger import Crawl
from jslinks.policy.families.snapshots import Trail


async def admit_feeds(
    url: str, trail: Trail, pages: Sequence[str], feeds: Sequence[str], crawl: Crawl
) -> Admission:
    """A feed that lists `pages` and further `feeds` is barren if the crawl has all those pages."""
    barren = 0 if await crawl.unknown(pages) else max(trail.barren, 0) + 1
    if barren < PATIENCE:
        return Admission(trails=dict.fromkeys(feeds, Trail(hops=1, barren=barren).dump()))
    why = "feed after feed of it gave nothing new"
    return Admission({feed: reason_for(address_of(feed).prefix(address_of(url)), why) for feed in feeds})
