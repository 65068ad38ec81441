"""What a page says and how it is built, for telling whether two pages are alike."""

import re
from hashlib import blake2b

from selectolax.lexbor import LexborHTMLParser

from jslinks.model.urls import Resolver

_LITERALS = re.compile(r""""[^"\n]*"|'[^'\n]*'|\d+""")


class Outline:
    def __init__(self, tree: LexborHTMLParser, resolve: Resolver) -> None:
        self._tree = tree
        self._resolve = resolve

    def text(self) -> str:
        tree = self._tree
        if tree.css_first("body script, body style"):
            tree = tree.clone()
            tree.strip_tags(["script", "style"], recursive=True)
        return tree.body.text(separator=" ") if tree.body else ""

    def skeleton(self) -> str:
        parts: set[str] = set()
        for script in self._tree.tags("script"):
            source = script.attributes.get("src")
            parts.add(self._resolve(source) or "" if source else _LITERALS.sub("", script.text())[:2000])
        for node in self._tree.css("body > *, body > * > *, button, select, form, iframe, details"):
            classes = (node.attributes.get("class") or "").split()
            parts.add(_LITERALS.sub("", f"{node.tag}.{classes[0] if classes else ''}"))
        return blake2b("\n".join(sorted(parts)).encode(errors="replace"), digest_size=8).hexdigest()
