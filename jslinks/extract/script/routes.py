"""Route tables: React Router, Vue Router, Angular, Ember and their like, and frameworks' manifests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from jslinks.extract.references import Reference
from jslinks.extract.script.syntax import CALLS, FUNCTIONS, STRINGS, last_name, padded
from jslinks.extract.script.values import Values
from jslinks.extract.shapes import HOLE, is_whole
from jslinks.model.urls import extension

ANCHOR = re.compile(
    rb"""path["']?\s*[:=](?![=>])|when\s*\(\s*["']/|sortedPages|__SSG_MANIFEST|["']/["']\s*:"""
    rb"""|route(?<=this\.route)\(["']"""
)

_ROUTE_KEYS = frozenset(
    """component components Component element render lazy loader children loadChildren loadComponent
    redirect redirectTo exact strict templateUrl getParentRoute parentId beforeEnter canActivate""".split()  # noqa: SIM905
)
_OPTIONAL_TAIL = re.compile(r"(?:/:\w+(?:\([^/]*\))?[?*])+$|(?<=.)/\*$")
_AFTER_PARAMETER = re.compile(r"/:\w+/([\w-]+)")
_FRAMEWORK_PAGE = re.compile(r"/(?:_app|_error|_document|_not-found|404|500)$")
_STARTS_ROUTER = re.compile(
    rb"\.forRoot\(|provideRouter\(|create(?:Browser|Hash)Router\b|createRoot\b|\.mount\("
)
_DEEPEST_ROUTE = 20


class Routes(NamedTuple):
    references: list[Reference]
    inner_sections: set[str]
    """The names that the table has only below a parameter, as `logs` in `/apps/:id/logs`."""


def read_routes(values: Values) -> Routes:
    program = values.program
    found: list[Reference] = []
    routes: list[Node] = []
    maps: dict[int, Node] = {}
    for token in program.nodes_at(ANCHOR):
        word = program.text(token)
        holders = list(program.ancestors(token, 3))
        owner = next((node for node in holders if node.type == "object" or "_element" in node.type), None)
        if word == "path" and owner and _is_route(values, owner):
            routes.append(owner)
        elif word == "when" and len(holders) > 1 and holders[1].type in CALLS:
            path, options = padded(program.arguments(holders[1]), 2)
            if values.option(options, "templateUrl", "template", "controller", "redirectTo"):
                found += _paths(values.strings(path))
        elif word == "route" and len(holders) > 1:
            found += _paths([_ember_path(values, holders[1])])
        elif word in ("sortedPages", "__SSG_MANIFEST") and len(holders) > 1:
            listed = program.field(holders[0], "value") or program.field(holders[1], "right")
            for array in values.literals(listed, "array"):
                found += _paths(
                    [text for page in program.parts(array) for text in values.strings(page)], True
                )
        elif word in ("'", '"') and owner:
            maps[owner.id] = owner
    for owner in maps.values():
        found += _keyed_by_path(values, owner)
    paths = _Table(values, routes).paths()
    inner = {name for path in paths for name in _AFTER_PARAMETER.findall(path)}
    outer = {path.split("/")[1] for path in paths if path.startswith("/")}
    return Routes([*found, *_paths(paths)], inner - outer)


def _attributes(values: Values, route: Node) -> dict[str, Node]:
    """The properties of a route's object, or the attributes of its JSX element."""
    program = values.program
    if route.type == "object":
        return program.properties(route)
    given = (program.parts(part) for part in program.parts(route) if part.type == "jsx_attribute")
    return {program.text(parts[0]): parts[-1] for parts in given if parts}


def _is_route(values: Values, owner: Node) -> bool:
    program, given = values.program, _attributes(values, owner)
    if "path" not in given or not given.keys().isdisjoint({"type", "size", "isDirectory", "method"}):
        return False
    if "loader" in given and given["loader"].type in STRINGS:  # an option, where a route's is a function
        return False
    if not given.keys().isdisjoint(_ROUTE_KEYS):
        return True
    # createElement(Route, {path}, ...children)
    call = [*program.ancestors(owner, 2)][-1]
    if call.type not in CALLS or last_name(program.callee(call)) != "createElement":
        return False
    # On an element with no children, a list of paths is more likely a path into data than routes.
    return given["path"].type != "array" or len(program.arguments(call)) > 2


def _keyed_by_path(values: Values, owner: Node) -> Iterator[Reference]:
    """A map from paths to pages, as SvelteKit, Next and many small routers have."""
    given = values.program.properties(owner)
    paths = [key for key in given if key.startswith("/")]
    kinds = {given[path].type for path in paths}
    if (
        len(paths) > 1
        and len(paths) >= len(given) - 3
        and not kinds & {"string", "number", "unary_expression"}
    ):
        yield from _paths(
            [re.sub(r"/\([^/]*\)|/\[\[[^/]*\]\]", "", path) or "/" for path in paths], "array" in kinds
        )


def _ember_path(values: Values, call: Node) -> str:
    """`this.route(name, {path}, children)`, within the calls for its parents and for the router's map."""
    program, path = values.program, ""
    for node in (call, *program.ancestors(call, 5 * _DEEPEST_ROUTE)):
        callee = program.callee(node) if node.type in CALLS else ""
        if callee == "this.route":
            name, options = padded(program.arguments(node), 2)
            own = values.strings(values.option(options, "path") or name)
            path = _joined("/" + (own[0].strip("/") if len(own) == 1 else HOLE), path)
        elif callee:
            return path if last_name(callee) == "map" else HOLE
    return HOLE


