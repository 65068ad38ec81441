"""Whether a `#fragment` names anything in its page, by the rules of a browser."""

import re
from collections.abc import Container
from urllib.parse import unquote

from jslinks.exporters.outcome import AnswerKind, outcome_of
from jslinks.extract.limits import TOO_DEEP, TOO_LARGE
from jslinks.model.record import Record

# With these limits, a visitor may see parts of the page that the crawl did not. `held` is not among
# them: any page with a comment form has it, and its fragments would all go unchecked.
_PART_UNSEEN = frozenset(
    {
        "timeout",
        "budget",
        "interrupted",
        "cut_off",
        TOO_LARGE,
        TOO_DEEP,
        "script_hung",
        "request_failed",
        "rate_limited",
    }
)
_TEXT_DIRECTIVE = ":~:"
_STATE = re.compile(r"[=/]")
_LINE_RANGE = re.compile(r"(\D*\d+)-\D*\d+")


def known_anchors(record: Record) -> list[str] | None:
    """A page's ids and names, unless there may be more."""
    is_whole = not record["error"] and _PART_UNSEEN.isdisjoint(record["limits"])
    return record["anchors"] if is_whole and outcome_of(record).answer is AnswerKind.OK else None


def is_dead(fragment: str, anchors: Container[str], has_scripts: bool) -> bool:
    written = fragment.partition(_TEXT_DIRECTIVE)[0]
    name = unquote(written)
    if not name or written in anchors or name in anchors or name.lower() == "top":
        return False
    # Scripts read these themselves: `#tab=prices`, `#L10-L20`.
    lines = _LINE_RANGE.fullmatch(name)
    return not (has_scripts and (_STATE.search(name) or (lines and lines[1] in anchors)))
