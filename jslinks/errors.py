"""Checks of what the user gives, and the error whose message is a whole line for them."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """An argument, a setting or a file that a crawl cannot start with."""


class CrawlError(RuntimeError):
    """A crawl that started has failed. The records that it gave until then are good."""


def choice(name: str, value: str, allowed: Collection[str]) -> str:
    """`value`, in lower case, if it is one of `allowed`."""
    chosen = str(value).strip().lower()
    if chosen not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return chosen


def nearest(name: str, known: Collection[str]) -> str | None:
    """The known name of which `name` looks like a misspelling."""
    return next(iter(get_close_matches(name, known, n=1, cutoff=0.8)), None)


def read_file(path: str, role: str, most_bytes: int) -> bytes:
    """A file that the user named. `role` says in an error what it was given as."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {role} {path}: {error.strerror}") from None
    if len(content) > most_bytes:
        raise InputError(f"{role} {path} is larger than {most_bytes >> 20} MB")
    return content
