"""FEED_EXPORT_ENCODING."""

import codecs

from jslinks.errors import InputError

UTF8 = "utf-8"


def checked_encoding(name: str | None) -> str:
    """Python's own name for it."""
    try:
        "".encode(name or UTF8)  # refuses `hex` and the like too
        return codecs.lookup(name or UTF8).name
    except (LookupError, UnicodeError):
        raise InputError(f"FEED_EXPORT_ENCODING names no known encoding: {name}") from None


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf")


def is_wide(encoding: str) -> bool:
    """Whether even ASCII takes several bytes."""
    return encoding.startswith(("utf-16", "utf-32"))
