"""Keeps heavy pages out of the browser once their like have long cost more than their links pay.

One script may serve an editor for every record of a site, and take seconds for each.
"""

from cachetools import LRUCache

from jslinks.browser.rendering import Rendering
from jslinks.explore import tuning
from jslinks.extract import Extraction
from jslinks.policy.families.addresses import address_of

OVER_BUDGET = "budget"

_LINKS_OF_A_PAGE = 10
"""A document with fewer may be an application's shell, which says nothing until it is run."""


def budget_family(url: str, extraction: Extraction) -> str:
    """The same for the pages that one script draws alike on the server; empty for any other page."""
    if "?" not in url or "#" in url:
        return ""
    anchors = sum(link.element == "a" for link in extraction.sightings)
    return f"{address_of(url).path} {extraction.skeleton}" if anchors >= _LINKS_OF_A_PAGE else ""


class LoadBudget:
    def __init__(self) -> None:
        self._debts: LRUCache[str, int] = LRUCache(tuning.MOST_ACCOUNTS)

    def admits(self, family: str) -> bool:
        """Each page that asks adds a little, so light pages are all rendered, and heavy ones sampled."""
        debt = self._debts[family] = max(0, self._debts.get(family, 0) - tuning.LIGHT_PAGE)
        return debt < tuning.LOAD_BUDGET

    def charge(self, family: str, rendering: Rendering) -> None:
        """New links pay at once, since the next page may ask before the crawl has judged them."""
        work = rendering.load_work + rendering.counts["work"]
        self._add(family, work - len(rendering.news) * tuning.NEW_LINK_PAYS)
        rendering.take_back = lambda links: self._add(family, links * tuning.NEW_LINK_PAYS)

    def _add(self, family: str, debt: int) -> None:
        self._debts[family] = self._debts.get(family, 0) + debt
