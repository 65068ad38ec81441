"""A WebSocket server on loopback that keeps the short text messages which reach it."""

import threading
from base64 import b64encode
from contextlib import suppress
from email import message_from_bytes
from hashlib import sha1
from socketserver import StreamRequestHandler, ThreadingTCPServer

_HANDSHAKE_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_TEXT_FRAME = b"\x81"


class SocketServer(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Echo)
        self.messages, self.handshakes = [], []
        self.url = f"ws://{address}:{self.server_address[1]}/"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Echo(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            if self.rfile.readline():
                self._accept()
                self._echo()

    def _accept(self):
        headers = message_from_bytes(b"".join(iter(self.rfile.readline, b"\r\n")))
        self.server.handshakes.append(headers)
        proof = b64encode(sha1((headers["Sec-WebSocket-Key"] + _HANDSHAKE_SALT).encode()).digest())
        self.wfile.write(
            b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: %s\r\n\r\n" % proof
        )

    def _echo(self):
        while self.rfile.read(1) == _TEXT_FRAME:
            length, mask = self.rfile.read(1)[0] & 0x7F, self.rfile.read(4)
            text = bytes(byte ^ mask[index % 4] for index, byte in enumerate(self.rfile.read(length)))
            self.server.messages.append(text.decode())
            self.wfile.write(_TEXT_FRAME + bytes([length]) + text)
