"""Keeps the browser's cookies and Scrapy's one session."""

from collections.abc import Iterable, Mapping
from http.cookiejar import Cookie, CookieJar
from typing import Any
from urllib.parse import urlsplit

BrowserCookie = dict[str, Any]

_ANY_PORT = -1


class Cookies:
    """A cookie jar in the browser's terms.

    `given` are the cookies that the user gave for `origins`. Unlike others, they go to no other port.
    """

    def __init__(
        self, jar: CookieJar, given: Mapping[str, str] | None = None, origins: Iterable[str] = ()
    ) -> None:
        self._jar = jar
        self._given = given or {}
        self._origins = origins

    def for_browser(self) -> list[BrowserCookie]:
        return [
            {**_to_browser(cookie), "sourcePort": port}
            for cookie in self._jar
            if not cookie.is_expired()
            for port in self._ports(cookie)
        ]

    def _ports(self, cookie: Cookie) -> list[int]:
        if self._given.get(cookie.name, ...) != cookie.value:
            return [_ANY_PORT]
        homes = [home for home in map(urlsplit, self._origins) if home.hostname == _host(cookie).lstrip(".")]
        return [home.port or (443 if home.scheme == "https" else 80) for home in homes]

    def take_changes(self, written: list[BrowserCookie], read: list[BrowserCookie]) -> None:
        """Apply only what the page changed, since other pages have changed the jar meanwhile."""
        before = {_identity(cookie): cookie["value"] for cookie in written}
        after = {_identity(cookie): cookie for cookie in read}
        changed = {name: cookie for name, cookie in after.items() if before.get(name) != cookie["value"]}
        stale = changed.keys() | (before.keys() - after.keys())
        for cookie in list(self._jar) if stale else ():
            if _identity(_to_browser(cookie)) in stale:
                self._jar.clear(cookie.domain, cookie.path, cookie.name)
        for browser_cookie in changed.values():
            self._jar.set_cookie(from_browser(browser_cookie))


def _identity(cookie: BrowserCookie) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def _host(cookie: Cookie) -> str:
    # The jar files a host with no dot, such as localhost, under `localhost.local`.
    name = cookie.domain.removesuffix(".local")
    return cookie.domain if "." in name.lstrip(".") else name


def _to_browser(cookie: Cookie) -> BrowserCookie:
    attributes = {name.lower(): value for name, value in vars(cookie)["_rest"].items()}
    same_site = str(attributes.get("samesite")).capitalize()
    domain = _host(cookie)
    is_address = domain.replace(".", "").isdigit()
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": domain.lstrip(".") if is_address else domain,
        "path": cookie.path or "/",
        "secure": cookie.secure,
        "httpOnly": "httponly" in attributes,
        **(
            {"sameSite": same_site}
            if same_site in ("Strict", "Lax") or (same_site == "None" and cookie.secure)
            else {}
        ),
        **({"expires": cookie.expires} if cookie.expires else {}),
    }


def from_browser(cookie: BrowserCookie) -> Cookie:
    """A cookie as DevTools and Playwright's storage states write it, for a jar."""
    domain = cookie["domain"]
    expires = int(cookie["expires"]) if cookie.get("expires", -1) > 0 else None
    rest = {"HttpOnly": ""} if cookie.get("httpOnly") else {}
    return Cookie(
        version=0,
        name=cookie["name"],
        value=cookie["value"],
        port=None,
        port_specified=False,
        domain=domain if "." in domain.lstrip(".") else f"{domain}.local",
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=cookie.get("path", "/"),
        path_specified=True,
        secure=cookie.get("secure", False),
        expires=expires,
        discard=expires is None,
        comment=None,
        comment_url=None,
        rest=rest | ({"SameSite": cookie["sameSite"]} if "sameSite" in cookie else {}),
    )
