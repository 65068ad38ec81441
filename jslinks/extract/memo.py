"""A bounded cache for analyses of text that recurs on many pages."""

from collections.abc import Callable
from threading import Lock

from cachetools import LRUCache, cached

from jslinks.extract.references import GuessList

_MOST_REFERENCES = 20_000


def memoised(analyse: Callable[[str], GuessList]) -> Callable[[str], GuessList]:
    """Texts range from bytes to megabytes, so only their length and hash are kept."""
    cache: LRUCache[object, GuessList] = LRUCache(_MOST_REFERENCES, lambda found: 1 + len(found.references))
    return cached(cache, key=lambda text: (len(text), hash(text)), lock=Lock())(analyse)
