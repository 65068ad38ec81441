"""The attributes in which HTML and SVG elements hold URLs."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jslinks.extract.headers import header_references
from jslinks.extract.names import attribute_names
from jslinks.extract.nesting import parse_html, safe_length
from jslinks.extract.references import Reference
from jslinks.extract.relations import related
from jslinks.extract.shapes import is_folder, is_path, is_whole, looks_like_url
from jslinks.model.record import Kind
from jslinks.policy.controls import asks_to_confirm, icon_order
from jslinks.policy.words import is_word

Attributes = Mapping[str, str | None]

LONGEST_TEXT = 200
_SHORTEST_WORDS = 3

_URL_BEARING = "[href], form, object, param, meta"
_FURTHER_NAMES = (
    "src",
    "srcset",
    "imagesrcset",
    "poster",
    "cite",
    "background",
    "longdesc",
    "formaction",
    "ping",
    "manifest",
)
_MEDIA = ("img", "source", "track", "video", "audio", "embed", "input", "bgsound")
_SVG_USERS = (
    *("use", "image", "feImage", "filter", "textPath", "pattern", "mpath"),
    *("linearGradient", "radialGradient"),
)
_URL_ATTRIBUTES: dict[str, tuple[Kind | None, tuple[str, ...]]] = {
    "src": ("asset", _MEDIA),
    "href": ("asset", _SVG_USERS),
    "xlink:href": ("asset", _SVG_USERS),
    "poster": ("asset", ("video",)),
    "data": (None, ("object",)),
    "manifest": ("asset", ("html",)),
    "background": ("asset", ("body", "table", "thead", "tbody", "tr", "td", "th")),
    "cite": (None, ("blockquote", "q", "ins", "del")),
    "longdesc": (None, ("img", "iframe", "frame")),
}
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|(?:[^,(]|\([^)]*\)?)*+)")
_URL_META = re.compile(r"(?:url|(?:^|[:-])(?:image|video|audio|player|tileimage))$", re.IGNORECASE)
_SCRIPT_TYPE = re.compile(r"(?:|module|.*(?:java|ecma|j|live)script[\d.]*)(?:;.*)?")
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method", "data-ajax-method", "up-method")
_MARKUP_WITH_URL = re.compile(r"<[a-z][^<>]*\s(?:href|src|action)\s*=", re.IGNORECASE)
_SELF_CONTAINED = ("a", "link", "meta", "img")
_LONGEST_REMEMBERED = 600


def element_references(tree: LexborHTMLParser, names: set[str]) -> Iterator[Reference]:
    """`names` are the attribute names in the tree's source."""
    forms = {form.id: form for form in tree.css("form[id]")} if {"formaction", "form"} <= names else {}
    selectors = [_URL_BEARING, *(f"[{name}]" for name in _FURTHER_NAMES if name in names)]
    for node in select(tree, ",".join(selectors)):
        tag = node.tag or ""
        markup = (node.html or "") if tag in _SELF_CONTAINED else ""
        memo = _memo_for(markup) if 0 < len(markup) < _LONGEST_REMEMBERED else _Memo()
        if (found := memo.references) is None:
            found = _of_element(node, forms)
            # What a "Yes" does depends on the question beside it.
            if not any(_is_assent(each.text) for each in found):
                memo.references = found
        yield from found


class _Memo:
    references: list[Reference] | None = None


@lru_cache(maxsize=20_000)
def _memo_for(markup: str) -> _Memo:
    """Heads and menus repeat on every page, so an element with the same markup is read once."""
    return _Memo()


def _of_element(node: LexborNode, forms: Mapping[str | None, LexborNode]) -> list[Reference]:
    tag = node.tag or ""
    if tag == "a":
        return list(_anchor(node, node.attributes, tag))
    return [found._replace(element=tag) for found in _references(node, tag, forms)]


def _references(node: LexborNode, tag: str, forms: Mapping[str | None, LexborNode]) -> Iterator[Reference]:
    attributes = node.attributes
    match tag:
        case "area":
            yield from _anchor(node, attributes, tag)
        case "link":
            yield from _link(attributes)
        case "script":
            if href := attributes.get("src") or attributes.get("href") or attributes.get("xlink:href"):
                yield Reference(href, "asset", readable="script" if is_code(attributes) else None)
        case "iframe" | "frame" if src := attributes.get("src"):
            yield Reference(src, text=_tidy(attributes.get("title")))
        case "form":
            yield from _submission(attributes.get("action"), attributes.get("method"), attributes)
        case "button" | "input" if action := attributes.get("formaction"):
            form = forms.get(attributes.get("form")) or _enclosing_form(node)
            method = attributes.get("formmethod") or (form.attributes.get("method") if form else None)
            yield from _submission(action, method, attributes)
        case "meta":
            yield from _meta(attributes)
        case "param":
            yield from _parameter(attributes)
        case _ if tag not in (*_MEDIA, *_SVG_USERS, "base"):
            yield from _borrowed(node, attributes, tag)
    yield from _plain(tag, attributes)


