"""Strings that reach no known sink, judged by their shape and by the name or call that holds them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from jslinks.extract.data import read_json
from jslinks.extract.elements import fragment_references
from jslinks.extract.references import Reference, readable_by_name
from jslinks.extract.script.sinks import acts_at, call_references, client_root, methods_in, name_acts
from jslinks.extract.script.syntax import CALLS, STRINGS, last_name
from jslinks.extract.script.values import Values, operator_of
from jslinks.extract.shapes import (
    HOLE,
    PAGE_EXTENSIONS,
    is_absolute,
    is_api,
    is_path,
    looks_like_url,
    name_words,
    names_prefix,
    names_url,
)
from jslinks.urls import extension, kind_of

ANCHOR = re.compile(
    rb"""["'`](?:(?:\.{0,2}\\?/|\#!?/)[\w#~%@]|//\w|https?:|wss?:|mailto:|tel:|api/)"""
    rb"""|\}/[\w-]+[/`?]"""
    rb"""|\.(?:s?html?|php|aspx?|jsp|cfm|cgi|pdf|json|zip|csv|docx?|xlsx?)["'`?#]"""
    rb"""|(?:href|src|action)=\\?["']|(?:href|url)\\?["']?\s*:\s*\\?["'`]\w"""
)

_TRANSPARENT = ("parenthesized_expression", "template_substitution", "template_string", "jsx_expression")
_ROUTER_KEYS = frozenset(["to", "routerLink", "redirect", "redirectTo", "route", "pathname"])
_REQUEST_OPTIONS = frozenset(
    ["method", "data", "dataType", "success", "headers", "params", "body", "contentType"]
)
_PACKAGE_KEYS = frozenset(["repository", "bugs", "author", "funding", "contributors", "license", "licenses"])
_LABELS = ("text", "title", "label", "name", "children")
_NAVIGATING_WORDS = frozenset(["go", "goto", "nav", "navigate", "redirect", "open", "visit", "popup", "jump"])
_INSPECTS = re.compile(
    r"(?:starts|ends)With|includes|(?:lastI|i)ndexOf|split|replace(?:All)?|join|match\w*|test|exec|has|search"
    r"|RegExp|require|define|resolve|normalize|log|warn|error|info|debug|assert|\w*Error|[gs]etItem|is[A-Z]\w*"
)
_DEEPEST_CLIMB = 100_000


def literal_references(values: Values) -> Iterator[Reference]:
    """Run this last: a string that another analysis has read is part of a URL, not one more."""
    program = values.program
    climbed: set[int] = set()
    sites = []
    for token in program.nodes_at(ANCHOR):
        if token.type == "property_identifier":
            literal = program.field(program.parent(token), "value")
        else:
            literal = next((node for node in program.ancestors(token, 2) if node.type in STRINGS), None)
        if literal and (site := _whole_expression(values, literal, climbed)):
            sites.append((literal, site))
    read_before = set(values.used)
    # What is built from pieces goes first, so that a constant is seen to be one of the pieces.
    for literal, site in sorted(sites, key=lambda found: found[1].type == "string"):
        if site.type != "string" and literal.id not in read_before:
            yield from _site_references(values, site)
            read_before.update(values.used)
            values.used.clear()
        elif literal.id not in read_before:
            yield from _site_references(values, site)


def _whole_expression(values: Values, node: Node, climbed: set[int]) -> Node | None:
    """The largest expression that builds a string from this one; None if that has been given before."""
    program = values.program
    while node.id not in climbed:
        climbed.add(node.id)
        parent, outer = [*program.ancestors(node, 2), None, None][:2]
        if parent is None:
            return node
        if parent.type in _TRANSPARENT or operator_of(parent) in ("+", "||", "??"):
            node = parent
        elif parent.type == "ternary_expression" and node != program.field(parent, "condition"):
            node = parent
        elif outer and outer.type in CALLS and _builds_string(values, outer, parent):
            node = outer
        elif parent.type == "array" and outer and program.name(outer).endswith("].join"):
            node = program.parent(outer) or outer
        else:
            return node
    return None


def _builds_string(values: Values, call: Node, part: Node) -> bool:
    method = last_name(values.program.callee(call))
    return method == "concat" or (method == "replace" and part.type == "member_expression")


def _site_references(values: Values, site: Node) -> Iterator[Reference]:
    program = values.program
    holder = program.parent(site)
    if holder is None or site in (holder.child_by_field_name("key"), holder.child_by_field_name("index")):
        return
    call = program.parent(holder) if holder.type == "arguments" else None
    if call and program.arguments(call)[:1] == [site] and (requests := list(call_references(values, call))):
        yield from requests
        return
    for text in values.strings(site):
        if "<" in text and not text.lstrip().startswith(("{", "[")):
            yield from _guarded(values, site, fragment_references(text.replace(HOLE, "\ufffd")))
        elif '":' in text and HOLE not in text:
            yield from read_json(text).references
        elif looks_like_url(text) or is_path(text):
            found = _passed(values, site, call, text) if call else _held(values, holder, text)
            if found:
                yield from _guarded(values, site, iter([found._replace(readable=readable_by_name(text))]))


