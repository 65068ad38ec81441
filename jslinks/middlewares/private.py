"""Keeps a crawl that starts on a public address away from loopback, private and link-local ones.

The addresses are taken out of the answer that the connection is made from, so a name cannot resolve to one
address when it is checked and to another when it is used.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, CloseSpider, IgnoreRequest
from scrapy.utils.misc import load_object

from jslinks.crawling.component import Component
from jslinks.crawling.context import context_of
from jslinks.internals.http import HttpHandler
from jslinks.policy.addresses import is_private
from jslinks.policy.scope import host

REFUSED = "refused: a private address, in a crawl that started on a public one"

_MOST_NAMES = 100_000
# These connect through Twisted's resolver. They are named, since the second needs a package to be imported.
_TWISTED_HANDLERS = ("HTTP11DownloadHandler", "H2DownloadHandler")


class _Receiver:
    """Twisted's way to hear a resolver's answer, as two functions."""

    def __init__(self, on_address: Callable[[Any], None], on_end: Callable[[], None]) -> None:
        self.addressResolved = on_address
        self.resolutionComplete = on_end

    def resolutionBegan(self, resolution: object) -> None:
        pass


class PrivateAddressMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        context = context_of(crawler)
        self._access = context.access
        self._first_host = host(context.starts[0].url) if context.starts else None
        self._handlers = [
            load_object(path)
            for scheme, path in crawler.settings.getwithbase("DOWNLOAD_HANDLERS").items()
            if path and scheme in ("http", "https")
        ]
        self._reactor: Any = reactor
        self._resolver = self._reactor.nameResolver
        # The names that this crawl connects to, and whether each gave a private address.
        self._guarded: LRUCache[str, bool] = LRUCache(_MOST_NAMES)
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def _open(self) -> None:
        if self._first_host and not self._access.private:
            addresses = await self._addresses(self._first_host)
            self._access.private = bool(addresses) and all(map(is_private, addresses))
        if self._access.private:
            return
        for handler in self._handlers:
            if not any(base.__name__ in _TWISTED_HANDLERS for base in handler.__mro__):
                raise CloseSpider(
                    f"{handler.__name__} cannot be kept from private addresses; "
                    "leave http and https out of DOWNLOAD_HANDLERS",
                    error=True,
                )
        self._resolver = self._reactor.installNameResolver(self)

    def _close(self) -> None:
        self._guarded.clear()
        if self._reactor.nameResolver is self:
            self._reactor.installNameResolver(self._resolver)

    async def process_request(self, request: Request) -> None:
        if self._access.private:
            return
        name, meta = host(request.url), request.meta
        # A proxy, or a handler with a client of its own, resolves the name itself. It is looked up here too.
        is_ours = not (meta.get("proxy") or meta.get("download_handler") or {*self._handlers} - {HttpHandler})
        if is_private(name) or (not is_ours and any(map(is_private, await self._addresses(name)))):
            raise IgnoreRequest(REFUSED)
        if not meta.get("proxy"):
            self._guarded.setdefault(name, False)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, CannotResolveHostError) and self._guarded.get(host(request.url)):
            raise IgnoreRequest(REFUSED)

    def resolveHostName(self, receiver: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        def pass_public(address: Any) -> None:
            if name in self._guarded and is_private(address.host):
                self._guarded[name] = True
            else:
                receiver.addressResolved(address)

        return self._resolver.resolveHostName(
            _Receiver(pass_public, receiver.resolutionComplete), name, *args, **kwargs
        )

    async def _addresses(self, name: str) -> list[str]:
        found: list[str] = []
        done = asyncio.Event()
        self._resolver.resolveHostName(_Receiver(lambda address: found.append(address.host), done.set), name)
        await done.wait()
        return found
