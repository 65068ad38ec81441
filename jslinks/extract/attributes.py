"""Attributes that only scripts give a meaning: handlers, `data-*`, and those of htmx, Vue and Angular."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jslinks.extract.css import css_references
from jslinks.extract.data import read_json
from jslinks.extract.elements import (
    Attributes,
    asks_first,
    declared_method,
    fragment_references,
    hints_of,
    is_finished,
    label_of,
    select,
    srcset_urls,
)
from jslinks.extract.references import GuessList, Reference
from jslinks.extract.script.reading import read_script
from jslinks.extract.shapes import is_absolute, is_path, looks_like_url, name_words, names_prefix, names_url
from jslinks.model.record import Kind

_Role = Literal["handler", "binding", "request", "route", "srcset", "url", "data", "address"]

_FOR_SCRIPTS = re.compile(
    r"on[a-z]{3,}|data-[\w.:-]+|hx-(?:get|post|put|patch|delete)|ng-(?:href|src|click)|routerlink"
    r"|x-(?:on:[\w.-]+|init|data|bind:(?:href|src))|v-(?:on|bind):[\w.-]+|@[\w.-]+|:(?:href|src|to)"
)
_MOST_SELECTORS = 40
_REQUEST = re.compile(r"(?:data-)?hx-(get|post|put|patch|delete)")
_JAVASCRIPT_URL = re.compile(r"[\x00-\x20]*javascript:(.*)", re.IGNORECASE | re.DOTALL)
_IMAGE_WORDS = frozenset(["src", "image", "img", "bg", "background", "poster", "thumb", "original"])
_API_WORDS = frozenset(["api", "ajax", "endpoint", "action", "remote", "fetch", "post", "submit", "update"])


def read_attributes(tree: LexborHTMLParser, lowered: bytes, names: set[str]) -> tuple[GuessList, bool]:
    """The guesses, and whether any element has a handler or a `javascript:` URL.

    `lowered` is the tree's source in lower case, and `names` are its attribute names.
    """
    selectors = [
        "[{}]".format(re.sub(r"([:.@])", r"\\\1", name)) for name in filter(_FOR_SCRIPTS.fullmatch, names)
    ]
    if b"javascript:" in lowered:
        selectors += [f'[{name}*="javascript:" i]' for name in ("href", "action", "formaction")]
    if "value" in names and b"<option" in lowered:
        selectors.append("option[value]")
    if "to" in names and b"link " in lowered:
        selectors.append("[to]")

    guesses, runs = GuessList(), False
    if not selectors:
        return guesses, runs
    page_confirms = b"confirm(" in lowered
    for node in select(tree, ",".join(selectors) if len(selectors) <= _MOST_SELECTORS else "*"):
        attributes = node.attributes
        found = GuessList()
        may_confirm = False
        for name, value in attributes.items():
            if value and (role := _role(name)):
                if code := _code(role, value):
                    runs |= role == "address" or name.startswith("on")
                    found.add(read_script(code))
                    # A function that the handler calls may be the one that asks.
                    may_confirm |= page_confirms and not re.match(r"\s*(?:\w+\.)*(?:location|open)\b", code)
                else:
                    found.references += _values(role, name, value.strip(), node.tag, attributes)
        guesses.limits += found.limits
        if found.references:
            text = "" if _is_container(node) else label_of(node, attributes)
            acts, hints = may_confirm or asks_first(attributes), hints_of(node, attributes, text)
            guesses.references += (
                reference._replace(
                    text=reference.text or text, acts=reference.acts or acts, element=node.tag, hints=hints
                )
                for reference in found.references
            )
    return guesses, runs


def _is_container(node: LexborNode) -> bool:
    """It holds too much for its text to be a label."""
    return node.tag in ("html", "body") or next(islice(node.traverse(), 30, None), None) is not None


@lru_cache(maxsize=1024)
def _role(name: str) -> _Role | None:
    if name.startswith(("on", "@", "x-on:", "x-init", "v-on:", "ng-click")):
        return "handler"
    if name == "x-data" or (name.endswith((":href", ":src", ":to")) and name.startswith((":", "v-", "x-"))):
        return "binding"
    if name in ("href", "action", "formaction"):
        return "address"
    if name in ("to", "routerlink"):
        return "route"
    if _REQUEST.fullmatch(name):
        return "request"
    if name == "value":
        return "data"
    if not name.startswith(("data-", "ng-")) or names_prefix(name):
        return None
    return "srcset" if name.endswith("srcset") else "url" if names_url(name) else "data"


def _code(role: _Role, value: str) -> str | None:
    if role == "address" and (url := _JAVASCRIPT_URL.match(value)):
        return unquote(url[1]) or ";"
    if role == "binding":
        return f"({{href: {value}}})"
    return value if role == "handler" else None


def _values(
    role: _Role, name: str, value: str, tag: str | None, attributes: Attributes
) -> Iterator[Reference]:
    if role == "address" or (name == "value" and tag != "option"):
        return
    if role == "srcset":
        yield from (Reference(href, "asset") for href in srcset_urls(value) if is_finished(href))
    elif role == "request":
        method = name.rpartition("-")[2].upper()
        if is_finished(value):
            yield Reference(value, "api", method, acts=method != "GET")
    elif role == "route":
        if value.startswith("/") and is_finished(value):
            yield Reference(value, base="router")
    elif value.startswith(("{", "[")):
        yield from read_json(value).references
    elif "<" in value:
        yield from fragment_references(value)
    elif "url(" in value:
        yield from (reference for reference in css_references(value) if is_finished(reference.href))
    elif _is_url(role, name, value):
        method = declared_method(attributes)
        yield Reference(value, _kind(name, tag), method, acts=method != "GET")


def _is_url(role: _Role, name: str, value: str) -> bool:
    if role == "url":
        is_word = name.endswith(("href", "url")) and re.fullmatch(
            r"(?!true|false|none|\d+$)[\w?=&%-]+", value
        )
        return is_finished(value) and bool(is_word or looks_like_url(value) or is_path(value))
    # A bare file name under another name is more often a label than an address.
    is_rooted = value.startswith(("/", "./", "../", "#/")) or is_absolute(value)
    return (is_rooted or name == "value" or "/" in value or _kind(name, None) == "asset") and looks_like_url(
        value
    )


def _kind(name: str, tag: str | None) -> Kind | None:
    words = name_words(name)
    if tag in ("img", "source", "video") or (tag != "iframe" and not _IMAGE_WORDS.isdisjoint(words)):
        return "asset"
    return None if _API_WORDS.isdisjoint(words) else "api"
