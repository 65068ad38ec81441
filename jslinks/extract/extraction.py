"""What reading one response gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from jslinks.extract.outline import Outline
from jslinks.model.sighting import Sighting


class Refresh(NamedTuple):
    """Where a page sends its visitor without a script, and after how long."""

    seconds: float
    url: str


@dataclass
class Extraction:
    sightings: list[Sighting] = field(default_factory=list)
    title: str | None = None
    description: str | None = None
    h1: str | None = None
    anchors: list[str] = field(default_factory=list)
    """The ids and names that a fragment can point to."""
    malformed: list[str] = field(default_factory=list)
    """The `href`s that are no URL, as written."""
    is_html: bool = False
    scripted: bool = False
    """It holds a script that runs, a handler, a `javascript:` URL or a frame: the browser is needed."""
    encoding: str = "utf-8"
    """The encoding that a browser would choose, under a label that browsers know."""
    redirect: str | None = None
    """Where an HTTP redirect leads."""
    canonical: str | None = None
    refresh: Refresh | None = None
    noindex: bool = False
    asks_password: bool = False
    tokens: set[str] = field(default_factory=set, repr=False)
    """The forgery tokens in its forms and meta tags."""
    opaque_fields: set[tuple[str, str]] = field(default_factory=set, repr=False)
    """The names and values of other hidden fields that could be such tokens."""
    limits: list[str] = field(default_factory=list)
    outline: Outline | None = field(default=None, repr=False, compare=False)

    @cached_property
    def text(self) -> str:
        """The words of a page's body, without its scripts and styles; empty if it is no page."""
        return self.outline.text() if self.outline else ""

    @cached_property
    def skeleton(self) -> str:
        """A hash of a page's scripts and coarse structure; empty if it is no page."""
        return self.outline.skeleton() if self.outline else ""

    def limit(self, *reasons: str) -> None:
        self.limits = list(dict.fromkeys([*self.limits, *reasons]))

    def obey(self, robots_directives: set[str]) -> None:
        self.noindex |= "noindex" in robots_directives
        if "nofollow" in robots_directives:
            self.sightings = [sighting._replace(nofollow=True) for sighting in self.sightings]
