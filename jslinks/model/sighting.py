"""What extractors and the browser produce, before it is merged into links."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from jslinks.model.record import FoundBy, Kind, Step

Readable = Literal["script", "style", "data"]


class Sighting(NamedTuple):
    """One observation of a URL, with its evidence."""

    url: str
    """Absolute, as a browser resolves it. It has a fragment only when that is a route."""
    found_by: FoundBy
    kind: Kind = "page"
    method: str = "GET"
    text: str = ""
    nofollow: bool = False
    acts: str = ""
    """Why requesting it changes something, if its markup, its control or its code says so."""
    readable: Readable | None = None
    """An asset whose source may hold links: `data` is a manifest, source map, feed or sitemap."""
    steps: Sequence[Step] = ()
    element: str | None = None
    """The name of the tag that holds it."""
    rel: tuple[str, ...] = ()
    fragment: str = ""
    """The place in the page that it points to, as written after `#`. A route is part of `url` instead."""
    operation: str | None = None
    """What tells an API call from others at its URL."""
    status: int | None = None
    """The answer to a request that the page made, and that was sent."""
    sent: bool = False
    """The page made this request, and the guard let it through."""
    doubt: str = ""
    """Why it may change something, if its page or its control suggests so."""
    hints: str = ""
    """Its other labels, a line each: its title, its `aria-label`, the name of its icon."""
    is_button: bool = False
    """It is a link that is marked or styled as a button."""
