"""Where HTML once carried URLs. No browser of today requests them, so they are guesses."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

from jslinks.extract.elements import Attributes, is_finished, select
from jslinks.extract.references import Reference
from jslinks.extract.shapes import looks_like_url
from jslinks.model.record import Kind

_PLUG_IN: dict[str, Kind | None] = {"codebase": None, "archive": "asset", "code": "asset", "usemap": None}
_ATTRIBUTES: dict[str, dict[str, Kind | None]] = {
    "applet": {**_PLUG_IN, "object": "asset"},
    "object": {**_PLUG_IN, "classid": "asset"},
    "embed": {**_PLUG_IN, "pluginspage": None, "pluginurl": "asset"},
    "img": {"lowsrc": "asset", "dynsrc": "asset", "usemap": None},
    "input": {"lowsrc": "asset", "dynsrc": "asset", "usemap": None},
    "head": {"profile": None},
    "isindex": {"action": "form"},
    "layer": {"background": "asset"},
    "ilayer": {"background": "asset"},
    "command": {"icon": "asset"},
    "menuitem": {"icon": "asset"},
}
_NAMES = {name for names in _ATTRIBUTES.values() for name in names}
_TAG_SIGNS = re.compile(rb"<(?:applet|object|embed|isindex|i?layer|command|menuitem|head\s)")
_NAME_SIGNS = ("lowsrc", "dynsrc", "usemap")
_SELECTORS = ", ".join(f"{tag}[{name}]" for tag, names in _ATTRIBUTES.items() for name in names)
_IN_CODEBASE = ("archive", "code", "object", "classid")
_DOCTYPE = re.compile(rb"""<!doctype\s+\w+\s+(?:system|public\s*["'][^"']*["'])\s*["']([^"'>]+)""")


def obsolete_references(
    tree: LexborHTMLParser, source: bytes, lowered: bytes, names: set[str]
) -> Iterator[Reference]:
    if doctype := _DOCTYPE.search(lowered, 0, 1024):
        yield from _definition(source[doctype.start(1) : doctype.end(1)])
    if not names.isdisjoint(_NAMES) and (_TAG_SIGNS.search(lowered) or not names.isdisjoint(_NAME_SIGNS)):
        for node in select(tree, _SELECTORS):
            yield from _references(node.tag or "", node.attributes)


@lru_cache(maxsize=16)
def _definition(href: bytes) -> list[Reference]:
    """The DTD that a doctype names."""
    text = href.decode(errors="replace")
    return [Reference(text, "asset", home_only=True, inert=True)] if looks_like_url(text) else []


def _references(tag: str, attributes: Attributes) -> Iterator[Reference]:
    for name, kind in _ATTRIBUTES[tag].items():
        value = (attributes.get(name) or "").strip()
        for href in re.split(r"[\s,]+", value) if name in ("archive", "profile") else [value]:
            if not is_finished(href) or (name in ("classid", "code", "usemap") and not _names_file(href)):
                continue
            if name in _IN_CODEBASE and is_finished(folder := attributes.get("codebase") or ""):
                href = href if href.startswith("/") or "://" in href else f"{folder.rstrip('/')}/{href}"
            yield Reference(href, kind, home_only=name == "profile", element=tag, inert=True)


def _names_file(value: str) -> bool:
    """Not `clsid:D27C`, the name of a Java class, or that of a map in the same page."""
    return value.endswith(".class") or looks_like_url(value)
