"""Reads a page of HTML or SVG, from the tree that a browser would build."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.url import parse_data_uri

from jslinks.extract import limits
from jslinks.extract.attributes import read_attributes
from jslinks.extract.css import css_references
from jslinks.extract.data import read_json
from jslinks.extract.elements import element_references, is_code, is_finished, select
from jslinks.extract.extraction import Extraction
from jslinks.extract.names import attribute_names
from jslinks.extract.nesting import parse_html, safe_length
from jslinks.extract.obsolete import obsolete_references
from jslinks.extract.outline import Outline
from jslinks.extract.page import describe
from jslinks.extract.prose import comment_references, note_references, text_references
from jslinks.extract.references import GuessList, Reference, declared, guessed
from jslinks.extract.script.reading import read_script
from jslinks.model.urls import Resolver, origin

_COMMENT = re.compile(rb"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_INSTRUCTION = re.compile(rb"""<\?[\w-]+\s[^<>]*?\b(?:href|implementation)\s*=\s*["']([^"'<>]+)""")
_URL_ATTRIBUTE = re.compile(r"<[a-z][^<>]*\s(?:href|src|action)\s*=", re.IGNORECASE)
_FRAME = re.compile(rb"<frame\s[^<>]*>", re.IGNORECASE)
_DOCUMENT_URL = re.compile(r"\s*data:(?:image/svg\+xml|text/html|application/xhtml\+xml)", re.IGNORECASE)
_JSON_TYPES = ("json", "importmap", "speculationrules")
_EMBEDDING = "script, style, template, iframe, frame, noframes, noembed"
_STYLED = '[style*="url(" i], [style*="-set("]'


def read_markup(html: str, address: Resolver, result: Extraction) -> None:
    page = _Markup(html, embedding=0)
    tree = page.tree
    resolve = _base(tree, address) if page.has_base else address
    result.outline = Outline(tree, resolve)
    result.sightings += declared(_aimed(page.facts, address), resolve, "markup", result.malformed)
    result.malformed = list(dict.fromkeys(result.malformed))
    result.sightings += guessed(page.guesses.references, resolve, resolve)
    if resolve.base != address.base:
        result.sightings += guessed(
            [Reference(resolve.base, home_only=True, element="base")], address, address
        )
    if _may_spell_out(html, address):
        known = {sighting.url for sighting in result.sightings}
        written = guessed(text_references(result.text), address, address)
        result.sightings += [sighting for sighting in written if sighting.url not in known]
    result.limit(*page.guesses.limits)
    result.scripted = page.scripted and result.is_html
    describe(tree, resolve, result)


def _may_spell_out(html: str, address: Resolver) -> bool:
    """Whether the site's own address stands anywhere but at the start of an attribute or a string."""
    home = origin(address.base)
    places = re.finditer(re.escape(home), html) if home else ()
    return any(html[place.start() - 2 : place.start()] not in ('="', "='", ':"') for place in places)


def _base(tree: LexborHTMLParser, address: Resolver) -> Resolver:
    element = tree.css_first("base[href]")
    url = address(element.attributes["href"] or "") if element else None
    return Resolver(url, address.encoding) if url else address


def _aimed(references: list[Reference], address: Resolver) -> Iterator[Reference]:
    """A form with no action goes to the page itself, whatever its base."""
    for reference in references:
        yield (
            reference if reference.href or reference.kind != "form" else reference._replace(href=address.base)
        )


class _Markup:
    """The references of a document, or of markup that is embedded in one."""

    def __init__(self, html: str, embedding: int) -> None:
        source = html.encode(errors="replace")
        self._source = source[: safe_length(source)]
        self._embedding = embedding
        self.tree = parse_html(self._source)
        self.facts: list[Reference] = []
        lowered = self._source.lower()
        names = attribute_names(lowered)
        self.has_base = b"<base" in lowered
        self.guesses, self.scripted = read_attributes(self.tree, lowered, names)
        obsolete = obsolete_references(self.tree, self._source, lowered, names)
        for reference in (*element_references(self.tree, names), *obsolete):
            (self.guesses.references if reference.inert else self.facts).append(reference)
        if len(self._source) < len(source):
            self.guesses.limits.append(limits.TOO_DEEP)
        for node in select(self.tree, f"{_EMBEDDING}, {_STYLED}" if "style" in names else _EMBEDDING):
            self._read_content(node)
        self._read_data_urls()
        if b"<frame" in lowered:
            self._read_dropped_frames()
        self._read_comments()
        for href in filter(is_finished, map(bytes.decode, _INSTRUCTION.findall(self._source))):
            self.guesses.references.append(Reference(href, "asset"))

    def _read_content(self, node: LexborNode) -> None:
        attributes, tag = node.attributes, node.tag
        css = node.text() if tag == "style" else attributes.get("style") or ""
        self.facts += (reference._replace(element=tag) for reference in css_references(css))
        match tag:
            case "style":
                self.guesses.references += comment_references(css)
            case "script":
                self.scripted |= is_code(attributes)
                self._read_script(node.text(), attributes)
            case "template":
                content = (node.html or "").partition(">")[2].removesuffix("</template>")
                self._embed(content, is_shown="shadowrootmode" in attributes)
            case "iframe" | "frame":
                self.scripted = True
                self._embed(attributes.get("srcdoc") or "", is_shown=True)
        if tag in ("iframe", "noframes", "noembed"):  # what they hold is for browsers that lack them
            self._embed(node.text(), is_shown=False)

    def _read_data_urls(self) -> None:
        for reference in self.facts if b"data:" in self._source else ():
            if _DOCUMENT_URL.match(reference.href):
                with suppress(ValueError):
                    content = parse_data_uri(reference.href.strip()).data
                    self._embed(content.decode(errors="replace"), is_shown=False)

    def _read_dropped_frames(self) -> None:
        """A parser drops a frameset once the body has begun."""
        if (frames := _FRAME.findall(self._source)) and not self.tree.css_first("frame"):
            self._embed(f"<frameset>{b''.join(frames).decode()}", is_shown=False)

    def _read_script(self, text: str, attributes: dict[str, str | None]) -> None:
        media_type = (attributes.get("type") or "").lower()
        if is_code(attributes) or media_type.endswith(("babel", "jsx")):
            self.guesses.add(read_script(text))
        elif any(name in media_type for name in _JSON_TYPES):
            self.guesses.add(read_json(text))
        elif "<" in text:
            self._embed(text, is_shown=False)

    def _read_comments(self) -> None:
        """Walking the tree is costly, so the text is asked first whether any comment could hold a link."""
        texts = map(bytes.decode, _COMMENT.findall(self._source))
        if any(map(_may_hold_link, texts)) and (root := self.tree.root):
            comments = (node.comment_content for node in (root.parent or root).traverse(include_text=True))
            for comment in filter(None, comments):
                if _URL_ATTRIBUTE.search(comment):
                    self._embed(comment, is_shown=False)
                else:
                    self.guesses.references += note_references(comment)

    def _embed(self, html: str, is_shown: bool) -> None:
        if "=" not in html:
            return
        if self._embedding >= limits.MAX_EMBEDDING:
            self.guesses.limits.append(limits.TOO_DEEP)
            return
        inner = _Markup(html, self._embedding + 1)
        self.guesses.add(inner.guesses)
        if is_shown:
            self.facts += inner.facts
            self.scripted |= inner.scripted
        else:
            self.guesses.add(GuessList([fact for fact in inner.facts if is_finished(fact.href)]))


def _may_hold_link(comment: str) -> bool:
    return bool(_URL_ATTRIBUTE.search(comment) or any(note_references(comment)))
