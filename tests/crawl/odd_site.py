"""A seeded site of odd but real URLs and responses, written byte by byte."""

import gzip
import random
import re
import socketserver
import threading
import zlib

import brotli

# fmt: off
NAMES = [
    "plain", "a b", "a|b", "a^b", "a[1]", "a{b}", "a`b", "a'b", "a\\b", "a%20b", "a%7Cb", "a%zz", "a%",
    "a%2Fb",
    "a%2e", "%7Euser", "a;b=c", "a+b", "a,b", "a:b", "a@b", "a*b", "a//b", "a/./b", "a/x/../b",
    "a/x/%2e%2e/b",
    "é", "%c3%a9", "%E9", "日本", "a\u00a0b", "a\tb", "a\nb", "a.", "a<b>", "😀",
]
QUERIES = [
    "", "", "", "?", "?a=1&a=2", "?b=2&a=1", "?a", "?a=", "?a=b c", "?a=b+c", "?a=é", "?a=%E9", "?a=|",
    "?a='",
    "?a[]=1", "?a={b}", "?a=%", "?a=\\", "?a=1;b=2", "?a=/../b", "?a=?", "?a=^`", "?a=日", "#top", "?a=1#b c",
]
STATUS_LINES = [
    b"HTTP/1.1 200 OK", b"HTTP/1.0 200 OK", b"HTTP/1.1 200", b"HTTP/1.1  200  OK", b"http/1.1 200 ok",
    b"HTTP/2 200 OK", b"\r\nHTTP/1.1 200 OK", b"HTTP/1.1 200 Tr\xe8s bien", b"HTTP/1.1 404.1 Not Found",
    b"HTTP/1.1 203 OK", b"HTTP/1.1 410 Gone", b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK",
    b"HTTP/1.1 103 Early Hints\r\nX-Hint: 1\r\n\r\nHTTP/1.1 200 OK", b"HTTP/1.1 OK",
]
HEADER_LINES = [
    b"Cache Control: private", b"X-Padded : 1", b"no colon here", b": no name", b"X-Caf\xc3\xa9: 1",
    b"X-Value: caf\xe9", b"X-Control: a\x01b", b"X-Folded: a\r\n b", b"X-Empty:", b"X-(Odd): 1",
    b"X-Long: " + b"a" * 100_000, b"\r\n".join([b"X-Many: 1"] * 500), b"Set-Cookie: \xff=\xfe",
    b"Set-Cookie: ;",
    b"Date: yesterday", b"Location: /ignored", b"Content-Disposition: inline", b"Link: <", b"Refresh: never",
]
FATAL_LINES = [b"X-Null: a\0b", b"X-Huge: " + b"a" * 300_000, b"Location: /one\r\nLocation: /two"]
TYPES = [
    ("text/html; charset=utf-8", "", "utf-8"), ('TEXT/HTML;Charset="UTF-8"', "", "utf-8"),
    ("text/html; charset=utf8", "", "utf-8"), ("text/html; charset=iso-8859-1", "", "cp1252"),
    ("text/html", '<meta charset="utf-8">', "utf-8"), ("text/html", "<meta charset=shift_jis>", "cp932"),
    ("text/html; charset=none", '<meta charset="utf-8">', "utf-8"), (None, '<meta charset="utf-8">', "utf-8"),
    ("text/html; charset=latin1", "", "utf-8-sig"), ("text/html", "", "utf-16"),
    ("text/html", '<meta charset="utf-16">', "utf-8"), ("text/html; charset=utf-8, text/html", "", "utf-8"),
    ("text/html; charset=utf-8\r\nContent-Type: text/html", "", "utf-8"),
    ("text/plain\r\nContent-Type: text/html; charset=utf-8", "", "utf-8"),
    ("text/plain, text/html; charset=utf-8", "", "utf-8"),
    ("text/html charset=utf-8", "<meta charset=utf-8>", "utf-8"),
    ("html", '<meta charset="utf-8">', "utf-8"),
    ("text/html; charset='utf-8'", "<meta charset=utf-8>", "utf-8"),
    ("text/html; charset=koi8-r", '<meta charset="utf-8">', "koi8-r"),
    ("text/html", '<meta http-equiv="Content-Type" content="text/html; charset=windows-1251">', "cp1251"),
    ("text/html", '<!-- <meta charset="koi8-r"> --><meta charset="utf-8">', "utf-8"),
    ("text/html", f'<style>{" " * 5000}</style><meta charset="windows-1251">', "cp1251"),
]
CODINGS = [
    *[(None, bytes)] * 6, ("gzip", gzip.compress), ("GZIP", gzip.compress), ("x-gzip", gzip.compress),
    ("deflate", zlib.compress), ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("br", brotli.compress),
    ("gzip, gzip", lambda body: gzip.compress(gzip.compress(body))),
    ("gzip\r\nContent-Encoding: br", lambda body: brotli.compress(gzip.compress(body))),
    ("gzip", lambda body: gzip.compress(body) + b"\n<!-- cached -->"),
    ("gzip", lambda body: gzip.compress(body)[:-8]),
    ("identity", bytes), ("UTF-8", bytes), ("none", bytes), ("", bytes), ("gzip", bytes),
]
LENGTHS = [
    *["Content-Length: {n}"] * 3, "X-No-Length: 1", "Content-Length: {n}\r\nContent-Length: {n}",
    "Content-Length: {n}, {n}", "Content-Length : {n}", "Content-Length: -1", "Content-Length: many",
    "Content-Length: {n}\r\nTransfer-Encoding: identity", "Content-Length: {n}\r\nContent-Length: 1",
]
CHUNKINGS = [
    "Transfer-Encoding: chunked", "Transfer-Encoding: Chunked\r\nContent-Length: 5",
    "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked",
]
CHUNKS = [b"%x\r\n%s\r\n", b"%X  \r\n%s\r\n", b"%x\n%s\n", b"%04x;name=value\r\n%s\r\n"]
LOCATIONS = [b"end", b"end a", b"end|a", b"end\xc3\xa9", b"end\xe9", b"end?a=\xe9", b"./x/../end#top",
    b"end\\a"]
