"""Scrapy's HTTP/1.1 handler, with Chromium's tolerance for odd responses and with public roots built in.

Twisted's parser is strict, and aiohttp's and httpx's are stricter. Neither Scrapy nor Twisted has a hook for
another parser or for further roots, so this file holds the uses of their private parts.
"""

import re
from functools import lru_cache
from typing import Any, ClassVar

import certifi
from OpenSSL import SSL
from scrapy.core.downloader.contextfactory import _get_creator_context
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from twisted.web._newclient import STATUS, HTTPClientParser
from twisted.web.http import _DataLoss
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer  # type: ignore[import-untyped]

from jslinks.download.framing import LONGEST_HEAD, ChunkedBody, MalformedResponseError, may_be_http, read_head

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_MOST_TLS_CONTEXTS = 32


class HttpHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool._factory = _Factory
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = _PublicRoots(self._contextFactory)


@implementer(IPolicyForHTTPS)
class _PublicRoots:
    """Trusts Mozilla's roots besides those that OpenSSL finds, which on some systems are none."""

    def __init__(self, policy: Any) -> None:
        self._policy = policy
        self.creatorForNetloc = lru_cache(_MOST_TLS_CONTEXTS)(self._creator)

    def _creator(self, hostname: bytes, port: int) -> Any:
        creator = self._policy.creatorForNetloc(hostname, port)
        context = _get_creator_context(creator)
        context.load_verify_locations(certifi.where())
        context.set_options(SSL.OP_LEGACY_SERVER_CONNECT)  # Chromium talks to servers without RFC 5746
        return creator


class _Chunks(ChunkedBody):
    dataReceived = ChunkedBody.feed

    def noMoreData(self) -> None:
        if not self.is_whole:
            raise _DataLoss


class _Parser(HTTPClientParser):
    _transferDecoders: ClassVar[Any] = {b"chunked": _Chunks}  # type: ignore[misc]
    _head = b""

    def dataReceived(self, data: bytes) -> None:
        parser: Any = self
        self._everReceivedData = True
        while self.state == STATUS:  # again after an interim response, such as 103
            searched = max(len(self._head) - 2, 4)
            self._head += data
            if not may_be_http(self._head):
                raise MalformedResponseError("the answer is not HTTP")
            if not (end := _END_OF_HEAD.search(self._head, searched, LONGEST_HEAD)):
                if len(self._head) > LONGEST_HEAD:
                    raise MalformedResponseError("the answer's headers are too long")
                return
            head, data, self._head = read_head(self._head[: end.start()]), self._head[end.end() :], b""
            parser.statusReceived(b"HTTP/1.1 %d" % head.status)
            for name, value in head.fields:
                parser.headerReceived(name, value)
            parser.allHeadersReceived()
        if data and self.bodyDecoder:
            parser.rawDataReceived(data)


class _Protocol(http11._TrackedHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        answer = super().request(request)
        self._parser.__class__ = _Parser
        return answer


class _Factory(http11._BoundedHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.__class__ = _Protocol
        return protocol
