"""Finds what a name refers to. Minified code reuses every short name, so this follows real scopes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from tree_sitter import Node

from jslinks.extract.script.syntax import FUNCTIONS, Program, last_name, padded

_BLOCKS = frozenset(["program", "statement_block", "for_statement", "for_in_statement", "catch_clause"])
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_HOLD_STATEMENTS = re.compile(r"(?!expression|return|throw).*(?:_statement|_clause|_block)|switch_.*")
_USE = re.compile(rb"(?<![\w$])([A-Za-z_$][\w$]*+)\s*+(\(|\+?=(?![=>]))")
_NAME = re.compile(rb"(?<![\w$.])[A-Za-z_$][\w$]*+(?!:)")
_QUOTED = re.compile(rb""""[^"]*"|'[^']*'""")
_NAMESPACE = re.compile(r"[A-Z]\w\w[\w.]*|window[\w.]*")
_PER_ELEMENT = ("forEach", "map", "flatMap")
_DEEPEST_SCOPE = 100
_MOST_USES = 64
_DEEPEST_PATTERN = 20

Role = Literal["value", "parameter", "element", "key", "unknown"]


class Declaration(NamedTuple):
    name: Node
    scope: Node
    role: Role
    value: Node | None = None
    """What it is declared with; for an `element` or `key`, the collection that the loop runs over."""
    position: int = 0
    pattern: Node | None = None
    keys: tuple[str, ...] = ()
    """The way to it within that value, if a `pattern` takes the value apart."""


