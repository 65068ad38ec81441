"""Gathers a crawl's credentials: `headers`, a password in a start URL, and Scrapy's HTTPAUTH_* settings."""

import json
import re
from collections.abc import Mapping, Sequence

from scrapy.settings import BaseSettings
from scrapy.utils.url import url_is_from_any_domain
from w3lib.http import basic_auth_header

from jslinks.crawling.starts import Start
from jslinks.errors import InputError
from jslinks.model.urls import origin

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def parse_headers(given: str | Mapping[str, str]) -> dict[str, str]:
    """Errors never quote a header's value, since it may be a secret."""
    try:
        headers = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        headers = None
    if not isinstance(headers, Mapping):
        raise InputError("""headers must be a JSON object, such as '{"Authorization": "Bearer ..."}'""")
    for name, value in headers.items():
        if not _NAME.fullmatch(name):
            raise InputError("headers holds a name that no HTTP header can have")
        if not isinstance(value, str | int) or _CONTROL.search(str(value).strip()):
            raise InputError(f"the value of {name} in headers must be one line of text")
    return {name.title(): str(value).strip() for name, value in headers.items()}


def names_credential(headers: Mapping[str, str]) -> bool:
    """Whether any header could be a credential: all can, except those that every browser sends."""
    return any(
        not name.lower().startswith(("accept", "user-agent", "referer", "sec-", "dnt")) for name in headers
    )


def parse_cookies(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, _, value in pairs if name}


def basic_authorization(starts: Sequence[Start], settings: BaseSettings) -> dict[str, str]:
    """The header for HTTP Basic, if there is a password. It goes to every start URL's origin."""
    users = {start.user for start in starts if start.user}
    if users:
        named = {origin(start.url) for start in starts if start.user}
        if len(users) > 1 or any(origin(start.url) not in named for start in starts):
            raise InputError("a password in one start URL would reach the others' hosts; crawl it apart")
        return _header(*users.pop())
    user, password = settings["HTTPAUTH_USER"], settings["HTTPAUTH_PASS"]
    if not (user or password):
        return {}
    domain = settings["HTTPAUTH_DOMAIN"]
    if domain and not all(url_is_from_any_domain(start.url, [domain]) for start in starts):
        raise InputError(f"a start URL is outside HTTPAUTH_DOMAIN ({domain}); crawl it apart")
    # Scrapy would log these settings, and send the password to other ports and subdomains.
    settings.setdict({"HTTPAUTH_USER": "", "HTTPAUTH_PASS": ""}, priority="cmdline")
    return _header(user, password)


def _header(user: str, password: str) -> dict[str, str]:
    return {"Authorization": basic_auth_header(user, password, encoding="utf-8").decode()}
