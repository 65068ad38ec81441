"""Whether a page gives its family anything new."""

from collections.abc import Iterator, Set

from jslinks.policy.families.addresses import address_of
from jslinks.policy.families.candidates import Relation, candidates_of
from jslinks.policy.families.dates import years_among
from jslinks.policy.families.ledger import Ledger
from jslinks.policy.families.series import Series
from jslinks.policy.families.snapshots import UNEXAMINED, Snapshot

# Early in a series its own vocabulary, such as the names of months, is still new: a word or two a page.
_EARLY_HOPS = 24
_EARLY_WORDS = 2
# The first pages teach the menus and footers. Later ones need only show that they have something.
_MOST_AT_FIRST = 2000
_MOST_LATER = 64


async def pays(page: Snapshot, offered: Set[int], made_up: Series, ledger: Ledger) -> bool:
    """It has a link out of the family, a picture, or words, and the site does not make them up."""
    trail = page.trail
    most = _MOST_AT_FIRST if trail.barren == UNEXAMINED else _MOST_LATER + 2 * made_up.words
    things = await ledger.first_seen(trail.family, set(_things(page, offered, made_up)), page.url, most)
    undated = page.words - set(map(str, years_among(page.words)))
    words = await ledger.first_seen(f"words {trail.family}", undated, page.url, most)
    return bool(things) or len(words) > 2 * made_up.words + (_EARLY_WORDS if trail.hops <= _EARLY_HOPS else 0)


def _things(page: Snapshot, offered: Set[int], made_up: Series) -> Iterator[str]:
    own = page.address
    for candidate in candidates_of(own, dict.fromkeys(page.files, "") | dict(page.links), offered):
        link = candidate.link
        if link.pattern in made_up.patterns:
            continue
        if candidate.relation is Relation.NEW:
            # Not its URL, which a session or a return address would make new on every page.
            yield f"{link.origin} {sorted(candidate.added)}"
            if not link.parameters:
                yield link.url
        elif candidate.relation is Relation.STEP and made_up.was_far and link.pattern != own.pattern:
            yield link.url  # made from the page's URL, but only real pages have one
    yield from (url for url in page.pictures if address_of(url).pattern not in made_up.patterns)
