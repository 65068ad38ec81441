"""Strings that reach no known sink, judged by their shape and by the name or call that holds them."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from jslinks.extract.data import read_json
from jslinks.extract.elements import LONGEST_TEXT, fragment_references
from jslinks.extract.references import GuessList, Reference, readable_by_name
from jslinks.extract.script.intent import acts_at, name_acts
from jslinks.extract.script.sinks import METHODS, Sinks
from jslinks.extract.script.syntax import CALLS, STRINGS, last_name, operator_of, padded
from jslinks.extract.shapes import (
    HOLE,
    is_absolute,
    is_api,
    is_file,
    is_page_file,
    is_path,
    is_whole,
    looks_like_url,
    name_words,
    names_prefix,
    names_url,
)
from jslinks.model.urls import extension, resolve

ANCHOR = re.compile(
    rb"""["'`](?:(?:\.{0,2}\\?/|\#!?/)[\w#~%@]|//\w|https?:|wss?:|mailto:|tel:|api/)"""
    rb"""|\}/[\w-]+[/`?]"""
    rb"""|\.(?:s?html?|php|aspx?|jsp|cfm|cgi|pdf|json|zip|csv|docx?|xlsx?)["'`?#]"""
    rb"""|(?:href|src|action)=\\?["']|(?:href|url)\\?["']?\s*:\s*\\?["'`]\w"""
)

_TRANSPARENT = ("parenthesized_expression", "template_substitution", "template_string", "jsx_expression")
_ONLY_EXAMINED = ("binary_expression", "switch_case", "member_expression", "expression_statement")
_NEGATED_OR_GROUPED = ("unary_expression", "parenthesized_expression")
_ROUTER_KEYS = frozenset(["to", "routerLink", "redirect", "redirectTo", "route", "pathname"])
_OTHER_KEYS = frozenset(
    [
        "p",
        "homepage",
        "cookie",
        "$ref",
        "$id",
        "id",
        "token",
        "type",
        "name",
        "scopeName",
        "schemaPath",
        "filename",
        "download",
    ]
)
_REQUEST_OPTIONS = frozenset(["method", "data", "dataType", "success", "headers", "params", "body"])
_PACKAGE_KEYS = frozenset(["repository", "bugs", "author", "funding", "contributors", "license", "licenses"])
_CAPTIONS = ("text", "title", "label", "name", "children")
_MENU_KEYS = frozenset(["title", "label", "text", "icon", "name"])
_NAVIGATING_WORDS = frozenset(["go", "goto", "nav", "navigate", "redirect", "open", "visit", "popup", "jump"])
_JOINING_WORDS = frozenset(["path", "paths", "join", "combine"])
_EXAMINES = re.compile(
    r"(?:starts|ends)With|includes|(?:lastI|i)ndexOf|split|replace(?:All)?|join|match\w*|test|exec|has|search"
    r"|RegExp|require|define|resolve|normalize|log|warn|error|info|debug|assert|\w*Error|[gs]etItem|is[A-Z]\w*|use"
)
# So many choices on other hosts are a library's table, of emoji or flags say.
_LIBRARY_TABLE = 100
_PAGE_WORDS = frozenset(["route", "routes", "page", "pages", "next", "prev", "previous", "canonical", "menu"])
_SET_ATTRIBUTE = ("setAttribute", "attr", "prop")
_RUN_CODE = ("setTimeout", "setInterval", "eval")
_JSON_POINTER = re.compile(r"#/(?:definitions|securityDefinitions|components|\$defs|properties|paths)\b")
_API_CALL = re.compile(r"/.*/(?!v\d+$)[^/]+")


