"""How a link differs from the page that holds it: by something new, by a number, or only by arrangement."""

import calendar
import re
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from jslinks.model.urls import origin

FAR = 1_000_000

_NUMBER = re.compile(r"(?:(?<!\w)-)?\d{1,18}")
_TOKEN = re.compile(r"\(S\(\w+\)\)|(?<![\w-])(?=[\w-]{0,63}\d[a-z]{1,6}\d)[\w-]{8,}", re.IGNORECASE)
_SESSION_KEY = re.compile(r"sid$|sess|token|nonce|csrf|^(?:_|ts|rand|rnd|random|cb)$", re.IGNORECASE)
_DATE = re.compile(
    r"(?<!\d)(?:19|[2-9]\d)\d\d[-/_.]W?[01]?\d(?!\d)|(?<!\d)[01]?\d[-/.](?:19|20)\d\d(?!\d)"
    r"|[?&][\w-]*(?:date|day|week|month|year)=|(?<![a-z])(?:calendar|cal|agenda|kalender)(?![a-z]).*\d",
    re.IGNORECASE,
)
_BLANK_FIELDS = re.compile(r"\?[^=&]+=(?:&[^=&]+=)*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_YEAR = re.compile(r"(?<!\d)(?:19|[2-9]\d)\d\d(?!\d)")
_DATE_WORDS = {
    name.lower()
    for name in (*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr)
}
_LONGEST_STEP = 1000
_FAR_YEARS = 100
_MOST_COORDINATES = 2


class Page(NamedTuple):
    url: str
    series: str | None
    """That of the variant that led here."""
    links: Sequence[str]
    """The pages that would be followed."""
    files: Sequence[str]
    """The site's own files that it links to."""
    text: Callable[[], str]
    template: Callable[[], str]
    """The same for pages that are built alike."""


Look = Callable[[str], Awaitable[Page | None]]
"""Fetches a page, and gives None if there is none."""


class Shape(NamedTuple):
    url: str
    path: tuple[str, ...]
    """The origin, then each segment. A hash route's segments count too."""
    pattern: tuple[str, ...]
    """`path` without its numbers and tokens."""
    query: dict[str, str]
    dated: bool


class Step(NamedTuple):
    """A link that is its page's URL with other numbers."""

    series: Hashable
    position: Hashable
    """The same for two links that reach the same number of one series."""
    far_url: str
    """Where the series would be after a million more pages."""
    is_leap: bool
    """The number is large and far from the page's own: an identifier, or else a time or a random token."""


@lru_cache(maxsize=1024)
def shape_of(url: str) -> Shape:
    address, _, route = url.partition("#")
    parts = [part.partition("?") for part in (address.partition("//")[2], route)]
    segments = [segment.partition(";") for path, _, _ in parts for segment in path.split("/") if segment]
    query: dict[str, str] = {}
    for text in (*(part[2] for part in parts), *(segment[2] for segment in segments)):
        for key, value in parse_qsl(text, keep_blank_values=True):
            query[key] = f"{query[key]},{value}" if key in query else value
    path = tuple(segment[0] for segment in segments)
    pattern = (path[0], *(_NUMBER.sub("#", _TOKEN.sub("*", unquote(segment))) for segment in path[1:]))
    return Shape(url, path, pattern, query, _DATE.search(_target(url)) is not None)


def novelties(link: Shape, page: Shape) -> list[Hashable]:
    """What would make this link a real addition, if any of it has not been seen before."""
    if page.dated and link.dated:
        return [(link.path[0], word) for word in undated_words(" ".join(link.pattern[1:]))]
    if link.pattern == page.pattern:
        return [
            (link.pattern, key, part)
            for key, value in link.query.items()
            if not _is_token(key, value) or key not in page.query
            for part in (_WORD.findall(unquote(value)) if key in page.query else [value])
        ]
    return [_without_session(link, page)]


def step_from(page: Shape, link: Shape, far: int = FAR) -> Step | None:
    if page.dated or link.dated or link.pattern != page.pattern:
        return None
    ours, theirs = _NUMBER.findall(page.url), list(_NUMBER.finditer(link.url))
    if _NUMBER.sub("#", page.url) != _NUMBER.sub("#", link.url):
        return None
    changed = [(n, found) for n, found in enumerate(theirs) if found[0] != ours[n]]
    if not changed:
        return None
    place, found = changed[0]
    number, before = int(found[0]), link.url[: found.start()]
    key = re.search(r"[?&;]([^?&;=]+)=[^&]*$", before)
    if number < 0 or (key and _SESSION_KEY.search(key[1])):
        return None
    series = (link.pattern, tuple(link.query), place)
    # A section and a page number name a page together. More numbers than that are filters, which multiply.
    given = _NUMBER.findall(" ".join(link.query.values()))
    coordinates = given if len(given) <= _MOST_COORDINATES else [other[0] for _, other in changed]
    return Step(
        series,
        (series, link.path, *coordinates),
        f"{before}{number + far}{link.url[found.end() :]}",
        number > FAR and abs(number - int(ours[place])) > _LONGEST_STEP,
    )


def far_pair(page: Shape, link: Shape) -> list[str]:
    """Two neighbours in the link's series, so far on that no real page can be there. Empty if it has none."""
    if link.dated and (year := _YEAR.search(link.url, len(origin(link.url)))):
        before, after = link.url[: year.start()], link.url[year.end() :]
        return [f"{before}{int(year[0]) + _FAR_YEARS + n}{after}" for n in (0, 1)]
    return [step.far_url for n in (0, 1) if (step := step_from(page, link, FAR + n))]


def leads_further(far_url: str, url: str) -> bool:
    """Whether a link on the page at `far_url` goes on counting."""
    step = step_from(shape_of(far_url), shape_of(url))
    return step is not None and [*map(int, _NUMBER.findall(url))] > [*map(int, _NUMBER.findall(far_url))]


def undated_words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if word.lower() not in _DATE_WORDS}


