"""The calls and assignments that navigate or request, and the URLs that flow into them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from jslinks.extract.references import Reference, readable_by_name
from jslinks.extract.script.intent import acts_at
from jslinks.extract.script.syntax import CALLS, FUNCTIONS, last_name, padded
from jslinks.extract.script.values import Values
from jslinks.extract.shapes import HOLE, is_absolute, is_api, is_file, is_path, is_whole, looks_like_url

# Each alternative starts with a plain character, which lets the search skip ahead.
ANCHOR = re.compile(
    rb"fetch\s*\(|open\s*\(|sendBeacon\(|Worker\(|WebSocket\(|EventSource\(|Request\(|pushState\s*\("
    rb"|replaceState\s*\(|navigate(?:ByUrl|To)?\s*\(|ajax\s*\(|getJSON\s*\(|getScript\s*\("
    rb"|importScripts\s*\(|axios\(|location\s*=(?![=>])|\.(?<=location\)\.)(attr|prop)\("
    rb"|\.(href|hash|pathname|search|src|action)\s*=(?![=>])"
    rb"|\.(?:(?<=location\.)|(?<=outer\.)|(?<=istory\.))(assign|replace|push)\s*\("
    rb"|\.(?:(?<=\$\.)|(?<=jQuery\.)|(?<=axios\.)|(?<=http\.))(get|post|put|patch|delete)\s*\("
)

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

_GLOBAL = r"(?:(?:window|self|top|parent|opener|globalThis|document|contentWindow)\.)*"
_LOCATION = re.compile(
    rf"{_GLOBAL}location|.*(?:[wW]indow|document|top|parent|\])\.location|.*\blocation\.href"
)
_LOCATION_PARTS = {"location.pathname": "/", "location.search": "?", "location.hash": "#"}
_NAVIGATES = re.compile(
    rf"{_GLOBAL}open|.*\b(?:window\.open|location\.(?:assign|replace)|navigation\.navigate)"
)
_ROUTES = re.compile(r"(?:.*\.)?(?:navigate(?:ByUrl|To)?|\$?(?:\w*[rR]outer|history)\.(?:push|replace))")
_KNOWN_CLIENT = re.compile(r"(?:^|\.)(?:\$|jQuery|\$?axios|\$?http)\.\w+$")
_NOT_CLIENT = re.compile(
    r"(?:^|\.)(?:app|router|server|routes?|\w*(?:[mM]ap|[cC]ache|[cC]ookies?|[sS]tore))\.\w+$"
)
_CLIENT_ROOT = re.compile(rb"baseURL\s*[:=](?!=)")
_PART_OF_BUILD = re.compile(rb"""webpackChunk|webpackJsonp|from\s*["']""")
# A compiler's loader puts a folder before the name of its binary.
_LOCATED_AT_RUN_TIME = re.compile(r"[\w.-]+\.wasm")
_HAND_WRITTEN_SIZE = 20_000
_PAGE, _REQUEST = Reference(""), Reference("", "api")
_SCRIPT = Reference("", "asset", readable="script")
_METHOD_FIRST = ("open", "ajax", "Request")
_FIRST_ARGUMENT = {
    **dict.fromkeys(["fetch", "Request", "axios", "ajax", "getJSON", "EventSource", "WebSocket"], _REQUEST),
    **dict.fromkeys(["Worker", "SharedWorker", "getScript"], _SCRIPT),
    "importScripts": _SCRIPT._replace(base="file"),
    "sendBeacon": _REQUEST,
}


