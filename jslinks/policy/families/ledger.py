"""What the families remember. The frontier's notes keep it, so it outlasts a run and reaches any worker."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from hashlib import blake2b
from typing import Any, Protocol, TypeVar

from cachetools import LRUCache

from jslinks.policy.families.snapshots import Snapshot

T = TypeVar("T")

_PREFIX = "family "
_CACHED_THINGS = 100_000


class UnansweredError(Exception):
    """A probe failed, and so shows nothing."""


class Crawl(Protocol):
    """What the families need of the crawl."""

    async def unknown(self, urls: Sequence[str]) -> list[str]:
        """Those that have never been queued."""

    async def read_notes(self, names: Sequence[str]) -> dict[str, Any]: ...

    async def change_notes(
        self, names: Sequence[str], change: Callable[[dict[str, Any]], Mapping[str, Any]]
    ) -> None: ...


class Probe(Protocol):
    async def __call__(self, url: str, *, explore: bool = False) -> Snapshot | None:
        """The page at a URL, from a probe; None if the site has none there. May raise `UnansweredError`."""


class Ledger:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._findings: LRUCache[str, asyncio.Task[Any]] = LRUCache(4096)
        self._offers: LRUCache[str, frozenset[int]] = LRUCache(512)
        self._met: set[int] = set()

    async def finding(self, question: object, find: Callable[[], Awaitable[T]]) -> T | None:
        """The crawl's one answer to a question, a JSON value. None while its probes go unanswered."""
        name = _name(question)
        if name not in self._findings:
            self._findings[name] = asyncio.ensure_future(self._find(name, find))
        task = self._findings[name]
        try:
            answer: T = task.result() if task.done() else await asyncio.shield(task)
        except UnansweredError:
            self._findings.pop(name, None)
            return None
        return answer

    async def _find(self, name: str, find: Callable[[], Awaitable[Any]]) -> Any:
        if name not in (notes := await self._crawl.read_notes([name])):
            answer = [await find()]
            await self._crawl.change_notes([name], lambda known: {} if known else {name: answer})
            notes = await self._crawl.read_notes([name])
        return notes[name][0]

    async def keep_offers(self, keys: Collection[int]) -> str:
        """Return the name under which `moves` finds them. Pages with the same changes share one note."""
        offers = sorted(keys)
        if (name := _digest(offers)) not in self._offers:
            await self._crawl.change_notes([], lambda _: {_PREFIX + name: offers})
            self._offers[name] = frozenset(offers)
        return name

    async def offers(self, name: str) -> frozenset[int]:
        if (offers := self._offers.get(name)) is None:
            notes = await self._crawl.read_notes([_PREFIX + name]) if name else {}
            offers = self._offers[name] = frozenset(notes.get(_PREFIX + name, ()))
        return offers

    async def first_seen(self, scope: str, things: Collection[str], page: str, most: int) -> set[str]:
        """Those things, of up to `most`, that no other page has shown in this scope."""
        if len(self._met) > _CACHED_THINGS:
            self._met.clear()
        unmet = sorted(thing for thing in things if hash((scope, thing)) not in self._met)[:most]
        first = await self.claim(scope, dict.fromkeys(unmet, page))
        self._met.update(hash((scope, thing)) for thing in unmet)
        return first

    async def claim(self, scope: str, claimants: Mapping[str, str]) -> set[str]:
        """The things that nobody but their claimant has claimed in this scope.

        A note names who came first, so a page that is done again after a crash gets the same answer.
        """
        ids = {claimant: _digest(claimant)[:6] for claimant in set(claimants.values())}
        names = {_name((scope, thing)): (thing, ids[claimant]) for thing, claimant in claimants.items()}
        won = set[str]()

        def change(owners: dict[str, Any]) -> dict[str, str]:
            won.clear()
            won.update(thing for name, (thing, owner) in names.items() if owners.get(name, owner) == owner)
            return {name: owner for name, (_, owner) in names.items() if name not in owners}

        if names:
            await self._crawl.change_notes(list(names), change)
        return won

    async def spend(self, allowances: Mapping[str, int], wanted: int) -> int:
        """Take up to `wanted` from each of these accounts at once. Return how many they all had left."""
        most, granted = {_name(account): size for account, size in allowances.items()}, 0

        def take(spent: dict[str, Any]) -> dict[str, int]:
            nonlocal granted
            granted = min(wanted, *(size - spent.get(name, 0) for name, size in most.items()))
            return {name: spent.get(name, 0) + granted for name in most if granted}

        await self._crawl.change_notes(list(most), take)
        return granted

    async def refill(self, accounts: Sequence[str], amount: int) -> None:
        await self._crawl.change_notes(
            list(map(_name, accounts)),
            lambda spent: {name: max(count - amount, 0) or None for name, count in spent.items()},
        )


def _name(key: object) -> str:
    return _PREFIX + _digest(key)


def _digest(key: object) -> str:
    return blake2b(repr(key).encode(errors="replace"), digest_size=7).hexdigest()
