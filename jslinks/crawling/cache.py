"""Chooses the folder of the HTTP cache."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from scrapy.settings import BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg

_SIGNED_IN = "signed-in-"
_HASH_ROUNDS = 100_000  # A folder's name must not make a password easy to guess.


def prepare_cache(settings: BaseSettings, credentials: Mapping[str, object]) -> None:
    """Give each set of credentials a folder of its own, so that no user is shown another's pages."""
    if not settings.getbool("HTTPCACHE_ENABLED"):
        return
    folder = Path(settings["HTTPCACHE_DIR"])
    if not closest_scrapy_cfg():
        folder = Path.cwd() / ".scrapy" / folder  # Scrapy would turn the cache off.
    if credentials:
        identity = json.dumps(credentials, sort_keys=True).encode()
        folder /= _SIGNED_IN + hashlib.pbkdf2_hmac("sha256", identity, b"jslinks", _HASH_ROUNDS, 8).hex()
    settings.set("HTTPCACHE_DIR", str(folder), priority="cmdline")


def is_signed_in(settings: BaseSettings) -> bool:
    return Path(settings["HTTPCACHE_DIR"]).name.startswith(_SIGNED_IN)
