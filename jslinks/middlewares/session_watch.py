"""Stops a crawl whose session has ended, before the site's sign-in page is filed in place of its pages.

One page that is turned away proves nothing: the user may lack a permission. So pages that the session
should open, the references, are fetched again. If they are turned away too, the session is lost.
"""

import asyncio
import logging
from time import monotonic
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from jslinks.browser.rendering import META_KEY
from jslinks.crawling.context import CrawlContext, context_of
from jslinks.crawling.requests import options_of
from jslinks.crawling.responses import extraction_of
from jslinks.frontier.contract import TASK
from jslinks.frontier.dispatcher import is_leased
from jslinks.login.reference_pages import ReferencePages
from jslinks.login.signs import Sign, address, names_sign_in, offers_sign_out, redirect_of, sign_of
from jslinks.login.state import Login
from jslinks.model.urls import origin
from jslinks.policy.verdict import url_acts

logger = logging.getLogger(__name__)

REFUSED = "refused: the session was lost"

_MOST_REMEMBERED = 10_000
_SECONDS_BETWEEN_DOUBTS = 10
"""A sign that is not plain, and has proved harmless, is looked into again no sooner than this."""


class SessionWatchMiddleware:
    def __init__(self, crawler: Crawler, context: CrawlContext, login: Login) -> None:
        self._crawler = crawler
        self._context = context
        self._login = login
        self._sites: dict[str, ReferencePages] = {}
        self._harmless: dict[Sign, float] = {}
        self._turned_away = 0
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._warn, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = context_of(crawler)
        if context.session.login is None:
            raise NotConfigured
        return cls(crawler, context, context.session.login)

    async def process_response(self, request: Request, response: Response) -> Response:
        has_session = TASK in request.meta and not options_of(request).is_anonymous
        if has_session and origin(request.url) in self._context.access.origins:
            if not self._closing:
                await self._examine(request, response)
            if self._closing:
                # By then the engine is closing, so a job keeps this page for its next run.
                await asyncio.sleep(0)
                raise IgnoreRequest(REFUSED)
        return response

    async def _examine(self, request: Request, response: Response) -> None:
        now, references = monotonic(), self._references(origin(request.url))
        sign = sign_of(response, request)
        if sign is None:
            if response.status == 200 and extraction_of(response, request).is_html:
                references.add(request.url, offers_sign_out=offers_sign_out(response, request))
            return
        target = redirect_of(response, request)
        asks = sign.plain or bool(target and (names_sign_in(target) or self._login.is_sign_in_page(target)))
        if not asks and now - self._harmless.get(sign, -_SECONDS_BETWEEN_DOUBTS) < _SECONDS_BETWEEN_DOUBTS:
            return
        render = META_KEY in request.meta
        for url, was_open in references.listed(every=asks or not target):
            check = await references.check(url, since=now, render=render)
            if check.sign and (check.sign_in_page or (was_open and check.sign == sign)):
                self._stop(url, check.sign, was_open)
                return
        if len(self._harmless) > _MOST_REMEMBERED:
            self._harmless.clear()
        self._harmless[sign] = monotonic()
        if not (asks and target):
            return
        if (
            self._login.is_sign_in_page(target)
            or (await references.check(request.url, since=now)).sign_in_page
        ):
            self._login.sign_in_pages.add(address(target))
            self._turned_away += bool(is_leased(request))  # a probe is no page

    def _references(self, home: str) -> ReferencePages:
        if home not in self._sites:
            policy = self._context.policy
            start = next((start.url for start in self._context.starts if origin(start.url) == home), None)
            presumed = [
                url
                for url in (self._login.landing_page, start)
                if url and origin(url) == home and not url_acts(url) and not policy.is_denied(url)
            ]
            self._sites[home] = ReferencePages(self._crawler, presumed)
        return self._sites[home]

    def _stop(self, url: str, sign: Sign, was_open: bool) -> None:
        if self._closing:
            return
        settings = self._crawler.settings
        cause = f"the session was lost: {url} now" if was_open else f"the login is not accepted: {url}"
        kept = settings["JOBDIR"] or settings["JSLINKS_REDIS_URL"]
        then = "the same command goes on" if kept else "crawl again; with -s JOBDIR=FOLDER it could go on"
        reason = self._context.session.secrets.hide(f"{cause} {sign.words}. Run jslinks login, and {then}")
        closing = self._crawler.engine.close_spider_async(reason=reason, mode="fast", error=True)
        self._closing = asyncio.create_task(closing)

    def _warn(self) -> None:
        if self._turned_away and not self._closing:
            logger.warning(
                "Pages that redirect to sign in: %d. This user may not see them, or the login has expired.",
                self._turned_away,
            )
