"""Which moves need not be made on a page, because other pages have shown what they give."""

from collections import deque
from collections.abc import Container

from jslinks.browser.explore.memory import Entry, Memory
from jslinks.browser.explore.moves import Move
from jslinks.browser.explore.thrift import CHECK_PAGES, MINOR_TRIES, Thrift

# A costly move whose links vary is made less often once it has taken this long for none that is new.
_STALE_MILLISECONDS = 200


class Recall:
    def __init__(self, memory: Memory, thrift: Thrift) -> None:
        self._memory, self._thrift = memory, thrift

    def of(self, move: Move, on_page: Container[str], wanted: int) -> list[tuple[Move, Entry]] | None:
        """What a move and all that follows from it would give, nearest first, if other pages agree on that.

        `on_page` are the looks that the page has shown, and that are dealt with where they were found.
        Once that is sure, it stops at `wanted` links.
        """
        memory = self._memory
        entry = memory.entry(move)
        if entry is None or not entry.holds_in(self._thrift.section):
            return None
        if entry.is_due and not (memory.group(move.group).is_steady and entry.skips < CHECK_PAGES):
            return None
        # What is unknown behind it stops mattering once several searches there gave the crawl nothing.
        is_searched_out = (
            memory.stale_looks[move.look] >= MINOR_TRIES and move.control.look not in memory.ambiguous
        )
        recalled: list[tuple[Move, Entry]] = []
        queue, names = deque([move]), {memory.name(move)}
        while queue and not (recalled and (is_searched_out or entry.is_whole) and wanted <= 0):
            current = queue.popleft()
            known = memory.entry(current)
            if known is None or not self._is_trusted(current, known):
                if current is move or (not is_searched_out and self._is_promising(current, known)):
                    return None
                continue
            recalled.append((current, known))
            wanted -= len(known.links)
            children = [
                child
                for child in known.children
                if child.look not in on_page or child.look in memory.ambiguous
            ]
            following = [Move(child, move.at, current) for child in children if memory.may_matter(child)]
            for later in (*following, *[current.again(move.at, 0)] * known.again):
                if (name := memory.name(later)) not in names:
                    names.add(name)
                    queue.append(later)
        if len(recalled) == 1 and self._thrift.is_cheap(move, entry.cost):
            return None
        entry.skips += 1
        entry.is_whole = True
        return recalled

    def _is_trusted(self, move: Move, entry: Entry) -> bool:
        if entry.is_confirmed:
            return entry.fits(move.at)
        if entry.differed:
            wasted = self._thrift.wasted(move, entry.cost, self._memory.stale_looks[move.look])
            return wasted >= _STALE_MILLISECONDS
        group = self._memory.group(move.group)
        is_vouched_for = group.is_steady and not (entry.names_its_page or move.repeat)
        if entry.revealed:
            return not entry.links or is_vouched_for
        return is_vouched_for and (move.forced or group.cost.is_high)

    def _is_promising(self, move: Move, entry: Entry | None) -> bool:
        """Whether a move that is not known for sure is reason enough to make the way to it."""
        if self._thrift.is_spent(move) or (
            self._thrift.is_shared(move) and self._memory.name(move) in self._memory.claims
        ):
            return False
        if entry and not entry.links and not entry.children:
            return False
        is_side_issue = move.is_minor or move.is_echo or move.repeat > 0 or entry is not None
        return self._memory.group(move.group).is_lively or not is_side_issue
