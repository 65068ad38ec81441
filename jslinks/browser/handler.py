"""The Playwright download handler. This is the only file that leans on scrapy-playwright's insides."""

import asyncio
import logging
import os
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from jslinks.browser.chromium.launcher import Launcher
from jslinks.browser.chromium.pool import Pool
from jslinks.browser.egress import Egress
from jslinks.browser.job import JOB_KEY, Job
from jslinks.browser.portable.launch import explain_failure, portable_choices
from jslinks.browser.portable.pool import PortablePool
from jslinks.browser.renderer import Renderer
from jslinks.browser.rendering import META_KEY, NoBrowserError, Rendering
from jslinks.browser.tab import BrowserLostError
from jslinks.config import Config

logger = logging.getLogger(__name__)


class RenderHandler(ScrapyPlaywrightDownloadHandler):
    """Takes a request that carries a job, and leaves a `Rendering` in its meta."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._own = own = Config.from_settings(crawler.settings)
        self.config = replace(self.config, browser_type_name=own.engine)
        self._is_remote = bool(self.config.cdp_url or self.config.connect_url)
        self._egress = Egress(self.config.launch_options, is_remote=self._is_remote)
        counted = partial(self.stats.inc_value, "playwright/browser_count")
        self._tuned_pool = Pool(
            Launcher(self.browser_provider_cls, self.config, self._egress, counted).connect, own
        )
        self._tuned = None if own.portable else Renderer(self._tuned_pool, own.tabs)
        self._tuned_failure: NoBrowserError | None = None
        self._portable = Renderer(PortablePool(self._new_context, own), own.tabs)
        self._context_names = map(str, count())
        self._has_warned = False

    async def _launch(self) -> None:
        """Nothing starts with the engine: a crawl with no scripted page needs no browser."""

    async def download_request(self, request: Request) -> Response:
        request.meta[META_KEY] = await self._maybe_future_from_coro(self._render(request.meta[JOB_KEY]))
        return Response(request.url, request=request)

    async def _render(self, job: Job) -> Rendering:
        job = replace(job, profile=await self._egress.route(job.profile))
        if self._tuned:
            try:
                return await self._tuned.render(job)
            except NoBrowserError as error:
                self._tuned, self._tuned_failure = None, error
        try:
            if self._is_remote and not job.profile.private:
                raise NoBrowserError(
                    "only a local browser, or a remote Chromium, can be kept from private addresses"
                )
            rendering = await self._portable.render(job)
        except NoBrowserError as error:
            raise self._tuned_failure or error from None
        if self._tuned_failure and not self._has_warned:
            self._has_warned = True
            logger.warning("Pages are rendered the slower, portable way, since %s", self._tuned_failure)
        return rendering

    async def _new_context(self, options: dict[str, Any]) -> BrowserContext:
        await asyncio.shield(self._started)
        try:
            return (await self._create_browser_context(next(self._context_names), options)).context
        except Error as error:
            raise BrowserLostError(error.message) from None

    @cached_property
    def _started(self) -> asyncio.Future[None]:
        return asyncio.ensure_future(self._start())

    async def _start(self) -> None:
        """Settles on the first browser that opens a context. scrapy-playwright restarts it if it dies."""
        engine, failures = self.config.browser_type_name, []
        # Playwright's driver makes the portable back end's requests, and should trust what Scrapy does.
        if certificates := os.environ.get("SSL_CERT_FILE"):
            os.environ["NODE_EXTRA_CA_CERTS"] = certificates
        self.config = config = replace(self.config, startup_context_kwargs={})
        await super()._launch()
        for options in [{}] if self._is_remote else portable_choices(engine, config.launch_options):
            config.launch_options = options
            try:
                return await (await self._create_browser_context("trial", {})).context.close()
            except Error as error:
                failures.append(error)
                if browser := vars(self).pop("browser", None):
                    browser.remove_listener("disconnected", self._browser_disconnected_callback)
                    await browser.close()
        raise NoBrowserError(explain_failure(engine, failures[-1]))

    async def _close(self) -> None:
        await self._tuned_pool.close()
        if "_started" in vars(self):
            await asyncio.wait([self._started])
            await super()._close()
        await self._egress.close()
