"""A bounded cache for analyses of text that recurs on many pages."""

from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from threading import Lock

from jslinks.extract.references import Findings

_CAPACITY = 4 * 2**20
_ENTRY_COST = 200


def memoised(analyse: Callable[[str], Findings]) -> Callable[[str], Findings]:
    """Like `lru_cache`, but bounded by the size of what it holds, as inputs range from bytes to megabytes."""
    results: OrderedDict[str, Findings] = OrderedDict()
    lock = Lock()
    held = 0

    def cost(text: str, result: Findings) -> int:
        return len(text) + _ENTRY_COST * (1 + len(result.references))

    @wraps(analyse)
    def cached(text: str) -> Findings:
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
