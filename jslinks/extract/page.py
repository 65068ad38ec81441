"""What a page says about itself: its title, heading, description, canonical URL and anchors."""

from selectolax.lexbor import LexborHTMLParser

from jslinks.extract.elements import LONGEST_TEXT
from jslinks.extract.extraction import Extraction
from jslinks.extract.relations import parse_refresh
from jslinks.extract.robots import META_NAMES, robots_directives
from jslinks.model.urls import Resolver
from jslinks.policy.tokens import could_be_token, token_in_field

_TELLING = '[id], a[name], h1, meta, link[rel~="canonical" i], input:is([type=password i], [type=hidden i])'


def describe(tree: LexborHTMLParser, resolve: Resolver, result: Extraction) -> None:
    titles = (node for node in tree.tags("title") if not (result.is_html and node.css_matches("svg title")))
    if title := next(titles, None):
        result.title = _tidy(title.text())
    if not result.is_html:
        return
    anchors: list[str | None] = []
    for node in tree.css(_TELLING):
        anchors.append(node.id)
        match node.tag:
            case "a":
                anchors.append(node.attrs.get("name"))
            case "h1" if result.h1 is None:
                heading = node.clone() if node.css_first("script, style") else node
                heading.strip_tags(["script", "style"])
                result.h1 = _tidy(heading.text()) or None
            case "meta" if (node.attrs.get("http-equiv") or "").lower() == "refresh":
                # One in <noscript> moves no visitor whose browser runs scripts.
                if result.refresh is None and not node.css_matches("noscript meta"):
                    result.refresh = parse_refresh(node.attrs.get("content") or "", resolve)
            case "meta":
                _read_meta(node.attributes, result)
            case "input":
                _read_input(node.attributes, result)
            # Search engines heed it only in the head.
            case "link" if result.canonical is None and node.css_matches('head > [rel~="canonical" i][href]'):
                result.canonical = resolve(node.attrs.get("href") or "")
    result.anchors = list(dict.fromkeys(filter(None, anchors)))


def _read_input(attributes: dict[str, str | None], result: Extraction) -> None:
    kind = (attributes.get("type") or "").lower()
    result.asks_password |= kind == "password"
    if kind != "hidden":
        return
    name, value = attributes.get("name") or "", attributes.get("value") or ""
    if token := token_in_field(name, value):
        result.tokens.add(token)
    elif could_be_token(name, value):
        result.opaque_fields.add((name, value))


def _read_meta(attributes: dict[str, str | None], result: Extraction) -> None:
    name, content = (attributes.get("name") or "").strip().lower(), attributes.get("content") or ""
    if name in META_NAMES:
        result.obey(robots_directives(content))
    elif token := token_in_field(name, content):
        result.tokens.add(token)
    elif name == "description":
        result.description = result.description or _tidy(content) or None


def _tidy(text: str) -> str:
    return " ".join(text.split())[: 5 * LONGEST_TEXT]
