"""What the families know of a page, and of the way that led to it."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from jslinks.policy.families.addresses import Address, address_of

UNEXAMINED = -1
STRAY_WORDS = 3
"""So many of a page's words may change by themselves, as the time that it took does."""

_WORD = re.compile(r"[^\W\d_]{2,}|[0-9]{1,18}")
_TIME = re.compile(r"\d+:\d\d(?::\d\d)?")


class Trail(NamedTuple):
    """It travels with a task, so what it decides does not depend on which other pages came first."""

    size: int = 1
    """How many pages the crawl would have at this depth, if all had branched as those on this way did."""
    depth: int = 0
    folders: tuple[int, ...] = ()
    """For each of the last few links, how many leading segments it shared with its page."""
    offered: str = ""
    """The note with the keys of what the page before offered: see `Candidate.keys`."""
    hops: int = 0
    """How many links in a row were steps or repeats."""
    repeats: int = 0
    """How many of those were repeats."""
    barren: int = UNEXAMINED
    """How many pages in a row gave nothing new."""
    family: str = ""
    """The start of the URLs of those hops."""
    account: str = ""
    """The allowance that the last of them falls under."""
    after_error: bool = False
    combined: bool = False
    """Its URL only combines values that other pages led to first."""

    def dump(self) -> str:
        return json.dumps(
            self if self.hops or self.after_error or self.combined else self[:4], separators=(",", ":")
        )

    @classmethod
    def load(cls, text: str | None) -> "Trail":
        return cls(*json.loads(text)) if text else cls()


@dataclass
class Snapshot:
    """A fetched page, or the answer to a probe."""

    url: str
    links: Mapping[str, str]
    """The pages that it leads to, with their labels."""
    files: Collection[str]
    """What else it links to, on any site."""
    pictures: Collection[str]
    title: str
    text: Callable[[], str]
    skeleton: Callable[[], str]
    referrer: str | None = None
    trail: Trail = field(default_factory=Trail)
    by_gesture: Collection[str] = ()
    """Those of its links that only a gesture shows."""
    is_error: bool = False
    is_large: bool = False
    """The browser takes much work to load it."""

    @cached_property
    def address(self) -> Address:
        return address_of(self.url)

    @property
    def pages_by_gesture(self) -> bool:
        """Whether it takes a gesture to reach the next page of its series."""
        return any(address_of(url).pattern == self.address.pattern for url in self.by_gesture)

    @property
    def urls(self) -> set[str]:
        return {*self.links, *self.files, *self.pictures}

    @cached_property
    def wording(self) -> list[str]:
        """Its words and figures in their order, less the time of day."""
        return _WORD.findall(_TIME.sub("", self.text().lower()))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.wording)

    @cached_property
    def words(self) -> set[str]:
        """Its words and figures, less those that echo its URL."""
        echoes = set(self.address.names)
        echoes |= {str(int(piece) + step) for piece in echoes if piece.isdecimal() for step in (-1, 1)}
        # An opaque string is one name in the URL, and many words in the text.
        return words_in(self.text()) - echoes - words_in(" ".join(self.address.names))


def words_in(text: str) -> set[str]:
    return {word.lstrip("0") or "0" for word in set(_WORD.findall(text.lower()))}
