"""Finds the links that combine filters: each value is followed once, and the combinations are only listed."""

from collections.abc import Sequence

from jslinks.policy.families.addresses import OPAQUE, Address, address_of
from jslinks.policy.families.ledger import Crawl, Ledger, Look
from jslinks.policy.families.moves import Kind, Move, leads_back, moves_of, replaces_value
from jslinks.policy.families.pages import Page, words_in

_FEWEST_STACKED = 2
# Where one number or opaque string holds all choices. Fewer may be First, Next and Random, or a family tree.
_FEWEST_ENCODED = 6
_WORDS_OF_A_ROW = 40
_WORDS_OF_A_LIST = 20


async def combinations(
    page: Page, moves: Sequence[Move], crawl: Crawl, ledger: Ledger, look: Look
) -> list[Move]:
    """The moves that add a second choice to the one that the page stands for.

    The URL cannot tell `/shop/red/xl` from `/manual/de/install`, so one link of each place is sampled.
    """
    own, repeats = page.address, await _made_elsewhere(page.address, moves, crawl)
    groups: dict[str, list[Move]] = {}
    for move in repeats:
        groups.setdefault(_place(move, own), []).append(move)
    found = []
    for place, group in groups.items():
        sample = sorted(group, key=lambda move: move.link.url)[len(group) // 2]

        async def find(sample: Move = sample) -> bool:
            target = await look(sample.link.url, explore=sample.link.url in page.by_gesture)
            if target is None:
                return False
            is_filter = _stacks(page, sample, target, repeats) and _is_view(page, target)
            return is_filter or _only_reorders(page, target)

        question = ("filter", _shape(own), place, min(page.trail.repeats, 2))
        if len(repeats) > _FEWEST_STACKED and await ledger.finding(question, find):
            found += group
    return found


async def _made_elsewhere(own: Address, moves: Sequence[Move], crawl: Crawl) -> list[Move]:
    """The page before offered them too, or the crawl has followed them without this page's parameters."""
    alone = {
        move.link.url: move.link.without(*kept)
        for move in (moves if own.parameters else ())
        if move.kind is Kind.NEW
        and move.link.segments == own.segments
        and (kept := [part.key for part in move.link.parameters if own.slots.get(part.key) == part.value])
    }
    unknown = set(await crawl.unknown(list(alone.values()))) if alone else set()
    known = {url for url, bare in alone.items() if bare not in unknown}
    known |= {move.link.url for move in moves if _adds_clause(move.link, own)}
    return [
        move
        for move in moves
        if move.added and (move.link.url in known or (move.kind is Kind.REPEAT and move.is_offered))
    ]


def _adds_clause(link: Address, own: Address) -> bool:
    """One parameter may hold a whole search, to which each filter adds a clause after a blank."""
    values = ((part.value.replace("+", " "), link.slots.get(part.key, "")) for part in own.parameters)
    return link.segments == own.segments and any(
        old and (new := written.replace("+", " ")) != old and f" {old} " in f" {new} "
        for old, written in values
    )


def _shape(own: Address) -> str:
    """Every filtered view of one list has the same."""
    is_named = own.parameters and OPAQUE not in own.path_pattern
    return own.numberless.partition("?")[0] if is_named else own.path_pattern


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
    again = [
        move.link
        for move in moves_of(own, others, offered)
        if move.is_offered or _adds_clause(move.link, own)
    ]
    choice = own.tokens - page.address.tokens
    stacked = sum(choice <= link.tokens for link in again)
    changed = map(address_of, page.links.keys() ^ target.links.keys())
    has_rows = any(link.path_pattern != own.path_pattern for link in changed)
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
    views = (page.address.pattern, target.address.pattern)
    rows = [link for link in rows if link.pattern not in views and not target.address.tokens <= link.tokens]
    prose = target.words - page.words - words_in(" ".join(target.links.values()))
    if len(prose) > _WORDS_OF_A_LIST + _WORDS_OF_A_ROW * len(rows):
        return False
    known = {address_of(url).path_pattern for url in page.links}
    others = [link for link in rows if link.segments[:1] != folder and link.path_pattern not in known]
    return len(others) <= _FEWEST_STACKED


def _only_reorders(page: Page, target: Page) -> bool:
    """Whether the target is the page with another query, and has no word or link that the page lacks."""
    own = target.address
    if own.segments != page.address.segments or not target.words <= words_in(page.text()):
        return False
    links = (address_of(url) for url in target.links if url not in page.links)
    return all(
        (link.segments == own.segments and _keeps_query(link, page.address))
        or any(leads_back(part, own) for part in link.parameters)
        for link in links
    )


def _keeps_query(link: Address, own: Address) -> bool:
    """A script such as `index.php` serves all kinds of page: a link with other parameters is another page."""
    return not link.parameters or not {part.key for part in own.parameters}.isdisjoint(link.slots)
