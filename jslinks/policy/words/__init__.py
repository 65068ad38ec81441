"""The guard's vocabulary. Each file in this folder holds one language, as lines of `class: word, word`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

GRAVE = frozenset({"ends", "destroys"})
"""Verbs that end a session or lose data."""
STRONG = GRAVE | {"orders"}
"""Verbs that are seldom anything else."""
VERBS = STRONG | {"everyday"}
LOOKS = frozenset({"reads", "views", "paging", "more", "searches"})
"""Ways of looking, and things to look at."""

_NOUN_CLASSES = frozenset({"things", "views", "baskets"})
_LONGEST_PHRASE = 4
_SHORTEST_STEM = 3
_SHORTEST_RESPELLED = 6
# Thai, Japanese and Chinese put no spaces between words, and Korean joins particles to them.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(
    rf"[{_UNSPACED}]+|(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963]|(?<=\w)'(?=\w))+|\d+"
)
_ASCII_WORD = re.compile(r"[a-z]+(?:'[a-z]+)*|\d+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_UNACCENTED = str.maketrans({"ı": "i", "ł": "l", "đ": "d", "ø": "o", "æ": "ae"})


class Term(NamedTuple):
    """A word or a phrase. It has no classes if the vocabulary lacks it."""

    text: str
    classes: frozenset[str]

    def is_a(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)


@lru_cache(maxsize=8192)
def terms_of(text: str) -> tuple[Term, ...]:
    """The terms of a label, or of a name as code writes it: `markAllRead`, `stopall`."""
    known, words = _vocabulary(), _words(text)
    terms: list[Term] = []
    while words:
        for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            if (phrase := " ".join(words[:length])) in known:
                terms.append(Term(phrase, known[phrase]))
                break
        else:
            terms += _unspaced(words[0]) if _IS_UNSPACED.match(words[0]) else _inflected(words[0])
        del words[:length]
    return tuple(terms)


def says(text: str, *classes: str) -> bool:
    """Whether the text holds a word of one of these classes."""
    return any(term.is_a(*classes) for term in terms_of(text))


def is_only(text: str, *classes: str) -> bool:
    """Whether the text is a word of one of these classes, and nothing more but fillers and numbers."""
    terms = terms_of(text)
    return says(text, *classes) and all(term.is_a(*classes, "fillers", "number") for term in terms)


@lru_cache(maxsize=8192)
def may_say(text: str, classes: frozenset[str]) -> bool:
    """False for most texts that hold no word of these classes, and much quicker than parsing them."""
    return any(_may_be_in(word, classes) for word in _words(text))


@lru_cache(maxsize=8192)
def _may_be_in(word: str, classes: frozenset[str]) -> bool:
    return word in _key_words(classes) or (not word.isdecimal() and says(word, *classes))


@cache
def _key_words(wanted: frozenset[str]) -> set[str]:
    """The longest word of each phrase: "log out" needs `log`, and not every `out`."""
    phrases = (phrase for phrase, classes in _vocabulary().items() if not classes.isdisjoint(wanted))
    return {max(phrase.split(), key=len) for phrase in phrases}


def is_word(text: str, name: str) -> bool:
    """Whether the whole text, less its punctuation, is one word or phrase of this class."""
    return name in _vocabulary().get(text.casefold().strip(" .!"), ())


def english(*classes: str) -> set[str]:
    return {phrase for name, phrase in _entries("en.txt") if name in classes}


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(_CAMEL.sub(" ", text).lower())
    text = unicodedata.normalize("NFKC", _CAMEL.sub(" ", text)).replace("’", "'").replace("İ", "i")
    return _WORD.findall(text.casefold())


def _inflected(word: str) -> list[Term]:
    """A number, an English plural, or a verb that is run together with its object."""
    if word.isdecimal():
        return [Term(word, frozenset({"number"}))]
    if noun := _noun(word):
        return [Term(word, noun)]
    known = _english_verbs()
    for cut in range(len(word) - 2, _SHORTEST_STEM - 1, -1) if len(word) < 30 else ():
        head, tail = word[:cut], word[cut:]
        if head in known and (tail == "all" or (len(tail) > 2 and _noun(tail))):
            return [Term(head, _vocabulary()[head]), Term(tail, _noun(tail) or frozenset({"fillers"}))]
        if tail in known and len(tail) > 3 and (_noun(head) or "destroys" in _vocabulary()[tail]):
            return [Term(head, _noun(head)), Term(tail, _vocabulary()[tail])]
    return [Term(word, frozenset())]


def _noun(word: str) -> frozenset[str]:
    known = _vocabulary()
    singular = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    return (known.get(word) or known.get(singular) or frozenset()) & _NOUN_CLASSES


def _unspaced(run: str) -> Iterator[Term]:
    known = _vocabulary()
    for piece in filter(None, _unspaced_words().split(run)):
        yield Term(piece, known.get(piece, frozenset()))


@cache
def _unspaced_words() -> re.Pattern[str]:
    words = sorted(filter(_IS_UNSPACED.match, _vocabulary()), key=len, reverse=True)
    return re.compile(f"({'|'.join(map(re.escape, words))})")


@cache
def _english_verbs() -> set[str]:
    return english(*VERBS, "writes", "reads")


@cache
def _vocabulary() -> dict[str, frozenset[str]]:
    """A word that English has keeps its English meaning, as code and URLs everywhere borrow from it."""
    own: dict[str, set[str]] = defaultdict(set)
    foreign: dict[str, set[str]] = defaultdict(set)
    for file in files(__package__).iterdir():
        for name, phrase in _entries(file.name) if file.name.endswith(".txt") else ():
            for spelling in _spellings(phrase, name):
                (own if file.name == "en.txt" else foreign)[spelling].add(name)
    for classes in foreign.values():
        if classes & STRONG and "views" in classes:  # `wissen` erases in Dutch, and is knowledge in German
            classes -= STRONG | {"views"}
            classes.add("everyday")
    for word in english("things"):
        own[f"{word}s"] |= own[word] & _NOUN_CLASSES
    return {phrase: frozenset(classes) for phrase, classes in (foreign | own).items()}


def _entries(file_name: str) -> Iterator[tuple[str, str]]:
    for line in (files(__package__) / file_name).read_text("utf-8-sig").splitlines():
        name, _, phrases = line.partition("#")[0].partition(":")
        for phrase in phrases.split(","):
            if words := _words(phrase):
                yield name.strip(), " ".join(words)


def _spellings(phrase: str, name: str) -> set[str]:
    """URLs drop accents. A short word without them is too often another word: `gửi` and `gui`."""
    if phrase.isascii() or (name not in GRAVE and len(phrase) < _SHORTEST_RESPELLED):
        return {phrase}
    letters = unicodedata.normalize("NFD", phrase.translate(_UNACCENTED))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return {phrase, *filter(str.isascii, (bare, phrase.translate(_UMLAUTS)))}
