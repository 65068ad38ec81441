"""A cookie jar with a browser's rules. Python's own are those of 1997, and differ on domains."""

from collections.abc import Container, Iterator
from http.cookiejar import Cookie, DefaultCookiePolicy
from ipaddress import ip_address
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from jslinks.browser.session import from_browser, is_given, jar_domain
from jslinks.model.urls import origin
from jslinks.policy.scope import host, suffix_list


class _Policy(DefaultCookiePolicy):
    def __init__(self, homes: Container[str]) -> None:
        # A cookie with no Domain goes to no subdomain.
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)
        self._homes = homes

    def return_ok(self, cookie: Cookie, request: Any) -> bool:
        is_abroad = is_given(cookie) and origin(request.full_url) not in self._homes
        return not is_abroad and super().return_ok(cookie, request)

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        return not cookie.secure or _is_secure(request.full_url)


def new_jar(homes: Container[str] = ()) -> CookieJar:
    """`homes` are the only origins that get the cookies which the user gave."""
    return CookieJar(_Policy(homes))


def cookies_set_by(response: Response, request: Request, jar: CookieJar) -> Iterator[Cookie]:
    """Those that a browser would accept. One that has expired is taken out of the jar at once."""
    name = host(request.url)
    for cookie in jar.make_cookies(response, request) if b"Set-Cookie" in response.headers else ():
        if cookie.domain_specified:
            domain = cookie.domain.lstrip(".")
            if domain == name and not _may_span_hosts(domain):
                cookie.domain, cookie.domain_specified = jar_domain(name), False
            elif not (f".{name}".endswith(f".{domain}") and _may_span_hosts(domain)):
                continue
        prefix = cookie.name.lower()
        if prefix.startswith(("__secure-", "__host-")) and not (cookie.secure and _is_secure(request.url)):
            continue
        if not (prefix.startswith("__host-") and (cookie.domain_specified or cookie.path != "/")):
            yield cookie


def cookies_named_by(request: Request) -> Iterator[Cookie]:
    """Those of `Request(cookies=...)`."""
    given: Any = request.cookies
    entries = (
        [{"name": name, "value": value} for name, value in given.items()]
        if isinstance(given, dict)
        else given
    )
    for entry in entries:
        text = {
            key: value.decode() if isinstance(value, bytes) else str(value) for key, value in entry.items()
        }
        domain = f".{text['domain'].lstrip('.')}" if entry.get("domain") else host(request.url)
        secure = entry.get("secure", request.url.startswith("https:"))
        yield from_browser({**text, "domain": domain, "secure": secure})


def _may_span_hosts(domain: str) -> bool:
    """Not an address, a public suffix such as co.uk, or a single label such as localhost."""
    return "." in domain and not _address(domain) and bool(suffix_list()(domain).domain)


def _is_secure(url: str) -> bool:
    name = host(url)
    is_loopback = f".{name}".endswith(".localhost") or ((address := _address(name)) and address.is_loopback)
    return url.startswith("https:") or bool(is_loopback)


def _address(name: str) -> Any:
    try:
        return ip_address(name)
    except ValueError:
        return None
