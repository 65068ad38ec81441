"""Starts or reaches a Chromium through scrapy-playwright's provider, and notices when it dies."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any, cast

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError
from scrapy_playwright.handler import Config as PlaywrightConfig
from scrapy_playwright.provider import BrowserProvider

from jslinks.browser.chromium.cdp import CdpSession
from jslinks.browser.chromium.leftovers import Leftovers
from jslinks.browser.chromium.pacer import Pacer
from jslinks.browser.chromium.pool import Connection
from jslinks.browser.egress import Egress
from jslinks.browser.launch import explain_failure, is_paced, launch_choices
from jslinks.browser.rendering import NoBrowserError
from jslinks.browser.tab import BrowserError, BrowserLostError, Message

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


class Launcher:
    def __init__(
        self,
        provider: type[BrowserProvider],
        config: PlaywrightConfig,
        egress: Egress,
        on_launch: Callable[[], object],
    ) -> None:
        self._provider, self._config, self._egress, self._on_launch = provider, config, egress, on_launch
        self._is_remote = bool(config.cdp_url or config.connect_url)
        given = config.launch_options
        self._choices = [{}] if self._is_remote else [_NO_ARTIFACTS | each for each in launch_choices(given)]
        self._failure: NoBrowserError | None = None

    async def connect(self) -> Connection:
        """Each browser has a driver of its own, so that the death of either is mended in the same way."""
        for options in [] if self._failure else self._choices * _LAUNCH_ATTEMPTS:
            config = replace(self._config, launch_options=options)
            provider, leftovers = self._provider(config), Leftovers()
            try:
                await provider.start()
                browser = await provider.launch_browser()
                session = _browser_session(browser, await browser.new_browser_cdp_session(), leftovers)
                if not self._is_remote:
                    await leftovers.locate(session)
            except BaseException as error:
                await _quietly(provider.close())
                if not isinstance(error, Exception):
                    raise
                self._failure = self._failure or NoBrowserError(explain_failure(error))
            else:
                self._failure = None
                self._on_launch()
                return Connection(
                    session,
                    partial(_disconnect, session, browser, provider, leftovers),
                    self._is_remote,
                    Pacer() if is_paced(options) else None,
                    partial(self._egress.check, version=browser.version),
                )
        assert self._failure
        raise self._failure


def _browser_session(browser: Browser, channel: CDPSession, leftovers: Leftovers) -> CdpSession:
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
                await _within(_SILENCE_SECONDS, session.send("Browser.getVersion"))
        leftovers.remove(driver_too=True)  # which also ends the commands that wait for it
        lose()

    session = CdpSession(send)
    for event in _EVENTS:
        listener: Any = partial(session.dispatch, event)
        listener.__signature__ = inspect.signature(listener)  # or Playwright works it out for every event
        cast(Any, channel).on(event, listener)
    browser.on("disconnected", lose)
    session.spawn(ping())
    return session


async def _disconnect(
    session: CdpSession, browser: Browser, provider: BrowserProvider, leftovers: Leftovers
) -> None:
    session.lose(BrowserLostError("the browser was closed"))
    closed = False
    try:
        closed = await _quietly(browser.close())
    finally:
        leftovers.remove(driver_too=not closed)
    await _quietly(provider.close())


async def _quietly(closing: Awaitable[object]) -> bool:
    """Whether it closed: it may be dead already, or frozen."""
    with suppress(Exception):
        await _within(_CLOSE_SECONDS, closing)
        return True
    return False


async def _within(seconds: float, call: Awaitable[object]) -> None:
    """Unlike `wait_for`, it does not wait for the cancellation, which a frozen driver never confirms."""
    task = asyncio.ensure_future(call)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    try:
        if not (await asyncio.wait([task], timeout=seconds))[0]:
            raise TimeoutError
        task.result()
    finally:
        task.cancel()
