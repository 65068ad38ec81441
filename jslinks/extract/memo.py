"""A bounded cache for analyses of text that recurs on many pages."""

from collections import OrderedDict
from collections.abc import Callable, Sized
from functools import wraps
from threading import Lock
from typing import TypeVar

_Result = TypeVar("_Result", bound=Sized)

_CAPACITY = 4 * 2**20
_ENTRY_COST = 200


def memoised(analyse: Callable[[str], _Result]) -> Callable[[str], _Result]:
    """Like `lru_cache`, but bounded by the size of what it holds, as inputs range from bytes to megabytes."""
    results: OrderedDict[str, _Result] = OrderedDict()
    lock = Lock()
    held = 0

    def cost(text: str, result: _Result) -> int:
        return len(text) + _ENTRY_COST * (1 + len(result))

    @wraps(analyse)
    def cached(text: str) -> _Result:
        nonlocal held
        with lock:
            if text in results:
                results.move_to_end(text)
                return results[text]
        result = analyse(text)
        with lock:
            if text not in results and cost(text, result) <= _CAPACITY // 2:
                results[text] = result
                held += cost(text, result)
            while held > _CAPACITY:
                held -= cost(*results.popitem(last=False))
        return result

    return cached
