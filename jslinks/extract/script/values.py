"""Folds constants: the strings that an expression can have, as far as the source alone tells."""

import re
from collections.abc import Iterable, Mapping

from tree_sitter import Node

from jslinks.extract.script import strings
from jslinks.extract.script.scopes import Declaration, Scopes
from jslinks.extract.script.syntax import CALLS, FUNCTIONS, Program, last_name, operator_of, unescape
from jslinks.extract.shapes import HOLE

Value = str | Node
"""A string, with HOLE where it is unknown, or the literal of an object, array or function."""
Arguments = Mapping[int, list[Value]]
"""The values of parameters in the call being followed, by the id of their declaration."""

UNKNOWN: list[Value] = [HOLE]

_WRAPPERS = ("template_substitution", "parenthesized_expression", "sequence_expression", "jsx_expression")
_KEEP_STRING = ("toString", "trim", "valueOf")
_KEEP_ELEMENTS = ("filter", "slice", "sort", "reverse", "flat")
_KEEP_ARGUMENT = ("Object.freeze", "Object.values", "Set", "String", "Request")
_DEEPEST = 40
_MOST_VALUES = 10_000
_STEPS_PER_QUESTION = 400


class Values:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.scopes = Scopes(program)
        self.used: set[int] = set()
        """The string literals that have been read, by id."""
        self.work_left = min(500 * len(program.source), 1_000_000) + 4 * len(program.source)
        """Keeps the whole analysis linear in the size of the script."""
        self._steps_left = 0
        self._open: set[int] = set()

    def strings(self, node: Node | None) -> list[str]:
        """The page's own origin is left out of each, so `location.origin + "/a"` is `/a`."""
        return list(map(strings.without_own_root, _texts(self.of(node))))

    def literals(self, node: Node | None, kind: str) -> list[Node]:
        return _literals(self.of(node), kind)

    def option(self, options: Node | None, *names: str) -> Node | None:
        """The expression for a property of an options object."""
        found = map(self.program.properties, self.literals(options, "object"))
        return next((given[name] for given in found for name in names if name in given), None)

    def of(self, node: Node | None) -> list[Value]:
        """An empty list means `undefined`."""
        self._steps_left = _STEPS_PER_QUESTION
        return self._of(node, {})

    def result(self, function: Node, argument: str) -> list[str]:
        """What a function of one parameter returns."""
        self._steps_left = self.work_left
        return _texts(self._result(function, [[argument]], {}))

    def _of(self, node: Node | None, arguments: Arguments) -> list[Value]:
        if node is None:
            return []
        if len(self._open) > _DEEPEST or self._steps_left < 0 or self.work_left < 0 or node.id in self._open:
            return UNKNOWN
        self._open.add(node.id)
        values = self._evaluate(node, arguments)[:_MOST_VALUES]
        self._open.discard(node.id)
        self.work_left -= 4 + sum(1 + len(value) // 16 if isinstance(value, str) else 1 for value in values)
        return values

    def _any(self, nodes: Iterable[Node | None], arguments: Arguments) -> list[Value]:
        return list(dict.fromkeys(value for node in nodes for value in self._of(node, arguments)))

    def _evaluate(self, node: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        match node.type:
            case "string":
                self.used.add(node.id)
                return [unescape(program.text(node)[1:-1])]
            case "template_string":
                self.used.add(node.id)
                return _joined([self._of(part, arguments) for part in program.parts(node)])
            case "string_fragment" | "escape_sequence":
                return [unescape(program.text(node))]
            case "number":
                return [strings.number(program.text(node))]
            case "undefined" | "null":
                return []
            case "identifier" | "shorthand_property_identifier":
                self._steps_left -= 1
                return self._variable(node, arguments)
            case "assignment_expression":
                return self._of(program.field(node, "right"), arguments)
            case "binary_expression":
                return self._binary(node, arguments)
            case "ternary_expression":
                return self._choice(node, arguments)
            case "member_expression" | "subscript_expression":
                self._steps_left -= 1
                return self._member(node, arguments)
            case kind if kind in _WRAPPERS:
                return self._any(program.parts(node)[-1:], arguments)
            case kind if kind in CALLS:
                return self._call(node, arguments)
            case kind if kind in FUNCTIONS or kind in ("object", "array"):
                return [node]
        return UNKNOWN

    def _binary(self, node: Node, arguments: Arguments) -> list[Value]:
        program, operator = self.program, operator_of(node)
        left, right = program.field(node, "left"), program.field(node, "right")
        if operator == "+":
            operands = [right]
            while left and operator_of(left) == "+":
                operands.append(program.field(left, "right"))
                left = program.field(left, "left")
            self.work_left -= len(operands)
            parts = [self._of(operand, arguments) for operand in (left, *reversed(operands))]
            is_arithmetic = all(text.isdigit() for part in parts[:2] for text in _texts(part))
            return _joined([UNKNOWN, *parts[2:]] if is_arithmetic else parts)
        if operator == "&&":
            return self._of(right, arguments)
        if operator in ("||", "??"):
            values = self._of(left, arguments)
            if len(values) == 1 and values[0] not in ("", HOLE):
                return values
            return [value for value in values if value] + self._of(right, arguments)
        return UNKNOWN

    def _choice(self, node: Node, arguments: Arguments) -> list[Value]:
        """Both branches, unless the call being followed decides the comparison."""
        program = self.program
        branches: list[Node | None] = []
        rest: Node | None = node
        while rest and rest.type == "ternary_expression" and self.work_left > 0:
            self.work_left -= 1
            holds = self._holds(program.field(rest, "condition"), arguments)
            if holds is not False:
                branches.append(program.field(rest, "consequence"))
            rest = None if holds else program.field(rest, "alternative")
        return self._any([*branches, rest], arguments)

    def _holds(self, condition: Node | None, arguments: Arguments) -> bool | None:
        if not (arguments and condition and operator_of(condition) in ("===", "==")):
            return None
        left, right = (_texts(self._of(side, arguments)) for side in self.program.parts(condition)[:2])
        return left == right if len(left) == len(right) == 1 and HOLE not in left[0] + right[0] else None

    def _variable(self, identifier: Node, arguments: Arguments) -> list[Value]:
        program, scopes = self.program, self.scopes
        binding = scopes.binding(identifier)
        if binding and binding.role == "unknown":
            return UNKNOWN
        values = self._declared(binding, arguments) if binding else []
        for use in scopes.assignments(identifier):
            if not scopes.is_update(use):
                values = values + self._of(use, arguments)
            elif use.end_byte > identifier.start_byte or use.id in self._open:
                continue
            elif not (binding and scopes.runs_always(use, binding.scope)):
                values = _joined([values, UNKNOWN])
            elif use.type == "assignment_expression":
                values = self._of(use, arguments)
            else:
                values = _joined([values, self._of(program.field(use, "right"), arguments)])
        return list(dict.fromkeys(values)) or UNKNOWN

    def _declared(self, binding: Declaration, arguments: Arguments) -> list[Value]:
        is_parameter = binding.role == "parameter"
        values = self._parameter(binding, arguments) if is_parameter else self._of(binding.value, arguments)
        if binding.role == "element":
            values = self._elements(values, arguments)
        elif binding.role == "key":
            values = [key for each in _literals(values, "object") for key in self.program.properties(each)]
        for key in binding.keys:
            values = self._picked(values, [key], arguments)
        return values

    def _parameter(self, binding: Declaration, arguments: Arguments) -> list[Value]:
        """What the function's callers pass, where they can be found."""
        if (declaration := (binding.pattern or binding.name).id) in arguments:
            return arguments[declaration] or self._of(binding.value, arguments)
        if binding.position == 0 and (collection := self.scopes.collection_of(binding.scope)):
            return self._elements(self._of(collection, arguments), arguments)
        passed = (self.program.arguments(call) for call in self.scopes.calls(binding.scope))
        given = (each[binding.position] if binding.position < len(each) else binding.value for each in passed)
        return self._any(given, arguments) or UNKNOWN

    def _elements(self, collections: list[Value], arguments: Arguments) -> list[Value]:
        found: list[Value] = []
        for record in _literals(collections, "object"):
            found += self._picked([record], [HOLE], arguments)
        for array in _literals(collections, "array"):
            for element in self.program.parts(array)[:_MOST_VALUES]:
                if element.type == "spread_element" and element.id not in self._open:
                    self._open.add(element.id)
                    found += self._elements(self._any(self.program.parts(element), arguments), arguments)
                    self._open.discard(element.id)
                else:
                    found += self._of(element, arguments)
        return found or UNKNOWN

    def _member(self, node: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        if own := strings.own_address(program.name(node)):
            return [own]
        index = program.field(node, "index")
        keys = (
            _texts(self._of(index, arguments)) if index else [program.text(program.field(node, "property"))]
        )
        found = self._picked(self._of(program.field(node, "object"), arguments), keys, arguments)
        if index is None and found in ([], UNKNOWN):
            return self._of(self.scopes.property_value(node), arguments) or UNKNOWN
        return found

    def _picked(self, owners: list[Value], keys: list[str], arguments: Arguments) -> list[Value]:
        program, is_any = self.program, any(HOLE in key for key in keys)
        found: list[Value] = []
        for owner in owners:
            if isinstance(owner, str):
                found += [owner] if keys == ["href"] else UNKNOWN
            elif owner.type == "object":
                given = program.properties(owner)
                found += self._any(given.values() if is_any else map(given.get, keys), arguments)
            elif owner.type == "array" and is_any:
                found += self._elements([owner], arguments)
            elif owner.type == "array":
                positions = (int(key) for key in keys if re.fullmatch("[0-9]{1,6}", key))
                found += self._any(
                    (item for at in positions for item in program.parts(owner)[at:][:1]), arguments
                )
        return list(dict.fromkeys(found))

    def _call(self, call: Node, arguments: Arguments) -> list[Value]:
        program = self.program
        name, function, given = program.callee(call), program.field(call, "function"), program.arguments(call)
        if name in strings.CONVERSIONS and given:
            return [strings.converted(name, text) for text in _texts(self._of(given[0], arguments))]
        if name in _KEEP_ARGUMENT or (name == "URL" and len(given) == 1):
            return self._any(given[:1], arguments)
        method, receiver = last_name(name), program.field(function, "object")
        if receiver and method in strings.CASES:
            return [strings.CASES[method](text) for text in _texts(self._of(receiver, arguments))]
        if receiver and method in ("concat", "join", "replace", *_KEEP_STRING, *_KEEP_ELEMENTS):
            return self._method(method, self._of(receiver, arguments), given, arguments)
        match self._of(function, arguments):
            case [Node() as target] if target.type in FUNCTIONS:
                return self._result(target, [self._of(argument, arguments) for argument in given], arguments)
        return UNKNOWN

    def _method(
        self, method: str, receivers: list[Value], given: list[Node], arguments: Arguments
    ) -> list[Value]:
        arrays = _literals(receivers, "array")
        if method in _KEEP_STRING or (arrays and method in _KEEP_ELEMENTS):
            return receivers
        values = [self._of(argument, arguments) for argument in given]
        if method == "concat" and arrays:
            return [*arrays, *(array for value in values for array in _literals(value, "array"))]
        if method == "concat":
            return _joined([receivers, *values])
        if method == "join" and len(arrays) == 1:
            separator: list[Value] = values[0] if values else [","]
            parts = [self._of(element, arguments) for element in self.program.parts(arrays[0])]
            return _joined([piece for part in parts for piece in (separator, part)][1:])
        match method, list(map(_texts, values)):
            case "replace", [[old], [new]] if HOLE not in old:
                return [text.replace(old, new, 1)[: strings.LONGEST] for text in _texts(receivers)]
        return UNKNOWN

    def _result(self, function: Node, passed: list[list[Value]], arguments: Arguments) -> list[Value]:
        """What a function returns. Of one with several `return`s, only the plain strings are known."""
        bound = {
            name.id: passed[index] if index < len(passed) else []
            for index, name in enumerate(self.program.parameters(function))
        }
        if returned := self.program.returned(function):
            return self._of(returned, {**arguments, **bound})
        return self._any(self.program.fixed_results(function), {}) + UNKNOWN


def _joined(parts: list[list[Value]]) -> list[Value]:
    return list(strings.joined([_texts(part) or [HOLE] for part in parts]))


def _texts(values: list[Value]) -> list[str]:
    return list(dict.fromkeys(value if isinstance(value, str) else HOLE for value in values))


def _literals(values: list[Value], kind: str) -> list[Node]:
    return [value for value in values if isinstance(value, Node) and value.type == kind]
