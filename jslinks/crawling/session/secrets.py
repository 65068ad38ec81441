"""Keeps the session's secrets out of all that a crawl writes, when a site puts them in URLs or text.

Each is replaced by a placeholder that names it. The placeholder is what the frontier queues, and the secret
goes back in only for the request. So those pages are crawled, also by a later run with a new session.
"""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from cachetools import LRUCache

from jslinks.login.state import Login
from jslinks.model.urls import origin
from jslinks.policy.access import Access
from jslinks.policy.scope import host

_MARK = "~redacted."
FORGERY_PLACEHOLDER = f"{_MARK}csrf~"
_PLACEHOLDER = re.compile(rf"{re.escape(_MARK)}[\w.-]+~")
SHORTEST = 8
_SHORTEST_UNNAMED = 20
_TELLING_START = 12
_LONGEST = 8000
_MOST_LEARNED = 256
_SECRET_NAME = re.compile(
    r"sess|(?:^|[^a-z]|[sp])sid\b|token|auth(?!or\b)|jwt|secret|passw|api.?key|[cx]srf|nonce|logged|remember",
    re.IGNORECASE,
)
_FORGERY_NAME = re.compile(r"[cx]srf|forgery|nonce", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z0-9+/]{12,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# What pages are named by: a word, a number, a path, a date, a mail address.
_PLAIN = re.compile(
    r"[A-Z]?[a-z]+(?:[-_. ][A-Z]?[a-z]+)*\Z|[\d.:TZ+ -]+\Z|/|https?:|[^@]+@[^@]+\.\w+\Z", re.ASCII
)


def names_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def is_random(value: str) -> bool:
    runs = _RUN.findall(value := unquote(value))
    return bool(_UUID.search(value)) or any(re.search(r"\d|[a-z][A-Z]\w*[a-z][A-Z]", run) for run in runs)


class _Secret(NamedTuple):
    placeholder: str
    value: str
    """As it is spelled in a URL."""
    owner: str
    """The origin that it belongs to; for a cookie, its host or `.domain`."""

    def belongs_to(self, url: str) -> bool:
        name = host(url)
        spans = self.owner.startswith(".") and f".{name}".endswith(self.owner)
        return spans or self.owner in (origin(url), name, f"{name}.local")


class Secrets:
    def __init__(self, access: Access, login: Login | None, header_cookies: dict[str, str]) -> None:
        self._access = access
        self._given: dict[str, _Secret] = {}
        self._learned: LRUCache[str, _Secret] = LRUCache(_MOST_LEARNED)
        self._latest: LRUCache[str, dict[str, _Secret]] = LRUCache(_MOST_LEARNED)
        """By placeholder, and then by owner."""
        self._stored: LRUCache[str, dict[str, str]] = LRUCache(_MOST_LEARNED)
        for name, value in _header_secrets(access, header_cookies):
            self._learn(name, value, "", is_private=True, is_given=True)
        for cookie in login.cookies if login else ():
            is_private = bool(cookie.get("httpOnly"))
            self._learn(cookie["name"], cookie["value"], "", is_private=is_private, is_given=True)
        for home, items in login.local_storage.items() if login else ():
            for name, value in items.items():
                self._learn(name, value, home, is_given=True)

    def __bool__(self) -> bool:
        return bool(self._given or self._learned)

    def __contains__(self, value: object) -> bool:
        return value in self._given or value in self._learned

    def learn_cookie(self, cookie: Cookie) -> None:
        is_private = any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly")))
        self._learn(cookie.name, cookie.value or "", cookie.domain, is_private=is_private)

    def learn_storage(self, home: str) -> None:
        """Take in what pages of this origin have stored since."""
        before, now = self._stored.get(home, {}), self._access.local_storage.get(home, {})
        for name, value in now.items():
            if before.get(name) != value:
                self._learn(name, value, home)
        if now:
            self._stored[home] = dict(now)

    def hide_in_url(self, url: str) -> str:
        """Escapes any placeholder that the site wrote, or `reveal` would put a secret into that link."""
        return self.hide(url.replace(_MARK, "%7E" + _MARK[1:]), for_crawling=True)

    def hide(self, text: str, *, for_crawling: bool = False) -> str:
        """`for_crawling` leaves forgery tokens, by which the guard knows a link that acts."""
        found = [secret for secret in self._all() if secret.value[:_TELLING_START] in text]
        for secret in sorted(found, key=lambda secret: -len(secret.value)):
            if not (for_crawling and _FORGERY_NAME.search(secret.placeholder)):
                text = text.replace(secret.value, secret.placeholder)
        for secret in () if for_crawling else found:
            # A title or a label may have been cut off in the middle of one.
            before, start, rest = text.rpartition(secret.value[:_TELLING_START])
            if start and secret.value.startswith(start + rest.rstrip('."”…)')):
                text = before + secret.placeholder
        return text

    def occur_in(self, text: str) -> bool:
        return _MARK in text or any(secret.value[:_TELLING_START] in text for secret in self._all())

    def reveal(self, url: str) -> str:
        """The URL to request. A host gets back only its own secrets, each with its latest value."""

        def value_of(placeholder: re.Match[str]) -> str:
            given = (secret for secret in self._given.values() if secret.placeholder == placeholder[0])
            for secret in (*reversed(self._latest.get(placeholder[0], {}).values()), *given):
                if secret.belongs_to(url) if secret.owner else origin(url) in self._access.origins:
                    return secret.value
            return placeholder[0]

        return _PLACEHOLDER.sub(value_of, url) if _MARK in url else url

    def _all(self) -> Iterator[_Secret]:
        yield from self._given.values()
        yield from list(self._learned.values())

    def _learn(
        self, name: str, value: str, owner: str, *, is_private: bool = False, is_given: bool = False
    ) -> None:
        """An empty `owner` means the start URLs' origins."""
        for part_name, part in _parts(name, value):
            if not _is_secret(part_name, part, is_private=is_private, is_given=is_given):
                continue
            label = re.sub(r"[^\w.-]+", "_", part_name, flags=re.ASCII)
            label = _RUN.sub(lambda run: "x" if is_random(run[0]) else run[0], label)[-60:]
            spellings = {"": part, ".escaped": quote(unquote(part), safe=""), ".plain": unquote(part)}
            spellings[".twice"] = quote(quote(unquote(part), safe=""), safe="")
            for spelling in dict.fromkeys(spellings.values()):
                suffix = next(key for key in spellings if spellings[key] == spelling)
                secret = _Secret(f"{_MARK}{label}{suffix}~", spelling, owner)
                if is_given:
                    self._given.setdefault(spelling, secret)
                elif spelling not in self._given:
                    secret = self._learned.setdefault(spelling, secret)._replace(owner=owner)
                    self._latest.setdefault(secret.placeholder, {})[owner] = secret


def _header_secrets(access: Access, header_cookies: dict[str, str]) -> Iterator[tuple[str, str]]:
    yield from header_cookies.items()
    for name, value in access.headers.items():
        scheme, _, token = value.rpartition(" ")
        yield name, token
        if scheme == "Basic":
            with suppress(ValueError):
                yield "password", b64decode(token).decode().partition(":")[2]


def _parts(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Applications store their tokens inside JSON, some of it inside strings of JSON."""
    if isinstance(value, dict):
        for key, inner in value.items() if depth < 6 else ():
            yield from _parts(f"{name}.{key}", inner, depth + 1)
    elif isinstance(value, str) and value.startswith(('{"', '"', "%7B%22")):
        with suppress(ValueError, RecursionError):
            text = unquote(value) if value.startswith("%") else value
            yield from _parts(name, json.loads(text), depth + 1)
    elif isinstance(value, str):
        yield name, value.removeprefix("Bearer ")


def _is_secret(name: str, value: str, *, is_private: bool, is_given: bool) -> bool:
    """Sites also store the names of pages, such as the last product seen. Hiding those would merge pages."""
    if not SHORTEST <= len(value) <= _LONGEST:
        return False
    if names_secret(name.rpartition(".")[2]) or (names_secret(name) and is_private):
        return not _PLAIN.match(value) or (len(value) >= _SHORTEST_UNNAMED and is_random(value))
    if value.startswith("eyJ"):  # a JSON Web Token
        return True
    if not is_random(value) or value.startswith(("/", "http")):
        return False
    return is_given and (is_private or (len(value) >= _SHORTEST_UNNAMED and not _UUID.search(value)))
