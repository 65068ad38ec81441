"""The calls and assignments that navigate or request, and the URLs that flow into them."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from jslinks.extract.references import Reference, readable_by_name
from jslinks.extract.script.syntax import CALLS, FUNCTIONS, last_name
from jslinks.extract.script.values import Values
from jslinks.extract.shapes import HOLE, is_absolute, is_path, is_whole, looks_like_url, name_words
from jslinks.policy.unsafe import label_acts

# Each alternative starts with a plain character, which lets the search skip ahead.
ANCHOR = re.compile(
    rb"fetch\s*\(|open\s*\(|sendBeacon\(|Worker\(|WebSocket\(|EventSource\(|Request\(|pushState\s*\("
    rb"|replaceState\s*\(|navigate(?:ByUrl|To)?\s*\(|ajax\s*\(|getJSON\s*\(|getScript\s*\("
    rb"|importScripts\s*\(|axios\(|location\s*=(?![=>])"
    rb"|\.(href|hash|pathname|search|src|action)\s*=(?![=>])"
    rb"|\.(?:(?<=location\.)|(?<=outer\.)|(?<=istory\.))(assign|replace|push)\s*\("
    rb"|\.(?:(?<=\$\.)|(?<=jQuery\.)|(?<=axios\.)|(?<=http\.))(get|post|put|patch|delete)\s*\("
)

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_GLOBAL = r"(?:(?:window|self|top|parent|opener|globalThis|document|contentWindow)\.)*"
_LOCATION = re.compile(
    rf"{_GLOBAL}location|.*(?:[wW]indow|document|top|parent|\])\.location|.*\blocation\.href"
)
_NAVIGATES = re.compile(
    rf"{_GLOBAL}open|.*\b(?:window\.open|location\.(?:assign|replace)|navigation\.navigate)"
)
_ROUTES = re.compile(r"(?:.*\.)?(?:navigate(?:ByUrl|To)?|\$?(?:\w*[rR]outer|history)\.(?:push|replace))")
_NOT_CLIENT = re.compile(
    r"(?:^|\.)(?:app|router|server|routes?|\w*(?:[mM]ap|[cC]ache|[cC]ookies?|[sS]tore))\.\w+$"
)
_FIRST_ARGUMENT = {
    "fetch": Reference("", "api"),
    "Request": Reference("", "api"),
    "axios": Reference("", "api"),
    "ajax": Reference("", "api"),
    "getJSON": Reference("", "api"),
    "EventSource": Reference("", "api"),
    "WebSocket": Reference("", "api"),
    "sendBeacon": Reference("", "api", "POST"),
    "Worker": Reference("", "asset", readable="script"),
    "SharedWorker": Reference("", "asset", readable="script"),
    "getScript": Reference("", "asset", readable="script"),
    "importScripts": Reference("", "asset", readable="script", base="file"),
}
_SMALL_SCRIPT = 2_000


def sink_references(values: Values) -> Iterator[Reference]:
    program = values.program
    for token in program.nodes_at(ANCHOR):
        if not token.type.endswith("identifier"):
            continue
        site = program.parent(token)
        if site and site.type == "member_expression":
            site = program.parent(site)
        if site and site.type in CALLS:
            yield from call_references(values, site)
        elif site and site.type == "assignment_expression":
            yield from _assigned(values, site)


def call_references(values: Values, call: Node) -> Iterator[Reference]:
    program = values.program
    callee, given = program.callee(call), program.arguments(call)
    name = last_name(callee)
    first, second, third = [*given, None, None, None][:3]
    if name == "open" and (methods := _known_methods(values, first)):
        yield from _flowing(values, second, Reference("", "api"), methods)
    elif _NAVIGATES.fullmatch(callee):
        is_own_function = callee == "open" and values.scopes.binding(program.field(call, "function") or call)
        yield from _flowing(values, first, Reference(""), is_sure=not is_own_function)
    elif name in ("pushState", "replaceState"):
        yield from _flowing(values, third, Reference(""))
    elif _ROUTES.fullmatch(callee):
        yield from _routed(values, first)
    elif name in _FIRST_ARGUMENT:
        options = first if (url := values.option(first, "url")) else second
        is_sure = name != "fetch" or bool(re.fullmatch(_GLOBAL + "fetch", callee))
        methods = methods_in(values, options) if name != "sendBeacon" else ["POST"]
        yield from _flowing(values, url or first, _FIRST_ARGUMENT[name], methods, is_sure)
    elif name.upper() in _METHODS and callee != name and not _NOT_CLIENT.search(callee):
        is_sure = bool(re.search(r"(?:\$|jQuery|axios|http)\.\w+$", callee))
        root = "" if callee.startswith(("$.", "jQuery.")) else client_root(values)
        for reference in _flowing(values, first, Reference("", "api", name.upper()), is_sure=is_sure):
            if is_absolute(reference.href) or not root:
                yield reference
            elif HOLE not in root:
                yield reference._replace(href=f"{root.rstrip('/')}/{reference.href.lstrip('/')}")


def methods_in(values: Values, options: Node | None) -> list[str]:
    """A request whose method cannot be told gives none: it would be reported as what it may not be."""
    method = values.option(options, "method") or values.option(options, "type")
    if method is None:
        return ["GET"]
    return _known_methods(values, method) or ([] if values.option(options, "method") else ["GET"])


def client_root(values: Values) -> str:
    """What the script's HTTP client puts before its paths: HOLE if that is not one known string."""
    if "client_root" not in values.notes:
        program, roots = values.program, set()
        for token in program.nodes_at(re.compile(rb"baseURL\s*[:=](?!=)")):
            holder, outer, _, call = [*program.ancestors(token, 4), None, None, None, None][:4]
            if call and call.type in CALLS and last_name(program.callee(call)) == "create":
                roots.update(values.strings(program.field(holder, "value")))
            elif program.name(holder).endswith("defaults.baseURL"):
                roots.update(values.strings(program.field(outer, "right")))
        values.notes["client_root"] = HOLE if len(roots) > 1 else next(iter(roots), "")
    return values.notes["client_root"]


