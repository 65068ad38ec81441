"""Numbers in a URL that may be dates. No word is needed: a year, 20240131 and a Unix time show themselves."""

import math
import re
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime

from jslinks.policy.families.addresses import Address

_YEAR = re.compile(r"((?:19|20)\d\d)((?:0[1-9]|1[0-2])(?:[0-3]\d)?)?")
_DAY = re.compile(r"20\d\d-\d\d-\d\d(?=(?:T|\+|%20)\d\d)")
_UNIX_TIME = re.compile(r"[12]\d{9}(000)?")
_MOMENT_SECONDS, _DAY_SECONDS, _YEAR_SECONDS = 600, 86_400, 31_557_600
_YEARS = range(1700, 2400)
_YEARS_AHEAD, _YEARS_BACK = 7, 40
# Four years keep a 29 February, and a time at the start of its month. Twenty-eight keep the weekday too.
_CYCLES = (4, 28)


def date_in(address: Address) -> re.Match[str] | None:
    """The number that holds the year."""
    return next(_dates_in(address), None)


def is_date(address: Address) -> bool:
    return date_in(address) is not None


def is_same_day(one: Address, other: Address) -> bool:
    """Whether two URLs differ only after a date, in its time of day."""
    day = _DAY.search(one.url)
    return (
        day is not None and one.numberless == other.numberless and other.url.startswith(one.url[: day.end()])
    )


def holds_present_time(address: Address) -> bool:
    """Such a link, as to "changes from now on", is another whenever its page is loaded."""
    return any(_is_now(text) for text in address.names if len(text) >= len("1700000000") and text.isdecimal())


def _is_now(digits: str) -> bool:
    if _UNIX_TIME.fullmatch(digits):
        return abs(int(digits[:10]) - time.time()) < _MOMENT_SECONDS
    try:
        moment = datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    except ValueError:
        return False
    # It may be in any time zone. A calendar's steps fall on whole minutes.
    return abs(moment.timestamp() - time.time()) < _DAY_SECONDS and moment.second > 0


def years_among(words: Iterable[str]) -> set[int]:
    return {int(word) for word in words if word.isdecimal() and int(word) in _YEARS}


def far_dates(address: Address) -> Iterator[tuple[str, str]]:
    """Pairs of URLs for the same date, in years for which no archive has pages."""
    numbers = list(_dates_in(address))
    found = _YEAR.fullmatch(first := numbers[0][1])
    year = int(found[1]) if found else 1970 + int(first[:10]) // _YEAR_SECONDS
    future = date.today().year + _YEARS_AHEAD
    for cycle in _CYCLES:
        ahead = cycle * (max(future - year, _YEARS_AHEAD) // cycle + 1)
        back = cycle * math.ceil(_YEARS_BACK / cycle)
        yield _shifted(numbers, ahead), _shifted(numbers, ahead + cycle)
        yield _shifted(numbers, -back), _shifted(numbers, -back - cycle)


def _dates_in(address: Address) -> Iterator[re.Match[str]]:
    return (n for n in address.numbers if _YEAR.fullmatch(n[1]) or _UNIX_TIME.fullmatch(n[1]))


def _shifted(numbers: list[re.Match[str]], years: int) -> str:
    """All dates of a URL move together, as the two ends of a range must."""
    url = numbers[0].string
    for number in reversed(numbers):
        digits, step = (4, years) if _YEAR.fullmatch(number[1]) else (10, years * _YEAR_SECONDS)
        start = number.start()
        url = f"{url[:start]}{int(number[1][:digits]) + step}{url[start + digits :]}"
    return url
