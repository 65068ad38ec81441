"""Knows the links that choose another language or view, which a site may remember for the visitor."""

import re
from urllib.parse import parse_qsl, urlsplit

_CHOICE = re.compile(
    r"(?<=[/?&=])(?P<order>(?:set|change|switch)[-_/]?)?"
    r"(?:_?(?:lang|language|locale|lng|hl)[=/][a-z]{2}(?:[-_][a-z]{2})?"
    r"|(?:view|version|mode)[=/](?:mobile|lite|(?P<text>text))"
    r"|(?:view|mode|style|theme|skin|layout|display)=(?:grid|compact|split|unified|dark|light))"
    r"(?![\w-]|/.)",
    re.IGNORECASE,
)
_COLUMNS = re.compile(r"(?<=[?&])col(?:umn)?s=[\w.-]+(?:,|%2C)[^&#]*", re.IGNORECASE)


def chooses_columns(url: str, referrer: str = "") -> bool:
    """Whether it lists other columns for a table than the page that holds it."""
    columns = _COLUMNS.search(url)
    return columns is not None and columns[0] not in referrer


def is_switch(url: str, referrer: str) -> bool:
    """Whether a link names another language or view than the page that holds it."""
    return any(choice[0] not in referrer for choice in _CHOICE.finditer(url))


def only_switches(url: str, referrer: str) -> bool:
    """Whether it leads nowhere else. Some sites add `lang=en` to every link, and `view=text` to files."""
    choice = _CHOICE.search(url)
    if choice is None or choice["text"] or choice[0] in referrer:
        return False
    target, page = urlsplit(url), urlsplit(referrer)
    if choice["order"] or choice[0] in target.path:
        return True
    others = set(parse_qsl(target.query)) - set(parse_qsl(choice[0]))
    return target.path in (page.path, "/") and others <= set(parse_qsl(page.query))
