"""One strike: when a GET that was let through answers as an act does, the rest of its kind is held.

Such a GET leads straight back to the page that linked to it, or to the record that it names, and the page
has then changed. So that the strike comes in time, the first URL of each kind is requested alone.
"""

import asyncio
import logging
from contextlib import suppress

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from jslinks.crawling.component import Component
from jslinks.crawling.context import context_of
from jslinks.crawling.requests import side_request, state_of, try_download
from jslinks.crawling.responses import extraction_of
from jslinks.frontier.contract import TASK, Task
from jslinks.model.urls import without_fragment
from jslinks.policy.commands import facts_of, is_id_key, kind_of_command

logger = logging.getLogger(__name__)

_MOST_REMEMBERED = 50_000
_LONGEST_WAIT_SECONDS = 10


class StrikeMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._context = context_of(crawler)
        self._first_answers: LRUCache[str, asyncio.Event] = LRUCache(_MOST_REMEMBERED)
        self._texts: LRUCache[str, int] = LRUCache(_MOST_REMEMBERED)
        """A hash of what each page said."""

    async def process_request(self, request: Request) -> None:
        task = request.meta.get(TASK)
        if not task or not task.referrer or state_of(request).first_of_kind:
            return
        if not (kind := self._context.policy.kind_of(task.url, task.referrer)):
            return
        if (answered := self._first_answers.get(kind)) is None:
            self._first_answers[kind] = asyncio.Event()
            state_of(request).first_of_kind = kind
        elif not answered.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(answered.wait(), _LONGEST_WAIT_SECONDS)
        if reason := self._context.policy.strike_against(task.url, task.referrer):
            raise IgnoreRequest(f"refused: {reason}")

    async def process_response(self, request: Request, response: Response) -> Response:
        if task := request.meta.get(TASK):
            found = extraction_of(response, request)
            try:
                if response.status == 200 and found.is_html:
                    self._texts[without_fragment(task.url)] = hash(found.text)
                elif state_of(request).first_of_kind and found.redirect:
                    await self._examine(task, found.redirect)
            finally:
                self._release(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._release(request)

    async def _examine(self, task: Task, target: str) -> None:
        page = without_fragment(task.referrer or "")
        # The way back often adds a message, as in `?done=1`.
        leads_back = without_fragment(target) == page or target.startswith((f"{page}?", f"{page}&"))
        leads_back |= self._context.access.signed_in and _shows_record(target, task.url)
        if leads_back and page in self._texts and await self._text_now(page) not in (None, self._texts[page]):
            self._context.policy.strike(task.url, page)
            logger.warning(
                "%s seems to have changed the site: it only redirected, and %s was then different. "
                "The other URLs of its kind are held. Name it in -a deny= for later crawls.",
                task.url,
                page,
            )

    async def _text_now(self, url: str) -> int | None:
        request = side_request(self._context.session.secrets.reveal(url))
        response = await try_download(self._crawler, request)
        return hash(extraction_of(response, request).text) if response and response.status == 200 else None

    def _release(self, request: Request) -> None:
        if answered := self._first_answers.get(state_of(request).first_of_kind):
            answered.set()


def _shows_record(target: str, url: str) -> bool:
    """Whether `target` is the page of the record that `url` names."""
    is_above = url.startswith((f"{target}?", f"{target.rstrip('/')}/")) and kind_of_command(target)
    ids = {(key, value) for key, value in facts_of(url).parameters if is_id_key(key)}
    is_beside = target.partition("?")[0] == url.partition("?")[0] and ids & set(facts_of(target).parameters)
    return bool(is_above or is_beside)