def fragment_references(html: str) -> Iterator[Reference]:
    """The finished URLs in a piece of markup that code or data holds."""
    if _MARKUP_WITH_URL.search(html):
        source = html.encode(errors="replace")
        for reference in element_references(
            parse_html(source[: safe_length(source)]), attribute_names(source.lower())
        ):
            if is_finished(reference.href):
                yield reference._replace(text=reference.text if is_whole(reference.text) else "")


def is_finished(href: str) -> bool:
    """An address in a template or a string needs nothing filled in, and leads out of the page."""
    href = href.strip()
    return is_whole(href) and not re.search(r"^#(?![/!])|^\.\.\.|[\ufffd'\[]|\s\+|^\$|^@|^\w+:$", href)


def select(tree: LexborHTMLParser, selectors: str) -> Iterator[LexborNode]:
    """Each matching element once: the parser gives it once for each selector that it matches."""
    previous = 0
    for node in tree.css(selectors):
        if node.mem_id != previous:
            previous = node.mem_id
            yield node


def is_code(script: Attributes) -> bool:
    return bool(_SCRIPT_TYPE.fullmatch((script.get("type") or "").strip().lower()))


def srcset_urls(srcset: str) -> list[str]:
    return _SRCSET_CANDIDATE.findall(srcset.strip(", \t\r\n\f"))


def label_of(node: LexborNode, attributes: Attributes) -> str:
    if text := _tidy(node.text()):
        return text
    if label := attributes.get("aria-label") or attributes.get("title") or attributes.get("alt"):
        return _tidy(label)
    image = node.css_first("img[alt]")
    return _tidy(image.attributes["alt"]) if image else ""


def hints_of(node: LexborNode, attributes: Attributes, label: str) -> str:
    """What an element says of itself besides its label, a line each. An icon counts where no words do."""
    hints = [_tidy(attributes[name]) for name in ("title", "aria-label") if name in attributes]
    if len(label) < _SHORTEST_WORDS:
        icon = node.css_first("i, svg, img, span")
        shown = icon.attributes if icon else {}
        file = (shown.get("src") or "").rpartition("/")[2]
        names = f"{attributes.get('class') or ''} {shown.get('class') or ''} {file[:60]}"
        hints += [_tidy(shown.get("title")), icon_order(names[:300])]
    return "\n".join(hint for hint in hints if hint and hint != label) if hints else ""


def asks_first(attributes: Attributes) -> bool:
    """The element wants confirmation before it does its work."""
    return any(
        "confirm" in name or (name.startswith("on") and "confirm" in (value or "").lower())
        for name, value in attributes.items()
    )


def declared_method(attributes: Attributes) -> str:
    """The method that Rails, Turbo and their like use for the element's URL."""
    method = next(filter(None, map(attributes.get, _METHOD_ATTRIBUTES)), "").strip().upper()
    return method if method in ("POST", "PUT", "PATCH", "DELETE") else "GET"


def _anchor(node: LexborNode, attributes: Attributes, tag: str) -> Iterator[Reference]:
    if pings := attributes.get("ping"):
        yield from (Reference(ping, "api", "POST", element=tag) for ping in pings.split())
    if "href" not in attributes and "xlink:href" not in attributes:
        return
    href = attributes.get("href", attributes.get("xlink:href")) or ""
    text = label_of(node, attributes)
    if not is_elsewhere(href):
        yield Reference(href, None, "GET", text, element=tag)
        return
    acts, hints = _answers_question(node, text), hints_of(node, attributes, text)
    is_button = _is_button(node, attributes)
    if len(attributes) == 1:
        yield Reference(href, None, "GET", text, False, acts, element=tag, hints=hints, is_button=is_button)
        return
    method, rel = declared_method(attributes), (attributes.get("rel") or "").lower()
    yield Reference(
        href,
        "asset" if "download" in attributes else None,
        method,
        text,
        nofollow="nofollow" in rel,
        acts=acts or method != "GET" or asks_first(attributes),
        element=tag,
        rel=tuple(sorted(set(rel.replace(",", " ").split()))),
        hints=hints,
        is_button=is_button,
    )


