"""Joins the agent's ES modules into one script.

A module script cannot run before a page's own scripts do, and the agent must.
"""

import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import (?:\{[^}]*\} from )?"\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?:\{\};)?", re.MULTILINE)
_DECLARATION = re.compile(r"^(?:async function|function|class|const|let) (\w+)", re.MULTILINE)
_COMMENT_OR_INDENT = re.compile(r"^\s*(?://.*|/\*\*.*\*/|/\*\*|\* .*|\*/)?$\n|^ +", re.MULTILINE)


@cache
def link(entry: str) -> str:
    """The code of a module in js/ and of all that it imports, in the order in which modules run."""
    started: set[str] = set()

    def code_of(name: str) -> str:
        if name in started:
            return ""
        started.add(name)
        source = (files(__package__) / "js" / name).read_text(encoding="utf-8")
        return "".join(map(code_of, _IMPORT.findall(source))) + _EXPORT.sub("", _IMPORT.sub("", source))

    code = code_of(entry)
    names = _DECLARATION.findall(code)
    if len(names) > len(set(names)):
        twice = sorted({name for name in names if names.count(name) > 1})
        raise ValueError(f"two of the agent's modules declare {', '.join(twice)}")
    return _COMMENT_OR_INDENT.sub("", code)
