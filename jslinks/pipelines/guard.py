"""Settles the guard's doubt about a link, in a crawl with a session, by asking for it without credentials."""

import asyncio
from typing import Any, NamedTuple, Self

from cachetools import LRUCache
from scrapy.crawler import Crawler

from jslinks.crawling.context import context_of
from jslinks.crawling.requests import (
    RequestOptions,
    side_request,
    try_download,
)
from jslinks.crawling.responses import extraction_of
from jslinks.crawling.visit import VISIT, Visit
from jslinks.model.urls import without_fragment

_MOST_REMEMBERED = 10_000


class _Answer(NamedTuple):
    """What anyone gets at a URL."""

    is_page: bool = False
    heading: tuple[str | None, str | None] = (None, None)
    body: int = 0
    """A hash of it."""


class GuardPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._policy = context_of(crawler).policy
        self._answers: LRUCache[str, asyncio.Task[_Answer]] = LRUCache(_MOST_REMEMBERED)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        visit = item.get(VISIT) if isinstance(item, dict) else None
        if isinstance(visit, Visit) and self._policy.access.signed_in:
            places = [
                n for n, each in enumerate(visit.merged) if self._policy.is_to_ask(each, visit.task.url)
            ]
            urls = (visit.merged[place].link["url"] for place in places)
            answers = await asyncio.gather(*(self._is_public(url, visit) for url in urls))
            for place, is_public in zip(places, answers, strict=True):
                visit.merged[place] = visit.merged[place]._replace(public=is_public)
        return item

    async def _is_public(self, url: str, visit: Visit) -> bool:
        """A site that ignores a stranger's command shows the page that offers it, or one refusal for both."""
        answer = await self._ask(without_fragment(url))
        if not answer.is_page:
            return False
        is_app_shell = "#" in url or (visit.response is not None and answer.body == hash(visit.response.body))
        return is_app_shell or answer.heading != (await self._ask(without_fragment(visit.task.url))).heading

    def _ask(self, url: str) -> asyncio.Task[_Answer]:
        if url not in self._answers:
            self._answers[url] = asyncio.create_task(self._fetch(url))
        return self._answers[url]

    async def _fetch(self, url: str) -> _Answer:
        request = side_request(url, RequestOptions("document", is_anonymous=True), dont_merge_cookies=True)
        if not (response := await try_download(self._crawler, request)):
            return _Answer()
        found = extraction_of(response, request)
        if found.redirect == f"{url}/" and not url.endswith("/"):
            return await self._fetch(found.redirect)
        is_page = response.status == 200 and found.is_html and not (found.asks_password or found.refresh)
        return _Answer(is_page, (found.title, found.h1), hash(response.body))
