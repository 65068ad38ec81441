"""The login file: a Playwright storage state, with a note of the pages where signing in began and ended."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from jslinks.browser.session import BrowserCookie
from jslinks.errors import InputError, read_file
from jslinks.login.signs import address
from jslinks.model.urls import normalise, origin
from jslinks.policy.scope import host, site

FORMAT_VERSION = 1
MAX_FILE_BYTES = 32 * 2**20

NOTE = "jslinks"


@dataclass
class Login:
    cookies: list[BrowserCookie] = field(repr=False)
    local_storage: dict[str, dict[str, str]] = field(repr=False)
    """By origin."""
    landing_page: str | None = None
    """The page that the site showed after signing in."""
    sign_in_pages: set[str] = field(default_factory=set)
    """Without their queries. A crawl adds those that it meets."""

    @property
    def cookie_values(self) -> dict[str, str]:
        return {cookie["name"]: cookie["value"] for cookie in self.cookies}

    def is_sign_in_page(self, url: str) -> bool:
        return bool(self.sign_in_pages) and address(url) in self.sign_in_pages

    def cookies_for(self, home: str) -> list[BrowserCookie]:
        """The cookies that a browser would send to this origin."""
        name = host(home)
        return [
            cookie
            for cookie in self.cookies
            if cookie["domain"] == name
            or (cookie["domain"][0] == "." and f".{name}".endswith(cookie["domain"]))
        ]


def read_login(path: str, start_urls: Iterable[str], keeps_cookies: bool) -> Login:
    """Errors never quote the file's values, since they are secrets."""
    content = read_file(path, "the login file", MAX_FILE_BYTES)
    try:
        login = _parse(json.loads(content), path)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is not a Playwright storage state; make one with: jslinks login URL"
        ) from None
    if login.cookies and not keeps_cookies:
        raise InputError(f"the login in {path} needs cookies, and COOKIES_ENABLED is off")
    _narrow(login, {site(origin(url)) for url in start_urls}, path)
    return login


def _parse(state: Any, path: str) -> Login:
    note = state.get(NOTE, {})
    if note.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"{path} was saved by another version of jslinks; run jslinks login again")
    if state.keys().isdisjoint(("cookies", "origins")):
        raise ValueError
    storage = {
        origin(normalise(entry["origin"]) or ""): {
            _text(item["name"]): _text(item["value"]) for item in entry["localStorage"]
        }
        for entry in state.get("origins", ())
        if entry.get("localStorage")
    }
    return Login(
        [_cookie(entry) for entry in state.get("cookies", ())],
        storage,
        normalise(_text(note.get("landing_page") or ""), keep_fragment=True),
        {_text(note["sign_in_page"])} if note.get("sign_in_page") else set(),
    )


def _cookie(entry: Any) -> BrowserCookie:
    cookie = {"path": "/", **entry, "domain": entry["domain"].lower().strip("[]")}
    cookie["expires"] = float(entry.get("expires") or -1)
    is_printable = "".join(cookie[key] for key in ("name", "value", "domain", "path")).isprintable()
    if not (is_printable and cookie["domain"] and math.isfinite(cookie["expires"])):
        raise ValueError
    return cookie


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _narrow(login: Login, sites: set[str], path: str) -> None:
    """Keep the cookies of the start URLs, and of the twins under https or `www.` that they may lead to."""
    stored = {site(home) for home in login.local_storage}
    twins = (f"http://{www}{name}" for name in sites for www in ("", "www."))
    cookies = {id(cookie): cookie for twin in twins for cookie in login.cookies_for(twin)}
    if sites.isdisjoint(stored) and not cookies:
        names = sorted(stored | {cookie["domain"].lstrip(".") for cookie in login.cookies})
        held = f"it is for {', '.join(names[:3])}" if names else "it is empty"
        raise InputError(f"the login file {path} holds nothing for the start URL; {held}")
    login.cookies = list(cookies.values())