class Scopes:
    """Each scope is read when a name in it is first looked up."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._declared: dict[int, dict[str, Declaration]] = {}
        self._enclosing: dict[int, Node | None] = {}
        self._uses: dict[tuple[str, int, bool], list[Node]] = {}

    def binding(self, identifier: Node) -> Declaration | None:
        name = self._program.text(identifier)
        for scope in self.around(identifier):
            if scope.id not in self._declared:
                self._declared[scope.id] = {self._program.text(b.name): b for b in self._bindings(scope)}
            if binding := self._declared[scope.id].get(name):
                return binding
        return None

    def around(self, node: Node) -> Iterator[Node]:
        """The scopes that hold a node, from the innermost."""
        for _ in range(_DEEPEST_SCOPE):
            if not (scope := self._scope_of(node)):
                return
            yield (node := scope)

    def assignments(self, identifier: Node) -> list[Node]:
        return self._uses_of(identifier, called=False)[:_MOST_USES]

    def is_update(self, assignment: Node) -> bool:
        """It builds on the variable's old value, as `a += b` and `a = b + a` do."""
        if assignment.type == "augmented_assignment_expression":
            return True
        written = self._program.source[
            assignment.start_byte : min(assignment.end_byte, assignment.start_byte + 200)
        ]
        name, *rest = _NAME.findall(_QUOTED.sub(b"", written)) or [b""]
        return name in rest

    def runs_always(self, expression: Node, scope: Node) -> bool:
        statement, block = padded(self._program.ancestors(expression, 2), 2)
        if not (statement and block and statement.type == "expression_statement"):
            return False
        return scope in (block, self._program.parent(block) if scope.type in FUNCTIONS else None)

    def name_of(self, function: Node) -> Node | None:
        """Its own name, or that of the variable or property that holds it."""
        program = self._program
        if function.type != "function_expression" and (name := program.field(function, "name")):
            return name
        holder = program.parent(function)
        return next(filter(None, (program.field(holder, part) for part in ("name", "left", "key"))), None)

    def calls(self, function: Node) -> list[Node]:
        holder, call = padded(self._program.ancestors(function, 2), 2)
        if holder and call and holder.type == "parenthesized_expression" and call.type == "call_expression":
            return [call]
        name = self.name_of(function)
        return self._uses_of(name, called=True) if name and name.type == "identifier" else []

    def collection_of(self, function: Node) -> Node | None:
        """The list whose elements a callback receives, as in `list.forEach(callback)`."""
        program = self._program
        holder, call = padded(program.ancestors(function, 2), 2)
        if holder and call and holder.type == "arguments" and last_name(program.callee(call)) in _PER_ELEMENT:
            return program.field(program.field(call, "function"), "object")
        return None

    def property_value(self, member: Node) -> Node | None:
        """What is assigned to a property such as `this.url`, `App.root` or an enum's `HOME`, if only once."""
        program = self._program
        owner, _, name = program.name(member).rpartition(".")
        region = program.root
        if owner == "this":
            region = next(
                (node for node in program.ancestors(member, 50) if node.type == "class_body"), region
            )
        elif not (name.isupper() and len(name) > 2) and not _NAMESPACE.fullmatch(owner):
            return None
        token = next(program.tokens_at(self._offsets_in(region, name, called=False, most=1)), None)
        if token is None or token.type != "property_identifier" or not (holder := program.parent(token)):
            return None
        return program.field(holder, "value") or program.field(program.parent(holder), "right")

    def _scope_of(self, node: Node) -> Node | None:
        passed = []
        current: Node | None = node
        while current and current.id not in self._enclosing:
            passed.append(current.id)
            current = self._program.parent(current)
            if current and (current.type in _BLOCKS or current.type in FUNCTIONS):
                break
        else:
            current = self._enclosing[current.id] if current else None
        self._enclosing.update(dict.fromkeys(passed, current))
        return current

    def _uses_of(self, identifier: Node, called: bool) -> list[Node]:
        program, name = self._program, self._program.text(identifier)
        binding = self.binding(identifier)
        scope = binding.scope if binding else program.root
        if (key := (name, scope.id, called)) not in self._uses:
            # A minified name that recurs is nearly always another variable.
            offsets = self._offsets_in(scope, name, called, most=_MOST_USES * (16 if len(name) > 2 else 1))
            self._uses[key] = [
                use
                for token in program.tokens_at(offsets)
                if token.type == "identifier"
                and (use := program.parent(token))
                and use.type.endswith("call_expression" if called else "assignment_expression")
                and self.binding(token) == binding
            ]
        return self._uses[key]

    def _offsets_in(self, region: Node, name: str, called: bool, most: int) -> list[int]:
        """Where a name is called, or else assigned; nowhere, if that is too often."""
        offsets = self._offsets.get((name.encode(), called), [])
        start, end = bisect_left(offsets, region.start_byte), bisect_left(offsets, region.end_byte)
        return offsets[start:end] if end - start <= most else []

    @cached_property
    def _offsets(self) -> dict[tuple[bytes, bool], list[int]]:
        offsets = defaultdict(list)
        for use in _USE.finditer(self._program.source):
            offsets[use[1], use[2] == b"("].append(use.start())
        return offsets

    def _bindings(self, scope: Node) -> Iterator[Declaration]:
        program = self._program
        if scope.type in FUNCTIONS or scope.type == "catch_clause":
            for index, name in enumerate(program.parameters(scope)):
                holder = program.parent(name)
                default = program.field(holder, "right") if holder != scope else None
                role: Role = "parameter" if scope.type in FUNCTIONS else "unknown"
                yield from self._destructured(Declaration(name, scope, role, default, index))
        elif scope.type == "for_in_statement" and (left := program.field(scope, "left")):
            role = "element" if program.text(scope.child_by_field_name("operator")) == "of" else "key"
            yield from self._destructured(Declaration(left, scope, role, program.field(scope, "right")))
        else:
            yield from self._statements(scope)

    def _statements(self, scope: Node) -> Iterator[Declaration]:
        """`let`, `const` and functions belong to their block; `var` to the function around it."""
        program = self._program
        owner = program.parent(scope)
        takes_var = owner is None or owner.type in FUNCTIONS
        pending = [(statement, True) for statement in program.parts(scope)]
        while pending:
            statement, is_own = pending.pop()
            kind = statement.type
            if kind in _DECLARATIONS and (takes_var if kind == "variable_declaration" else is_own):
                for declarator in program.parts(statement):
                    if name := program.field(declarator, "name"):
                        value = program.field(declarator, "value")
                        yield from self._destructured(Declaration(name, scope, "value", value))
            elif kind.endswith("_declaration") and is_own and (name := program.field(statement, "name")):
                yield Declaration(name, scope, "value", statement)
            elif kind == "import_statement":
                yield from self._destructured(Declaration(statement, scope, "unknown"))
            elif kind == "export_statement" or (takes_var and _HOLD_STATEMENTS.fullmatch(kind)):
                pending += [(part, kind == "export_statement") for part in program.parts(statement)]

    def _destructured(self, whole: Declaration) -> Iterator[Declaration]:
        """A binding for each name in a pattern, which may be just one name."""
        program = self._program
        pending = [whole if whole.name.type == "identifier" else whole._replace(pattern=whole.name)]
        while pending:
            binding = pending.pop()
            node, keys = binding.name, binding.keys[:_DEEPEST_PATTERN]
            if node.type == "identifier":
                yield binding
            elif node.type == "shorthand_property_identifier_pattern":
                yield binding._replace(keys=(*keys, program.text(node)))
            elif target := node.child_by_field_name("left") or node.child_by_field_name("alias"):
                pending.append(binding._replace(name=target))
            elif node.type == "pair_pattern" and (target := node.child_by_field_name("value")):
                key = program.key(node.child_by_field_name("key"))
                pending.append(binding._replace(name=target, keys=(*keys, key)))
            elif node.type == "array_pattern":
                commas = accumulate(child.type == "," for child in node.children)
                pending += [
                    binding._replace(name=child, keys=(*keys, str(int(position))))
                    for child, position in zip(node.children, commas, strict=True)
                    if child.is_named
                ]
            else:
                role = binding.role if node.type == "object_pattern" else "unknown"
                pending += [binding._replace(name=child, role=role) for child in node.named_children]
