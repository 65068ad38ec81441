"""Links in JSON: replies, data embedded in pages, JSON-LD, import maps, manifests and source maps."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jslinks.extract import limits
from jslinks.extract.elements import fragment_references
from jslinks.extract.memo import memoised
from jslinks.extract.references import Base, Findings, Reference, guessed, readable_by_name
from jslinks.extract.script import read_sources
from jslinks.extract.shapes import (
    is_absolute,
    is_api,
    is_file,
    is_path,
    looks_like_url,
    names_prefix,
    names_url,
)
from jslinks.items import Kind
from jslinks.sighting import Sighting
from jslinks.urls import Resolver

_PROLOGUE = re.compile(r"\ufeff?\s*(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);|<!--|(?://)?<!\[CDATA\[)?\s*")
_RECORD_START = re.compile(r"^(?:\w+: ?[A-Z]{0,2})?(?=[\[{])", re.MULTILINE)
_NOT_ADDRESSES = frozenset(
    ["@context", "@type", "@vocab", "$schema", "$id", "$ref", "$comment", "xmlns", "pattern", "href_matches"]
)
_PAGING = frozenset(["next", "prev", "previous", "first", "last", "self"])
_PATH_KEYS = frozenset(["path", "to", "route", "page", "slug", "location"])
_PER_UNIT = re.compile(r"/(?:\w\w?|sec|min|hour|day|week|month|year|unit|each|\w*[^\x00-\x7f]\w*)")
_LABELS = ("title", "name", "label", "text")
_VERBS = ("POST", "PUT", "PATCH", "DELETE")
_decoder = json.JSONDecoder(strict=False, parse_int=float)


def json_sightings(text: str, reply_url: str, page_url: str | None) -> list[Sighting]:
    """The guesses in a reply that a page received."""
    references = read_json(text).references[: limits.MAX_LINKS]
    return list(dict.fromkeys(guessed(references, Resolver(page_url or reply_url), Resolver(reply_url))))


@memoised
def read_json(text: str) -> Findings:
    findings = Findings()
    try:
        for value in _values(text):
            if isinstance(value, dict) and "mappings" in value and "sources" in value:
                findings.add(_read_source_map(value))
            else:
                findings.references += _references(value)
    except RecursionError:
        findings.limits.append(limits.TOO_DEEP)
    return findings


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


def _read_source_map(source_map: dict[str, Any]) -> Findings:
    names, contents = source_map["sources"], source_map.get("sourcesContent")
    if not (isinstance(names, list) and isinstance(contents, list)):
        return Findings()
    return read_sources(
        [
            content
            for name, content in zip(names, contents, strict=False)
            if isinstance(content, str) and not re.search(r"node_modules|/~/|webpack/|\.s?css$", str(name))
        ]
    )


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
            pending += [(key, item, {}) for item in reversed(value)]
        elif isinstance(value, dict):
            pending += [
                (name, item, value) for name, item in reversed(value.items()) if name not in _NOT_ADDRESSES
            ]


def _link(key: str, value: str, owner: dict[str, Any], base: Base) -> Reference | None:
    if not (looks_like_url(value) or (names_url(key) and is_path(value))):
        return None
    if names_prefix(key) or (key.endswith("/") and value.endswith("/")):
        return None
    if _PER_UNIT.fullmatch(value) and not (names_url(key) or key in _PAGING or key in _PATH_KEYS):
        return None
    readable = readable_by_name(value)
    is_rooted = value.startswith(("/", "./", "../", "#", "mailto:", "tel:")) or is_absolute(value)
    if not (is_rooted or names_url(key)):
        if readable and "/" in value and key in ("file", "css", "js", "entrypoints"):
            return Reference(value, "asset", readable=readable, base="bundle")
        if not (is_file(value) and key in ("image", "icon", "thumbnail", "page", "next", "location")):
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
