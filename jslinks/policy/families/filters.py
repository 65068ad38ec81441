"""Finds the links that combine filters: each value is followed once, and the combinations are only listed."""

from collections.abc import Sequence

from jslinks.policy.families.addresses import Address, address_of
from jslinks.policy.families.ledger import Ledger, Look
from jslinks.policy.families.moves import Move, moves_of, replaces_value
from jslinks.policy.families.pages import Page, words_in

_FEWEST_STACKED = 2
# Where one number or opaque string holds all choices. Fewer may be First, Next and Random, or a family tree.
_FEWEST_ENCODED = 6
_WORDS_OF_A_ROW = 10
_WORDS_OF_A_LIST = 20


async def combinations(page: Page, repeats: Sequence[Move], ledger: Ledger, look: Look) -> list[Move]:
    """Of the moves that the page before offered too, those that add a second choice to the one made there.

    The URL cannot tell `/shop/red/xl` from `/manual/de/install`, so one link of each place is sampled.
    """
    own, groups = page.address, dict[str, list[Move]]()
    for move in repeats:
        groups.setdefault(_place(move, own), []).append(move)
    found = []
    for place, moves in groups.items():
        sample = sorted(moves, key=lambda move: move.link.url)[len(moves) // 2]

        async def find(sample: Move = sample) -> bool:
            target = await look(sample.link.url, explore=sample.link.url in page.by_gesture)
            return target is not None and _stacks(page, sample, target, repeats) and _is_view(page, target)

        question = ("filter", _shape(own), place, min(page.trail.repeats, 2))
        if len(repeats) > _FEWEST_STACKED and await ledger.finding(question, find):
            found += moves
    return found


def _shape(own: Address) -> str:
    """Every filtered view of one list has the same."""
    return own.url[: own.parameters[0].start] if own.parameters and not own.numbers else _path_pattern(own)


def _path_pattern(address: Address) -> str:
    return address.pattern.partition("?")[0]


def _place(move: Move, own: Address) -> str:
    """The parameters that a move sets, and the first segment that it changes."""
    pairs = zip(move.link.segments, (*own.segments, ""), strict=False)
    changed = next((place for place, (new, old) in enumerate(pairs) if new != old), "")
    grows = len(move.link.segments) > len(own.segments)
    return f"{'+' if grows else changed} {sorted({key for key, _ in move.added if key})}"


def _stacks(page: Page, sample: Move, target: Page, repeats: Sequence[Move]) -> bool:
    """Whether the sample keeps its choice and offers the page's other moves on top of it."""
    own, offered = target.address, {key for move in repeats for key in move.keys}
    others = {url: label for url, label in target.links.items() if url not in page.links}
    again = [move.link for move in moves_of(own, others, offered) if move.is_offered]
    stacked = sum(sample.added <= link.tokens for link in again)
    changed = map(address_of, page.links.keys() ^ target.links.keys())
    has_rows = any(_path_pattern(link) != _path_pattern(own) for link in changed)
    if has_rows and sum(replaces_value(link, own) for link in again) >= _FEWEST_ENCODED:
        return True
    if sample.link.pattern != page.address.pattern or any(key for key, _ in sample.added):
        return stacked >= _FEWEST_STACKED
    # A manual's languages, versions and chapters take each other's place too, but they select no rows.
    return has_rows and stacked >= max(_FEWEST_STACKED, len(repeats) // 4)


def _is_view(page: Page, target: Page) -> bool:
    """Whether the target shows the page's list again: it has no prose and no kind of link of its own."""
    folder = target.address.segments[:1]
    rows = [address_of(url) for url in target.links if url not in page.links]
    rows = [link for link in rows if not target.address.tokens <= link.tokens]
    prose = target.words - page.words - words_in(" ".join(target.links.values()))
    if len(prose) > _WORDS_OF_A_LIST + _WORDS_OF_A_ROW * len(rows):
        return False
    known = {_path_pattern(address_of(url)) for url in page.links}
    others = [link for link in rows if link.segments[:1] != folder and _path_pattern(link) not in known]
    return len(others) <= _FEWEST_STACKED