class Literals:
    def __init__(self, sinks: Sinks, read_code: Callable[[str], GuessList]) -> None:
        self._read_code = read_code
        self._sinks = sinks
        self._values = sinks.values
        self._program = sinks.values.program
        # An AngularJS build holds its templates, under names that the server does not know.
        self._caches_templates = b"$templateCache" in self._program.source
        self._climbed: set[int] = set()

    def references(self) -> Iterator[Reference]:
        """Run this last: a string that another analysis has read is part of a URL, not one more."""
        program, used = self._program, self._values.used
        sites = []
        for token in program.nodes_at(ANCHOR):
            if token.type == "property_identifier":
                literal = program.field(program.parent(token), "value")
            else:
                literal = next((node for node in program.ancestors(token, 2) if node.type in STRINGS), None)
            if literal and literal.id not in used and (site := self._whole_expression(literal)):
                sites.append(site)
        # What is built from pieces goes first, so that a constant is seen to be one of the pieces.
        for site in sorted(sites, key=lambda site: site.type == "string"):
            if site.id not in used:
                for found in self._at(site):
                    yield found._replace(
                        acts=found.acts or acts_at(self._values, site),
                        readable=found.readable or readable_by_name(found.href),
                    )

    def _whole_expression(self, node: Node) -> Node | None:
        """The largest expression that builds a string from this one; None if that has been given before."""
        program = self._program
        while node.id not in self._climbed:
            self._climbed.add(node.id)
            parent, outer = padded(program.ancestors(node, 2), 2)
            if parent is None:
                return node
            is_choice = parent.type == "ternary_expression" and node != program.field(parent, "condition")
            if is_choice or parent.type in _TRANSPARENT or operator_of(parent) in ("+", "||", "??"):
                node = parent
            elif outer and outer.type in CALLS and self._builds_string(outer, parent):
                node = outer
            elif parent.type == "array" and outer and program.name(outer).endswith("].join"):
                node = program.parent(outer) or outer
            else:
                return node
        return None

    def _builds_string(self, call: Node, part: Node) -> bool:
        method = last_name(self._program.callee(call))
        return method == "concat" or (method == "replace" and part.type == "member_expression")

    def _at(self, site: Node) -> Iterator[Reference]:
        program = self._program
        holder = program.parent(site)
        if holder is None or site in (program.field(holder, "key"), program.field(holder, "index")):
            return
        call = program.parent(holder) if holder.type == "arguments" else None
        if call and program.arguments(call)[:1] == [site] and (requests := list(self._sinks.called(call))):
            yield from requests
            return
        texts = self._values.strings(site)
        for text in texts:
            if call and site.type == "string" and last_name(program.callee(call)) in _RUN_CODE:
                yield from self._read_code(text).references
            elif "<" in text and not text.lstrip().startswith(("{", "[")) and '":' not in text[:200]:
                for found in fragment_references(text.replace(HOLE, "\ufffd")):
                    yield found._replace(home_only=len(texts) > _LIBRARY_TABLE)
            elif '":' in text and HOLE not in text:
                yield from read_json(text).references
            elif looks_like_url(text) or is_path(text):
                yield from self._passed(site, call, text) if call else self._held(holder, text)

    def _passed(self, site: Node, call: Node, text: str) -> Iterator[Reference]:
        """An argument of a function that is defined elsewhere."""
        program = self._program
        callee, given = program.callee(call), program.arguments(call)[:4]
        name = last_name(callee)
        if name == "URL":
            base = program.name(given[1]) if len(given) > 1 else "location"
            if site == given[0] and base == "import.meta.url":
                yield Reference(text, "asset", base="file")
            elif len(given) > 1 and len(roots := self._absolute(given[1])) == 1:
                paths = filter(is_whole, self._values.strings(given[0]))
                yield from (
                    Reference(url, home_only=True) for path in paths if (url := resolve(path, roots[0]))
                )
            elif site == given[0] and re.search(r"location(?:\.href|\.origin)?$|baseURI$", base):
                yield Reference(text, "api" if is_api(text) else None, home_only=True)
        elif not looks_like_url(text) or _EXAMINES.fullmatch(name) or name.upper() in METHODS:
            return
        elif site != given[0] and (
            self._is_condition(call) or not _JOINING_WORDS.isdisjoint(name_words(name))
        ):
            return  # a helper that compares it with its first argument, or adds it to that
        elif site != given[0] and (name in _SET_ATTRIBUTE or program.key(given[0]) in ("href", "routerLink")):
            if program.key(given[0]) == "routerLink" and text.startswith("/"):
                yield Reference(text, base="router")
            elif names_url(program.key(given[0])):
                yield Reference(text)
        elif callee.endswith("serviceWorker.register"):
            yield Reference(text, "asset")
        elif name == "load" and text.startswith("/") and not extension(text):
            yield Reference(text, "api")
        elif site == given[0] and not _NAVIGATING_WORDS.isdisjoint(name_words(name)) and not is_api(text):
            yield Reference(text, acts=name_acts(name))
        elif found := _by_shape(text):
            options = next((argument for argument in given if argument.type == "object"), None)
            for method in self._sinks.methods_in(options):
                yield found._replace(method=method, acts=name_acts(name))

    def _absolute(self, node: Node) -> list[str]:
        return [text for text in self._values.strings(node) if is_absolute(text) and is_whole(text)]

    def _held(self, holder: Node, text: str) -> Iterator[Reference]:
        """The value of a property or variable, an element of a list, or a function's result."""
        program = self._program
        key = self._name_of(holder)
        if holder.type in _ONLY_EXAMINED or key is None or key in _OTHER_KEYS or names_prefix(key):
            return
        if self._caches_templates and text.endswith(".html") and (key == "templateUrl" or not names_url(key)):
            return
        is_bare = "/" not in text.removeprefix("./")
        if is_bare and (readable_by_name(text) or not names_url(key)) and self._is_default(holder):
            return
        owner = program.parent(holder) if holder.type == "pair" else None
        siblings = program.properties(owner) if owner else {}
        caption = next((siblings[name] for name in _CAPTIONS if name in siblings), None)
        title = " ".join(program.key(caption).split()) if caption and caption.type == "string" else ""
        like = Reference(text, text=title[:LONGEST_TEXT])
        if key in _ROUTER_KEYS or (key == "path" and not siblings.keys().isdisjoint(_MENU_KEYS)):
            if text.startswith("/") and looks_like_url(text):
                yield like._replace(base="page" if extension(text) else "router")
        elif not names_url(key) and key != "action":
            if looks_like_url(text) and (found := _by_shape(text)):
                yield found
            elif (
                text.startswith("/")
                and looks_like_url(text)
                and not extension(text)
                and self._names_page(key, owner)
            ):
                yield like._replace(base="router")
        elif (looks_like_url(text) or (key in ("href", "url") and text != "/")) and not self._is_notice(
            owner
        ):
            yield from self._named(key, like, owner)

    def _named(self, key: str, like: Reference, owner: Node | None) -> Iterator[Reference]:
        siblings = self._program.properties(owner) if owner else {}
        names_method = self._program.key(siblings.get("type")).upper() in METHODS
        if key == "url" and (names_method or not siblings.keys().isdisjoint(_REQUEST_OPTIONS)):
            requests = (Reference(like.href, "api", method) for method in self._sinks.methods_in(owner))
            is_jquery = names_method or "success" in siblings
            yield from requests if is_jquery else self._sinks.through_client(requests, False)
        elif key == "action":
            yield like._replace(kind="form", method=[*self._sinks.methods_in(owner), "POST"][0])
        else:
            yield like._replace(kind="api" if is_api(like.href) or "endpoint" in key.lower() else None)

    def _name_of(self, holder: Node) -> str | None:
        """None within a list that starts with a pattern, as a lexer's rule does: its strings are tokens."""
        program = self._program
        lists = (node for node in (holder, *program.ancestors(holder, 4)) if node.type == "array")
        if any(first.type == "regex" for node in lists for first in program.parts(node)[:1]):
            return None
        if holder.type == "array":
            first = holder.named_child(0)
            if first and first.type == "string" and program.key(first) in _ROUTER_KEYS:
                return program.key(first)  # Angular compiles attributes to such lists
            holder = program.parent(holder) or holder
        if holder.type == "jsx_attribute":
            return program.text(holder.named_child(0))
        label = next(filter(None, map(holder.child_by_field_name, ("key", "name", "left", "property"))), None)
        return program.key(label) if label and label.type == "string" else last_name(program.name(label))

    def _names_page(self, key: str, owner: Node | None) -> bool:
        """As in `loginPage = "/login"` and `ROUTES = {about: "/about"}`."""
        holder = self._program.parent(owner) if owner else None
        names = (key, self._name_of(holder) if holder else None)
        return any(not _PAGE_WORDS.isdisjoint(name_words(name)[-1:]) for name in names if name)

    def _is_condition(self, call: Node) -> bool:
        node = call
        for holder in self._program.ancestors(call, 6):
            operator = operator_of(holder)
            is_tested = node == holder.child_by_field_name("left" if operator == "&&" else "condition")
            if is_tested or not (operator in ("&&", "||") or holder.type in _NEGATED_OR_GROUPED):
                return is_tested
            node = holder
        return False

    def _is_default(self, holder: Node) -> bool:
        """As in `{name = "a.html"}` and `o.name || (o.name = "a.html")`: a library's option, seldom used."""
        outer = [*self._program.ancestors(holder, 2)]
        is_fallback = holder.type == "assignment_expression" and operator_of(outer[-1]) in ("||", "??")
        return is_fallback or holder.type.endswith("assignment_pattern")

    def _is_notice(self, owner: Node | None) -> bool:
        """Bundles hold their libraries' package.json, and errors that point to their manuals."""
        if owner is None:
            return False
        program = self._program
        keys = {program.key(holder.child_by_field_name("key")) for holder in program.ancestors(owner, 2)}
        return "message" in program.properties(owner) or not keys.isdisjoint(_PACKAGE_KEYS)


def _by_shape(text: str) -> Reference | None:
    """With no name to go by, only a string that could be little else is taken."""
    if is_absolute(text):
        return Reference(text, "api" if is_api(text) else None, home_only=True)
    if text.startswith(("#/", "#!/", "/#/")):
        return None if _JSON_POINTER.match(text) else Reference(text)
    if is_api(text):
        return Reference(text, "api") if _API_CALL.fullmatch(text) else None
    is_rooted_file = text.startswith("/") and is_file(text[1:]) and not readable_by_name(text)
    if text.startswith("/__"):
        return None  # a framework's own suffix or endpoint
    return Reference(text) if is_rooted_file or (is_page_file(text) and not text.startswith("./")) else None
