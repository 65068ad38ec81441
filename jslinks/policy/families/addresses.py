"""A URL taken apart, so that it can be compared with the page that links to it."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple
from urllib.parse import unquote

from jslinks.model.urls import origin

Token = tuple[str, str]
"""A word, number or opaque string, after its parameter's name. In a path that name is empty."""

NUMBER, OPAQUE, WORD = "0", "*", "a"

_PART = re.compile(r"([/?&;#])([^/?&;#]*)")
_PARAMETER = re.compile(r"([?&])([^&#]*)")
_PIECE = re.compile(r"[^\W\d_]+|[0-9]{1,18}")
_RUN = re.compile(r"[A-Za-z0-9_+=-]{8,}")
_HEX = re.compile(r"(?=[0-9]*[a-f])[0-9a-f]{14}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_CHANGE = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")
_NUMBER = re.compile(r"%[0-9A-Fa-f]{2}|((?:(?<=[=/])-)?[0-9]{1,18})")
_HOST = re.compile(r"(?::|%3A)(?:/|%2F){2}[\w.-]+(?:(?::|%3A)[0-9]+)?", re.IGNORECASE)
_DIGITS = re.compile(r"[0-9]+")
_MOST_ESCAPES = 8


class Part(NamedTuple):
    """A segment of the path or of a hash route, or a parameter."""

    key: str
    """Empty for a segment."""
    value: str
    start: int
    end: int
    """Where it stands in the URL, with its name and without its separator."""


class Address:
    """Every new link of a crawl becomes one, so what all of them need is worked out in one pass."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.origin = origin(url)
        self.parts = tuple(_parts(url, len(self.origin)))
        self.segments = tuple([part.value for part in self.parts if not part.key])
        self.parameters = tuple([part for part in self.parts if part.key])
        self.tokens = frozenset[Token]().union(*[tokens_of(part.key, part.value) for part in self.parts])
        path = list(map(class_of, self.segments))
        query = sorted({f"{part.key}={class_of(part.value)}" for part in self.parameters})
        if len(path) > 1 and path[0] == WORD:
            path[0] = self.segments[0]
        self.pattern = f"{self.origin}/{'/'.join(path)}{'?' if query else ''}{'&'.join(query)}"
        """The same for URLs that are built alike: `/shop/a/0?page=0` for `/shop/saws/17?page=2`."""

    @cached_property
    def slots(self) -> dict[str | int, str]:
        """The values, by the place of their segment or the name of their parameter."""
        slots: dict[str | int, str] = dict(enumerate(self.segments))
        for key, value, _, _ in self.parameters:
            slots[key] = f"{slots[key]},{value}" if key in slots else value
        return slots

    @cached_property
    def path(self) -> str:
        """The URL less its parameters."""
        return "/".join((self.origin, *self.segments))

    @cached_property
    def template(self) -> str:
        """Its path, less the segments with a number or an opaque string: `/orders//items`."""
        return "/".join((self.origin, *(each if class_of(each) == WORD else "" for each in self.segments)))

    @property
    def path_pattern(self) -> str:
        return self.pattern.partition("?")[0]

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        """The name and value of each parameter."""
        return frozenset((part.key, part.value) for part in self.parameters)

    @cached_property
    def steady_parts(self) -> tuple[str, frozenset[tuple[str, str]]]:
        """Its path and parameters, less the opaque values, which a page may make up anew for each load."""
        return self.path, frozenset(pair for pair in self.pairs if class_of(pair[1]) != OPAQUE)

    @cached_property
    def names(self) -> frozenset[str]:
        """Its words, numbers and opaque strings, wherever they stand."""
        return frozenset(text for _, text in self.tokens)

    @cached_property
    def numbers(self) -> tuple[re.Match[str], ...]:
        """Those in its values, less opaque values and the host and port of a URL that it holds."""
        hosts = [range(*host.span()) for host in _HOST.finditer(self.url, len(self.origin))]
        return tuple(
            found
            for key, value, start, end in self.parts
            if class_of(value) == NUMBER
            for found in _NUMBER.finditer(self.url, self.url.find("=", start, end) if key else start, end)
            if found[1] and not any(found.start() in host for host in hosts)
        )

    @cached_property
    def numberless(self) -> str:
        return self.origin + _NUMBER.sub(lambda n: NUMBER if n[1] else n[0], self.url[len(self.origin) :])

    def prefix(self, other: "Address") -> str:
        """The start of the URL, up to its first number, opaque string or difference from a related URL."""
        shared = sum(takewhile(bool, map(eq, self.segments, other.segments)))
        is_related = shared or len(self.segments) == len(other.segments) == 1
        for place, part in enumerate(self.parts):
            if part.key or class_of(part.value) != WORD or (is_related and place >= shared):
                return self.url[: part.start].rstrip("&")
        return self.url

    def written(self, part: Part) -> str:
        """A part as it stands in the URL, with its name, and unescaped."""
        return _unescaped(self.url[part.start : part.end])

    def without(self, *keys: str) -> str:
        """The URL less these parameters."""
        url = self.url
        for part in reversed(self.parameters):
            if part.key in keys and url[part.end : part.end + 1] == "&":
                url = url[: part.start] + url[part.end + 1 :]
            elif part.key in keys:
                url = url[: part.start - 1] + url[part.end :]
        return url


@lru_cache(maxsize=4096)
def address_of(url: str) -> Address:
    return Address(url)


def family_of(url: str, skeleton: str) -> str:
    """The same for pages that are built alike: one site's, with the same skeleton of markup."""
    return f"{origin(url)} {skeleton}"


