"""Links in JSON: replies, data embedded in pages, JSON-LD, import maps and manifests."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jslinks.extract import limits
from jslinks.extract.elements import fragment_references
from jslinks.extract.memo import memoised
from jslinks.extract.references import Base, GuessList, Reference, guessed, readable_by_name
from jslinks.extract.shapes import (
    is_absolute,
    is_api,
    is_file,
    is_folder,
    is_path,
    looks_like_url,
    names_source_file,
    names_url,
)
from jslinks.model.record import Kind
from jslinks.model.sighting import Sighting
from jslinks.model.urls import Resolver, extension

_PROLOGUE = re.compile(r"\ufeff?\s*(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);|<!--|(?://)?<!\[CDATA\[)?\s*")
_RECORD_START = re.compile(r"^(?:\w+: ?[A-Z]{0,2})?(?=[\[{])", re.MULTILINE)
_NOT_ADDRESSES = frozenset(
    ["@context", "@type", "@vocab", "$schema", "$id", "$ref", "$comment", "xmlns", "pattern", "href_matches"]
)
_PACKAGE_FILES = frozenset(["main", "module", "browser", "exports", "bin", "devDependencies", "scripts"])
_PAGING = frozenset(["next", "prev", "previous", "first", "last", "self"])
_PATH_KEYS = frozenset(["path", "to", "route", "page", "slug", "location"])
_PER_UNIT = re.compile(r"/(?:\w\w?|sec|min|hour|day|week|month|year|unit|each|\w*[^\x00-\x7f]\w*)")
_BUILT_FILES = ("file", "css", "js", "entrypoints")
_LABELS = ("title", "name", "label", "text")
_VERBS = ("POST", "PUT", "PATCH", "DELETE")
_decoder = json.JSONDecoder(strict=False, parse_int=float)


def json_sightings(text: str, reply_url: str, page_url: str | None) -> list[Sighting]:
    """The guesses in a reply that a page received."""
    references = read_json(text).references[: limits.MAX_LINKS]
    return list(dict.fromkeys(guessed(references, Resolver(page_url or reply_url), Resolver(reply_url))))


@memoised
def read_json(text: str) -> GuessList:
    guesses = GuessList()
    try:
        for value in _values(text):
            if not _source_maps(value):
                guesses.references += _references(value)
    except RecursionError:
        guesses.limits.append(limits.TOO_DEEP)
    return guesses


def _values(text: str) -> Iterator[Any]:
    """One JSON value, or one on each line as in JSON Lines, event streams and React's server payloads."""
    if prologue := _PROLOGUE.match(text):
        text = text[prologue.end() :]
    with suppress(ValueError):
        value, end = _decoder.raw_decode(text)
        if text[end : end + 1] != ":":
            yield value
            text = text[end:]
    for line in text.split("\n"):
        if start := _RECORD_START.match(line):
            with suppress(ValueError):
                yield _decoder.raw_decode(line, start.end())[0]


def _source_maps(document: Any) -> list[dict[str, Any]]:
    """The map that a document is, or those of its sections."""
    sections = document.get("sections") if isinstance(document, dict) else None
    parts = (
        [part.get("map") for part in sections if isinstance(part, dict)] if isinstance(sections, list) else []
    )
    return [
        each
        for each in (document, *parts)
        if isinstance(each, dict) and {"mappings", "sources"} <= each.keys()
    ]


def mapped_sources(text: str) -> list[list[str]]:
    """For each source map in a file, the application's own scripts that it holds."""
    with suppress(RecursionError):
        if '"mappings"' in text:
            return [_own_sources(each) for value in _values(text) for each in _source_maps(value)]
    return []


def _own_sources(source_map: dict[str, Any]) -> list[str]:
    names, contents = source_map["sources"], source_map.get("sourcesContent")
    if not (isinstance(names, list) and isinstance(contents, list)):
        return []
    return [
        content
        for name, content in zip(names, contents, strict=False)
        if isinstance(content, str) and not re.search(r"node_modules|/~/|webpack/|\.s?css$", str(name))
    ]


def _references(document: Any) -> Iterator[Reference]:
    is_manifest = isinstance(document, dict) and not {"start_url", "icons"}.isdisjoint(document)
    base: Base = "file" if is_manifest else "page"
    pending: list[tuple[str, Any, dict[str, Any]]] = [("", document, {})]
    while pending:
        key, value, owner = pending.pop()
        if isinstance(value, str):
            if "<" in value:
                yield from fragment_references(value)
            elif ("/" in value or "." in value or "?" in value) and (found := _link(key, value, owner, base)):
                yield found
        elif isinstance(value, list):
            # A list with a wildcard is one of patterns.
            pending += [] if "*" in value else [(key, item, {}) for item in reversed(value)]
        elif isinstance(value, dict):
            skipped = _no_addresses(value)
            pending += [(name, item, value) for name, item in reversed(value.items()) if name not in skipped]


def _no_addresses(record: dict[str, Any]) -> frozenset[str]:
    """The keys that hold no address in this sort of record, though their values look like one."""
    if "openapi" in record or "swagger" in record:
        return _NOT_ADDRESSES | {"servers"}
    if "version" in record and "name" in record and not _PACKAGE_FILES.isdisjoint(record):
        return _NOT_ADDRESSES | _PACKAGE_FILES
    if "op" in record and "path" in record:  # JSON Patch
        return _NOT_ADDRESSES | {"path", "from"}
    if "file" in record and "src" in record and readable_by_name(str(record["file"])):  # Vite's manifest
        return _NOT_ADDRESSES | {"src"}
    return _NOT_ADDRESSES


def _link(key: str, value: str, owner: dict[str, Any], base: Base) -> Reference | None:
    if not (looks_like_url(value) or (names_url(key) and is_path(value))):
        return None
    if is_folder(key, value) or names_source_file(key) or (key.endswith("/") and value.endswith("/")):
        return None
    if value.startswith(("./", "../")) and not (
        extension(value) or names_url(key) or key in _PATH_KEYS | _PAGING
    ):
        return None  # a module
    if _PER_UNIT.fullmatch(value) and not (names_url(key) or key in _PAGING or key in _PATH_KEYS):
        return None
    readable = readable_by_name(value)
    is_rooted = value.startswith(("/", "./", "../", "#", "mailto:", "tel:")) or is_absolute(value)
    if not (is_rooted or names_url(key)):
        if "/" in value and (key in _BUILT_FILES if readable else key == "assets" and is_file(value)):
            return Reference(value, "asset", readable=readable, base="bundle")
        if not (is_file(value) and key in ("image", "icon", "logo", "thumbnail", "page", "next", "location")):
            return None
    method = str(owner.get("method")).upper()
    kind: Kind | None = "api" if is_api(value) or method in _VERBS else None
    if key in _PAGING and kind == "api":
        base = "file"
    label = next((owner[name] for name in _LABELS if isinstance(owner.get(name), str)), "")
    return Reference(
        value,
        kind,
        method if method in _VERBS else "GET",
        text=" ".join(label[:200].encode(errors="replace").decode().split()) if label != value else "",
        acts=any("confirm" in name.lower() for name in owner) if len(owner) < 20 else False,
        readable=readable,
        base=base,
    )
