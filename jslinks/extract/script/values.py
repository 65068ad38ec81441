"""Folds constants: the strings that an expression can have, as far as the source alone tells."""

import re
from base64 import b64decode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import quote, unquote

from tree_sitter import Node

from jslinks.extract.script.scopes import Binding, Scopes
from jslinks.extract.script.syntax import CALLS, FUNCTIONS, STRINGS, Program, last_name, unescape
from jslinks.extract.shapes import HOLE

Value = str | Node
"""A string, with HOLE where it is unknown, or the literal of an object, array or function."""
Arguments = Mapping[int, list[Value]]
"""The values of parameters in the call being followed, by the id of their declaration."""

UNKNOWN: list[Value] = [HOLE]

_PROTOCOL, _HOST = "\x01", "\x02"
_OWN_ADDRESS = {"origin": f"{_PROTOCOL}//{_HOST}", "protocol": _PROTOCOL, "host": _HOST}
_OWN_ROOT = re.compile(f"^(?:{_PROTOCOL}|https?:)?//{_HOST}(?=/)|^{_PROTOCOL}(?=//)")
_LOCATION_PART = re.compile(r"(?:^|\.)location\.(origin|protocol|host)$|^(?:window|self)\.(origin)$")
_PER_ELEMENT = ("forEach", "map", "flatMap")
_UNCHANGED = ("toString", "trim", "valueOf", "filter", "slice", "sort", "reverse", "flat")
_DEEPEST = 40
_MOST_VALUES = 10_000
_LONGEST_STRING = 1_000_000
_STEPS_PER_QUESTION = 400


