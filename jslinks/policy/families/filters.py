"""Finds the links that combine filters: each value is followed once, and the combinations are only listed."""

from collections.abc import Sequence
from functools import partial

from jslinks.policy.families.addresses import OPAQUE, Address, address_of
from jslinks.policy.families.candidates import Candidate, Relation, candidates_of, replaces_value, returns_to
from jslinks.policy.families.ledger import Crawl, Ledger, Probe
from jslinks.policy.families.snapshots import Snapshot, words_in

_FEWEST_STACKED = 2
# Where one number or opaque string holds all choices. Fewer may be First, Next and Random, or a family tree.
_FEWEST_ENCODED = 6
_MOST_NAMING = 3
"""More parameters than this do not all name the page."""
_WORDS_OF_A_ROW = 40
_WORDS_OF_A_LIST = 20


async def combinations(
    page: Snapshot,
    candidates: Sequence[Candidate],
    choices: Sequence[Candidate],
    crawl: Crawl,
    ledger: Ledger,
    probe: Probe,
) -> list[Candidate]:
    """The links that add a second choice to the one that the page stands for.

    The URL cannot tell `/shop/red/xl` from `/manual/de/install`, so one link of each place is sampled.
    `choices` are the candidates whose values other pages have led to.
    """
    own = page.address
    settings = [each for each in choices if each.link.slots.keys() == own.slots.keys()]
    settings = settings if settings and _spells_out_settings(page) else []
    urls = {each.url for each in (*await _made_elsewhere(own, candidates, crawl), *settings)}
    repeats = [each for each in candidates if each.url in urls]
    if len(repeats) <= _FEWEST_STACKED and not settings:
        return []

    async def is_filter(sample: Candidate) -> bool:
        target = await probe(sample.url, explore=sample.url in page.by_gesture)
        if target is None:
            return False
        is_setting = sample in settings and _spells_out_settings(target) and target.title == page.title
        stacks = is_setting or _stacks(page, sample, target, repeats)
        return (stacks and _is_view(page, target)) or _only_reorders(page, target)

    groups: dict[str, list[Candidate]] = {}
    for candidate in repeats:
        groups.setdefault(_place(candidate, own), []).append(candidate)
    found = []
    for place, group in groups.items():
        sample = sorted(group, key=lambda each: each.url)[len(group) // 2]
        # An application's lists all have the same settings, so one sample serves them all.
        where = own.pattern if sample in settings else (_shape(own), min(page.trail.repeats, 2))
        question = ("filter", where, place)
        if await ledger.finding(question, partial(is_filter, sample)):
            found += group
    return found


def _spells_out_settings(page: Snapshot) -> bool:
    """Whether it is a list with a pager or a choice of lengths, and with all its settings in every URL."""
    own = page.address
    others = (address_of(url) for url in page.links if url != page.url)
    return len(own.parameters) > _MOST_NAMING and any(link.numberless == own.numberless for link in others)


async def _made_elsewhere(own: Address, candidates: Sequence[Candidate], crawl: Crawl) -> list[Candidate]:
    """The page before offered them too, or the crawl has followed them without this page's parameters."""
    alone = {
        each.url: each.link.without(*kept)
        for each in (candidates if own.parameters else ())
        if each.relation is Relation.NEW
        and each.link.segments == own.segments
        and (kept := [part.key for part in each.link.parameters if own.slots.get(part.key) == part.value])
    }
    unknown = set(await crawl.unknown(list(alone.values()))) if alone else set()
    known = {url for url, bare in alone.items() if bare not in unknown}
    known |= {each.url for each in candidates if _adds_clause(each.link, own)}
    return [
        each
        for each in candidates
        if each.added and (each.url in known or (each.relation is Relation.REPEAT and each.is_offered))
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


def _place(candidate: Candidate, own: Address) -> str:
    """The parameters that a link sets, and the first segment that it changes."""
    pairs = zip(candidate.link.segments, (*own.segments, ""), strict=False)
    changed = next((place for place, (new, old) in enumerate(pairs) if new != old), "")
    grows = len(candidate.link.segments) > len(own.segments)
    return f"{'+' if grows else changed} {sorted({key for key, _ in candidate.added if key})}"


def _stacks(page: Snapshot, sample: Candidate, target: Snapshot, repeats: Sequence[Candidate]) -> bool:
    """Whether the sample keeps its choice and offers the page's other choices on top of it."""
    own, offered = target.address, {key for candidate in repeats for key in candidate.keys}
    others = {url: label for url, label in target.links.items() if url not in page.links}
    again = [
        candidate.link
        for candidate in candidates_of(own, others, offered)
        if candidate.is_offered or _adds_clause(candidate.link, own)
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


def _is_view(page: Snapshot, target: Snapshot) -> bool:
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


def _only_reorders(page: Snapshot, target: Snapshot) -> bool:
    """Whether the target is the page with another query, and has no word or link that the page lacks."""
    own = target.address
    if own.segments != page.address.segments or not target.words <= words_in(page.text()):
        return False
    shown = {address_of(url).steady_parts for url in page.links}
    links = (link for link in map(address_of, target.links) if link.steady_parts not in shown)
    return all(
        (link.segments == own.segments and _keeps_query(link, page.address)) or returns_to(link, own)
        for link in links
    )


def _keeps_query(link: Address, own: Address) -> bool:
    """A script such as `index.php` serves all kinds of page: a link with other parameters is another page."""
    return not link.parameters or not {part.key for part in own.parameters}.isdisjoint(link.slots)
