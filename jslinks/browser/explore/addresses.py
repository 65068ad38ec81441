"""How the search compares URLs: by section, and by the parameters of one path."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

_COUNTER = re.compile(r"[?&]([^=&]+)=(\d{1,6})(?=&|$)")


@lru_cache(maxsize=256)
def section_of(url: str) -> str:
    """A URL's top folder. Sections, and languages, often have menus of their own."""
    folder, _, rest = urlsplit(url).path[1:].partition("/")
    return folder if rest or urlsplit(url).path.endswith("/") else ""


def base_of(url: str) -> str:
    """A URL less its query, or that of its hash route."""
    return url.partition("?")[0]


def parameters_of(url: str) -> list[str]:
    return [*filter(None, url.partition("?")[2].split("&"))]


def parts_of(link: str, page: str) -> list[str]:
    """What may be new about a link: its path, and each parameter that it does not take over from its page."""
    base, inherited = base_of(link), parameters_of(page)
    return [base, *(f"{base}?{parameter}" for parameter in parameters_of(link) if parameter not in inherited)]


def counters_of(url: str) -> dict[str, int]:
    return {name: int(number) for name, number in _COUNTER.findall(url)}


def counts_on(page: str, link: str) -> bool:
    """Whether a link is its page's URL with one number higher."""
    own, later = counters_of(page), counters_of(link)
    changed = [(own[name], later[name]) for name in own.keys() & later.keys() if own[name] != later[name]]
    return base_of(link) == base_of(page) and len(changed) == 1 and changed[0][0] < changed[0][1]
