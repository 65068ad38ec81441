"""Reads XML without reaching for anything outside it, and keeps what it can of a malformed document."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

Element: TypeAlias = etree._Element
QName: TypeAlias = tuple[str, str]

_prolog = r"(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_root_name = re.compile(rf"{_prolog}<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL | re.IGNORECASE)
_BLOCKS = ("{*}br", "{*}p", "{*}li", "{*}div", "{*}td")  # HTML that parts words, inside documentation.


class Tree(NamedTuple):
    root: Element | None
    error: str | None
    """Where and why it is malformed."""


def decode(body: bytes) -> str:
    return html_to_unicode(None, body)[1]


def root_name(text: str) -> str:
    """The local name of the root element, found without parsing the rest."""
    match = _root_name.match(text)
    return match[1] if match else ""


def parse(text: str) -> Tree:
    content = text.lstrip()
    data = content.encode()
    parser = _parser(recover=False)
    try:
        return Tree(etree.fromstring(data, parser), None)
    except etree.XMLSyntaxError as error:
        line = (error.lineno or 1) + text.count("\n", 0, len(text) - len(content))
        reason = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
    try:
        root = etree.fromstring(data, _parser(recover=True))
    except etree.XMLSyntaxError:
        root = None
    return Tree(root, f"at line {line}: {reason}")


def _parser(recover: bool) -> etree.XMLParser:
    return etree.XMLParser(
        encoding="utf-8",
        recover=recover,
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


def split_tag(element: Element) -> QName:
    return _split(str(element.tag))


@lru_cache(maxsize=256)
def _split(tag: str) -> QName:
    namespace, _, name = tag.rpartition("}")
    return namespace[1:], name.rpartition(":")[2]  # A prefix stays on the name when nothing declares it.


def local_name(reference: str | None) -> str:
    return (reference or "").strip().rpartition(":")[2]


def resolve(element: Element, reference: str) -> QName:
    """The namespace and name that `prefix:name` means at this element."""
    prefix, _, name = reference.strip().rpartition(":")
    return element.nsmap.get(prefix or None, ""), name


def children(element: Element, name: str) -> Iterator[Element]:
    """By local name, as real documents often put an element in the wrong namespace."""
    return element.iterchildren(f"{{*}}{name}")


def child(element: Element, name: str) -> Element | None:
    return next(children(element, name), None)


def attribute(element: Element, name: str) -> str:
    """By local name."""
    return next((value.strip() for key, value in element.items() if key.rpartition("}")[2] == name), "")


def documentation(element: Element) -> str:
    parts = list(children(element, "documentation"))
    for part in parts:
        for block in part.iter(*_BLOCKS) if len(part) else ():
            block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    return " ".join(" ".join("".join(part.itertext()) for part in parts).split())


def canonical(root: Element) -> list[tuple[str, dict[str, str], dict[str | None, str], list[str], int]]:
    """Equal for trees that differ only in comments, white space and the order of attributes."""
    return [
        (
            str(each.tag),
            dict(each.items()),
            each.nsmap,
            f"{each.text or ''} {each.tail or ''}".split(),
            len(each),
        )
        for each in root.iter("*")
    ]


class Index:
    """Finds the named parts of a set of documents."""

    def __init__(self) -> None:
        self._by_name: dict[tuple[str, str], dict[str, Element]] = {}

    def add(self, kind: str, namespace: str, element: Element) -> bool:
        """False if that name is already taken."""
        namesakes = self._by_name.setdefault((kind, element.get("name", "").strip()), {})
        return namesakes.setdefault(namespace, element) is element

    def find(self, kind: str, at: Element, reference: str | None) -> Element | None:
        """A wrong or missing prefix is common, so a part of that name in another namespace will do."""
        namesakes = self._by_name.get((kind, local_name(reference)))
        if not (namesakes and reference):
            return None
        first = next(iter(namesakes.values()))
        return first if len(namesakes) == 1 else namesakes.get(resolve(at, reference)[0], first)
