"""Asks for pages so far on in a series that they cannot be real.

If the site has none there, the series has an end. If it has, they show what it makes up for any address.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from jslinks.policy.families.addresses import Address, address_of
from jslinks.policy.families.dates import date_in, far_dates, years_among
from jslinks.policy.families.ledger import Ledger, Probe
from jslinks.policy.families.snapshots import Snapshot, words_in

_FAR = 10_000_000
_LONGEST_STRIDE = 1000
_LAST_YEAR = 9999
_MONTHS = (1200, 2400)
_MOST_WEEKS = 53
# A shelf and a page number name a page together. More numbers than that are filters, which multiply.
_MOST_PARAMETERS = 2
_MOST_NUMBERS = 3


class Axis(NamedTuple):
    """The number of a URL along which a series runs."""

    place: int
    stride: int = 1
    is_date: bool = False


class Series(NamedTuple):
    ends: bool = False
    patterns: Sequence[str] = ()
    """Those of the links and pictures that the site makes up."""
    words: int = 0
    """How many new words and figures it makes up for a page."""
    was_far: bool = False
    """These were read on pages that cannot be real, and not on a second copy of a real one."""


def date_axis(page: Snapshot) -> Axis | None:
    """A number such as 2024 is a year if the page links to others that differ in a month or day."""
    own = page.address
    if not (year := date_in(own)):
        return None
    axis = Axis(own.numbers.index(year), is_date=True)
    if len(year[1]) > len("2024"):
        return axis
    for link in map(address_of, page.links):
        if link.pattern == own.pattern and len(link.numbers) == len(own.numbers):
            changed = [old for old, new in _pairs(own, link) if old != new]
            if link.numberless != own.numberless or any(old <= _MOST_WEEKS for old in changed):
                return axis
    return None


def shows_date(page: Snapshot) -> bool:
    """Its URL is a date, or its heading has a year that is not in its URL."""
    return date_axis(page) is not None or bool(years_among(words_in(page.title)) & years_among(page.words))


def count_axis(own: Address, link: Address) -> Axis | None:
    """The first number in which a link differs from its page, if it differs in nothing else."""
    if link.numberless != own.numberless:
        return None
    steps = ((place, new - old) for place, (old, new) in enumerate(_pairs(own, link)))
    return next((Axis(place, stride) for place, stride in steps if stride), None)


def multiplies(own: Address) -> bool:
    """Whether a URL has so many numbers that an end to each says little."""
    in_query = sum(part.value.isdecimal() for part in own.parameters)
    return in_query > _MOST_PARAMETERS or len(own.numbers) > _MOST_NUMBERS + in_query


async def series_of(page: Snapshot, axis: Axis, ledger: Ledger, probe: Probe, *, is_long: bool) -> Series:
    """Only a series that `is_long` already is worth a second request for a real page, to see if it grows."""

    async def find() -> Series:
        ask = partial(probe, explore=page.pages_by_gesture)
        return await (_dated(page, ask) if axis.is_date else _counted(page, axis, ask))

    question = ("series", page.address.pattern, axis.place, axis.stride < 0)
    series = Series(*await ledger.finding(question, find) or ())
    may_grow = is_long and series.ends and not axis.is_date
    if may_grow and await ledger.finding(("grows", *question), partial(_grows, page, probe)):
        return Series()
    return series


async def unsteady_parts(page: Snapshot, account: str, ledger: Ledger, probe: Probe) -> Series:
    """Where there is no number to move, what differs in a second copy of the page is made up."""

    async def find() -> Series:
        again = await probe(page.url, explore=page.pages_by_gesture)
        return _made_up(page, page, again)._replace(was_far=False) if again else Series()

    return Series(*await ledger.finding(("copy", account), find) or ())


async def _dated(page: Snapshot, probe: Probe) -> Series:
    for one, other in far_dates(page.address):
        if (first := await probe(one)) and (second := await probe(other)):
            neighbours = (first.links.keys() ^ second.links.keys()) - {one, other}
            if any(address_of(url).pattern == page.address.pattern for url in neighbours):
                return _made_up(page, first, second)
    return Series(ends=True)


async def _counted(page: Snapshot, axis: Axis, probe: Probe) -> Series:
    number = page.address.numbers[axis.place]
    value, sign = int(number[1]), -1 if axis.stride < 0 else 1
    stride = axis.stride if abs(axis.stride) <= _LONGEST_STRIDE else sign
    far = [value + stride * (_FAR // abs(stride)) * times for times in (1, 2)]
    if (first := await probe(_with(number, far[0]))) and (second := await probe(_with(number, far[1]))):
        onward = [_onward(first, far[0], stride), _onward(second, far[1], stride)]
        if onward[0] != onward[1]:
            return _made_up(page, first, second)
    year = next((each for each in page.address.numbers if len(each[1]) == len(str(_LAST_YEAR))), None)
    if year and not (calendar := await _years(page, year, probe)).ends:
        return calendar
    if years := years_among(page.words):
        return await _numbered_dates(
            page, years, [_with(number, value + abs(stride) * n) for n in _MONTHS], probe
        )
    return Series(ends=True)


async def _grows(page: Snapshot, probe: Probe) -> bool:
    """Whether each load makes the next page, as a permalink to a logged query does. Its end then recedes."""

    def steps(copy: Snapshot) -> set[Axis]:
        links = (address_of(url) for url in copy.links if url not in page.by_gesture)
        return {axis for link in links if (axis := count_axis(page.address, link))}

    if len(first := steps(page)) != 1 or min(first).stride < 0 or not (again := await probe(page.url)):
        return False
    return len(second := steps(again)) == 1 and min(second) > min(first)


async def _years(page: Snapshot, number: re.Match[str], probe: Probe) -> Series:
    """The years of a calendar, in any era, end at 9999. A catalogue would hardly end just there."""
    last, past, earlier = (_with(number, _LAST_YEAR + step) for step in (-9, 9, -99))
    if (first := await probe(last)) and not await probe(past) and (second := await probe(earlier)):
        return _made_up(page, first, second)
    return Series(ends=True)


async def _numbered_dates(page: Snapshot, years: set[int], urls: list[str], probe: Probe) -> Series:
    """A calendar may count its pages from any month. Then their years go evenly into the future."""
    if (first := await probe(urls[0])) and (second := await probe(urls[1])):
        later, latest = (years_among(each.words) - years for each in (first, second))
        steps = ((now, then, last) for now in years for then in later for last in latest)
        if any(then > date.today().year + 1 and abs(now + last - 2 * then) <= 1 for now, then, last in steps):
            return _made_up(page, first, second)
    return Series(ends=True)


def _onward(far_page: Snapshot, far: int, stride: int) -> set[str]:
    """Its links in the series, less those to itself and to the pages just before it."""
    onward = set()
    for link in map(address_of, far_page.links):
        steps = [(number - far) / stride for number in _values(link)]
        is_behind = any(-_LONGEST_STRIDE < step <= 0 for step in steps)
        if 1 in steps or (link.pattern == far_page.address.pattern and not is_behind):
            onward.add(link.url)
    return onward


def _made_up(real: Snapshot, first: Snapshot, second: Snapshot) -> Series:
    differing = first.urls ^ second.urls
    patterns = sorted({address_of(url).pattern for url in differing})
    return Series(False, patterns, len(second.words - first.words - real.words), was_far=True)


def _with(number: re.Match[str], value: int | str) -> str:
    return f"{number.string[: number.start()]}{value}{number.string[number.end() :]}"


def _values(address: Address) -> list[int]:
    return [int(number[1]) for number in address.numbers]


def _pairs(own: Address, link: Address) -> Iterable[tuple[int, int]]:
    return zip(_values(own), _values(link), strict=False)