def _is_button(node: LexborNode, attributes: Attributes) -> bool:
    names = f"{attributes.get('class')} {attributes.get('role')}"
    return (
        "btn" in names or "button" in names or ((child := node.child) is not None and child.tag == "button")
    )


def _borrowed(node: LexborNode, attributes: Attributes, tag: str) -> Iterator[Reference]:
    """`href` and `src` on an element that HTML gives neither: a web component, or one of an old browser."""
    found = [*_anchor(node, attributes, tag), Reference(attributes.get("src") or "")]
    yield from (
        each._replace(inert=True) for each in found if looks_like_url(each.href) or is_path(each.href)
    )


def _parameter(attributes: Attributes) -> Iterator[Reference]:
    value = (attributes.get("value") or "").strip()
    if value and (attributes.get("name") or "").lower() in ("movie", "src", "url", "filename"):
        yield Reference(value, "asset")
    else:
        yield from _settings(value)


def _settings(value: str) -> Iterator[Reference]:
    """The URLs in a value that is one, or that lists settings, as in `name=Shop;action-uri=/shop`."""
    listed = (unquote(part.partition("=")[2].strip()) for part in re.split("[;&]", value))
    for href in [value] if looks_like_url(value) else filter(looks_like_url, listed):
        yield Reference(href, inert=True)


def is_elsewhere(href: str) -> bool:
    return href[:1] not in ("", "#") or href.startswith(("#/", "#!"))


def _is_assent(label: str) -> bool:
    return is_word(label.partition(",")[0], "assents")


def _answers_question(node: LexborNode, label: str) -> bool:
    """Whether it is the "Yes" under a question such as "Are you sure?"."""
    if not _is_assent(label) or not (parent := node.parent):
        return False
    box = parent.parent if parent.parent and len(parent.text()) < 40 else parent
    return asks_to_confirm(_tidy(box.text(separator=". ").partition(label)[0][-LONGEST_TEXT:]))


def _link(attributes: Attributes) -> Iterator[Reference]:
    href, rel, media_type, load_as = (attributes.get(name) or "" for name in ("href", "rel", "type", "as"))
    if href and (reference := related(href, rel, media_type.lower(), load_as.lower())):
        yield reference


def _submission(action: str | None, method: str | None, attributes: Attributes) -> Iterator[Reference]:
    method = (method or "").lower()
    if method == "post":
        yield Reference(action or "", "form", "POST")
    elif action and is_elsewhere(action) and method != "dialog":
        yield Reference(action, "form", acts=asks_first(attributes))


def _enclosing_form(node: LexborNode) -> LexborNode | None:
    ancestor = node.parent
    while ancestor and ancestor.tag != "form":
        ancestor = ancestor.parent
    return ancestor


def _meta(attributes: Attributes) -> Iterator[Reference]:
    content = (attributes.get("content") or "").strip()
    name = attributes.get("property") or attributes.get("name") or attributes.get("itemprop") or ""
    if header := (attributes.get("http-equiv") or "").strip().lower():
        # Of these, browsers heed only a refresh.
        for found in header_references({header: [content]}, 200, None):
            yield found._replace(inert=header != "refresh")
    elif is_folder(name, content):
        return
    elif _URL_META.search(name) and looks_like_url(content):
        yield Reference(content, "asset" if "image" in name.lower() else None)
    elif "<" in content:
        yield from (found._replace(inert=True) for found in fragment_references(content))
    elif "/" in content:
        yield from (found._replace(home_only=True) for found in _settings(content))


def _plain(tag: str, attributes: Attributes) -> Iterator[Reference]:
    for name, value in attributes.items():
        if not value or not is_elsewhere(value.strip()):
            continue
        if name in ("srcset", "imagesrcset"):
            yield from (Reference(href, "asset") for href in srcset_urls(value))
        elif name in _URL_ATTRIBUTES and tag in _URL_ATTRIBUTES[name][1]:
            yield Reference(value, _URL_ATTRIBUTES[name][0], text=_tidy(attributes.get("alt")))


def _tidy(text: str | None) -> str:
    return " ".join(text.lstrip()[: 10 * LONGEST_TEXT].split())[:LONGEST_TEXT] if text else ""
