"""Signs in with a browser: by filling a form, or by waiting for the user in a window."""

import asyncio
import os
import sys
import threading
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from playwright.async_api import BrowserContext, Page, async_playwright
from playwright.async_api import Error as PlaywrightError
from scrapy.settings import BaseSettings

from jslinks.browser.launch import explain_failure, launch_options
from jslinks.crawling.starts import Start
from jslinks.login.form import Account, SignInError, Traffic, fill_form, find_form
from jslinks.login.signs import address
from jslinks.model.urls import origin
from jslinks.policy.scope import host

_ROBOTS_MILLISECONDS = 5000


class SignedIn(NamedTuple):
    state: dict[str, Any]
    first_page: str
    last_page: str
    robots_txt: bytes = b""
    """That of the last page's origin."""


async def sign_in(start: Start, account: Account | None, settings: BaseSettings, seconds: float) -> SignedIn:
    """Without an account, the user signs in in a window."""
    given = {**settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS"), **({} if account else {"headless": False})}
    # A crawl's flags turn images off, and a person needs them.
    options = {**launch_options(given), "args": given.get("args", [])}
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(**options)
        except PlaywrightError as error:
            raise SignInError(explain_failure(error) if account else _explain_no_window(error)) from None
        try:
            context = await browser.new_context(**_context_options(start, settings, windowed=not account))
            context.set_default_timeout(seconds * 1000)
            page = await context.new_page()
            traffic = Traffic(page, seconds)
            await _open(page, start)
            if account:
                signed_in = await _sign_in_by_form(page, traffic, account, start.url)
            else:
                signed_in = await _wait_for_user(context, page)
            return signed_in._replace(robots_txt=await _robots_txt(context, signed_in.last_page))
        except PlaywrightError as error:
            # Its further lines are a log of what was typed.
            raise SignInError(f"signing in failed: {error.message.splitlines()[0]}") from None
        finally:
            await browser.close()


async def _robots_txt(context: BrowserContext, url: str) -> bytes:
    """Through a page, since Playwright's own client asks a proxy for a tunnel, which many refuse."""
    with suppress(PlaywrightError):
        page = await context.new_page()
        response = await page.goto(f"{origin(url)}/robots.txt", timeout=_ROBOTS_MILLISECONDS)
        return await response.body() if response and response.ok else b""
    return b""


def _explain_no_window(error: PlaywrightError) -> str:
    if "doesn't exist" in error.message:
        return "no Chromium with a window found; install one with: python -m playwright install chromium"
    if "XServer" in error.message or "X server" in error.message:
        return "no window can be opened here; set JSLINKS_USER and JSLINKS_PASSWORD, or sign in on a desktop"
    return explain_failure(error)


def _context_options(start: Start, settings: BaseSettings, *, windowed: bool) -> dict[str, Any]:
    options: dict[str, Any] = {
        "ignore_https_errors": not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        "no_viewport": windowed,
        "user_agent": settings["USER_AGENT"],
    }
    user, password = start.user or (settings["HTTPAUTH_USER"], settings["HTTPAUTH_PASS"])
    if user or password:
        options["http_credentials"] = {"username": user, "password": password, "origin": origin(start.url)}
    named = getproxies().get(urlsplit(start.url).scheme)
    if named and not proxy_bypass(host(start.url)):
        proxy = urlsplit(named if "://" in named else f"http://{named}")
        options["proxy"] = {"server": f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}"}
        if proxy.username:
            options["proxy"] |= {
                "username": unquote(proxy.username),
                "password": unquote(proxy.password or ""),
            }
    return options


async def _open(page: Page, start: Start) -> None:
    try:
        response = await page.goto(start.url, wait_until="domcontentloaded")
    except PlaywrightError as error:
        cause = error.message.splitlines()[0].removeprefix("Page.goto: ").partition(" at ")[0]
        raise SignInError(f"cannot open {start.url}: {cause}") from None
    # Some sign-in forms come with 401 or 403.
    if response and response.status > 403:
        raise SignInError(f"cannot open {start.url}: HTTP {response.status}")


async def _sign_in_by_form(page: Page, traffic: Traffic, account: Account, url: str) -> SignedIn:
    await find_form(page, traffic, url)
    first_page, before = page.url, await page.context.storage_state()
    has_gone = await fill_form(page, traffic, account, url)
    state = await page.context.storage_state()
    # Some sites sign in under the cookie that they gave before.
    if not has_gone or (_values(state) == _values(before) and address(page.url) == address(first_page)):
        raise SignInError(
            f"the site did not accept JSLINKS_USER and JSLINKS_PASSWORD at {address(first_page)}"
        )
    return SignedIn(dict(state), first_page, page.url)


def _values(state: Any) -> tuple[Any, ...]:
    return {(cookie["name"], cookie["value"]) for cookie in state["cookies"]}, state["origins"]


async def _wait_for_user(context: BrowserContext, page: Page) -> SignedIn:
    loop, done, first_page = asyncio.get_running_loop(), asyncio.Event(), page.url
    before = await context.storage_state()

    def wait_for_enter() -> None:
        with suppress(OSError, RuntimeError):
            if os.read(sys.stdin.fileno(), 1024):
                loop.call_soon_threadsafe(done.set)

    page.on("close", lambda _: done.set())
    threading.Thread(target=wait_for_enter, daemon=True).start()
    print("Sign in in the window. Then close it, or press Enter here.", file=sys.stderr, flush=True)
    await done.wait()
    state = await context.storage_state()
    if _values(state) == _values(before) and page.url == first_page:
        raise SignInError("nobody signed in, so nothing was saved")
    return SignedIn(dict(state), first_page, page.url)
