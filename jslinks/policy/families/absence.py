"""Tells whether a page is the answer that its site gives for any address."""

import re
from typing import NamedTuple
from urllib.parse import unquote

NO_SUCH_PAGE = "jslinks-no-such-page"

_NOT_FOUND = re.compile(
    r"\b404\b|not (?:be )?found|n[o']t exist|no such page|nicht gefunden|introuvable|no encontrad"
    r"|не найден|不存在",
    re.IGNORECASE,
)
_VOLATILE = re.compile(r"\s+|\b[\da-f-]{16,}\b|\d+:\d+(?::\d+)?|\d+\.\d{3,}")


class Received(NamedTuple):
    """What a visitor gets."""

    status: int | None
    redirect: str | None
    title: str
    text: str


def says_not_found(text: str) -> bool:
    return _NOT_FOUND.search(text) is not None


def looks_absent(page: Received, name: str, absent: Received) -> bool:
    """`absent` is the answer for `NO_SUCH_PAGE`, asked in the place of the page's own `name`."""
    if page.status != absent.status:
        return False
    if page.redirect:
        # A redirect that carries the name along only tidies the URL, or asks for a login.
        return page.redirect == absent.redirect
    path = name.partition("?")[0]
    # Such a page often repeats the address that was asked for.
    for echo in {name, path, unquote(path), path.strip("/").rpartition("/")[2]}:
        title, text = absent.title.replace(NO_SUCH_PAGE, echo), absent.text.replace(NO_SUCH_PAGE, echo)
        if page.title == title and (says_not_found(title) or _steady(page.text) == _steady(text)):
            return True
    return False


def _steady(text: str) -> str:
    return _VOLATILE.sub("", text)
