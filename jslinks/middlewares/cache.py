"""Scrapy's HTTP cache, without credentials, and without answers that would be wrong the next time."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from scrapy import Request
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg

from jslinks.login.state import Login

_SIGNED_IN = "signed-in-"
_PARTIAL = frozenset({"download_stopped", "dataloss"})
_HASH_ROUNDS = 100_000  # A folder's name must not make a password easy to guess.


def prepare_cache(settings: BaseSettings, secrets: Mapping[str, str], login: Login | None) -> None:
    """Give each set of credentials a folder of its own, so that none is shown another's pages."""
    if not settings.getbool("HTTPCACHE_ENABLED"):
        return
    folder = Path(settings["HTTPCACHE_DIR"])
    if not closest_scrapy_cfg():
        folder = Path.cwd() / ".scrapy" / folder  # Scrapy would turn the cache off.
    if secrets or login:
        identity = json.dumps([secrets, login and login.local_storage], sort_keys=True).encode()
        folder /= _SIGNED_IN + hashlib.pbkdf2_hmac("sha256", identity, b"jslinks", _HASH_ROUNDS, 8).hex()
    settings.set("HTTPCACHE_DIR", str(folder), priority="cmdline")


class CacheMiddleware(HttpCacheMiddleware):
    def _cache_response(self, response: Response, request: Request) -> None:
        settings = self.crawler.settings
        is_retried = response.status in map(int, settings.getlist("RETRY_HTTP_CODES"))
        if is_retried or not _PARTIAL.isdisjoint(response.flags):
            return
        request = request.copy()
        for name in ("Authorization", "Proxy-Authorization", "Cookie"):
            request.headers.pop(name, None)
        if Path(settings["HTTPCACHE_DIR"]).name.startswith(_SIGNED_IN):
            response = response.replace(headers=response.headers.copy())
            response.headers.pop("Set-Cookie", None)
        super()._cache_response(response, request)
