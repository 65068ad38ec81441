"""Ends endless paths, calendars, permutations and session ids, by what their pages add.

A page *adds* when it has a link to something new, or a word that its series has not shown. A *variant* is an
unseen link that is nothing new: the page's own URL rearranged, renumbered or with a fresh token. Variants of
one page, and theirs in turn, form a *series*. Only so many variants are followed from the pages of a series
that add nothing: the rest are a trap. A page that adds has all its links followed, however its URL looks,
unless it is in a maze: see mazes.py.

A long series is tested by asking for pages so far on that they cannot be real. That shows whether its numbers
have an end, and how many words and links the site makes up for any address: those are no addition.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Hashable, Iterable, Sequence, Set
from enum import Enum
from itertools import takewhile
from operator import eq
from typing import NamedTuple
from urllib.parse import unquote_plus

from jslinks.policy.mazes import Mazes
from jslinks.policy.shapes import (
    Look,
    Page,
    Shape,
    Step,
    far_pair,
    is_blank_form,
    is_echo,
    leads_further,
    novelties,
    shape_of,
    step_from,
    undated_words,
)

PATIENCE = 24
CALENDAR_PATIENCE = 36
BLANK_FORMS = 10
TRUSTED_PAGES = 100
"""So many pages of a series may add before the site is tested for making things up."""

_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-]*\d)")
_DEEPEST_PATH = 16
_GENERATION = 300_000


class Verdict(NamedTuple):
    trapped: Set[str] = frozenset()
    variants: Set[str] = frozenset()
    series: str = ""


class _Gain(NamedTuple):
    """How much of a page is new."""

    links: int = 0
    words: int = 0

    def exceeds(self, made_up: "_Gain") -> bool:
        return self.links > 2 * made_up.links or self.words > 2 * made_up.words


class _Standing(Enum):
    NEW = 0
    COPY = 1
    """Another view of the page, or a name that one folder above has too. It is no addition, and no trap."""
    STALE = 2


class Memory:
    """A set that forgets what it has not met for a long time, so that it stays small."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def __contains__(self, thing: Hashable) -> bool:
        return (key := hash(thing)) in self._recent or key in self._older

    def learn(self, things: Iterable[Hashable]) -> bool:
        """Whether any of them is new."""
        unmet = set(map(hash, things)) - self._recent
        is_new = not unmet <= self._older
        self._recent |= unmet
        if len(self._recent) > _GENERATION:
            self._recent, self._older = set(), self._recent
        return is_new


