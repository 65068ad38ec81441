"""What a record says of a link that was cut, and the families that a crawl's records name."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from jslinks.model.record import Record

SKIPPED = "trap"

_REASON = re.compile(r"its family (\S+) was cut: (.+?)\. To crawl it, give (-a .+)")
_SPECIAL = re.compile(r"[.^$*+?{}()\[\]\\|]")
_MOST_LINKS = 50_000


class Cut(NamedTuple):
    pattern: str
    """Its URLs, with `*` for what varies."""
    why: str
    example: str
    links: int
    """How many distinct links were not followed."""
    option: str
    """The argument that crawls it all the same, quoted for a shell."""


def reason_for(prefix: str, why: str, mark: str = "") -> str:
    """The `reason` of a cut link, in a family whose URLs start with `prefix` and hold `mark` further on."""
    pattern = f"{prefix}*{mark}*" if mark else f"{prefix}*"
    regex = ".*".join(_SPECIAL.sub(r"\\\g<0>", text) for text in (prefix, mark) if text)
    return f"its family {pattern} was cut: {why}. To crawl it, give -a whole={shlex.quote(f'^{regex}')}"


class CutFamilies:
    """Gathers the cut families from records in any order. It yields the largest first.

    A link that one page cut and another followed does not count. Past `_MOST_LINKS`, counts are lower bounds.
    """

    def __init__(self) -> None:
        self._cut: dict[str, str] = {}
        self._reasons: dict[str, str] = {}
        self._fetched: set[int] = set()

    def add(self, record: Record) -> None:
        self._cut.pop(record["url"], None)
        if len(self._fetched) < _MOST_LINKS:
            self._fetched.add(hash(record["url"]))
        for link in record["links"]:
            if link["skipped"] == SKIPPED and (reason := link["reason"]):
                has_room = len(self._cut) < _MOST_LINKS or reason not in self._reasons
                if has_room and hash(link["url"]) not in self._fetched:
                    self._cut.setdefault(link["url"], self._reasons.setdefault(reason, reason))

    def __iter__(self) -> Iterator[Cut]:
        families: dict[str, list[str]] = {}
        for url, reason in self._cut.items():
            families.setdefault(reason, []).append(url)
        cuts = [
            Cut(parts[1], parts[2], min(urls, key=lambda url: (len(url), url)), len(urls), parts[3])
            for reason, urls in families.items()
            if (parts := _REASON.fullmatch(reason))
        ]
        return iter(sorted(cuts, key=lambda cut: (-cut.links, cut.pattern, cut.why)))
