"""Tells from the code around a URL that requesting it is meant to change something."""

from bisect import bisect_left

from tree_sitter import Node

from jslinks.extract.script.syntax import FUNCTIONS, last_name
from jslinks.extract.script.values import Values
from jslinks.extract.shapes import name_words
from jslinks.policy.phrases import order_in

_NEARBY = 2_000


def acts_at(values: Values, node: Node) -> bool:
    """The code asks for confirmation, or is a function with a name such as `deleteAccount`."""
    program = values.program
    functions = [scope for scope in values.scopes.around(node) if scope.type in FUNCTIONS]
    start, end = node.start_byte - _NEARBY, node.end_byte
    if functions:
        region = functions[0]
        # The URL may be in the callback of a dialog, or of a request that follows one.
        for inner, outer in zip(functions[:3], [*functions[1:], program.root], strict=False):
            call = next((holder for holder in program.ancestors(inner, 4) if "call" in holder.type), None)
            if call is None or call.end_byte - call.start_byte > _NEARBY:
                break
            is_small = outer != program.root and outer.end_byte - outer.start_byte <= _NEARBY
            region = outer if is_small else call
        start, end = region.start_byte, region.end_byte
    if bisect_left(program.confirmations, start) < bisect_left(program.confirmations, end):
        return True
    return bool(functions) and name_acts(program.name(values.scopes.name_of(functions[0])))


def name_acts(function_name: str) -> bool:
    words = [word for word in name_words(last_name(function_name)) if word not in ("on", "handle", "do")]
    order = order_in(" ".join(words))
    return "confirm" in words or (order is not None and order.is_grave)