class Sinks:
    def __init__(self, values: Values) -> None:
        self.values = values
        self._program = values.program

    def references(self) -> Iterator[Reference]:
        for token in self._program.nodes_at(ANCHOR):
            holder, outer = padded(self._program.ancestors(token, 2), 2)
            site = outer if holder and holder.type == "member_expression" else holder
            if not (site and token.type.endswith("identifier")):
                continue
            if site.type in CALLS:
                yield from self.called(site)
            elif site.type == "assignment_expression":
                yield from self._assigned(site)

    def called(self, call: Node) -> Iterator[Reference]:
        program, values = self._program, self.values
        callee = program.callee(call)
        name = last_name(callee)
        first, second, third = padded(program.arguments(call), 3)
        if name in _METHOD_FIRST and (methods := self._known_methods(first)):
            found = self._flowing(second, _REQUEST, methods)
            yield from found if name == "open" else self.through_client(found, is_known=False)
        elif _NAVIGATES.fullmatch(callee):
            yield from self._flowing(first, _PAGE, is_sure=self._is_global(program.field(call, "function")))
        elif callee.endswith(("location).attr", "location).prop")) and program.key(first) == "href":
            yield from self._flowing(second, _PAGE)
        elif name in ("pushState", "replaceState"):
            yield from self._flowing(third, _PAGE)
        elif _ROUTES.fullmatch(callee):
            yield from self._routed(first)
        elif name in _FIRST_ARGUMENT:
            url = values.option(first, "url")
            methods = ["POST"] if name == "sendBeacon" else self.methods_in(first if url else second)
            # Libraries make a `Request` of any word to test the browser.
            is_sure = self._is_browsers_fetch(call) if name == "fetch" else name != "Request"
            found = self._flowing(url or first, _FIRST_ARGUMENT[name], methods, is_sure)
            yield from self.through_client(found, is_known=True) if name == "axios" else found
        elif name.upper() in METHODS and callee != name and not _NOT_CLIENT.search(callee):
            is_known = bool(_KNOWN_CLIENT.search(callee)) and not self._has_other_dollar(call)
            found = self._flowing(first, _REQUEST, [name.upper()], is_known)
            yield from found if callee.startswith(("$.", "jQuery.")) else self.through_client(found, is_known)

    def methods_in(self, options: Node | None) -> list[str]:
        """None if the options name a method that cannot be told: GET would be a wrong report."""
        method = self.values.option(options, "method")
        return self._known_methods(method or self.values.option(options, "type")) or (
            [] if method else ["GET"]
        )

    def through_client(self, requests: Iterator[Reference], is_known: bool) -> Iterator[Reference]:
        """An application's own HTTP client often puts a root before each path, perhaps in another file."""
        for request in requests:
            href, root = request.href, self._client_root
            is_complete = is_known or self._stands_alone or is_api(href) or is_file(href.lstrip("/"))
            if is_absolute(href) or (is_complete and not root):
                yield request
            elif root and HOLE not in root:
                yield request._replace(href=f"{root.rstrip('/')}/{href.lstrip('/')}")

    @cached_property
    def _stands_alone(self) -> bool:
        source = self._program.source
        return len(source) < _HAND_WRITTEN_SIZE and not _PART_OF_BUILD.search(source)

    @cached_property
    def _client_root(self) -> str:
        """The script's `baseURL`: empty if it sets none, HOLE if that is not one known string."""
        program, roots = self._program, set()
        for token in program.nodes_at(_CLIENT_ROOT):
            holder, outer, _, call = padded(program.ancestors(token, 4), 4)
            if call and call.type in CALLS and last_name(program.callee(call)) == "create":
                roots.update(self.values.strings(program.field(holder, "value") or token))
            elif program.name(holder).endswith("defaults.baseURL"):
                roots.update(self.values.strings(program.field(outer, "right")))
        return HOLE if len(roots) > 1 else next(iter(roots), "")

    def _assigned(self, assignment: Node) -> Iterator[Reference]:
        left, value = self._program.field(assignment, "left"), self._program.field(assignment, "right")
        target = self._program.name(left)
        if _LOCATION.fullmatch(target):
            yield from self._flowing(value, _PAGE, is_sure=self._is_global(left))
        elif prefix := _LOCATION_PARTS.get(".".join(target.split(".")[-2:])):
            yield from self._flowing(value, _PAGE, prefix=prefix)
        elif target.endswith((".href", ".src")):
            yield from self._flowing(value, _PAGE, is_sure=False)
        elif target.endswith(".action"):
            yield from self._flowing(value, Reference("", "form"), is_sure=False)

    def _is_global(self, name: Node | None) -> bool:
        """A script may have an `open` or a `location` of its own."""
        return not (name and name.type == "identifier" and self.values.scopes.binding(name))

    def _is_browsers_fetch(self, call: Node) -> bool:
        """It is often passed around under its own name, but a function declared with that name is another."""
        function = self._program.field(call, "function")
        binding = self.values.scopes.binding(function) if function and function.type == "identifier" else None
        is_declared = binding and binding.value and binding.value.type in FUNCTIONS
        return not is_declared and bool(re.fullmatch(_GLOBAL + "fetch", self._program.callee(call)))

    def _has_other_dollar(self, call: Node) -> bool:
        """A minifier gives the name `$` to any variable."""
        program = self._program
        owner = program.field(program.field(call, "function"), "object")
        binding = self.values.scopes.binding(owner) if owner and program.text(owner) == "$" else None
        return bool(binding and binding.value and "jquery" not in program.text(binding.value).lower())

    def _routed(self, target: Node | None) -> Iterator[Reference]:
        """Routers take a path, `{path}` or a list of segments. A relative one depends on the route."""
        values = self.values
        paths = values.strings(values.option(target, "path", "pathname", "to") or target)
        for commands in values.literals(target, "array"):
            segments = map(values.strings, self._program.parts(commands))
            paths.append("/".join(texts[0] if len(texts) == 1 else HOLE for texts in segments))
        for path in paths:
            if target and path.startswith("/") and is_whole(path):
                yield Reference("/" + path.lstrip("/"), base="router", acts=acts_at(values, target))

    def _flowing(
        self,
        node: Node | None,
        like: Reference,
        methods: Sequence[str] = ("GET",),
        is_sure: bool = True,
        prefix: str = "",
    ) -> Iterator[Reference]:
        """Where the sink is sure, any finished string is a URL; elsewhere it must look like one."""
        for text in self.values.strings(node):
            href = prefix + text.strip().removeprefix(prefix)
            is_url = (
                looks_like_url(href) or (is_path(href) and "?" in href) or (is_sure and _is_plausible(href))
            )
            if node and is_url and not _LOCATED_AT_RUN_TIME.fullmatch(href):
                readable = like.readable or (readable_by_name(href) if like.kind is None else None)
                acts = acts_at(self.values, node)
                for method in methods:
                    yield like._replace(href=href, method=method, readable=readable, acts=acts)

    def _known_methods(self, node: Node | None) -> list[str]:
        return [text.upper() for text in self.values.strings(node) if text.upper() in METHODS]


def _is_plausible(href: str) -> bool:
    return is_whole(href) and not re.match(r"#|[\w+.-]+:|//|\d+$|[.?]+$|_(?:blank|self|top)$", href)
