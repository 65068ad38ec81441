"""Tells the links that a move gave from those that only our way of making it produced."""

from jslinks.browser.cdp import Message
from jslinks.browser.explore.addresses import base_of
from jslinks.browser.explore.memory import Memory
from jslinks.browser.explore.moves import Move
from jslinks.model.sighting import Sighting


def sift(
    move: Move, outcome: Message, seen: list[Sighting], memory: Memory
) -> tuple[list[Sighting], list[Sighting]]:
    """The links to report, and those of them that the move may give on other pages too."""
    links = [link for link in seen if not _repeats_typing(move, link, memory)]
    if move.unreachable:
        # No steps lead to a control that never shows, so what it gives is as good as read in its code.
        links = [link._replace(found_by="source") for link in links]
    if outcome["route"] == "refused":
        # What a page draws of a route that it was refused is mixed with the route that it is on.
        refused = {url for url, role, _ in outcome["urls"] if role in ("route", "fragment")}
        if routes := [link for link in links if link.url in refused]:
            links = [link for link in links if link.url in refused or base_of(link.url) != base_of(move.at)]
            return links, [link for link in routes if not _is_own_search(move, link)]
    return links, [link for link in links if not _is_own_search(move, link)]


def _repeats_typing(move: Move, link: Sighting, memory: Memory) -> bool:
    """Whether a link only holds what was typed: as a record's name, or as each page's own search."""
    if _is_own_search(move, link):
        return memory.searched.setdefault(move.look, base_of(move.at)) != base_of(move.at)
    typed = (made.control for made in (*move.trail, move) if made.control.do == "type")
    fillers = [field.value for field in typed if field.value.isalpha() and "searches" not in field.traits]
    return any(filler in base_of(link.url).split("/") and filler not in move.at for filler in fillers)


def _is_own_search(move: Move, link: Sighting) -> bool:
    """A search that puts its word in the page's URL gives each page a new link, yet is the same."""
    return move.control.do == "type" and link.kind == "page" and link.url.startswith(f"{base_of(move.at)}?")
