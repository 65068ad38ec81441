"""Lets a tab keep a site's script and style files, though their server does not say that it may.

An application may load hundreds of them on each page, at a cost to the site as well as to the browser.
"""

from jslinks.browser.public_cache import Fields, joined

_KEPT = ("Cache-Control", "max-age=3600")
_CACHING_HEADERS = ("cache-control", "expires", "pragma", "age", "date")
_SIGNS_OF_A_FILE = ("accept-ranges", "last-modified")


def kept_headers(status: int | None, fields: Fields) -> Fields | None:
    """The headers with which the browser keeps the response; None for one that a program may have written."""
    headers = joined(fields)
    is_file = any(headers.get(name, "none") != "none" for name in _SIGNS_OF_A_FILE)
    if status != 200 or not is_file or "no-store" in headers.get("cache-control", "").lower():
        return None
    return [*(field for field in fields if field[0].lower() not in _CACHING_HEADERS), _KEPT]
