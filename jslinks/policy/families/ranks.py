"""Orders the pages of one depth, so that a crawl that is stopped has fetched the most different ones."""

from collections import Counter
from collections.abc import Iterable

from jslinks.policy.families.addresses import Address

_MOST_SHAPES = 20_000
_RANK_OF_A_VIEW = 2


class Ranks:
    """A rank only orders, and cuts nothing. So each worker counts for itself, and may forget."""

    def __init__(self) -> None:
        self._queued: Counter[int] = Counter()

    def of(self, links: Iterable[Address], page: Address) -> dict[str, int]:
        """The ranks above 0. Each fourfold of the URLs that are built alike adds one."""
        if len(self._queued) > _MOST_SHAPES:
            self._queued.clear()
        ranks = {}
        for link in links:
            if link.parameters or link.template != link.path:
                shape = hash((link.template, frozenset(part.key for part in link.parameters)))
                self._queued[shape] += 1
                is_view = link.segments == page.segments and page.pairs < link.pairs
                least = _RANK_OF_A_VIEW if is_view else 0
                if rank := least + (self._queued[shape].bit_length() - 1) // 2:
                    ranks[link.url] = rank
        return ranks
