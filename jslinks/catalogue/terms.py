"""What a search looks for, and the terms that an entry is found by.

A query's word matches a term that begins with it. Every ending of a name is a term, so any part matches.
"""

from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from os.path import commonprefix
from typing import NamedTuple

from jslinks.catalogue.model import Description, Operation, operation_names, operations_of, prose_of
from jslinks.catalogue.prose import without_tags
from jslinks.catalogue.words import fold, pieces, stem, words

MAX_TERM = 32
MAX_TERMS = 500_000
MAX_CHARACTERS = 2_000_000
MAX_QUERY_WORDS = 16


class Place(IntEnum):
    """Where a term stands. Results come in this order."""

    NAME = 0
    OPERATION = 1
    PROSE = 2
    INSIDE_NAME = 3
    INSIDE_OPERATION = 4
    OPERATION_PROSE = 5


class IndexTerm(NamedTuple):
    term: str
    place: int
    shared: int
    """The most characters that it starts with in common with a term before it, by place and alphabet.

    Of an entry's terms that begin with a word, only the first shares fewer characters than the word has.
    So a search meets each entry once, at its best place, with no grouping or sorting.
    """
    operation: int | None
    """The position, in `operation_names`, of the first operation that has it."""


def query_words(text: str) -> list[str]:
    """What one word of a query asks for. A word longer than any term asks for each stretch of it."""
    *start, last = pieces(text) or [""]
    word = "".join(start) + stem(last)
    starts = (min(at, max(0, len(word) - MAX_TERM)) for at in range(0, len(word), MAX_TERM))
    return [word[at : at + MAX_TERM] for at in starts]


def words_apart(text: str) -> list[str]:
    """`WeatherZip` as two words. Nothing, if it is one word or breaks off a letter or two into the last."""
    parts = words(text)
    if len(parts) < 2 or (len(parts[-1]) < 3 and parts[-1].isascii()):
        return []
    return [word for part in parts for word in query_words(part)]


def operation_has(operation: Operation, word: str) -> bool:
    """As the index would say."""
    if word in fold(operation["name"]) or word in fold(_path_of(operation)):
        return True
    prose = without_tags(operation["documentation"])
    return word in fold(prose) and any(term.startswith(word) for term in _from_prose(prose))


def index_terms(description: Description) -> list[IndexTerm]:
    found: dict[Place, dict[str, int | None]] = {place: {} for place in Place}
    seen: set[str] = set()
    for place, operation, term in _terms(description):
        if term not in seen:
            seen.add(term)
            found[place][term] = operation
            if len(seen) >= MAX_TERMS:
                break
    terms: list[IndexTerm] = []
    earlier: list[str] = []
    for place, operations in found.items():
        previous = ""
        for term in (ordered := sorted(operations)):
            at = bisect_left(earlier, term)
            neighbours = (previous, *earlier[max(0, at - 1) : at + 1])
            shared = max(len(commonprefix((term, each))) for each in neighbours)  # noqa: RUF071
            if shared < len(term):
                terms.append(IndexTerm(term, place.value, shared, operations[term]))
            previous = term
        earlier = sorted(earlier + ordered)
    return terms


def _terms(description: Description) -> Iterator[tuple[Place, int | None, str]]:
    positions = {name: position for position, name in enumerate(operation_names(description))}
    operations = [(positions[each["name"]], each) for each in operations_of(description)]
    names = [(None, each["name"]) for each in (description, *description["services"])]
    inner: list[tuple[int | None, str]] = [(position, name) for name, position in positions.items()]
    inner += [(position, _path_of(each)) for position, each in operations]
    inner += [(None, port_type["name"]) for port_type in description["port_types"]]
    prose = [(None, without_tags(text)) for text in prose_of(description)]
    details = [(position, without_tags(each["documentation"])) for position, each in operations]
    room = MAX_CHARACTERS
    for place, texts, split in (
        (Place.NAME, names, _from_words),
        (Place.OPERATION, inner, _from_words),
        (Place.PROSE, prose, _from_prose),
        (Place.INSIDE_NAME, names, _from_letters),
        (Place.INSIDE_OPERATION, inner, _from_letters),
        (Place.OPERATION_PROSE, details, _from_prose),
    ):
        for position, text in texts:
            yield from ((place, position, term) for term in split(text[:room]))
            room = max(0, room - len(text))


def _path_of(operation: Operation) -> str:
    return operation.get("http", "").partition(" ")[2]


def _from_letters(text: str) -> Iterator[str]:
    whole = fold(text)
    return (whole[at : at + MAX_TERM] for at in range(len(whole)))


def _from_words(text: str) -> Iterator[str]:
    """The text from each word on; and each word alone, which sorts before longer words that begin with it."""
    parts = pieces(text)
    whole, at = "".join(parts), 0
    for part in parts:
        yield part[:MAX_TERM]
        yield whole[at : at + MAX_TERM]
        at += len(part)


def _from_prose(text: str) -> Iterator[str]:
    return (term for each in dict.fromkeys(text.split()) for term in _from_words(each))