class Traps:
    def __init__(self, look: Look) -> None:
        self._look = look
        self._followed = Memory()
        self._mazes = Mazes(look, self._followed.__contains__)
        self._known = Memory()
        self._spent: Counter[Hashable] = Counter()
        self._added: Counter[Hashable] = Counter()
        self._endless: dict[Hashable, asyncio.Task[bool]] = {}
        self._made_up: dict[Hashable, asyncio.Task[_Gain]] = {}

    def judge_error_page(self, links: Sequence[str], after_error: bool) -> Verdict:
        """The relative links of an error page lead to more error pages, without end."""
        if after_error:
            return Verdict({url for url in links if url not in self._followed})
        self._followed.learn(links)
        return Verdict()

    def is_twin(self, link: str, page: str) -> bool:
        """A blank search may list everything. One in a site's header gives each page a twin."""
        if not is_blank_form(link, page):
            return False
        account = (shape_of(page).path[0], link.removeprefix(page))
        self._spent[account] += 1
        return self._spent[account] > BLANK_FORMS

    async def judge(self, page: Page) -> Verdict:
        own = shape_of(page.url)
        series = page.series or "/".join(own.pattern)
        standings = self._standings(page, own)
        variants = {link.url for link, standing in standings if standing is not _Standing.NEW}
        trapped = await self._mazes.trapped(page, own, [link for link, _ in standings])
        if page.series:
            stale = [link for link, standing in standings if standing is _Standing.STALE]
            if await self._adds(self._gain(page, own, series, standings), own, series, stale):
                self._reward(_account(series, own), own.dated)
            else:
                trapped |= await self._trapped(stale, own, series)
        self._followed.learn(url for url in page.links if url not in trapped)
        return Verdict(trapped, variants, series)

    def _standings(self, page: Page, own: Shape) -> list[tuple[Shape, _Standing]]:
        """Those of the links that have not been followed yet."""
        self._followed.learn([page.url])
        fresh = [shape_of(url) for url in page.links if url not in self._followed]
        return [(link, self._standing(link, own)) for link in fresh]

    def _standing(self, link: Shape, own: Shape) -> _Standing:
        if not self._known.learn(novelties(link, own)) or len(link.path) > _DEEPEST_PATH:
            return _Standing.STALE
        if link.pattern == own.pattern:
            return _Standing.NEW
        return _Standing(min(2, max(self._recurrences(link, own), is_echo(link, own))))

    def _recurrences(self, link: Shape, own: Shape) -> int:
        """How many folders above hold the same relative link, as when a page answers to any path."""
        split = sum(takewhile(bool, map(eq, link.path[:-1], own.path)))
        folder, name = link.path[:split], link.path[split:]
        if len(name) == 1 and name[0].isdigit():
            return 0  # a numbered tree
        self._known.learn([(folder, name)])
        return sum((folder[:length], name) in self._known for length in range(1, split))

    def _gain(self, page: Page, own: Shape, series: str, standings: list[tuple[Shape, _Standing]]) -> _Gain:
        files = [self._standing(shape_of(url), own) for url in page.files if "?" not in url]
        words = set(_WORD.findall(page.text())) - set(_WORD.findall(unquote_plus(page.url)))
        if own.dated:
            words = undated_words(" ".join(words))
        new_words = sum((series, word) not in self._known for word in words)
        self._known.learn((series, word) for word in words)
        return _Gain([*files, *(standing for _, standing in standings)].count(_Standing.NEW), new_words)

    async def _adds(self, gain: _Gain, own: Shape, series: str, onward: list[Shape]) -> bool:
        if not any(gain):
            return False
        account = _account(series, own)
        self._added[account] += 1
        if self._added[account] > TRUSTED_PAGES and account not in self._made_up:
            pairs = (far_pair(own, link) for link in onward if link.pattern == own.pattern)
            if pair := next(filter(None, pairs), None):
                self._made_up[account] = asyncio.create_task(self._measure_made_up(pair))
        return account not in self._made_up or gain.exceeds(await self._made_up[account])

    async def _measure_made_up(self, far_urls: list[str]) -> _Gain:
        """What the second of two pages that cannot be real adds to the first."""
        judge, gain = Traps(self._look), _Gain()
        for url in far_urls:
            if (page := await self._look(url)) is None:
                return _Gain()
            own = shape_of(url)
            gain = judge._gain(page, own, "", judge._standings(page, own))
        return gain

    def _reward(self, account: Hashable, dated: bool) -> None:
        # A calendar's events may lie far apart, so one restores all its patience.
        if dated or self._spent[account] <= 1:
            self._spent.pop(account, None)
        else:
            self._spent[account] -= 1

    async def _trapped(self, variants: list[Shape], own: Shape, series: str) -> set[str]:
        """Of the variants on a page that adds nothing, those for which patience has run out."""
        suspects = []
        for link in variants:
            account = _account(series, link)
            if self._spent[account] < (CALENDAR_PATIENCE if link.dated else PATIENCE):
                self._spent[account] += 1
            else:
                suspects.append(link)
        return {link.url for link in suspects if not await self._counts_on(link, own)}

    async def _counts_on(self, link: Shape, own: Shape) -> bool:
        """Pages that differ only in their numbers are crawled whole if the numbers have an end."""
        step = step_from(own, link)
        if step is None:
            return False
        # Each number is reached by one URL: the others only pair it with another sort order or filter.
        if self._known.learn([step.position]):
            self._known.learn([(step.position, link.url)])
        return (step.position, link.url) in self._known and not await self._is_endless(step)

    def _is_endless(self, step: Step) -> Awaitable[bool]:
        key = (step.series, step.is_leap)
        if key not in self._endless:
            self._endless[key] = asyncio.create_task(self._goes_on(step))
        return self._endless[key]

    async def _goes_on(self, step: Step) -> bool:
        page = await self._look(step.far_url)
        # A site refuses an identifier that it never gave out, and takes any time or token.
        return page is not None and (step.is_leap or any(leads_further(page.url, url) for url in page.links))


def _account(series: str, page: Shape) -> Hashable:
    """A calendar's empty days must not use up the patience for its months."""
    return (series, page.pattern, tuple(page.query)) if page.dated else series
