"""Settles the guard's doubt about a link, in a crawl with a session, by a probe without credentials."""

import asyncio
from typing import Any, Self

from scrapy.crawler import Crawler

from jslinks.crawling.context import CrawlContext, context_of
from jslinks.crawling.probes import ANONYMOUS, ProbeResult, digest_of
from jslinks.crawling.visit import VISIT, Visit
from jslinks.model.urls import without_fragment
from jslinks.policy.families.ledger import UnansweredError


class GuardPipeline:
    def __init__(self, context: CrawlContext) -> None:
        self._policy = context.policy
        self._probes = context.probes

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler))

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
        """Whether a visitor with no session gets a page of its own at a link of this visit."""
        try:
            answer = await self._ask(url, visit)
            if not answer.is_open_page:
                return False
            is_app_shell = "#" in url or answer.digest == digest_of(visit)
            # A site that ignores a stranger's command shows the page that offers it, or one refusal for both.
            source = None if is_app_shell else await self._ask(visit.task.url, visit)
        except UnansweredError:
            return False
        return source is None or (answer.title, answer.h1) != (source.title, source.h1)

    async def _ask(self, url: str, visit: Visit) -> ProbeResult:
        url = without_fragment(url)
        answer = await self._probes.ask(url, ANONYMOUS, visit.task)
        if answer.redirect == f"{url}/":
            return await self._probes.ask(answer.redirect, ANONYMOUS, visit.task)
        return answer
