"""Links in HTML and SVG, read from the tree that a browser would build."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jslinks.extract import limits
from jslinks.extract.css import css_sightings
from jslinks.extract.extraction import Extraction
from jslinks.extract.fingerprints import PageFingerprints
from jslinks.extract.nesting import too_deep_at
from jslinks.extract.relations import refresh_target, related, robots_directives
from jslinks.sighting import Sighting
from jslinks.urls import Resolver, kind_of


def read_markup(html: str, url: str, result: Extraction) -> None:
    tree = LexborHTMLParser(html)
    resolve = Resolver(url, result.encoding)
    for node in tree.css("a[href]"):
        if target := resolve(node.attributes["href"] or ""):
            result.sightings.append(Sighting(target, "markup", kind_of(target), text=node.text().strip()))
    result.scripted = bool(tree.css_first("script, iframe, frame, [onclick]"))
    result.fingerprints = PageFingerprints(tree, url, resolve)
