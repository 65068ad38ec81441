"""What JavaScript's own functions make of a string or number that may be known only in part."""

import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import quote, unquote

from jslinks.extract.shapes import HOLE

CONVERSIONS = ("encodeURIComponent", "encodeURI", "decodeURIComponent", "decodeURI", "unescape", "atob")
CASES = {"toLowerCase": str.lower, "toUpperCase": str.upper}
LONGEST = 4_000_000

_LONGEST_URL = 2048
_PROTOCOL, _HOST = "\x01", "\x02"
_OWN_ADDRESS = {"origin": f"{_PROTOCOL}//{_HOST}", "protocol": _PROTOCOL, "host": _HOST}
_OWN_ROOT = re.compile(f"(?:{_PROTOCOL}|https?:)?//{_HOST}(?=/)|{_PROTOCOL}(?=//)")
_LOCATION_PART = re.compile(r"(?:^|\.)location\.(origin|protocol|host)$|^(?:window|self)\.(origin)$")


def own_address(dotted_name: str) -> str | None:
    """A stand-in for a part of the page's address, such as `location.origin`."""
    part = _LOCATION_PART.search(dotted_name)
    return _OWN_ADDRESS[part[1] or part[2]] if part else None


def without_own_root(text: str) -> str:
    root = _OWN_ROOT.match(text)
    return text[root.end() :] if root else text


def joined(parts: list[list[str]]) -> list[str]:
    """Only one part may vary: the choices of two are usually tied, and mixing them would invent links."""
    varying = [index for index, choices in enumerate(parts) if len(choices) > 1]
    fixed = [choices[0] if len(choices) == 1 else HOLE for choices in parts]
    size = sum(map(len, fixed))
    if size > LONGEST:
        return [HOLE]
    if len(varying) != 1 or size > _LONGEST_URL:
        return ["".join(fixed)]
    before, after = "".join(fixed[: varying[0]]), "".join(fixed[varying[0] + 1 :])
    return [before + choice + after for choice in parts[varying[0]]]


def converted(function: str, text: str) -> str:
    if function == "encodeURI":
        return text
    if HOLE in text or len(text) > 2 * _LONGEST_URL:
        return HOLE
    if function == "atob":
        with suppress(ValueError):
            return b64decode(text).decode()
        return HOLE
    return quote(text, safe="!'()*") if function == "encodeURIComponent" else unquote(text)


def number(literal: str) -> str:
    """Minifiers write 2000 as 2e3."""
    digits, _, exponent = literal.partition("e")
    return digits + "0" * int(exponent or 0) if re.fullmatch(r"\d+(?:e\d)?", literal) else HOLE
