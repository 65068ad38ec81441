"""Fills in a plain sign-in form."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Locator, Page, Request
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from jslinks.login.signs import SIGN_IN_WORDS, names_sign_in
from jslinks.model.urls import origin
from jslinks.policy.scope import Scope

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
_OTHER_WAY = re.compile(r"\b(?:with|mit|avec)\b", re.IGNORECASE)
_USE_WINDOW = "sign in by hand, without JSLINKS_USER and JSLINKS_PASSWORD"

_QUIET_SECONDS = 1
_REJECTION_SECONDS = 3
_APPEARANCE_SECONDS = 10


class SignInError(Exception):
    """The message is one line for the user."""


@dataclass(frozen=True)
class Account:
    user: str
    password: str = field(repr=False)


class Traffic:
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
        """A page that polls never settles, and is taken as it is when half of its time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds / 2):
                while True:
                    self._stirred.clear()
                    await asyncio.wait_for(self._stirred.wait(), None if self._pending else _QUIET_SECONDS)


async def find_form(page: Page, traffic: Traffic, url: str) -> None:
    await traffic.settle()
    await _wait_for(page.locator(f"{_PASSWORD}, {_FIRST_STEP}"))
    if not (await _password_field(page) or await _is_first_step(page)):
        raise SignInError(f"{url} shows no sign-in form; give the form's own URL, or {_USE_WINDOW}")


async def fill_form(page: Page, traffic: Traffic, account: Account, url: str) -> bool:
    """Return whether the form has gone."""
    _check_destination(page.url, url)
    if password := await _password_field(page):
        names = (await _form_of(password)).locator(_NAME)
        # The name's field is the last one above the password's.
        names = names.and_(password.locator("xpath=preceding::input").or_(names.first))
        if await names.count():
            await names.last.fill(account.user)
    else:
        await _submit(page.locator(_FIRST_STEP).first, account.user, traffic)
        await _wait_for(page.locator(_PASSWORD))
        if not (password := await _password_field(page)):
            raise SignInError(f"the site asked for no password; check JSLINKS_USER, or {_USE_WINDOW}")
        _check_destination(page.url, url)
    await _submit(password, account.password, traffic)
    if await password.count():
        with suppress(PlaywrightTimeoutError):
            await password.wait_for(state="hidden", timeout=_REJECTION_SECONDS * 1000)
            await traffic.settle()
    if await page.locator(_CODE).count():
        raise SignInError(f"the site asks for a second factor; {_USE_WINDOW}")
    return not await _password_field(page)


async def _password_field(page: Page) -> Locator | None:
    """A form that asks twice opens an account or changes a password, and must not be sent."""
    for candidate in await page.locator(_PASSWORD).all():
        if await candidate.locator("xpath=ancestor::form").locator("[type=password]:visible").count() < 2:
            return candidate
    return None


async def _is_first_step(page: Page) -> bool:
    """Whether the page asks for the name first, and not, say, for an address to send a newsletter to."""
    name = page.locator(_FIRST_STEP).first
    if not await name.count() or await (form := await _form_of(name)).locator(_PASSWORD).count():
        return False
    says_so = await form.locator(_BUTTON).filter(has_text=SIGN_IN_WORDS).count()
    return bool(says_so or names_sign_in(page.url) or SIGN_IN_WORDS.search(await page.title()))


def _check_destination(shown: str, given: str) -> None:
    is_downgrade = given.startswith("https:") and not shown.startswith("https:")
    if is_downgrade or not Scope("domain", [given]).is_internal(shown):
        raise SignInError(f"the form is at {origin(shown)}, which gets no password; {_USE_WINDOW}")


async def _wait_for(fields: Locator) -> None:
    with suppress(PlaywrightTimeoutError):
        await fields.first.wait_for(timeout=_APPEARANCE_SECONDS * 1000)


async def _form_of(control: Locator) -> Locator:
    form = control.locator("xpath=ancestor::form")
    return form if await form.count() else control.page.locator("body")


async def _submit(control: Locator, text: str, traffic: Traffic) -> None:
    """Enter submits a form that has a submit button. Any other needs its own button pressed."""
    await control.fill(text)
    submits = control.locator("xpath=ancestor::form").locator(
        "[type=submit], [type=image], button:not([type])"
    )
    button = (
        (await _form_of(control)).locator(_BUTTON).filter(has_text=_BUTTON_WORDS, has_not_text=_OTHER_WAY)
    )
    if not await submits.count() and await button.count():
        await button.last.click()
    else:
        await control.press("Enter")
    await traffic.settle()