# fmt: on


class OddSite:
    """The front page links to /N/…, each with a response of its own, which links to /leaf/N/…."""

    def __init__(self, seed, size):
        choices = random.Random(seed)
        self.hrefs = [_href(choices, f"/{number}/") for number in range(size)]
        self.responses = [_response(choices, number) for number in range(size)]
        self.locations = [choices.choice(LOCATIONS) if choices.random() < 0.2 else None for _ in range(size)]
        self.targets = []
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler)
        self._server.daemon_threads, self._server.site = True, self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, target):
        if not (numbered := re.match(rb"/(\d+)/", target)):
            links = "".join(f'<a href="{href}">Page</a>' for href in self.hrefs) if target == b"/" else ""
            return b"HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + links.encode()
        self.targets.append(target)
        number = int(numbered[1])
        if self.locations[number] and b"end" not in target:
            return b"HTTP/1.0 302 Found\r\nLocation: %s\r\n\r\n" % self.locations[number]
        return self.responses[number]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        if lines := list(iter(lambda: self.rfile.readline().strip(), b"")):
            self.wfile.write(self.server.site.answer(lines[0].split(b" ")[1]))


def _href(choices, folder):
    return choices.choice(["", " ", "\n"]) + folder + choices.choice(NAMES) + choices.choice(QUERIES)


def _response(choices, number):
    content_type, meta, encoding = choices.choice(TYPES)
    link = _href(choices, f"/leaf/{number}/")
    page = f'<!doctype html><head>{meta}<title>{number} é д 日</title></head><a href="{link}">Leaf</a>'
    coding, compress = choices.choice(CODINGS)
    body = compress(page.encode(encoding, "xmlcharrefreplace"))
    status_line = choices.choice(STATUS_LINES)
    framing = choices.choice(LENGTHS).format(n=len(body))
    if status_line.startswith(b"HTTP/1.1") and choices.random() < 0.4:
        framing, chunk = choices.choice(CHUNKINGS), choices.choice(CHUNKS)
        pieces = [body[at : at + 50] for at in range(0, len(body), 50)]
        body = b"".join(chunk % (len(piece), piece) for piece in (*pieces, b""))
    elif framing == f"Content-Length: {len(body)}":
        body += choices.choice([b"", b"\r\nstray bytes"])
    named = {"Content-Type": content_type, "Content-Encoding": coding, "Connection": "close"}
    lines = [
        status_line,
        *choices.sample(HEADER_LINES, 2),
        *choices.sample(FATAL_LINES, int(choices.random() < 0.06)),
        *(f"{name}: {value}".encode() for name, value in named.items() if value is not None),
        framing.encode(),
    ]
    return (b"\r\n".join(lines) + b"\r\n\r\n").replace(
        b"\r\n", choices.choice([b"\r\n"] * 4 + [b"\n"])
    ) + body
