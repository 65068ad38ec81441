"""Follows each value of a parameter once, and its combinations with others while their pages give anything.

One script may serve a whole application and hand its parameters on, as in `?id=saws&do=admin&page=config`.
Then every page has its own copy of every tool, and of each of the tool's options.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from math import gcd

from jslinks.policy.families.addresses import Address, Part, address_of, tokens_of
from jslinks.policy.families.candidates import Candidate, leads_back
from jslinks.policy.families.dates import holds_present_time, is_date
from jslinks.policy.families.ledger import Ledger
from jslinks.policy.families.snapshots import Snapshot, words_in

_SMALL = re.compile(r"[0-9]{1,4}")
_MOST_THINGS = 2000
_STRAY_FIGURES = 2
"""A clock or a counter gives any page a few."""


async def recombined(page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger) -> set[str]:
    """The URLs that combine the page's own values with ones that other pages have led to already."""
    own = page.address
    values = {
        link.url: set(_values(link, own))
        for link in (candidate.link for candidate in candidates)
        if len(link.parameters) > 1 or any(_is_derived(part, own) for part in link.parameters)
    }
    offered = set[str]().union(*values.values())
    new = await ledger.first_seen("values", offered, page.url, len(offered))
    return {url for url in values if new.isdisjoint(values[url]) or holds_present_time(address_of(url))}


def refinements(page: Snapshot, candidates: Sequence[Candidate]) -> set[str]:
    """The URLs that an application's gestures made by editing the page's query.

    A filter editor writes its choices in a syntax of its own, so their combinations look like new values.
    """
    own = page.address
    made = (each.link for each in candidates if page.is_large and each.url in page.by_gesture)
    return {link.url for link in made if link.path == own.path and link.pairs}


def choices_among(page: Snapshot, candidates: Sequence[Candidate], known: Set[str]) -> list[Candidate]:
    """The `known` combinations at the page's own path, less those that go on in a series.

    A series may have empty pages between its real ones.
    """
    own = page.address
    found = [each for each in candidates if each.url in known and each.link.path == own.path]
    sizes = _sizes(page) if found else set()

    def is_step(link: Address) -> bool:
        if link.pattern == own.pattern and is_date(link):
            return True
        return link.numberless == own.numberless and sizes.isdisjoint(
            key for key, _ in link.pairs - own.pairs
        )

    return [each for each in found if holds_present_time(each.link) or not is_step(each.link)]


def _sizes(page: Snapshot) -> set[str]:
    """The parameters that offer a choice of numbers such as 5, 10, 25 and 50. A pager's have one stride."""
    own, strides = page.address, defaultdict[str, set[int]](set)
    for link in map(address_of, page.links):
        for key, value in link.pairs - own.pairs if link.numberless == own.numberless else ():
            if _SMALL.fullmatch(value) and _SMALL.fullmatch(old := own.slots.get(key, "")):
                strides[key].add(int(value) - int(old))
    return {
        key
        for key, each in strides.items()
        if (ahead := min((stride for stride in each if stride > 0), default=-max(each)))
        and any(stride % ahead for stride in each)
        and gcd(*each) > 1
    }


def _values(link: Address, own: Address) -> Iterator[str]:
    for part in link.parameters:
        if link.path != own.path or (part.key, part.value) not in own.pairs:
            value = sorted(_names(part.value) - own.names) if _is_derived(part, own) else part.value
            yield f"{link.path} {part.key}={'' if leads_back(part, own) else value}"


def _is_derived(parameter: Part, own: Address) -> bool:
    """Whether it holds the page's address or one of its values, as `Talk:Saws` does, or is a part of one."""
    names, others = _names(parameter.value), (_names(value) for _, value in own.pairs)
    return leads_back(parameter, own) or any(
        other and names and (other <= names or names <= other) for other in others
    )


def _names(value: str) -> set[str]:
    """A number says nothing of where it comes from."""
    return {text for _, text in tokens_of("", value) if text} if not value.isdecimal() else set()


async def has_content(page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger) -> bool:
    """Whether it has words, figures, pictures or files that no other combination on its site has shown."""
    unseen = {candidate.url for candidate in candidates}
    menus = words_in(" ".join(label for url, label in page.links.items() if url not in unseen))
    files = (address_of(url).names for url in (*page.pictures, *page.files))
    things = page.words.union(*files) - menus - page.address.names
    new = await ledger.first_seen(f"combined {page.address.origin}", things, page.url, _MOST_THINGS)
    return len(new) > _STRAY_FIGURES or not all(map(str.isdecimal, new))
