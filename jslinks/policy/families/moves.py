"""How a link differs from the page that holds it."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple
from zlib import crc32

from jslinks.policy.families.addresses import OPAQUE, Address, Part, Token, address_of, class_of
from jslinks.policy.families.dates import is_date

# A pager has Next and Last. More labelled choices than that in one place are the values of a filter.
_PAGER_LINKS = 2
_MOST_RECURRENCES = 1


class Kind(Enum):
    NEW = auto()
    """It names something that neither its page nor the page before did."""
    STEP = auto()
    """It is its page's URL with another number, date or opaque string, or is made from its page's numbers."""
    REPEAT = auto()
    """The page before offered the same move, or it adds nothing to its page's URL."""


class Move(NamedTuple):
    link: Address
    added: frozenset[Token]
    """What the link has and its page lacks. An opaque string is known by the link's label."""
    key: int
    """The same for the same addition, on any page."""
    kind: Kind


def moves_of(own: Address, links: Mapping[str, str], offered: Container[int] = ()) -> list[Move]:
    """`links` have their labels, and `offered` the keys of the moves on the page before."""
    additions = [(link := address_of(url), label, added_by(link, own, label)) for url, label in links.items()]
    labels = Counter(links.values())
    named = {label for label, uses in labels.items() if uses == 1 and any(map(str.isalpha, label))}
    choices = Counter(_places(added) for _, label, added in additions if label in named)
    moves = []
    for link, label, added in additions:
        key = key_of(added)
        is_choice = label in named and choices[_places(added)] > _PAGER_LINKS
        moves.append(Move(link, added, key, _kind(link, own, added, key in offered, is_choice)))
    return moves


def added_by(link: Address, own: Address, label: str) -> frozenset[Token]:
    added = link.tokens - own.tokens
    if link.parameters and (back := {part.key for part in link.parameters if leads_back(part, own)}):
        added = frozenset(token for token in added if token[0] not in back)
    if OPAQUE in link.pattern:
        added = frozenset((key, OPAQUE + label if class_of(text) == OPAQUE else text) for key, text in added)
    return added


def key_of(added: Iterable[Token]) -> int:
    return crc32(repr(sorted(added)).encode(errors="replace"))


def leads_back(parameter: Part, own: Address) -> bool:
    """Whether a parameter holds the page's own address or query, as in `/login?next=/this/page`."""
    if own.parameters:
        return all(f"{part.key}={part.value}" in parameter.value for part in own.parameters[:1])
    return "/" in parameter.value and bool(own.segments) and "/".join(own.segments) in parameter.value


def renewed_slots(link: Address, own: Address) -> list[str | int]:
    """Where the link has one opaque string in the place of another."""
    if OPAQUE not in own.pattern:
        return []
    return [
        slot
        for slot, value in link.slots.items()
        if value != (before := own.slots.get(slot, "")) and class_of(before) == OPAQUE == class_of(value)
    ]


def _kind(link: Address, own: Address, added: frozenset[Token], is_offered: bool, is_choice: bool) -> Kind:
    has_dates = is_date(own) and is_date(link)
    if has_dates and link.pattern == own.pattern:
        return Kind.STEP
    is_renewed = bool(renewed_slots(link, own))
    is_opaque = any(text.startswith(OPAQUE) for _, text in added)
    numbers = [int(text) for _, text in added if text.isdecimal()]
    if is_offered and is_choice and (is_renewed or not is_opaque):
        return Kind.REPEAT
    if is_renewed or (own.numbers and link.numberless == own.numberless):
        return Kind.STEP
    if repeats_folders(link):
        return Kind.REPEAT
    if (len(numbers) == 1 or is_opaque) and not is_choice and _appends(link, own, added):
        return Kind.STEP  # the first link of a pager
    if has_dates:
        return Kind.STEP
    if not added or (is_offered and not is_opaque):
        return Kind.REPEAT
    return Kind.STEP if _is_made_from(link, own) else Kind.NEW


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
    if not (link.numbers and own.numbers):
        return False
    near = {int(number[1]) + step for number in own.numbers for step in (-1, 0, 1)}
    return all(int(number[1]) in near for number in link.numbers)


def _places(added: frozenset[Token]) -> frozenset[str]:
    return frozenset(key for key, _ in added)