def _paths(paths: list[str], is_built: bool = False) -> Iterator[Reference]:
    for path in paths:
        path = _OPTIONAL_TAIL.sub("", path) or "/"
        is_plain = (
            is_whole(path) and not re.search(r"[\s:?()[\]$]|//", path) and not _FRAMEWORK_PAGE.match(path)
        )
        if path.startswith("/") and is_plain and extension(path) in ("", "html", "htm"):
            yield Reference(path, "page", base="app" if is_built else "router")


class _Table:
    """Joins each route's path to those of its parents."""

    def __init__(self, values: Values, routes: list[Node]) -> None:
        self._values = values
        self._program = values.program
        self._routes = list(dict.fromkeys(routes))
        self._parents: dict[int, Node] = {}
        self._by_id = {name: route for route in self._routes for name in self._strings(route, "id")}
        for route in self._routes:
            self._adopt(route)
        self._has_splat = any(
            re.search(r"\w/\*$", path) for r in self._routes for path in self._strings(r, "path")
        )
        self._catches_all = any(self._strings(route, "path") == ["**"] for route in self._routes)
        self._starts_router = bool(self._routes and _STARTS_ROUTER.search(self._program.source))
        self._rooted = {
            self._component(route)
            for route in self._routes
            if route.id not in self._parents and "".join(self._strings(route, "path")).startswith("/")
        }

    def paths(self) -> list[str]:
        return [
            path
            for route in self._routes
            for path in self._full_paths(route, _DEEPEST_ROUTE) + self._strings(route, "alias")
        ]

    def _strings(self, route: Node, name: str) -> list[str]:
        node = _attributes(self._values, route).get(name)
        arrays = self._values.literals(node, "array")
        nodes = self._program.parts(arrays[0]) if arrays else [node] if node else []
        return [text for each in nodes for text in self._values.strings(each)]

    def _adopt(self, parent: Node) -> None:
        """Finds the routes directly under one, through lists, variables, elements and pathless layouts."""
        pending, seen = self._children(parent), set()
        while pending:
            node = pending.pop()
            if node.id in seen:
                continue
            seen.add(node.id)
            if node.type in ("object", "jsx_opening_element", "jsx_self_closing_element"):
                if "path" not in _attributes(self._values, node):
                    pending += self._children(node)
                elif node != parent:
                    self._parents.setdefault(node.id, parent)
            elif node.type == "jsx_element":
                pending += self._program.parts(node)[:1]
            elif element := self._element_named(node):
                pending.append(element)
            elif node.type in ("identifier", "member_expression"):
                pending += [
                    v for v in self._values.of(node) if isinstance(v, Node) and v.type not in FUNCTIONS
                ]
            elif (
                node.type in CALLS
                and (props := self._program.arguments(node)[1:2])
                and props[0].type == "object"
            ):
                pending += props
            else:
                pending += self._program.parts(node)

    def _element_named(self, node: Node) -> Node | None:
        """The element that a variable holds, as written or as compiled to a call."""
        binding = self._values.scopes.binding(node) if node.type == "identifier" else None
        value = binding.value if binding and binding.role == "value" and not binding.pattern else None
        return value if value and (value.type in CALLS or value.type.startswith("jsx_")) else None

    def _children(self, route: Node) -> list[Node]:
        program, given = self._program, _attributes(self._values, route)
        holder = program.parent(route)
        siblings = program.parts(holder) if holder and holder.type in ("arguments", "jsx_element") else []
        following = siblings[siblings.index(route) + 1 :] if route in siblings else []
        return [*following, *(given[name] for name in ("children", "routes") if name in given)]

    def _parent(self, route: Node) -> Node | None:
        for name in self._strings(route, "parentId"):
            return self._by_id.get(name)
        getter = _attributes(self._values, route).get("getParentRoute")
        if getter and (body := self._program.field(getter, "body")) and body.type == "identifier":
            binding = self._values.scopes.binding(body)
            call = binding.value if binding else None
            options = self._program.arguments(call)[:1] if call and call.type in CALLS else []
            return options[0] if options and options[0].type == "object" else None
        return self._parents.get(route.id)

    def _full_paths(self, route: Node, depth: int) -> list[str]:
        own, parent = self._strings(route, "path") or [""], self._parent(route)
        is_always_relative = "getParentRoute" in _attributes(self._values, route)
        if parent and depth:
            stems = self._full_paths(parent, depth - 1)[:8]
        else:
            stems = ["/" if is_always_relative or self._is_top(route) else HOLE]
        return [
            path if path.startswith("/") and not is_always_relative else _joined(stem, path)
            for path in own
            for stem in stems
        ]

    def _is_top(self, route: Node) -> bool:
        """A relative path with no parent here may belong under one in another file or component."""
        if "parentId" in _attributes(self._values, route):
            return True
        call = next((node for node in self._program.ancestors(route, 3) if node.type in CALLS), None)
        if call and last_name(self._program.callee(call)) == "forChild":
            return False
        is_apart = bool(self._rooted) and self._component(route) not in self._rooted
        return self._catches_all or (self._starts_router and not self._has_splat and not is_apart)

    def _component(self, route: Node) -> Node | None:
        return next((scope for scope in self._values.scopes.around(route) if scope.type in FUNCTIONS), None)


def _joined(stem: str, path: str) -> str:
    return f"{stem.removesuffix('*').rstrip('/')}/{path.lstrip('/')}" if path.strip("/") else stem
