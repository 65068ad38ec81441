"""The Playwright download handler. This is the only file that leans on scrapy-playwright's insides."""

import asyncio
import inspect
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any, cast

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import BrowserProvider

from jslinks.browser.chromium.cdp import Session
from jslinks.browser.chromium.pacer import Pacer
from jslinks.browser.chromium.pool import Connection, Pool
from jslinks.browser.chromium.remains import Remains
from jslinks.browser.egress import Egress
from jslinks.browser.job import JOB_KEY, Job
from jslinks.browser.launch import explain_failure, is_paced, launch_choices
from jslinks.browser.renderer import Renderer
from jslinks.browser.rendering import META_KEY, NoBrowserError, Rendering
from jslinks.browser.tab import BrowserError, BrowserLostError, Message
from jslinks.config import Config

_EVENTS = (
    "Target.receivedMessageFromTarget",
    "Target.detachedFromTarget",
    "Fetch.requestPaused",
    "Fetch.authRequired",
)
# Nothing is ever written there. Without it, Playwright makes a folder that outlives a killed driver.
_NO_ARTIFACTS = {"artifacts_dir": Path(gettempdir(), "jslinks-no-artifacts")}
_LAUNCH_ATTEMPTS = 2
_CLOSE_SECONDS = 3
_PING_SECONDS = 2
_SILENCE_SECONDS = 30


class RenderHandler(ScrapyPlaywrightDownloadHandler):
    """Takes a request that carries a job, and leaves a `Rendering` in its meta.

    scrapy-playwright's settings and provider start or reach the browser; the tabs are ours.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._is_remote = bool(self.config.cdp_url or self.config.connect_url)
        given = self.config.launch_options
        self._choices = [{}] if self._is_remote else [_NO_ARTIFACTS | each for each in launch_choices(given)]
        self._egress = Egress(given, is_remote=self._is_remote)
        own = Config.from_settings(crawler.settings)
        self._tabs = Pool(self._connect, own)
        self._renderer = Renderer(self._tabs, own.tabs)
        self._failure: NoBrowserError | None = None

    async def _launch(self) -> None:
        """Nothing starts with the engine: a crawl with no scripted page needs no browser."""

    async def download_request(self, request: Request) -> Response:
        request.meta[META_KEY] = await self._maybe_future_from_coro(self._render(request.meta[JOB_KEY]))
        return Response(request.url, request=request)

    async def _render(self, job: Job) -> Rendering:
        return await self._renderer.render(replace(job, profile=await self._egress.route(job.profile)))

    async def _connect(self) -> Connection:
        """Each browser has a driver of its own, so that the death of either is mended in the same way."""
        for options in [] if self._failure else self._choices * _LAUNCH_ATTEMPTS:
            config = replace(self.config, browser_type_name="chromium", launch_options=options)
            provider, remains = self.browser_provider_cls(config), Remains()
            try:
                await provider.start()
                browser = await provider.launch_browser()
                session = _browser_session(browser, await browser.new_browser_cdp_session(), remains)
                if not self._is_remote:
                    await remains.locate(session)
            except BaseException as error:
                await _quietly(provider.close())
                if not isinstance(error, Exception):
                    raise
                self._failure = self._failure or NoBrowserError(explain_failure(error))
            else:
                self._failure = None
                self.stats.inc_value("playwright/browser_count")
                return Connection(
                    session,
                    partial(_disconnect, session, browser, provider, remains),
                    self._is_remote,
                    Pacer() if is_paced(options) else None,
                    partial(self._egress.check, version=browser.version),
                )
        assert self._failure
        raise self._failure

    async def _close(self) -> None:
        await self._tabs.close()
        await self._egress.close()


def _browser_session(browser: Browser, channel: CDPSession, remains: Remains) -> Session:
    death = BrowserLostError("the browser died")

    async def send(method: str, params: Message) -> Message:
        try:
            return await channel.send(method, params)
        except Exception as error:
            if (
                isinstance(error, PlaywrightError)
                and browser.is_connected()
                and "Protocol error" in error.message
            ):
                raise BrowserError(error.message) from None
            lose()
            raise death from None

    def lose(*_: object) -> None:
        session.lose(death)

    async def ping() -> None:
        """Playwright tells nobody when its driver dies, or when the browser freezes."""
        with suppress(TimeoutError):
            while True:
                await asyncio.sleep(_PING_SECONDS)
                await asyncio.wait_for(session.send("Browser.getVersion"), _SILENCE_SECONDS)
        remains.remove(driver_too=True)  # which also ends the commands that wait for it
        lose()

    session = Session(send)
    for event in _EVENTS:
        listener: Any = partial(session.dispatch, event)
        listener.__signature__ = inspect.signature(listener)  # or Playwright works it out for every event
        cast(Any, channel).on(event, listener)
    browser.on("disconnected", lose)
    session.spawn(ping())
    return session


async def _disconnect(
    session: Session, browser: Browser, provider: BrowserProvider, remains: Remains
) -> None:
    session.lose(BrowserLostError("the browser was closed"))
    closed = False
    try:
        closed = await _quietly(browser.close())
    finally:
        remains.remove(driver_too=not closed)
    await _quietly(provider.close())


async def _quietly(closing: Any) -> bool:
    """Whether it closed: it may be dead already, or frozen."""
    with suppress(Exception):
        await asyncio.wait_for(closing, _CLOSE_SECONDS)
        return True
    return False
