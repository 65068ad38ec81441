"""Start URLs as people type them."""

import logging
import re
from typing import NamedTuple
from urllib.parse import unquote

from ada_url import URL

from jslinks.crawling.url_lists import listed_urls
from jslinks.errors import InputError
from jslinks.model.urls import normalise
from jslinks.policy.addresses import is_private
from jslinks.policy.follow import MAX_URL_LENGTH
from jslinks.policy.scope import host
from jslinks.policy.verdict import url_acts

logger = logging.getLogger(__name__)

_WEB = re.compile(r"https?://", re.IGNORECASE)
_BARE = re.compile(
    r"(?!mailto:|https?/)(?://)?(?:[^\s/@:]+:[^\s/@]*@)?"
    r"(\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?)(:\d+)?(?:[/?#].*)?",
    re.I,
)
_HOST_NAME = re.compile(r"[\w.-]+|\[.+\]")
_USERINFO = re.compile(r"[^/\s]*@")


class Start(NamedTuple):
    url: str
    user: tuple[str, str] | None = None
    """The name and password that were written in the URL."""
    fallback: bool = False
    """No scheme was given, so http is tried if https does not answer."""


def parse_start(text: str) -> Start:
    text = text.strip()
    address, fallback = text, False
    if not _WEB.match(text) and (bare := _BARE.fullmatch(text)):
        name, port = bare.groups()
        fallback = not port and not is_private(name.strip("[]"))
        address = ("https://" if fallback or port == ":443" else "http://") + text.removeprefix("//")
    url = normalise(address) if _WEB.match(address) else None
    if url is None or not _HOST_NAME.fullmatch((parsed := URL(address)).hostname) or not host(url).strip("."):
        raise InputError(f"{_USERINFO.sub('', text)[:200]!r} is not an http or https URL")
    if len(url) > MAX_URL_LENGTH:
        raise InputError(f"a start URL is longer than {MAX_URL_LENGTH:,} characters: {url[:80]}...")
    user = (unquote(parsed.username), unquote(parsed.password))
    return Start(url, user if any(user) else None, fallback)


def read_starts(path: str) -> list[Start]:
    """A list may come from a crawl, with the links that it held back. Those are held back again."""
    starts: list[Start] = []
    acting: list[Start] = []
    for number, text in listed_urls(path):
        try:
            start = parse_start(text)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        (acting if url_acts(start.url) else starts).append(start)
    if not starts:
        raise InputError(f"{path} holds no URL{' that is safe to request' if acting else ''}")
    if acting:
        logger.warning(
            "URLs of %s left out, as they may change the site: %d, such as %s",
            path,
            len(acting),
            acting[0].url,
        )
    return starts
