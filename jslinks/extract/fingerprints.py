"""Hashes that tell whether two pages say the same, and whether they are built alike."""

import re
from hashlib import blake2b
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from jslinks.urls import Resolver, origin

_LITERALS = re.compile(r""""[^"\n]*"|'[^'\n]*'|\d+""")


class PageFingerprints:
    def __init__(self, tree: LexborHTMLParser, url: str, resolve: Resolver) -> None:
        self._tree = tree
        self._url = url
        self._resolve = resolve

    def text_digest(self) -> str:
        """A not-found page often repeats the address that was asked for, so that is left out."""
        tree = self._tree
        if tree.css_first("body script, body style"):
            tree = tree.clone()
            tree.strip_tags(["script", "style"], recursive=True)
        text = tree.body.text() if tree.body else ""
        target = self._url.removeprefix(origin(self._url))
        path = target.partition("?")[0]
        if len(path) > 1:
            for echo in (target, unquote(target), path, unquote(path)):
                text = text.replace(echo, "")
        return _digest(text.encode(errors="replace").translate(None, b" \t\r\n"))

    def template(self) -> str:
        parts: set[str] = set()
        for script in self._tree.tags("script"):
            source = script.attributes.get("src")
            parts.add(self._resolve(source) or "" if source else _LITERALS.sub("", script.text())[:2000])
        for node in self._tree.css("body > *, body > * > *, button, select, form, iframe, details"):
            classes = (node.attributes.get("class") or "").split()
            parts.add(_LITERALS.sub("", f"{node.tag}.{classes[0] if classes else ''}"))
        return _digest("\n".join(sorted(parts)).encode(errors="replace"))


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
