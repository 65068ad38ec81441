"""Errors whose message is a whole line for the user."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """An argument, a setting or a file that a crawl cannot start with."""


def choice(name: str, value: str, allowed: Collection[str]) -> str:
    """`value`, in lower case, if it is one of `allowed`."""
    chosen = str(value).strip().lower()
    if chosen not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return chosen


def nearest(name: str, known: Collection[str]) -> str | None:
    """The known name of which `name` looks like a misspelling."""
    return next(iter(get_close_matches(name, known, n=1, cutoff=0.8)), None)
