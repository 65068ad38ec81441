"""Signs in with a browser: by filling a form, or by waiting for the user in a window."""

import asyncio
import os
import re
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from playwright.async_api import BrowserContext, Page, Request, async_playwright
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeoutError
from scrapy.settings import BaseSettings

from jslinks.browser.launch import explain_failure, launch_options
from jslinks.crawl.starts import Start
from jslinks.login.signs import address
from jslinks.policy.scope import Scope, host
from jslinks.urls import origin

_PASSWORD = "input[type=password]:not([autocomplete=new-password]):visible"
_NAME = (
    "input:is([type=text], [type=email], [type=tel], :not([type]))"
    ":not([readonly], [disabled], [role=search] *, [name=q], [name*=search i]):visible"
)
_FIRST_STEP = (
    "input:is([type=email], [autocomplete~=username], [name*=user i], [name*=login i], [name*=email i],"
    " [name=identifier]):not([type=checkbox], [type=submit]):visible"
)
_CODE = "input:is([autocomplete=one-time-code], [name*=otp i], [name*=mfa i], [name*='2fa' i]):visible"
_BUTTON = "button:visible, [role=button]:visible, input[type=button]:visible"
_BUTTON_WORDS = re.compile(r"log ?in|sign ?in|submit|continue|next|anmelden|connexion|登\s*录", re.IGNORECASE)
_USE_WINDOW = "sign in by hand, without JSLINKS_USER and JSLINKS_PASSWORD"

_QUIET_SECONDS = 1
_SLOW_SCRIPT_SECONDS = 3


class SignInError(Exception):
    """The message is one line for the user."""


@dataclass(frozen=True)
class Account:
    user: str
    password: str = field(repr=False)


class SignedIn(NamedTuple):
    state: dict[str, Any]
    first_page: str
    last_page: str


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
            traffic = _Traffic(page, seconds)
            await _open(page, start)
            if account:
                return await _fill_form(page, traffic, account, start.url)
            return await _wait_for_user(context, page)
        except PlaywrightError as error:
            # Its further lines are a log of what was typed.
            raise SignInError(f"signing in failed: {error.message.splitlines()[0]}") from None
        finally:
            await browser.close()


def _explain_no_window(error: PlaywrightError) -> str:
    if "doesn't exist" in error.message:
        return "no Chromium with a window found; install one, for example with: python -m playwright install chromium"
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


class _Traffic:
    """Tells when a page has finished with the network, across its navigations."""

    def __init__(self, page: Page, seconds: float) -> None:
        self._seconds = seconds
        self._pending: set[Request] = set()
        self._stirred = asyncio.Event()
        page.on("request", self._begin)
        page.on("requestfinished", self._end)
        page.on("requestfailed", self._end)

    def _begin(self, request: Request) -> None:
        if request.is_navigation_request() and request.frame.parent_frame is None:
            self._pending.clear()
        if request.resource_type in ("document", "script", "xhr", "fetch"):
            self._pending.add(request)
            self._stirred.set()

    def _end(self, request: Request) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._stirred.set()

    async def settle(self) -> None:
        """A page that polls never settles, and is taken as it is when a quarter of its time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds / 4):
                while True:
                    self._stirred.clear()
                    await asyncio.wait_for(self._stirred.wait(), None if self._pending else _QUIET_SECONDS)


async def _fill_form(page: Page, traffic: _Traffic, account: Account, url: str) -> SignedIn:
    await traffic.settle()
    if not await _appears(page, f"{_PASSWORD}, {_FIRST_STEP}"):
        raise SignInError(f"{url} shows no sign-in form; give the form's own URL, or {_USE_WINDOW}")
    first_page, password = page.url, page.locator(_PASSWORD).first
    before = await page.context.storage_state()
    _check_destination(page.url, url)
    if not await password.count():  # the name comes first, on a page of its own
        await page.locator(_FIRST_STEP).first.fill(account.user)
        await _submit(page, _FIRST_STEP)
        await traffic.settle()
        if not await _appears(page, _PASSWORD):
            raise SignInError(f"the site asked for no password; check JSLINKS_USER, or {_USE_WINDOW}")
        _check_destination(page.url, url)
    else:
        # The name's field is the last one above the password's, in its form if it has one.
        form = password.locator("xpath=ancestor::form")
        above = (form if await form.count() else page).locator(_NAME)
        names = above.and_(password.locator("xpath=preceding::input").or_(above.first))
        if await names.count():
            await names.last.fill(account.user)
    await password.fill(account.password)
    await _submit(page, _PASSWORD)
    await traffic.settle()
    if await password.count():
        with suppress(PlaywrightTimeoutError):
            await password.wait_for(state="hidden", timeout=_SLOW_SCRIPT_SECONDS * 1000)
            await traffic.settle()
    if await page.locator(_CODE).count():
        raise SignInError(f"the site asks for a second factor; {_USE_WINDOW}")
    state = await page.context.storage_state()
    if await password.count() or _values(state) == _values(before):
        raise SignInError(
            f"the site did not accept JSLINKS_USER and JSLINKS_PASSWORD at {address(first_page)}"
        )
    return SignedIn(dict(state), first_page, page.url)


def _check_destination(shown: str, given: str) -> None:
    if not Scope("domain", [given]).is_internal(shown) or (
        given.startswith("https:") > shown.startswith("https:")
    ):
        raise SignInError(f"the form is at {origin(shown)}, which gets no password; {_USE_WINDOW}")


async def _appears(page: Page, selector: str) -> bool:
    with suppress(PlaywrightTimeoutError):
        await page.locator(selector).first.wait_for(timeout=_SLOW_SCRIPT_SECONDS * 1000)
        return True
    return False


async def _submit(page: Page, selector: str) -> None:
    """Enter submits a form that has a submit button. Any other needs its own button pressed."""
    field = page.locator(selector).first
    form = field.locator("xpath=ancestor::form")
    submits = form.locator("[type=submit], [type=image], button:not([type])")
    button = (form if await form.count() else page).locator(_BUTTON).filter(has_text=_BUTTON_WORDS)
    if not await submits.count() and await button.count():
        await button.last.click()
    else:
        await field.press("Enter")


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
