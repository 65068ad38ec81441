"""Chooses each tab's way to the network, so that a public page reaches no private address."""

from collections.abc import Mapping
from typing import Any
from urllib.request import getproxies

from cachetools import LRUCache

from jslinks.browser.job import Profile
from jslinks.browser.rendering import NoBrowserError
from jslinks.download.gateway import Gateway

# Chromium's Local Network Access check covers sockets from this version on.
_GUARDING_VERSION = 147
_PROXY_LOOPBACK_TOO = "<-loopback>"
_MOST_GATEWAYS = 128


class Egress:
    def __init__(self, launch_options: Mapping[str, Any], *, is_remote: bool) -> None:
        self._is_remote = is_remote
        flags = dict(flag.partition("=")[::2] for flag in launch_options.get("args", ()))
        self._launch_proxy = (launch_options.get("proxy") or {}).get("server") or flags.get("--proxy-server")
        # A spider may give each request another proxy.
        self._gateways: LRUCache[str | None, Gateway] = LRUCache(_MOST_GATEWAYS)

    async def route(self, profile: Profile) -> Profile:
        """The profile with the proxy that its tab must use."""
        if profile.private:
            return profile._replace(proxy_bypass=(_PROXY_LOOPBACK_TOO, *_unproxied_hosts()))
        if self._is_remote:
            # It cannot reach a gateway, and its own check does not hold for a page that comes by a proxy.
            if profile.proxy:
                raise NoBrowserError(
                    "a remote browser behind a proxy cannot be kept from private addresses; use a local one"
                )
            return profile
        proxy = profile.proxy or self._launch_proxy
        if proxy and proxy.startswith("socks"):
            raise NoBrowserError("a SOCKS proxy cannot be kept from private addresses; use an HTTP proxy")
        gateway = self._gateways.get(proxy) or Gateway(proxy)
        is_full = proxy not in self._gateways and len(self._gateways) == _MOST_GATEWAYS
        oldest = self._gateways.popitem()[1] if is_full else None
        self._gateways[proxy] = gateway
        if oldest:
            await oldest.close()
        return profile._replace(proxy=gateway.url, proxy_bypass=(_PROXY_LOOPBACK_TOO,))

    def check(self, profile: Profile, version: str) -> None:
        """Raises NoBrowserError if nothing would keep this browser from private addresses."""
        if self._is_remote and not profile.private and int(version.partition(".")[0]) < _GUARDING_VERSION:
            raise NoBrowserError(
                f"the remote Chromium is version {version}, and lets public pages reach private addresses; "
                f"use {_GUARDING_VERSION} or later, or a local browser"
            )

    async def close(self) -> None:
        while self._gateways:
            await self._gateways.popitem()[1].close()


def _unproxied_hosts() -> list[str]:
    """The hosts that Scrapy reaches without the proxy. To it, a name covers those below it too."""
    names = [name.strip().lstrip(".") for name in getproxies().get("no", "").split(",") if name.strip()]
    return [*names, *(f"*.{name}" for name in names if name[-1].isalpha())]
