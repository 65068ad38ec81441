"""Keeps the browser's cookies and Scrapy's one session."""

from collections.abc import Callable, Iterable
from http.cookiejar import Cookie, CookieJar
from typing import Any
from urllib.parse import urlsplit

BrowserCookie = dict[str, Any]

_ANY_PORT = -1
_GIVEN = "given to jslinks"


class Cookies:
    """A cookie jar in the browser's terms.

    Cookies that the user gave go only to `origins`, and so, unlike others, to no other port. `own` hold for
    this page over the jar's. What the page sets goes to `take`, or else into the jar.
    """

    def __init__(
        self,
        jar: CookieJar,
        origins: Iterable[str] = (),
        own: Iterable[Cookie] = (),
        take: Callable[[Iterable[Cookie]], None] | None = None,
    ) -> None:
        self._jar = jar
        self._origins = origins
        self._own = own
        self._take = take or self._set

    def for_browser(self) -> list[BrowserCookie]:
        latest = {(cookie.domain, cookie.path, cookie.name): cookie for cookie in (*self._jar, *self._own)}
        return [
            {**_to_browser(cookie), "sourcePort": port}
            for cookie in latest.values()
            if not cookie.is_expired()
            for port in self._ports(cookie)
        ]

    def _ports(self, cookie: Cookie) -> list[int]:
        if not is_given(cookie):
            return [_ANY_PORT]
        homes = [home for home in map(urlsplit, self._origins) if home.hostname == _host(cookie).lstrip(".")]
        return [home.port or (443 if home.scheme == "https" else 80) for home in homes]

    def take_changes(self, written: list[BrowserCookie], read: list[BrowserCookie]) -> None:
        """Apply only what the page changed, since other pages have changed the jar meanwhile."""
        before = {_identity(cookie): cookie["value"] for cookie in written}
        # A given cookie is bound to its port, so the browser may hold its successor beside it.
        changed = [cookie for cookie in read if before.get(_identity(cookie)) != cookie["value"]]
        deleted = before.keys() - set(map(_identity, read))
        for cookie in list(self._jar) if deleted else ():
            if _identity(_to_browser(cookie)) in deleted:
                self._jar.clear(cookie.domain, cookie.path, cookie.name)
        if changed:
            self._take(map(from_browser, changed))

    def _set(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            self._jar.set_cookie(cookie)


def is_given(cookie: Cookie) -> bool:
    """Whether the user gave it, or the site has renewed one that the user gave."""
    return cookie.comment == _GIVEN


def mark_given(cookie: Cookie) -> Cookie:
    cookie.comment = _GIVEN
    return cookie


def jar_domain(name: str) -> str:
    """A jar files a host with no dot, such as localhost, under `localhost.local`."""
    return name if "." in name.lstrip(".") else f"{name}.local"


def _identity(cookie: BrowserCookie) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def _host(cookie: Cookie) -> str:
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
        domain=jar_domain(domain),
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