def acts_at(values: Values, node: Node) -> bool:
    """The code around a URL asks for confirmation, or is a function with a name such as `deleteAccount`."""
    program = values.program
    functions = [scope for scope in values.scopes.around(node) if scope.type in FUNCTIONS]
    region = functions[0] if functions else program.root
    # The URL may be in the callback of a dialog, or of a request that follows one.
    for inner, outer in zip(functions[:3], [*functions[1:], program.root], strict=False):
        holders = [holder.type for holder in program.ancestors(inner, 3)]
        if "arguments" not in holders or outer.end_byte - outer.start_byte > _SMALL_SCRIPT:
            break
        region = outer
    start, end = region.start_byte, region.end_byte
    if not functions:
        start, end = node.start_byte - _SMALL_SCRIPT, node.end_byte
    if bisect_left(program.confirmations, start) < bisect_left(program.confirmations, end):
        return True
    return bool(functions) and name_acts(program.name(values.name_of(functions[0])))


def name_acts(function_name: str) -> bool:
    words = [word for word in name_words(last_name(function_name)) if word not in ("on", "handle", "do")]
    return "confirm" in words or label_acts(" ".join(words))


def _assigned(values: Values, assignment: Node) -> Iterator[Reference]:
    program = values.program
    left, value = program.field(assignment, "left"), program.field(assignment, "right")
    target = program.name(left)
    if _LOCATION.fullmatch(target):
        is_variable = left is not None and left.type == "identifier" and values.scopes.binding(left)
        yield from _flowing(values, value, Reference(""), is_sure=not is_variable)
    elif target.endswith("location.pathname"):
        yield from _flowing(values, value, Reference(""), prefix="/")
    elif target.endswith("location.search"):
        yield from _flowing(values, value, Reference(""), prefix="?")
    elif target.endswith("location.hash"):
        yield from _flowing(values, value, Reference(""), prefix="#")
    elif target.endswith((".href", ".src")):
        yield from _flowing(values, value, Reference(""), is_sure=False)
    elif target.endswith(".action"):
        yield from _flowing(values, value, Reference("", "form"), is_sure=False)


def _routed(values: Values, target: Node | None) -> Iterator[Reference]:
    """Routers take a path, `{path}` or a list of segments. A relative one depends on the current route."""
    paths = values.strings(values.option(target, "path", "pathname", "to") or target)
    for commands in values.literals(target, "array"):
        segments = [values.strings(segment) for segment in values.program.parts(commands)]
        paths.append("/".join(texts[0] if len(texts) == 1 else HOLE for texts in segments).replace("//", "/"))
    for path in paths:
        if target and path.startswith("/") and is_whole(path):
            yield Reference(path, base="router", acts=acts_at(values, target))


def _flowing(
    values: Values,
    node: Node | None,
    like: Reference,
    methods: list[str] | None = None,
    is_sure: bool = True,
    prefix: str = "",
) -> Iterator[Reference]:
    """Where the sink is sure, any finished string is a URL; elsewhere it must look like one."""
    if node is None:
        return
    for text in values.strings(node):
        href = prefix + text.strip().removeprefix(prefix)
        if not (looks_like_url(href) or (is_path(href) and "?" in href) or (is_sure and _is_plausible(href))):
            continue
        readable = like.readable or (readable_by_name(href) if like.kind is None else None)
        acts = acts_at(values, node)
        for method in [like.method] if methods is None else methods:
            yield like._replace(href=href, method=method, readable=readable, acts=acts)


def _is_plausible(href: str) -> bool:
    return is_whole(href) and not re.match(r"#|[\w+.-]+:|//|\d+$|[.?]+$|_(?:blank|self|top)$", href)


def _known_methods(values: Values, node: Node | None) -> list[str]:
    return [text.upper() for text in values.strings(node) if text.upper() in _METHODS]
