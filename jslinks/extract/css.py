"""References in style sheets and `style` attributes."""

import re
from collections.abc import Iterator
from typing import Any

from jslinks.extract.memo import memoised
from jslinks.items import FoundBy
from jslinks.sighting import Readable, Sighting
from jslinks.urls import Resolver

_MAY_REFER = re.compile(r"url\(|@import|image-set\(|sourceMappingURL", re.IGNORECASE)
# Comments, strings and unquoted URLs are matched whole, so that a brace inside one ends no rule.
_RULE = re.compile(
    r"""(?:[^}"'/(\\]++|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"""|(?<=url)\([^"'()]*+\)|\\.?|[/(])++""",
    re.DOTALL | re.IGNORECASE,
)
_SOURCE_MAP = re.compile(r"[#@] sourceMappingURL=(\S+)")


def css_sightings(css: str, resolve: Resolver, found_by: FoundBy) -> Iterator[Sighting]:
    if _MAY_REFER.search(css):
        for href, readable in _references(css):
            if href.strip()[:1] not in ("", "#") and (url := resolve(href)):
                yield Sighting(url, found_by, "asset", readable=readable)


@memoised
def _references(css: str) -> tuple[tuple[str, Readable | None], ...]:
    """Only rules that may hold a reference are tokenised: most of a large sheet holds none."""
    import tinycss2

    found: list[tuple[str, Readable | None]] = []
    for rule in filter(_MAY_REFER.search, _RULE.findall(css)):
        found += _in_tokens(tinycss2.parse_component_value_list(rule))
    return tuple(found)


def _in_tokens(tokens: list[Any]) -> Iterator[tuple[str, Readable | None]]:
    pending = [(token, "") for token in reversed(tokens)]
    at_rule = ""
    while pending:
        token, function = pending.pop()
        if token.type == "at-keyword":
            at_rule = token.lower_value
        elif token.type == "url" or (token.type == "string" and (function or at_rule == "import")):
            if at_rule not in ("namespace", "document", "-moz-document", "supports"):
                yield token.value, "style" if at_rule == "import" else None
        elif token.type == "function":
            name = token.lower_name if token.lower_name.endswith(("url", "image-set")) else ""
            pending += [(argument, name) for argument in reversed(token.arguments)]
        elif token.type.endswith("block"):
            at_rule = "" if token.type == "{} block" else at_rule
            pending += [(child, "") for child in reversed(token.content)]
        elif token.type == "comment" and (source_map := _SOURCE_MAP.match(token.value)):
            yield source_map[1], None
        elif token == ";":
            at_rule = ""
