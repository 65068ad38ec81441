"""A URL taken apart, so that it can be compared with the page that links to it."""

import re
from base64 import urlsafe_b64decode
from dataclasses import dataclass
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
_CHANGE = re.compile(r"(?=[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z])")
_NUMBER = re.compile(r"%[0-9A-Fa-f]{2}|((?:(?<=[=/])-)?[0-9]{1,18})")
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


@dataclass(frozen=True)
class Address:
    url: str

    @cached_property
    def origin(self) -> str:
        return origin(self.url)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        url, place, parts = self.url, len(self.origin), []
        in_query = False
        while found := (_PARAMETER.match(url, place) if in_query else None) or _PART.match(url, place):
            separator, text = found.groups()
            if separator == "?" and not in_query:
                in_query = True
                continue
            in_query, place = in_query and separator != "#", found.end()
            key, equals, value = text.partition("=")
            if text and (in_query or (separator == ";" and equals)):
                parts.append(Part(_name(key), _unescaped(value), found.start(2), place))
            elif text:
                parts.append(Part("", _unescaped(text), found.start(2), place))
        return tuple(parts)

    @cached_property
    def segments(self) -> tuple[str, ...]:
        return tuple(part.value for part in self.parts if not part.key)

    @cached_property
    def parameters(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.key)

    @cached_property
    def slots(self) -> dict[str | int, str]:
        """The values, by the place of their segment or the name of their parameter."""
        slots: dict[str | int, str] = dict(enumerate(self.segments))
        for key, value, _, _ in self.parameters:
            slots[key] = f"{slots[key]},{value}" if key in slots else value
        return slots

    @cached_property
    def tokens(self) -> frozenset[Token]:
        return frozenset((part.key, piece) for part in self.parts for piece in pieces(part.value) or [""])

    @cached_property
    def numbers(self) -> tuple[re.Match[str], ...]:
        """Those that stand in its values, unless these are opaque."""
        return tuple(
            found
            for key, value, start, end in self.parts
            if class_of(value) == NUMBER
            for found in _NUMBER.finditer(self.url, self.url.find("=", start, end) if key else start, end)
            if found[1]
        )

    @cached_property
    def pattern(self) -> str:
        """The same for URLs that are built alike: `/shop/a/0?page=0` for `/shop/saws/17?page=2`."""
        path = [class_of(segment) for segment in self.segments]
        if len(path) > 1 and path[0] == WORD:
            path[0] = self.segments[0]
        query = sorted({f"{part.key}={class_of(part.value)}" for part in self.parameters})
        return f"{self.origin}/{'/'.join(path)}{'?' if query else ''}{'&'.join(query)}"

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

    def without(self, key: str) -> str:
        """The URL less a parameter."""
        url = self.url
        for part in reversed(self.parameters):
            if part.key == key and url[part.end : part.end + 1] == "&":
                url = url[: part.start] + url[part.end + 1 :]
            elif part.key == key:
                url = url[: part.start - 1] + url[part.end :]
        return url


@lru_cache(maxsize=4096)
def address_of(url: str) -> Address:
    return Address(url)


def family_of(url: str, skeleton: str) -> str:
    """The same for pages that are built alike: one site's, with the same skeleton of markup."""
    return f"{origin(url)} {skeleton}"


@lru_cache(maxsize=4096)
def pieces(text: str) -> tuple[str, ...]:
    """The words and numbers of a part of a URL, or the part itself if it is opaque."""
    if is_opaque(text):
        return (text,)
    return tuple(piece.lstrip("0") or "0" for piece in _PIECE.findall(text.lower()))


@lru_cache(maxsize=4096)
def class_of(text: str) -> str:
    return OPAQUE if is_opaque(text) else NUMBER if _DIGITS.search(text) else WORD


def is_opaque(text: str) -> bool:
    """Whether it holds a hash, an identifier or encoded data: these keep changing case, or to digits."""
    return any(
        len(_CHANGE.findall(run)) >= max(3, len(run) / 6) or _HEX.search(run) or _is_encoded_text(run)
        for run in _RUN.findall(text)
    )


def _is_encoded_text(run: str) -> bool:
    try:
        return not run.islower() and urlsafe_b64decode(f"{run}==").decode("ascii").isprintable()
    except ValueError:
        return False


def _unescaped(text: str) -> str:
    for _ in range(_MOST_ESCAPES):
        if "%" not in text:
            break
        text = unquote(text)
    return text


def _name(key: str) -> str:
    """A name stays the same however often a site escapes it, and whatever its index in an array."""
    return "_".join(dict.fromkeys(re.findall(r"[^\W\d]+", re.sub("%(?:25)+", "%", _unescaped(key))))) or "_"
