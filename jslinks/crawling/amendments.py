"""What running a page shows about links that were known already."""

from collections import defaultdict

from jslinks.browser.rendering import Rendering
from jslinks.model.record import Link
from jslinks.model.urls import ROUTE_FRAGMENTS


def amend_links(links: list[Link], rendering: Rendering) -> None:
    """Add the fragments that scripts gave to links, and mark as a guess each link that a script replaced."""
    fragments: dict[str, set[str]] = defaultdict(set)
    for href in rendering.fragment_links:
        url, _, fragment = href.partition("#")
        if fragment and not fragment.startswith(ROUTE_FRAGMENTS):
            fragments[url].add(fragment)
    for link in links if fragments or rendering.replaced else ():
        if link["url"] in fragments and link["method"] == "GET":
            link["fragments"] = sorted(fragments[link["url"]].union(link["fragments"]))
        if link["url"] in rendering.replaced and not link["steps"]:
            link["guessed"] = True