def _is_token(key: str, value: str) -> bool:
    return bool(_SESSION_KEY.search(key) or _TOKEN.search(value) or (value.isdigit() and len(value) > 7))


def is_echo(link: Shape, page: Shape) -> bool:
    """Another view of this very page: to print it, to share it, to sign in and come back."""
    own = _target(page.url)
    if len(own) > 1 and any(unquote(own) in unquote(value) for value in link.query.values()):
        return True
    if "*" in "".join(page.pattern) or any(_is_token(*pair) for pair in page.query.items()):
        return False  # every link repeats a session
    numbers = _NUMBER.findall(own)
    same_numbers = bool(numbers) and numbers == _NUMBER.findall(_target(link.url))
    return same_numbers or (bool(page.query) and link.query == page.query)


def _target(url: str) -> str:
    return url.removeprefix(origin(url))


def _without_session(link: Shape, page: Shape) -> Hashable:
    """A token in a place where the page's own URL has one is a session, not an address."""
    sessions = {key for key, value in page.query.items() if _is_token(key, value)}
    path = tuple(
        "*" if "*" in pattern and page.pattern[n : n + 1] == (pattern,) else segment
        for n, (segment, pattern) in enumerate(zip(link.path, link.pattern, strict=True))
    )
    named = (pair for pair in link.query.items() if pair[0] not in sessions)
    return path, tuple((key, value) for key, value in named if not _leads_back(value, page))


def _leads_back(value: str, page: Shape) -> bool:
    """A parameter that holds the page's own query only says where the visitor came from."""
    held = dict(parse_qsl(value.rpartition("?")[2]))
    return bool(held) and (held.items() <= page.query.items() or value in page.query.values())


def is_blank_form(link: str, page: str) -> bool:
    """The page again, with empty fields, as a form with no action sends it."""
    return link.startswith(page) and _BLANK_FIELDS.fullmatch(link, len(page)) is not None
