"""Splits names and prose, in any script, into the words that search and categories work with."""

import re
import unicodedata

MAX_WORD = 40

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
            found += [hump[:MAX_WORD] for hump in _humps(spaced)]
        else:
            found += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return found


def pieces(text: str) -> list[str]:
    """Its letters and digits, cut wherever a word may begin: in a script without spaces, that is anywhere."""
    return [piece for unspaced, spaced in _runs(text) for piece in unspaced or _humps(spaced)]


def fold(text: str) -> str:
    """The same as its pieces run together: `Get_PDF` is `getpdf`."""
    return "".join(map("".join, _runs(text))).casefold()


def stem(word: str) -> str:
    """Drops an English plural's ending, leaving a start that singular and plural share."""
    if len(word) > 5 and word.endswith(("ies", "sses", "xes", "ches", "shes")):
        return word[:-3] if word.endswith("ies") else word[:-2]
    if len(word) > 4 and word.endswith("y"):
        return word[:-1]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "ews")) else word


def _runs(text: str) -> list[tuple[str, str]]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _accents.sub("", unicodedata.normalize("NFKD", text)))
    return _run.findall(text)


def _humps(run: str) -> list[str]:
    if run.isalpha() and (run.islower() or run.istitle()):
        return [run.casefold()]
    shape = "".join("d" if letter.isdigit() else "U" if letter.isupper() else "l" for letter in run)
    return [run[hump.start() : hump.end()].casefold() for hump in _hump.finditer(shape)]
