"""Numbers in a URL that may be dates. No word is needed: a year, 20240131 and a Unix time show themselves."""

import re
from collections.abc import Iterable
from datetime import date

from jslinks.policy.families.addresses import Address

_YEAR = re.compile(r"((?:19|20)\d\d)((?:0[1-9]|1[0-2])(?:[0-3]\d)?)?")
_UNIX_TIME = re.compile(r"[12]\d{9}(000)?")
_YEAR_SECONDS = 31_557_600
_YEARS = range(1900, 2400)


def date_in(address: Address) -> re.Match[str] | None:
    """The number that holds the year."""
    return next((n for n in address.numbers if _YEAR.fullmatch(n[1]) or _UNIX_TIME.fullmatch(n[1])), None)


def is_date(address: Address) -> bool:
    return date_in(address) is not None


def years_among(words: Iterable[str]) -> set[int]:
    return {int(word) for word in words if word.isdecimal() and int(word) in _YEARS}


def far_dates(number: str) -> list[str]:
    """The same date in years for which no archive has pages: two that are to come, and two long past."""
    found = _YEAR.fullmatch(number)
    year = int(found[1]) if found else 1970 + int(number[:10]) // _YEAR_SECONDS
    # Steps of four years keep a 29 February, and keep a time at the start of its day and month.
    ahead = (max(date.today().year - year, 0) + 11) // 4 * 4
    steps = (ahead, ahead + 4, -40, -44)
    if found:
        return [f"{year + step}{found[2] or ''}" for step in steps]
    return [f"{int(number[:10]) + step * _YEAR_SECONDS}{number[10:]}" for step in steps]
