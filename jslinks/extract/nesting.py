"""Finds markup nested so deeply that building its tree would take quadratic time."""

import re
from collections import Counter

from jslinks.extract.limits import MAX_MARKUP_DEPTH

_HARMLESS_TAG_COUNT = 10_000
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*+)([^<>]*+))",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_NESTED = frozenset(
    b"""area base br col embed frame hr img input link meta param source track wbr
    a body button caption colgroup dd dt form head html li nobr option p tbody td tfoot th thead tr""".split()
)
_SVG_ROOTS = (b"svg", b"math")


def too_deep_at(html: bytes) -> int | None:
    """The offset at which elements nest deeper than the limit, if they do."""
    if html.count(b"<") < _HARMLESS_TAG_COUNT:
        return None
    stack: list[bytes] = []
    open_count: Counter[bytes] = Counter()
    for tag in _TAG.finditer(html):
        if not tag[3] or (name := tag[3].lower()) in _NEVER_NESTED:
            continue
        if tag[2]:
            while open_count[name]:
                closed = stack.pop()
                open_count[closed] -= 1
                if closed == name:
                    break
        elif not (tag[4].endswith(b"/") and any(open_count[root] for root in _SVG_ROOTS)):
            stack.append(name)
            open_count[name] += 1
            if len(stack) > MAX_MARKUP_DEPTH:
                return tag.start()
    return None
