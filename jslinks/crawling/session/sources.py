"""Sets a session up again in another process. The job keeps the URLs that set cookies, and never a cookie."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from cachetools import LRUCache

from jslinks.crawling.session.cookies import Session, Source
from jslinks.frontier.worker import Worker
from jslinks.model.urls import origin

_NOTE = "cookies "
_MOST_ORIGINS = 10_000
_MOST_SOURCES = 30


class CookieSources:
    def __init__(self, session: Session, visit: Callable[[Source], Awaitable[object]]) -> None:
        self._session = session
        self._visit = visit
        self._visited: LRUCache[str, set[str]] = LRUCache(_MOST_ORIGINS)
        """By origin, the URLs whose cookies this process has."""
        self._entering: LRUCache[str, asyncio.Task[None]] = LRUCache(_MOST_ORIGINS)

    async def save(self, worker: Worker) -> None:
        """Call this before the page's links are queued."""
        sources, self._session.new_sources = self._session.new_sources, []
        for source in sources if worker.is_kept else ():
            self._visited.setdefault(origin(source.url), set()).add(source.url)
            await _add(worker, origin(source.url), source)

    async def begin(self, worker: Worker, start_url: str) -> None:
        """An empty note tells this job from one of format 1, which kept no sources."""
        await _add(worker, origin(start_url), None)

    async def enter(self, worker: Worker, home: str, start_url: str | None) -> None:
        """Before this process's first request to an origin, get the cookies that hold for the whole crawl."""
        if home not in self._entering:
            self._entering[home] = asyncio.create_task(self._catch_up(worker, home, start_url, every=False))
        await asyncio.shield(self._entering[home])

    async def catch_up(self, worker: Worker, home: str) -> None:
        """A page has turned this process away, so get all that others have got since."""
        if worker.is_kept:
            await self._catch_up(worker, home, None, every=True)

    async def _catch_up(self, worker: Worker, home: str, start_url: str | None, *, every: bool) -> None:
        rows = (await worker.read_notes([_NOTE + home])).get(_NOTE + home)
        if rows is None and start_url:
            rows = [Source(start_url, "", by_script=True, is_kept=True)]
        visited = self._visited.setdefault(home, set())
        # One visit with scripts gets a page's other cookies too.
        by_url: dict[str, Source] = {}
        for source in (Source(*row) for row in rows or ()):
            if source.url not in visited and (every or source.is_kept):
                by_url[source.url] = max(by_url.get(source.url, source), source, key=lambda s: s.by_script)
        for source in by_url.values():
            visited.add(source.url)
            await self._visit(source)


async def _add(worker: Worker, home: str, source: Source | None) -> None:
    name = _NOTE + home

    def change(notes: dict[str, Any]) -> dict[str, Any]:
        rows = notes.get(name, [])
        if source is None or len(rows) >= _MOST_SOURCES or list(source) in rows:
            return {} if name in notes else {name: []}
        is_known = source.is_kept and any(row[1:] == list(source[1:]) for row in rows)
        return {} if is_known else {name: [*rows, list(source)]}

    await worker.change_notes([name], change)
