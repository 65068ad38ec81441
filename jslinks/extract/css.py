"""References in style sheets and `style` attributes."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2

from jslinks.extract.memo import memoised
from jslinks.extract.references import GuessList, Reference
from jslinks.model.sighting import Readable

_MAY_REFER = re.compile(r"url\(|@import|image-set\(|sourceMappingURL", re.IGNORECASE)
# Comments, strings and unquoted URLs are matched whole, so that a brace inside one ends no rule.
_RULE = re.compile(
    r"""(?:[^}"'/(\\]++|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"""|(?<=url)\([^"'()]*+\)|\\.?|[/(])++""",
    re.DOTALL | re.IGNORECASE,
)
_SOURCE_MAP = re.compile(r"[#@] sourceMappingURL=(\S+)")


def css_references(css: str) -> list[Reference]:
    return _read(css).references if _MAY_REFER.search(css) else []


@memoised
def _read(css: str) -> GuessList:
    """Only rules that may hold a reference are tokenised: most of a large sheet holds none."""
    return GuessList(
        [
            reference
            for rule in filter(_MAY_REFER.search, _RULE.findall(css))
            for reference in _in_tokens(tinycss2.parse_component_value_list(rule))
            if reference.href.strip()[:1] not in ("", "#")
        ]
    )


def _in_tokens(tokens: list[Any]) -> Iterator[Reference]:
    pending = [(token, "") for token in reversed(tokens)]
    at_rule = ""
    while pending:
        token, function = pending.pop()
        if token.type == "at-keyword":
            at_rule = token.lower_value
        elif token.type == "url" or (token.type == "string" and (function or at_rule == "import")):
            if at_rule not in ("namespace", "document", "-moz-document", "supports"):
                readable: Readable | None = "style" if at_rule == "import" else None
                yield Reference(token.value, "asset", readable=readable, element="style")
        elif token.type == "function":
            name = token.lower_name if token.lower_name.endswith(("url", "image-set")) else ""
            pending += [(argument, name) for argument in reversed(token.arguments)]
        elif token.type.endswith("block"):
            at_rule = "" if token.type == "{} block" else at_rule
            pending += [(child, "") for child in reversed(token.content)]
        elif token.type == "comment" and (source_map := _SOURCE_MAP.match(token.value)):
            yield Reference(source_map[1], "asset")
        elif token == ";":
            at_rule = ""
