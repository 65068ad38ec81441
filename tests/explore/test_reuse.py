"""When a search's results are taken from other pages."""

import pytest

from jslinks.explore.moves import Move
from jslinks.explore.reuse import PageResults, SiteResults
from jslinks.explore.tab import Control, Outcome

SEARCH = Move(1, Control("box", "box", "box", "type", "e", "#q", "Search", frozenset({"searches"})))


@pytest.mark.parametrize(("lists", "learned"), [("abb", "b"), ("abc", None), ("aab", None)])
def test_a_search_is_learned_from_the_latest_pages_whose_results_agree(lists, learned):
    site = SiteResults()
    for number, name in enumerate(lists):
        rows = [Control(f"{name}{n}", name, "row", "click", on="li", text=name) for n in range(5)]
        PageResults(site, f"https://shop.test/{number}", {}).observe(SEARCH, Outcome(controls=rows))
    outcome = PageResults(site, "https://shop.test/last", {}).recall(SEARCH, {"row"})
    assert (outcome and [row.text for row in outcome.controls]) == (learned and [learned] * 5)
