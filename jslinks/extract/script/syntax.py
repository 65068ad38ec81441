"""A parsed script, and the few questions about its nodes that every analysis asks."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby, islice, repeat

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Point

from jslinks.extract.script.strings import number

FUNCTIONS = frozenset(
    [
        "arrow_function",
        "function_expression",
        "function_declaration",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    ]
)
STRINGS = ("string", "template_string")
CALLS = ("call_expression", "new_expression")

_LANGUAGE = Language(tree_sitter_javascript.language())
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{(0*[\da-fA-F]{1,5})\}|\r?\n|(.))")
_CONTROL_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_LONGEST_NAME = 120
_SHORT_FUNCTION = 1000
_CHUNK = 4096
_MOST_REREADS = 50


class Program:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.root = _parse(source)
        # The parser finds a node's parent by descending from the root, which deep trees make quadratic.
        self._parents: dict[int, Node] = {}
        self._parts: dict[int, list[Node]] = {}
        self._properties: dict[int, dict[str, Node]] = {}

    def nodes_at(self, pattern: re.Pattern[bytes]) -> Iterator[Node]:
        """Each token that holds a match, or its group: searching text is far quicker than walking a tree."""
        offsets = [match.start(match.lastindex or 0) for match in pattern.finditer(self.source)]
        return (token for token, _ in groupby(self.tokens_at(offsets)))

    def tokens_at(self, offsets: list[int]) -> Iterator[Node]:
        path = [self.root]
        for offset in offsets:
            while len(path) > 1 and not path[-1].start_byte <= offset < path[-1].end_byte:
                path.pop()
            if token := path[-1].descendant_for_byte_range(offset, offset + 1):
                path += self._descend(path[-1], token)
                yield token

    def parent(self, node: Node) -> Node | None:
        if node.id not in self._parents:
            self._descend(self.root, node)
        return self._parents.get(node.id)

    def ancestors(self, node: Node, most: int) -> Iterator[Node]:
        for _ in range(most):
            if not (parent := self.parent(node)):
                return
            yield (node := parent)

    def _descend(self, node: Node, target: Node) -> list[Node]:
        path = []
        while node.id != target.id and (child := node.child_with_descendant(target)):
            self._parents[child.id] = node
            path.append(node := child)
        return path

    def parts(self, node: Node | None) -> list[Node]:
        """The named children of a node, less its comments."""
        if node is None:
            return []
        if node.id not in self._parts:
            self._parts[node.id] = [child for child in node.named_children if child.type != "comment"]
            self._parents.update((child.id, node) for child in self._parts[node.id])
        return self._parts[node.id]

    def field(self, node: Node | None, name: str) -> Node | None:
        child = node.child_by_field_name(name) if node else None
        if node and child:
            self._parents[child.id] = node
        return child

    def arguments(self, call: Node) -> list[Node]:
        return self.parts(self.field(call, "arguments"))

    def parameters(self, function: Node) -> list[Node]:
        """The name or pattern of each, without its default."""
        single = self.field(function, "parameter")
        written = [single] if single else self.parts(self.field(function, "parameters"))
        return [self.field(parameter, "left") or parameter for parameter in written]

    def returned(self, function: Node) -> Node | None:
        """The expression that a function returns, if nothing but declarations comes before it."""
        body = self.field(function, "body")
        if body is None or body.type != "statement_block":
            return body
        first = next((part for part in self.parts(body) if not part.type.endswith("_declaration")), None)
        return next(iter(self.parts(first)), None) if first and first.type == "return_statement" else None

    def fixed_results(self, function: Node) -> list[Node]:
        """The plain strings that a short function returns from any of its branches."""
        is_short = function.end_byte - function.start_byte < _SHORT_FUNCTION
        found, pending = [], self.parts(self.field(function, "body"))[:] if is_short else []
        while pending:
            node = pending.pop()
            if node.type == "return_statement":
                found += [part for part in self.parts(node) if part.type == "string"]
            elif node.type not in FUNCTIONS:
                pending += self.parts(node)
        return found

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def name(self, node: Node | None) -> str:
        """The end of a dotted name such as `window.location.href`; a long receiver is cut."""
        while node and node.type in ("parenthesized_expression", "sequence_expression"):
            node = node.named_child(node.named_child_count - 1) if node.named_child_count else None
        if not node:
            return ""
        written = self.source[max(node.start_byte, node.end_byte - _LONGEST_NAME) : node.end_byte]
        dotted = re.sub(rb"""\[["'](\w+)["']\]""", rb".\1", written) if b"[" in written else written
        return b"".join(dotted.split()).replace(b"?.", b".").decode(errors="replace")

    def callee(self, call: Node) -> str:
        return self.name(call.child_by_field_name("function") or call.child_by_field_name("constructor"))

    def key(self, node: Node | None) -> str:
        """A property's name, without its quotes."""
        if node and node.type == "number":
            return number(self.text(node))
        return unescape(self.text(node)[1:-1]) if node and node.type == "string" else self.text(node)

    def properties(self, node: Node) -> dict[str, Node]:
        """The values of an object literal, by name."""
        if node.id not in self._properties:
            found = self._properties[node.id] = {}
            for member in self.parts(node):
                if member.type == "pair" and (value := self.field(member, "value")):
                    found[self.key(member.child_by_field_name("key"))] = value
                elif member.type != "spread_element":
                    found[self.key(member.child_by_field_name("name") or member)] = member
        return self._properties[node.id]

    @cached_property
    def confirmations(self) -> list[int]:
        """Where the code asks a person to confirm, in the browser's dialog or in one of a library."""
        return [match.start() for match in re.finditer(rb"onfirm(?:[A-Z]\w*|ed)?\s*[()]", self.source)]


def _parse(source: bytes) -> Node:
    """Broken code can make the parser read the same text again and again; past a bound, the text ends."""
    reads_left = _MOST_REREADS * (len(source) // _CHUNK + 100)

    def read(offset: int, _: Point) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK] if reads_left > 0 else b""

    return Parser(_LANGUAGE).parse(read).root_node


def padded(nodes: Iterable[Node], count: int) -> list[Node | None]:
    """Exactly `count` items, for unpacking."""
    return list(islice(chain(nodes, repeat(None)), count))


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator.type if operator else ""


def unescape(literal: str) -> str:
    if "\\" not in literal:
        return literal
    # Escaped surrogate pairs become one character, and lone ones a replacement.
    return _ESCAPE.sub(_character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2] or escape[3]:
        return chr(int(digits, 16))
    return _CONTROL_ESCAPES.get(escape[4], escape[4] or "")


def last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2]