def _parts(url: str, place: int) -> Iterator[Part]:
    in_query = False
    while found := (_PARAMETER.match(url, place) if in_query else None) or _PART.match(url, place):
        separator, text = found.groups()
        if separator == "?" and not in_query:
            in_query = True
            continue
        in_query, start, place = in_query and separator != "#", place + 1, found.end()
        if text and (in_query or (separator == ";" and "=" in text)):
            key, _, value = text.partition("=")
            yield Part(_name(key), _unescaped(value), start, place)
        elif text:
            yield Part("", _unescaped(text) if "%" in text else text, start, place)


@lru_cache(maxsize=4096)
def tokens_of(key: str, value: str) -> frozenset[Token]:
    opaque = list(filter(_is_opaque, _RUN.findall(value))) if class_of(value) == OPAQUE else []
    for run in opaque:
        value = value.replace(run, " ")
    pieces = [piece.lstrip("0") or "0" for piece in _PIECE.findall(value.lower())]
    return frozenset([(key, piece) for piece in opaque + pieces or [""]])


@lru_cache(maxsize=4096)
def class_of(text: str) -> str:
    has_digit = _DIGITS.search(text)
    if (has_digit or not text.islower()) and any(map(_is_opaque, _RUN.findall(text))):
        return OPAQUE
    return NUMBER if has_digit else WORD


def _is_opaque(run: str) -> bool:
    """A hash, an identifier or encoded data keeps changing between cases and digits."""
    if _UUID.search(run):  # by chance, one may be nearly all digits
        return True
    if not (changes := len(_CHANGE.findall(run))):
        return False
    return changes >= max(3, len(run) / 6) or bool(_HEX.search(run)) or _is_encoded_text(run)


def _is_encoded_text(run: str) -> bool:
    try:
        return urlsafe_b64decode(f"{run}==").decode("ascii").isprintable()
    except ValueError:
        return False


def _unescaped(text: str) -> str:
    for _ in range(_MOST_ESCAPES):
        if "%" not in text:
            break
        text = unquote(text)
    return text


@lru_cache(maxsize=1024)
def _name(key: str) -> str:
    """A name stays the same however often a site escapes it, and whatever its index in an array."""
    return "_".join(dict.fromkeys(re.findall(r"[^\W\d]+", re.sub("%(?:25)+", "%", _unescaped(key))))) or "_"
