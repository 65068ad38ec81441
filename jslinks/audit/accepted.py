"""The findings that a user accepts: the lines of `--ignore FILE`."""

import re
from collections.abc import Iterable
from fnmatch import translate
from typing import NamedTuple
from urllib.parse import unquote

from jslinks.config import pattern
from jslinks.crawling.url_lists import Listing, listed_urls
from jslinks.model.urls import normalise

_ENTRY = re.compile(r"(?:[-*] +)?(?:[A-Z]{3,7} +)?<?(?P<entry>(?:/|\w+://).*?|\S*?[/.*:^$]\S*?)>?(?:\s\s.*)?")
_REGULAR_EXPRESSION = re.compile(r"^\^|\$$|\\[.dwWsS?/]|\(.*\|.*\)|(?:^|[/:=])\.[*+]")
_SCHEME = re.compile(r"^(?:https?:|\*:)?//", re.IGNORECASE)
_HOST = re.compile(r"^[^/?#]*")
_LAST_SLASH = re.compile(r"/(?=[?#]|$)")
_LISTING = Listing("the --ignore file", lambda cell: bool(_ENTRY.fullmatch(cell)), lambda cell: False)


class AcceptedLine(NamedTuple):
    line: str
    """The file and line where it stands."""
    text: str


class Accepted:
    """Plain entries are looked up, so a long list of URLs costs no more than a short one."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._plain: dict[str, list[AcceptedLine]] = {}
        self._wildcards: list[tuple[re.Pattern[str], AcceptedLine]] = []
        self._expressions: list[tuple[re.Pattern[str], AcceptedLine]] = []
        self._unused: dict[AcceptedLine, None] = {}
        for path in paths:
            for number, cell in listed_urls(path, _LISTING):
                match = _ENTRY.fullmatch(cell)
                assert match
                self._add(AcceptedLine(f"{path}, line {number}", match["entry"]))

    @property
    def unused(self) -> list[AcceptedLine]:
        """The entries that `covers` has not needed."""
        return list(self._unused)

    def covers(self, url: str, is_external: bool) -> bool:
        spellings = _spellings(url, is_external)
        entries = [entry for spelling in spellings for entry in self._plain.get(spelling, ())]
        entries += (entry for wildcard, entry in self._wildcards if any(map(wildcard.match, spellings)))
        texts = (url, *spellings)
        entries += (entry for expression, entry in self._expressions if any(map(expression.search, texts)))
        for entry in entries:
            self._unused.pop(entry, None)
        return bool(entries)

    def _add(self, entry: AcceptedLine) -> None:
        self._unused[entry] = None
        text = entry.text
        self._plain.setdefault(_simplified(text), []).append(entry)
        if _REGULAR_EXPRESSION.search(text):
            self._expressions.append((pattern(entry.line, text), entry))
        elif "*" in text:
            # `?` and `[` are ordinary characters of a URL. `/old/*` covers `/old/` too.
            literal = re.sub(r"[?\[]", r"[\g<0>]", _simplified(text))
            for wildcard in {literal, literal.removesuffix("/*")}:
                self._wildcards.append((re.compile(translate(wildcard)), entry))


def _simplified(text: str) -> str:
    """Without what people vary as they type a URL: the scheme, `www.`, escapes and a last slash."""
    if _SCHEME.match(text):
        # A host's name keeps its last slash, which tells the front page from the whole site.
        text = _SCHEME.sub("", (None if "*" in text else normalise(text, keep_fragment=True)) or text)
    elif text.startswith("./"):
        text = text[1:]
    text = _HOST.sub(lambda host: host[0].lower().removeprefix("www."), text)
    start = text.find("/") + 1
    return unquote(text[:start] + _LAST_SLASH.sub("", text[start:], count=1))


def _spellings(url: str, is_external: bool) -> set[str]:
    """The ways to name a URL: by itself, its page, its host, and on the site itself also by its path."""
    whole = _simplified(url)
    spellings = {whole, whole.partition("#")[0]}
    if _SCHEME.match(url):
        host = whole.partition("/")[0]
        if not is_external:
            paths = [spelling.removeprefix(host) for spelling in spellings]
            spellings.update(paths, (_simplified(path[1:]) for path in paths if path != "/"))
        spellings.add(host)
        if is_external:
            spellings.add(f"{host}/")
    return spellings
