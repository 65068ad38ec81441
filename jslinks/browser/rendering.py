"""What the browser reports about a page. Importing this starts nothing and loads no Playwright."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from jslinks.model.record import Controls, no_controls
from jslinks.model.sighting import Sighting

META_KEY = "jslinks_rendering"


@dataclass(slots=True)
class Rendering:
    rendered: bool = False
    """False when the page never ran: `error` says why."""
    sightings: list[Sighting] = field(default_factory=list)
    """What the run adds to the markup. A URL that the markup holds too may be left out."""
    title: str | None = None
    description: str | None = None
    h1: str | None = None
    canonical: str | None = None
    noindex: bool = False
    anchors: set[str] = field(default_factory=set)
    """The ids and names that a fragment can point to, once loaded or after any gesture."""
    fragment_links: set[str] = field(default_factory=set)
    """The `href`s, absolute and with their fragment, of the links that have one."""
    replaced: set[str] = field(default_factory=set)
    """The URLs of links that a script rewrote or replaced as the page loaded."""
    controls: Controls = field(default_factory=no_controls)
    counts: Counter[str] = field(default_factory=Counter)
    """The gestures, replays, reloads and work that exploring it took."""
    load_work: int = 0
    news: set[str] = field(default_factory=set)
    """The pages that the browser found, and that neither the markup nor an earlier page linked to."""
    take_back: Callable[[int], None] | None = None
    """Called with how many of `news` were cut or held, so that they earn nothing in the load budget."""
    limits: list[str] = field(default_factory=list)
    limit_urls: dict[str, list[str]] = field(default_factory=dict)
    """For each limit that scripts or requests caused, their URLs."""
    error: str | None = None
    text: str = ""
    """The start and end of the page's text once loaded, for telling look-alike pages apart."""
    has_router: bool = False
    """The page listens to history, so it may show paths that its server does not know."""
    moved_to: str | None = None
    """The other document that the page tried to go to as it loaded."""
    asks_password: bool = False
    failed_requests: dict[str, int] = field(default_factory=dict)
    """The status of each of the page's own requests that failed; 0 if no whole answer came."""
    answers: list[tuple[str, str]] = field(default_factory=list)
    """The label and `href` of each visible button and link, on a page with so few that it may be a gate."""
    reloads: bool = False
    """It tried to load itself again as it loaded."""
    gesture_set_cookie: bool = False
    answer_request: tuple[str, str, str] | None = None
    """The method, URL and body of the request that the job's `answer` would have left the page with."""
    html: str | None = None
    """The document after its scripts ran and before any gesture, when the request asked for it."""


class NoBrowserError(Exception):
    """No page can be rendered. The message is one line for the user."""