class Values:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.scopes = Scopes(program)
        self.used: set[int] = set()
        """The string literals that have been read, by id."""
        self.work_left = 100_000 + 4 * len(program.source)
        self.notes: dict[str, str] = {}
        """Facts about the whole script, kept by the analysis that worked them out."""
        self._steps_left = 0
        self._depth = 0
        self._open: set[int] = set()

    def strings(self, node: Node | None, arguments: Arguments | None = None) -> list[str]:
        """The page's own origin is left out of each, so `location.origin + "/a"` is `/a`."""
        return [_OWN_ROOT.sub("", text) for text in _texts(self.of(node, arguments))]

    def literals(self, node: Node | None, kind: str) -> list[Node]:
        return _literals(self.of(node), kind)

    def option(self, options: Node | None, *names: str) -> Node | None:
        """The expression for a property of an options object."""
        found = (self.program.properties(literal) for literal in self.literals(options, "object"))
        return next((given[name] for given in found for name in names if name in given), None)

    def of(self, node: Node | None, arguments: Arguments | None = None) -> list[Value]:
        """An empty list means `undefined`."""
        self._steps_left = _STEPS_PER_QUESTION
        return self._of(node, arguments or {})

    def _of(self, node: Node | None, arguments: Arguments) -> list[Value]:
        if node is None:
            return []
        if self._depth > _DEEPEST or self._steps_left < 0 or self.work_left < 0 or node.id in self._open:
            return UNKNOWN
        if node.type not in STRINGS:
            self._steps_left -= 1
        self._depth += 1
        self._open.add(node.id)
        values = self._evaluate(node, arguments)[:_MOST_VALUES]
        self._open.discard(node.id)
        self._depth -= 1
        self.work_left -= 4 + len(values)
        return values

    def _any(self, nodes: Iterable[Node | None], arguments: Arguments) -> list[Value]:
        return list(dict.fromkeys(value for node in nodes for value in self._of(node, arguments)))

    def _evaluate(self, node: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        match node.type:
            case "string":
                self.used.add(node.id)
                self.work_left -= (node.end_byte - node.start_byte) // 64
                return [unescape(program.text(node)[1:-1])]
            case "template_string":
                self.used.add(node.id)
                return self._joined([self._of(part, arguments) for part in program.parts(node)])
            case "string_fragment" | "escape_sequence":
                return [unescape(program.text(node))]
            case "number":
                return [_number(program.text(node))]
            case "undefined" | "null":
                return []
            case "identifier" | "shorthand_property_identifier":
                return self._variable(node, arguments)
            case (
                "template_substitution"
                | "parenthesized_expression"
                | "sequence_expression"
                | "jsx_expression"
            ):
                return self._any(program.parts(node)[-1:], arguments)
            case "assignment_expression":
                return self._of(program.field(node, "right"), arguments)
            case "binary_expression":
                return self._binary(node, arguments)
            case "ternary_expression":
                holds = self._holds(program.field(node, "condition"), arguments)
                branches = [
                    name for name, no in (("consequence", False), ("alternative", True)) if holds is not no
                ]
                return self._any((program.field(node, name) for name in branches), arguments)
            case "member_expression" | "subscript_expression":
                return self._member(node, arguments)
            case kind if kind in CALLS:
                return self._call(node, arguments)
            case kind if kind in FUNCTIONS or kind in ("object", "array"):
                return [node]
        return UNKNOWN

    def _joined(self, parts: list[list[Value]]) -> list[Value]:
        """Only one part may vary: the choices of two are usually tied, and mixing them would invent links."""
        texts = [_texts(part) or [HOLE] for part in parts]
        varying = [index for index, choices in enumerate(texts) if len(choices) > 1]
        fixed = [choices[0] if len(choices) == 1 else HOLE for choices in texts]
        size = sum(map(len, fixed))
        self.work_left -= size // 64
        if size > _LONGEST_STRING:
            return UNKNOWN
        if len(varying) != 1 or size > 2048:
            return ["".join(fixed)]
        before, after = "".join(fixed[: varying[0]]), "".join(fixed[varying[0] + 1 :])
        return [before + choice + after for choice in texts[varying[0]]]

    def _binary(self, node: Node, arguments: Arguments) -> list[Value]:
        program, operator = self.program, operator_of(node)
        if operator == "+":
            operands: list[Node | None] = []
            left: Node | None = node
            while left and operator_of(left) == "+":
                operands.append(program.field(left, "right"))
                left = program.field(left, "left")
            operands.append(left)
            parts = [self._of(operand, arguments) for operand in reversed(operands)]
            is_arithmetic = all(text.isdigit() for part in parts[:2] for text in _texts(part))
            return self._joined([UNKNOWN, *parts[2:]] if is_arithmetic else parts)
        if operator == "&&":
            return self._of(program.field(node, "right"), arguments)
        if operator in ("||", "??"):
            values = self._of(program.field(node, "left"), arguments)
            if len(values) == 1 and values[0] not in ("", HOLE):
                return values
            return [value for value in values if value] + self._of(program.field(node, "right"), arguments)
        return UNKNOWN

    def _holds(self, condition: Node | None, arguments: Arguments) -> bool | None:
        """Whether a comparison holds in the call being followed; None if either outcome is possible."""
        if not (arguments and condition and operator_of(condition) in ("===", "==")):
            return None
        left, right = (
            _texts(self._of(self.program.field(condition, s), arguments)) for s in ("left", "right")
        )
        return left == right if len(left) == len(right) == 1 and HOLE not in left[0] + right[0] else None

    def _variable(self, identifier: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        binding = self.scopes.binding(identifier)
        if binding and binding.role == "unknown":
            return UNKNOWN
        if binding and binding.role == "element":
            return self._elements(self._of(binding.value, arguments), arguments)
        assignments = self.scopes.assignments(identifier) or []
        if binding and binding.role == "parameter":
            values = self._parameter(binding, arguments)
        else:
            values = self._of(binding.value if binding else None, arguments)
        additions = [use for use in assignments if use.type == "augmented_assignment_expression"]
        values = values + self._any((use for use in assignments if use not in additions), arguments)
        added = [
            self._of(program.field(use, "right"), arguments)
            if self._is_unconditional(use, binding)
            else UNKNOWN
            for use in additions
            if use.end_byte <= identifier.start_byte
        ]
        return self._joined([values, *added]) if added else list(dict.fromkeys(values)) or UNKNOWN

    def _is_unconditional(self, assignment: Node, binding: Binding | None) -> bool:
        statement, block = [*self.program.ancestors(assignment, 2), None, None][:2]
        return bool(
            statement and statement.type == "expression_statement" and binding and block == binding.scope
        )

    def _parameter(self, binding: Binding, arguments: Arguments) -> list[Value]:
        """What the function's callers pass, where they can be found."""
        if binding.name.id in arguments:
            return arguments[binding.name.id] or self._of(binding.value, arguments)
        program, function = self.program, binding.scope
        holder, call = [*program.ancestors(function, 2), None, None][:2]
        calls: list[Node] = []
        if holder and call and holder.type == "arguments":
            if binding.index == 0 and last_name(program.callee(call)) in _PER_ELEMENT:
                collection = program.field(program.field(call, "function"), "object")
                return self._elements(self._of(collection, arguments), arguments)
        elif holder and call and holder.type == "parenthesized_expression" and call.type == "call_expression":
            calls = [call]
        elif name := self.name_of(function):
            calls = self.scopes.calls(name) if name.type == "identifier" else []
        passed = (program.arguments(call)[binding.index : binding.index + 1] for call in calls)
        return self._any((given[0] if given else binding.value for given in passed), arguments) or UNKNOWN

    def name_of(self, function: Node) -> Node | None:
        if function.type != "function_expression" and (name := self.program.field(function, "name")):
            return name
        holder = self.program.parent(function)
        return next(filter(None, (self.program.field(holder, f) for f in ("name", "left", "key"))), None)

    def _elements(self, collections: list[Value], arguments: Arguments) -> list[Value]:
        found: list[Value] = []
        for array in _literals(collections, "array"):
            for element in self.program.parts(array)[:_MOST_VALUES]:
                self._steps_left += 1
                if element.type == "spread_element":
                    found += self._elements(self._any(self.program.parts(element), arguments), arguments)
                else:
                    found += self._of(element, arguments)
        return found or UNKNOWN

    def _member(self, node: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        if own := _LOCATION_PART.search(program.name(node)):
            return [_OWN_ADDRESS[own[1] or own[2]]]
        index = program.field(node, "index")
        keys = (
            _texts(self._of(index, arguments)) if index else [program.text(program.field(node, "property"))]
        )
        is_any = any(HOLE in key for key in keys)
        found: list[Value] = []
        for owner in self._of(program.field(node, "object"), arguments):
            if isinstance(owner, str):
                found += [owner] if keys == ["href"] else UNKNOWN
            elif owner.type == "object":
                given = program.properties(owner)
                found += self._any(given.values() if is_any else map(given.get, keys), arguments)
            elif owner.type == "array" and index:
                elements = self._elements([owner], arguments)
                chosen = (
                    elements[int(key) : int(key) + 1] for key in keys if re.fullmatch("[0-9]{1,6}", key)
                )
                found += elements if is_any else [value for values in chosen for value in values]
        if index is None and found in ([], UNKNOWN):
            return self._any(self.scopes.property_values(node), arguments) or UNKNOWN
        return list(dict.fromkeys(found))

    def _call(self, call: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        name, function = program.callee(call), program.field(call, "function")
        given = program.arguments(call)
        if name in _CONVERSIONS and given:
            return [_converted(name, text) for text in _texts(self._of(given[0], arguments))]
        if name in ("Object.freeze", "Set", "String", "Request") or (name == "URL" and len(given) == 1):
            return self._any(given[:1], arguments)
        method, receiver = last_name(name), program.field(function, "object")
        if receiver and method in ("concat", "join", "replace", *_UNCHANGED):
            return self._method(method, self._of(receiver, arguments), given, arguments)
        if call.type == "call_expression" and (targets := self._of(function, arguments)):
            passed = (target for target in targets if isinstance(target, Node) and target.type in FUNCTIONS)
            for target in passed:
                return self.result(target, [self._of(argument, arguments) for argument in given], arguments)
        return UNKNOWN

    def _method(
        self, method: str, receivers: list[Value], given: list[Node], arguments: Arguments
    ) -> list[Value]:
        arrays = _literals(receivers, "array")
        if method in _UNCHANGED:
            return receivers if arrays or method in _UNCHANGED[:3] else UNKNOWN
        values = [self._of(argument, arguments) for argument in given]
        if method == "concat":
            joined = [*arrays, *(array for value in values for array in _literals(value, "array"))]
            return list(joined) if arrays else self._joined([receivers, *values])
        if method == "join" and len(arrays) == 1:
            separator = values[0] if values else [","]
            parts = [self._of(element, arguments) for element in self.program.parts(arrays[0])]
            return self._joined([piece for part in parts for piece in (separator, part)][1:])
        texts = [_texts(value) for value in values]
        if method == "replace" and list(map(len, texts)) == [1, 1] and HOLE not in texts[0][0]:
            return [text.replace(texts[0][0], texts[1][0], 1)[:_LONGEST_STRING] for text in _texts(receivers)]
        return UNKNOWN

    def result(
        self, function: Node, passed: list[list[Value]], arguments: Arguments | None = None
    ) -> list[Value]:
        """What a function returns for these values, if it is simple enough to have one `return`."""
        program = self.program
        if arguments is None:
            self._steps_left = _STEPS_PER_QUESTION
        single = program.field(function, "parameter")
        parameters = [single] if single else program.parts(program.field(function, "parameters"))
        bound = {
            (program.field(parameter, "left") or parameter).id: passed[index] if index < len(passed) else []
            for index, parameter in enumerate(parameters)
        }
        body = program.field(function, "body")
        if body and body.type == "statement_block":
            *before, last = program.parts(body)[-20:] or [body]
            if last.type != "return_statement" or any(not s.type.endswith("_declaration") for s in before):
                return UNKNOWN
            body = next(iter(program.parts(last)), None)
        return self._of(body, {**(arguments or {}), **bound})


_CONVERSIONS = ("encodeURIComponent", "encodeURI", "decodeURIComponent", "decodeURI", "unescape", "atob")


def _converted(function: str, text: str) -> str:
    if HOLE in text:
        return text if function == "encodeURI" else HOLE
    if function == "atob":
        with suppress(ValueError):
            return b64decode(text).decode()
        return HOLE
    if function == "encodeURIComponent":
        return quote(text[:2048], safe="!'()*")
    return text if function == "encodeURI" else unquote(text)


def _number(literal: str) -> str:
    """Minifiers write 2000 as 2e3."""
    digits, _, exponent = literal.partition("e")
    return digits + "0" * int(exponent or 0) if re.fullmatch(r"\d+(?:e\d)?", literal) else HOLE


def _texts(values: list[Value]) -> list[str]:
    return list(dict.fromkeys(value if isinstance(value, str) else HOLE for value in values))


def _literals(values: list[Value], kind: str) -> list[Node]:
    return [value for value in values if isinstance(value, Node) and value.type == kind]


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator.type if operator else ""
