"""Splits names and prose, in any script, into the words that search and categories work with."""

import re
import unicodedata
from collections.abc import Iterator

from jslinks.catalogue.model import Description, operation_names, operations_of, prose_of

MAX_WORD = 40
MAX_TERMS = 100_000
MAX_CHARACTERS = 2_000_000
_MIN_PREFIX, _MAX_PREFIX = 3, 12

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Hangul, where spaces do not tell the words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_INDIC = "\u0900-\u0963\u0971-\u0dff"  # With vowel signs, which `\w` leaves out.
_run = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+)")
_accents = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_hump = re.compile(r"d+|U+(?!l)|U?l+")


def words(text: str) -> list[str]:
    """`GetHTTPStatus2` is get, http, status, 2. A script without spaces gives each pair of characters."""
    found = []
    for unspaced, spaced in _runs(text):
        if spaced:
            found += _humps(spaced)
        else:
            found += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return found


def stem(word: str) -> str:
    """Drops an English plural's ending, leaving a start that singular and plural share."""
    if len(word) > 5 and word.endswith(("ies", "sses", "xes", "ches", "shes")):
        return word[:-3] if word.endswith("ies") else word[:-2]
    if len(word) > 4 and word.endswith("y"):
        return word[:-1]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "ews")) else word


def query_terms(query: str) -> list[str]:
    """The terms that an entry must have to match."""
    return list(dict.fromkeys(stem(word)[:_MAX_PREFIX] for word in words(query)))


def matched(terms: list[str], text: str) -> int:
    """How many of a query's terms the text has."""
    return len(_terms_of(text).keys() & terms)


def weighted_texts(description: Description) -> Iterator[tuple[int, str]]:
    """What an entry is about, each text with how much it tells, the most telling first."""
    room = MAX_CHARACTERS
    for weight, text in _texts(description):
        yield weight, text[:room]
        if (room := room - len(text)) <= 0:
            return


def _texts(description: Description) -> Iterator[tuple[int, str]]:
    yield 8, description["name"]
    for service in description["services"]:
        yield 8, service["name"]
    for port_type in description["port_types"]:
        yield 4, port_type["name"]
    for name in operation_names(description):
        yield 4, name
    for text in prose_of(description):
        yield 2, text
    for operation in operations_of(description):
        yield 1, f"{operation['documentation']} {operation.get('http', '').partition(' ')[2]}"


def index_terms(description: Description) -> dict[str, int]:
    """Each term that finds this entry, with its rank: the lower, the better the match."""
    ranks: dict[str, int] = {}
    for weight, text in weighted_texts(description):
        for term, is_whole in _terms_of(text).items():
            if len(ranks) >= MAX_TERMS:
                return ranks
            ranks.setdefault(term, -weight * (3 if is_whole else 1))
    return ranks


def _terms_of(text: str) -> dict[str, bool]:
    """Words, their beginnings, and names run together; True for a whole word."""
    terms: dict[str, bool] = {}
    for unspaced, spaced in _runs(text):
        terms.update(dict.fromkeys(unspaced, False))
        parts = words(unspaced) if unspaced else _humps(spaced)
        if spaced and len(parts) > 1:
            parts.append("".join(parts)[:MAX_WORD])
        for word in parts:
            for length in range(_MIN_PREFIX, min(len(word), _MAX_PREFIX) + 1):
                terms.setdefault(word[:length], False)
            terms[stem(word)[:_MAX_PREFIX]] = True
    return terms


def _runs(text: str) -> list[tuple[str, str]]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _accents.sub("", unicodedata.normalize("NFKD", text)))
    return _run.findall(text)


def _humps(run: str) -> list[str]:
    if run.isalpha() and (run.islower() or run.istitle()):
        return [run.casefold()[:MAX_WORD]]
    shape = "".join("d" if letter.isdigit() else "U" if letter.isupper() else "l" for letter in run)
    return [run[hump.start() : hump.end()].casefold()[:MAX_WORD] for hump in _hump.finditer(shape)]