def _guarded(values: Values, site: Node, references: Iterator[Reference]) -> Iterator[Reference]:
    for reference in references:
        yield reference._replace(acts=True) if acts_at(values, site) else reference


def _passed(values: Values, site: Node, call: Node, text: str) -> Reference | None:
    """An argument of a function that is defined elsewhere."""
    program = values.program
    callee, given = program.callee(call), program.arguments(call)
    name = last_name(callee)
    if name == "URL":
        bases = values.strings(given[1]) if len(given) > 1 else [HOLE]
        if program.name(given[-1]) == "import.meta.url" and site == given[0]:
            return Reference(text, "asset", base="file")
        is_here = re.search(r"location(?:\.href|\.origin)?$|baseURI$", program.name(given[-1]))
        return Reference(text, home_only=True) if site == given[0] and (is_here or bases == [text]) else None
    if site != given[0] and given[0].type == "string" and names_url(key := program.key(given[0])):
        return Reference(text) if key in ("href", "src") and looks_like_url(text) else None
    if _INSPECTS.fullmatch(name) or name.upper() in ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "USE"):
        return None
    if not looks_like_url(text) or text.startswith(".") and extension(text) not in PAGE_EXTENSIONS:
        return None
    words = name_words(name)
    if name == "register" and "serviceWorker" in callee:
        return Reference(text, "asset")
    if name == "load" and not extension(text):
        return Reference(text, "api", home_only=True)
    if not _NAVIGATING_WORDS.isdisjoint(words) and not is_api(text):
        return Reference(text, acts=name_acts(name))
    if found := _by_shape(text):
        options = next((argument for argument in given if argument.type == "object"), None)
        methods = methods_in(values, options)
        return found._replace(method=methods[0], acts=name_acts(name)) if methods else None
    return None


def _held(values: Values, holder: Node, text: str) -> Reference | None:
    """The value of a property or variable, an element of a list, or a function's result."""
    program = values.program
    if holder.type in ("binary_expression", "switch_case", "member_expression", "expression_statement"):
        return None
    if holder.type == "array":
        elements = holder.named_children[:3]
        if len(elements) > 1 and program.key(elements[0]) in _ROUTER_KEYS and text.startswith("/"):
            return Reference(text, base="router")
        holder = program.parent(holder) or holder
    label = next(filter(None, map(holder.child_by_field_name, ("key", "name", "left", "property"))), None)
    if holder.type == "jsx_attribute":
        label = holder.named_child(0)
    key = last_name(program.key(label) if label and label.type == "string" else program.name(label))
    if names_prefix(key) or key in ("p", "homepage", "cookie", "$ref", "$id", "id"):
        return None
    owner = program.parent(holder) if holder.type == "pair" else None
    siblings = program.properties(owner) if owner else {}
    caption = next((siblings[name] for name in _LABELS if name in siblings), None)
    title = " ".join(program.key(caption).split())[:200] if caption and caption.type == "string" else ""
    if key in _ROUTER_KEYS or (key == "path" and not {"title", "label", "text", "icon"}.isdisjoint(siblings)):
        is_route = text.startswith("/") and looks_like_url(text)
        return Reference(text, text=title, base="router") if is_route else None
    if not names_url(key) and key != "action":
        return _by_shape(text) if looks_like_url(text) else None
    if owner and ("message" in siblings or _describes_package(values, owner)):
        return None
    if not (looks_like_url(text) or (key in ("href", "url") and text != "/")):
        return None
    if key == "url" and not _REQUEST_OPTIONS.isdisjoint(siblings):
        root = "" if is_absolute(text) or "success" in siblings else client_root(values)
        methods = methods_in(values, owner)
        href = f"{root.rstrip('/')}/{text.lstrip('/')}" if root else text
        return Reference(href, "api", methods[0]) if methods and HOLE not in root else None
    kind = "form" if key == "action" else "api" if is_api(text) or "endpoint" in key.lower() else None
    is_post = kind == "form" and methods_in(values, owner) == ["POST"]
    return Reference(text, kind, "POST" if is_post else "GET", title)  # type: ignore[arg-type]


def _describes_package(values: Values, owner: Node) -> bool:
    """Bundles often hold a library's package.json."""
    program = values.program
    keys = (program.key(holder.child_by_field_name("key")) for holder in program.ancestors(owner, 2))
    return not _PACKAGE_KEYS.isdisjoint(keys)


def _by_shape(text: str) -> Reference | None:
    """With no name to go by, only a string that could be little else is taken."""
    if is_absolute(text):
        return Reference(text, "api" if is_api(text) else None, home_only=True)
    if text.startswith(("#/", "#!/", "/#/")):
        return (
            None
            if re.match(r"#/(?:definitions|components|\$defs|properties|paths)\b", text)
            else Reference(text)
        )
    if (
        text.startswith("/")
        and is_api(text)
        and text.strip("/").count("/")
        and not re.search(r"/v\d+/?$|/$", text)
    ):
        return Reference(text, "api")
    is_page = extension(text) in PAGE_EXTENSIONS and extension(text) != "do"
    is_file = text.startswith("/") and kind_of(f"http://host{text}") != "page" and not readable_by_name(text)
    if is_file or (is_page and not text.startswith("./")):
        return Reference(text)
    return None
