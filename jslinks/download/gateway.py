"""A proxy on loopback that connects to public addresses only. A public page's browser has no other way out.

It connects to the very address that it has checked, for every kind of request and in every browser.
"""

import asyncio
import re
import socket
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass

from aiohappyeyeballs import start_connection
from cachetools import TTLCache

from jslinks.download.framing import LONGEST_HEAD, read_head
from jslinks.policy.addresses import is_private

_END_OF_HEAD = b"\r\n\r\n"
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
_FOR_PROXIES = re.compile(rb"\r\nproxy-[^\r]*", re.IGNORECASE)
_PORTS = {"http": 80, "https": 443, "ws": 80}
_PIECE = 256 * 1024
_NEXT_ADDRESS_SECONDS = 0.25


class _Peer(NamedTuple):
    reader: StreamReader
    writer: StreamWriter
    is_proxy: bool


class Gateway:
    def __init__(self, proxy: str | None) -> None:
        """Requests go on through `proxy`, or else through the one that the environment names."""
        self._proxy = proxy
        self._addresses: TTLCache[tuple[str, int], list[Any]] = TTLCache(1024, ttl=60)
        self._clients: set[asyncio.Task[None]] = set()
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._server = asyncio.ensure_future(
            asyncio.start_server(self._accept, sock=self._socket, limit=LONGEST_HEAD)
        )

    async def close(self) -> None:
        (await self._server).close()
        for client in self._clients:
            client.cancel()
        await asyncio.gather(*self._clients, return_exceptions=True)

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        client = asyncio.create_task(self._serve(reader, writer))
        self._clients.add(client)
        client.add_done_callback(self._clients.discard)

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        """A request that is refused or fails gets no answer, which a page takes for a network error."""
        try:
            with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
                head = await reader.readuntil(_END_OF_HEAD)
                while head:
                    head = await self._relay(head, reader, writer)
        finally:
            writer.close()

    async def _relay(self, head: bytes, reader: StreamReader, writer: StreamWriter) -> bytes:
        """Passes on the requests for one destination. Gives the head of the first that needs a new check."""
        target = _target(head)
        peer = await self._connect(target)
        answers = None
        try:
            is_tunnel = head.startswith(b"CONNECT ") and await _open_tunnel(head, peer, writer)
            answers = asyncio.create_task(_pass_answers(peer.reader, writer))
            if is_tunnel:
                await _copy(reader, peer.writer)
                return b""
            if head.startswith(b"CONNECT "):  # the proxy has declined, and may get a password next
                return await reader.readuntil(_END_OF_HEAD)
            while _target(head)[:2] == target[:2] and not head.startswith(b"CONNECT "):
                peer.writer.write(head if peer.is_proxy else _for_server(head))
                length = _LENGTH.search(head)
                await _copy(reader, peer.writer, int(length[1]) if length else 0)
                head = await reader.readuntil(_END_OF_HEAD)
            return head
        finally:
            if answers:
                answers.cancel()
            peer.writer.close()

    async def _connect(self, target: SplitResult) -> _Peer:
        name, port = target.hostname or "", target.port or _PORTS.get(target.scheme, 0)
        if is_private(name):
            raise PermissionError(name)
        proxy = None if proxy_bypass(name) else self._proxy or getproxies().get(target.scheme)
        if proxy:
            # A proxy resolves the name itself, so the most that can be done is to look it up here as well.
            with suppress(socket.gaierror):
                if any(is_private(address[0]) for *_, address in await self._resolve(name, port)):
                    raise PermissionError(name)
            via = urlsplit(proxy if "//" in proxy else f"http://{proxy}")
            streams = await asyncio.open_connection(
                via.hostname, via.port or _PORTS.get(via.scheme), ssl=via.scheme == "https" or None
            )
            return _Peer(*streams, is_proxy=True)
        public = [entry for entry in await self._resolve(name, port) if not is_private(entry[-1][0])]
        if not public:
            raise PermissionError(name)
        connected = await start_connection(public, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
        return _Peer(*await asyncio.open_connection(sock=connected), is_proxy=False)

    async def _resolve(self, name: str, port: int) -> list[Any]:
        if not (found := self._addresses.get((name, port))):
            found = await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
            self._addresses[name, port] = found
        return found


def _target(head: bytes) -> SplitResult:
    method, target, _ = head.decode("latin-1").split(" ", 2)
    return urlsplit(f"https://{target}" if method == "CONNECT" else target)


def _for_server(head: bytes) -> bytes:
    """A server is asked for a path, where a proxy is asked for a whole URL."""
    return _FOR_PROXIES.sub(b"", re.sub(rb"^(\S+ )\w+://[^/]*", rb"\1", head))


async def _open_tunnel(head: bytes, peer: _Peer, client: StreamWriter) -> bool:
    answer = b"HTTP/1.1 200 OK" + _END_OF_HEAD
    if peer.is_proxy:
        peer.writer.write(head)
        answer = await peer.reader.readuntil(_END_OF_HEAD)
    client.write(answer)
    return read_head(answer).status == 200


async def _pass_answers(source: StreamReader, client: StreamWriter) -> None:
    with suppress(OSError):
        await _copy(source, client)
    client.close()


async def _copy(source: StreamReader, sink: StreamWriter, size: float = float("inf")) -> None:
    while size and (piece := await source.read(int(min(size, _PIECE)))):
        size -= len(piece)
        sink.write(piece)
        await sink.drain()
