"""How a link differs from the page that holds it."""

import re
from collections import Counter
from collections.abc import Mapping, Set
from enum import Enum, auto
from typing import NamedTuple
from zlib import crc32

from jslinks.policy.families.addresses import NUMBER, OPAQUE, Address, Part, Token, address_of, class_of
from jslinks.policy.families.dates import is_date, is_same_day

# A pager has Next and Last. More labelled choices than that in one place are the values of a filter.
_PAGER_LINKS = 2
_MOST_RECURRENCES = 1
_LETTERS = re.compile(r"[^\W\d_]+")


class Relation(Enum):
    NEW = auto()
    """It names something that neither its page nor the page before did."""
    STEP = auto()
    """It is its page's URL with another number, date or opaque string, or is made from its page's numbers."""
    REPEAT = auto()
    """A link on the page before made the same change, or it adds nothing to its page's URL."""


class Candidate(NamedTuple):
    """A link that the crawl has not met before, as it differs from the page that holds it."""

    link: Address
    added: frozenset[Token]
    """What the link has and its page lacks, less a return address. An opaque string stands as its label."""
    relation: Relation
    keys: frozenset[int]
    """Hashes by which the next page knows the same change: of what it adds, and of a choice's label."""
    is_offered: bool
    """The page before had a link that made the same change."""

    @property
    def url(self) -> str:
        return self.link.url


def candidates_of(own: Address, links: Mapping[str, str], offered: Set[int] = frozenset()) -> list[Candidate]:
    """`links` have their labels, and `offered` the keys of the candidates on the page before."""
    # Less their digits, since a filter shows how many rows it leaves.
    labels = {address_of(url): " ".join(_LETTERS.findall(label)) for url, label in links.items()}
    additions = {link: _added_by(link, own, label) for link, label in labels.items()}
    uses = Counter(labels.values())
    named = {link: _places(additions[link]) for link, label in labels.items() if label and uses[label] == 1}
    rivals, candidates = Counter(named.values()), []
    for link, added in additions.items():
        is_choice = link in named and rivals[named[link]] > _PAGER_LINKS
        key, label_key = _key(" ".join(sorted(map("=".join, added)))), _key(labels[link])
        # A label counts where the URL does not show the choice, or shows it in part.
        is_offered = key in offered or (is_choice and label_key in offered and _builds_on(link, own))
        keys = frozenset((key, label_key) if is_choice else (key,))
        candidates.append(
            Candidate(link, added, _relation(link, own, added, is_offered, is_choice), keys, is_offered)
        )
    return candidates


def _added_by(link: Address, own: Address, label: str) -> frozenset[Token]:
    added = link.tokens - own.tokens
    if link.parameters and (back := {part.key for part in link.parameters if leads_back(part, own)}):
        added = frozenset(token for token in added if token[0] not in back)
    if OPAQUE in link.pattern:
        added = frozenset((key, OPAQUE + label if class_of(text) == OPAQUE else text) for key, text in added)
    return added


def _key(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _builds_on(link: Address, own: Address) -> bool:
    return own.tokens <= link.tokens or replaces_value(link, own)


def replaces_value(link: Address, own: Address) -> bool:
    """Whether the link is in its page's place, with another number or opaque string."""
    pairs = [(own.slots.get(slot, ""), value) for slot, value in link.slots.items()]
    classes = {(class_of(old), class_of(new)) for old, new in pairs if old != new}
    return bool(classes) and classes <= {(NUMBER, NUMBER), (OPAQUE, OPAQUE)}


def leads_back(parameter: Part, own: Address) -> bool:
    """Whether a parameter holds the page's own address or query, as in `/login?next=/this/page`."""
    if own.parameters:
        first = own.parameters[0]
        return own.written(first) in parameter.value and (bool(first.value) or "?" in parameter.value)
    return "/" in parameter.value and bool(own.segments) and "/".join(own.segments) in parameter.value


def returns_to(link: Address, own: Address) -> bool:
    return any(leads_back(part, own) for part in link.parameters)


def renewed_slots(link: Address, own: Address) -> list[str | int]:
    """Where the link has one opaque string in the place of another."""
    if OPAQUE not in own.pattern:
        return []
    return [
        slot
        for slot, value in link.slots.items()
        if value != (before := own.slots.get(slot, "")) and class_of(before) == OPAQUE == class_of(value)
    ]


def _relation(
    link: Address, own: Address, added: frozenset[Token], is_offered: bool, is_choice: bool
) -> Relation:
    has_dates = bool(own.numbers) and is_date(own) and is_date(link)
    if has_dates and link.pattern == own.pattern:
        # A filter keeps the date, and one such as "last hour" gives another time whenever it is pressed.
        keeps_date = own.tokens <= link.tokens or is_same_day(own, link)
        return Relation.REPEAT if keeps_date and is_offered and is_choice else Relation.STEP
    is_replaced = bool(own.numbers and link.numberless == own.numberless) or bool(renewed_slots(link, own))
    is_opaque = any(text.startswith(OPAQUE) for _, text in added)
    numbers = [int(text) for _, text in added if text.isdecimal()]
    if is_offered and is_choice and (is_replaced or not is_opaque):
        return Relation.REPEAT
    if is_replaced:
        return Relation.STEP
    if repeats_folders(link):
        return Relation.REPEAT
    if (len(numbers) == 1 or is_opaque) and not is_choice and _appends(link, own, added):
        return Relation.STEP  # the first link of a pager
    if has_dates:
        return Relation.STEP
    if not added or (is_offered and not is_opaque):
        return Relation.REPEAT
    return Relation.STEP if _is_made_from(link, own) else Relation.NEW


def _appends(link: Address, own: Address, added: frozenset[Token]) -> bool:
    """Whether the link is its page's URL with one more value, and perhaps a name for it."""
    return len(added) <= 2 and own.tokens <= link.tokens and _places(added).isdisjoint(own.slots)


def repeats_folders(link: Address) -> bool:
    """Relative links do that, on a page that answers to any path."""
    if len(link.segments) <= _MOST_RECURRENCES + 2:
        return False
    names = [segment for segment in link.segments if not segment.isdecimal()]
    return len(names) - len(set(names)) > _MOST_RECURRENCES


def _is_made_from(link: Address, own: Address) -> bool:
    """Whether the link has numbers, and none but its page's or their neighbours."""
    if not (own.numbers and link.numbers):
        return False
    near = {int(number[1]) + step for number in own.numbers for step in (-1, 0, 1)}
    return all(int(number[1]) in near for number in link.numbers)


def _places(added: frozenset[Token]) -> frozenset[str]:
    return frozenset(dict(added))
