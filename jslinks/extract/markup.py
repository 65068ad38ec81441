"""Reads a page of HTML or SVG, from the tree that a browser would build."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from jslinks.extract import limits
from jslinks.extract.attributes import read_attributes
from jslinks.extract.css import css_references
from jslinks.extract.data import read_json
from jslinks.extract.elements import LONGEST_TEXT, element_references, is_code, is_finished
from jslinks.extract.extraction import Extraction
from jslinks.extract.nesting import parse_html, safe_length
from jslinks.extract.outline import Outline
from jslinks.extract.references import Findings, Reference, declared, guessed
from jslinks.extract.relations import robots_directives
from jslinks.extract.script import read_script
from jslinks.extract.shapes import looks_like_url
from jslinks.model.urls import Resolver

_COMMENT = re.compile(rb"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_URL_ATTRIBUTE = re.compile(rb"(?:href|src|action)\s*=", re.IGNORECASE)
_URL_IN_COMMENT = re.compile(_URL_ATTRIBUTE.pattern + rb"|https?://", re.IGNORECASE)
_WRITTEN_URL = re.compile(r"""https?://[^\s"'<>]*[^\s"'<>.,;:!)]""")
_JSON_TYPES = ("json", "importmap", "speculationrules")


def read_markup(html: str, address: Resolver, result: Extraction) -> None:
    page = _Markup(html, embedding=0)
    tree = page.tree
    resolve = _base(tree, address)
    result.sightings += declared(_aimed(page.facts, address), resolve, "markup")
    result.sightings += guessed(page.guesses.references, resolve, resolve)
    result.limit(*page.guesses.limits)
    result.scripted = page.scripted and result.is_html
    result.asks_password = tree.css_first('input[type="password" i]') is not None
    result.outline = Outline(tree, resolve)
    titles = (node for node in tree.tags("title") if not (result.is_html and node.css_matches("svg title")))
    if title := next(titles, None):
        result.title = " ".join(title.text().split())[: 5 * LONGEST_TEXT]
    for meta in tree.css('meta[name="robots" i]'):
        result.obey(robots_directives(meta.attributes.get("content") or ""))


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
        self.facts = list(element_references(self.tree))
        self.guesses, self.scripted = read_attributes(self.tree, self._source)
        if len(self._source) < len(source):
            self.guesses.limits.append(limits.TOO_DEEP)
        for node in self.tree.css(
            'script, style, template, iframe, frame, [style*="url(" i], [style*="-set("]'
        ):
            attributes = node.attributes
            self.facts += css_references(attributes.get("style") or "")
            match node.tag:
                case "style":
                    self.facts += css_references(node.text())
                case "script":
                    self.scripted |= is_code(attributes)
                    self._read_script(node.text(), attributes)
                case "template":
                    content = (node.html or "").partition(">")[2].removesuffix("</template>")
                    self._embed(content, is_shown="shadowrootmode" in attributes)
                case "iframe" | "frame":
                    self.scripted = True
                    self._embed(attributes.get("srcdoc") or "", is_shown=True)
        self._read_comments()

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
        if any(map(_URL_IN_COMMENT.search, _COMMENT.findall(self._source))) and (root := self.tree.root):
            comments = (node.comment_content for node in (root.parent or root).traverse(include_text=True))
            for comment in filter(None, comments):
                if _URL_ATTRIBUTE.search(comment.encode()):
                    self._embed(comment, is_shown=False)
                else:
                    written = filter(looks_like_url, _WRITTEN_URL.findall(comment))
                    self.guesses.references += (Reference(url, home_only=True) for url in written)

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
            self.guesses.add(Findings([fact for fact in inner.facts if is_finished(fact.href)]))
