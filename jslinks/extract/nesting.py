"""Parses HTML, having first found any markup whose tree would take quadratic time or memory to build."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from jslinks.extract.limits import MAX_ATTRIBUTES, MAX_MARKUP_DEPTH, MAX_REOPENED

_HARMLESS_TAGS = 20_000
_HARMLESS_TAG_BYTES = 100_000
_HARMLESS_UNCLOSED = 20

_FORMATTING = b"b big code em font i s small strike strong tt u".split()
_UNCLOSED_FORMATTING = re.compile(rb"<(%b)\s(?!.{0,400}?</\1>)" % b"|".join(_FORMATTING), re.I | re.DOTALL)
_LONG_TAG = re.compile(rb"<[^<>]{%d}" % _HARMLESS_TAG_BYTES)
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
    rb"|(/?)([a-z][^\s/<>]*+)([^<>]*+)(>[^<]*+</\3>)?)",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rb"""[^\s=]++(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|\S*))?""")
_NEVER_OPEN = frozenset(
    b"area base body br col embed form frame head hr html img input link meta param source track wbr".split()
)
_LISTS = (b"table", b"ul", b"ol", b"dl", b"li", b"dd")
# A start tag of these ends the open element of its name, unless one of the listed elements lies between.
_SELF_ENDING = {
    **dict.fromkeys(b"a button nobr option optgroup p td th tr tbody".split(), (b"table",)),
    **dict.fromkeys((b"li", b"dd", b"dt"), _LISTS),
}
_CELLS = (b"td", b"th")


def parse_html(html: bytes) -> LexborHTMLParser:
    # With its events on, the parser searches a whole <select> again for each option.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def safe_length(html: bytes) -> int:
    """How much of the markup lies within the limits."""
    if _is_harmless(html):
        return len(html)
    elements = _OpenElements()
    for tag in _TAG.finditer(html):
        if not tag[3]:
            continue
        name, rest = tag[3].lower(), tag[4]
        if len(rest) > 2 * MAX_ATTRIBUTES and len(_ATTRIBUTE.findall(rest)) > MAX_ATTRIBUTES:
            return tag.start()
        is_start, is_closed_at_once = not tag[2], bool(tag[5])
        if is_start and is_closed_at_once and elements.is_unmoved_by(name):
            continue
        if not is_start:
            elements.end(name)
        elif name not in _NEVER_OPEN:
            elements.start(name, rest)
        if is_closed_at_once:
            elements.end(name)
        if len(elements.stack) > MAX_MARKUP_DEPTH or elements.reopened > MAX_REOPENED:
            return tag.start()
    return len(html)


def _is_harmless(html: bytes) -> bool:
    """Quick tests that spare nearly every page the scan of its tags."""
    tags = html.count(b"<")
    if tags > _HARMLESS_TAGS or (len(html) > _HARMLESS_TAG_BYTES and _LONG_TAG.search(html)):
        return False
    return tags < 1000 or len(_UNCLOSED_FORMATTING.findall(html)) < _HARMLESS_UNCLOSED


class _OpenElements:
    """A rough model of the parser's stack."""

    def __init__(self) -> None:
        self.stack: list[tuple[bytes, bytes]] = []
        self.reopened = 0
        self._positions: defaultdict[bytes, list[int]] = defaultdict(list)
        self._left_open: set[tuple[bytes, bytes]] = set()

    def is_unmoved_by(self, name: bytes) -> bool:
        """Whether an element of this name that holds only text leaves everything as it is."""
        return not (self._left_open or self._positions[name])

    def start(self, name: bytes, attributes: bytes) -> None:
        if attributes.endswith(b"/") and (
            name == b"svg" or self._positions[b"svg"] or self._positions[b"math"]
        ):
            return
        if name in _SELF_ENDING and self._innermost(name) >= max(map(self._innermost, _SELF_ENDING[name])):
            self.end(name)
        self._positions[name].append(len(self.stack))
        self.stack.append((name, attributes))

    def end(self, name: bytes) -> None:
        position = self._innermost(name)
        while 0 <= position < len(self.stack):
            closed = self.stack.pop()
            self._positions[closed[0]].pop()
            if closed[0] in _CELLS:
                self._left_open.clear()
            elif closed[0] in _FORMATTING and closed[0] != name:
                self._left_open.add(closed)
        self.reopened += len(self._left_open)

    def _innermost(self, name: bytes) -> int:
        positions = self._positions[name]
        return positions[-1] if positions else -1
