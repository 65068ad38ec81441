"""Empties the blocks of a large bundle that hold nothing of interest, before it is parsed.

A syntax tree takes some 65 times the memory of its source, and most of a bundle is library code with no URL.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

_SKIP_CODE = re.compile(
    rb"""(?:[^{}"'`/]++|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|//[^\n]*+|/\*.*?\*/)*+""", re.DOTALL
)
_SKIP_TEMPLATE = re.compile(rb"(?:[^`\\$]++|\\.|\$(?!\{))*+", re.DOTALL)
_REGEX_LITERAL = re.compile(rb"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/")
_BEFORE_REGEX = re.compile(
    rb"(?:[(,=:\[!&|?{};*%<>~^]|(?<!\+)\+|(?<!-)-|\b(?:return|case|typeof|else|in|of|void))\Z"
)
_OPEN, _CLOSE, _BACKTICK, _SLASH = b"{}`/"
_IN_TEMPLATE = -1
_LONGEST_REGEX = 200_000

# Short functions that may build a URL for another are kept; so are objects that may hold constants.
_BUILDS_STRING = re.compile(rb"[+`]|concat")
_TRIVIAL = 24
_SHORT_FUNCTION = 100
_SHORT_OBJECT = 2_000
_NUMBERS = re.compile(rb"\[[\d,\s]{100,}+\]")


class _Unreadable(Exception):
    """The braces do not pair up, as this scan reads them."""


def pruned(source: bytes, anchors: list[int]) -> bytes:
    """`source` less the insides of blocks that hold none of the sorted offsets; all of it, if in doubt."""
    cuts: list[tuple[int, int]] = []
    try:
        for start, end in _blocks(source):
            if end - start > _TRIVIAL and _is_idle(source, start, end, anchors):
                while cuts and cuts[-1][0] > start:
                    cuts.pop()
                cuts.append((start + 1, end))
    except _Unreadable:
        return source
    edges = [0, *(edge for cut in cuts for edge in cut), len(source)]
    return b"".join(source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def without_tables(source: bytes) -> bytes:
    """Long lists of numbers are most of a search index."""
    return _NUMBERS.sub(b"[]", source)


def _is_idle(source: bytes, start: int, end: int, anchors: list[int]) -> bool:
    if bisect_left(anchors, start) != bisect_left(anchors, end):
        return False
    if source[max(0, start - 3) : start].rstrip().endswith((b")", b"=>")):
        return end - start > _SHORT_FUNCTION or not _BUILDS_STRING.search(source, start, end)
    is_lookup_or_binding = source[end + 1 : end + 8].lstrip().startswith((b"[", b")[", b"=", b"from"))
    return end - start > _SHORT_OBJECT and not is_lookup_or_binding


def _blocks(source: bytes) -> Iterator[tuple[int, int]]:
    """The offsets of each pair of braces, inner pairs first."""
    opened: list[int] = []
    at = _end(_SKIP_CODE, source, 0)
    while at < len(source):
        character = source[at]
        if character == _OPEN:
            opened.append(at)
        elif character == _CLOSE and opened and opened[-1] != _IN_TEMPLATE:
            yield opened.pop(), at
        elif character == _BACKTICK or (character == _CLOSE and opened and opened.pop()):
            at = _end(_SKIP_TEMPLATE, source, at + 1)
            if source.startswith(b"${", at):
                opened.append(_IN_TEMPLATE)
                at += 1
        elif character != _SLASH or source.startswith(b"/*", at):
            raise _Unreadable
        elif _BEFORE_REGEX.search(source[max(0, at - 40) : at].rstrip()[-8:] or b";"):
            if not (literal := _REGEX_LITERAL.match(source, at, at + _LONGEST_REGEX)):
                raise _Unreadable
            at = literal.end() - 1
        at = _end(_SKIP_CODE, source, at + 1)
    if opened:
        raise _Unreadable


def _end(pattern: re.Pattern[bytes], source: bytes, start: int) -> int:
    match = pattern.match(source, start)
    return match.end() if match else start
