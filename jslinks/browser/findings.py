"""Turns what the agent saw into sightings."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache

from jslinks.browser.cdp import Message
from jslinks.browser.job import Job
from jslinks.browser.rendering import Rendering
from jslinks.extract import extract
from jslinks.extract.data import json_sightings
from jslinks.extract.limits import MAX_LINKS, TOO_MANY_LINKS
from jslinks.model.record import FoundBy, Kind, Step
from jslinks.model.sighting import Readable, Sighting
from jslinks.model.urls import kind_of, normalise

Identity = tuple[str, str, str | None]
"""A link's method, URL and operation."""

NO_EFFECT: Message = {"markup": (), "urls": (), "replies": ()}

_KINDS: dict[str, Kind] = {"api": "api", "form": "form", "asset": "asset", "script": "asset"}
_LONGEST_CACHED = 4096
_ROUTE_ANCHOR = re.compile(r"([^#]*#/[^?]*)\?(\w+)=(?!\d+$)[^&=]+")


class Findings:
    """Collects one page's sightings, each link once."""

    def __init__(self, job: Job) -> None:
        self.rendering = Rendering()
        self.routes: set[str] = set()
        """The URLs that the page's router went to, or tried to."""
        self._job = job
        self._at_load: set[Identity] = set()
        self._detours: set[Identity] = set()
        self.timestamped: set[str] = set()
        """Requests that the agent has reported without their timestamp."""
        self._seen: dict[Identity, FoundBy] = {}

    @property
    def count(self) -> int:
        """How many links the run has shown, guesses too."""
        return len(self._seen)

    def read(self, effect: Message, requests: Sequence[tuple[str, str, str]] = ()) -> list[Sighting]:
        """What an effect of the agent's, and the guard's requests, add to the page as it loaded."""
        found = [sighting for base, tags in effect["markup"] for sighting in _markup_sightings(base, tags)]
        found += filter(None, (_url_sighting(*entry) for entry in effect["urls"]))
        # The agent knows better than the guard what a request was for.
        named = (
            {(each.method, each.url) for each in found} | {key[:2] for key in self._seen}
            if requests
            else set()
        )
        unnamed = filter(
            None, (_url_sighting(*entry) for entry in requests if entry[0] not in self.timestamped)
        )
        found += [sighting for sighting in unnamed if (sighting.method, sighting.url) not in named]
        for url, text in effect["replies"]:
            found += json_sightings(text, url, self._job.url)
        self.routes.update(url for url, role, *_ in effect["urls"] if role in ("route", "fragment"))
        return [sighting for sighting in found if sighting.acts or not self.is_at_load(sighting)]

    def is_at_load(self, sighting: Sighting) -> bool:
        in_markup = sighting.method == "GET" and sighting.url in self._job.known
        return in_markup or (sighting.method, sighting.url, sighting.operation) in self._at_load

    def add(
        self,
        sightings: Iterable[Sighting],
        found_by: FoundBy,
        steps: Sequence[Step] = (),
        *,
        acts: str = "",
        detour: bool = False,
    ) -> int:
        """Returns how many links the page did not have yet. A guess stays a guess, and does not count.

        Steps that make a `detour` through another route give way to later ones that do not.
        """
        new = 0
        for sighting in sightings:
            identity = (sighting.method, sighting.url, sighting.operation)
            evidence = "source" if sighting.found_by == "source" else found_by
            before = self._seen.get(identity)
            is_better = before is None or (
                evidence != "source" and (before == "source" or (identity in self._detours and not detour))
            )
            if not (is_better or acts or sighting.acts):
                continue
            if len(self._seen) >= MAX_LINKS:
                self.limit(TOO_MANY_LINKS)
                break
            self._seen[identity] = before if before and evidence == "source" else evidence
            if is_better:
                (self._detours.add if detour else self._detours.discard)(identity)
            if evidence == "script":
                self._at_load.add(identity)
            new += evidence != "source" and before in (None, "source")
            path = () if evidence == "source" else steps
            self.rendering.sightings.append(
                sighting._replace(found_by=evidence, steps=path, acts=acts or sighting.acts)
            )
        return new

    def drop_anchors(self, parameters: Container[str]) -> None:
        """Turn links to a heading of a hash route into links to the route."""
        sightings = self.rendering.sightings
        for place, sighting in enumerate(sightings):
            if (
                "#/" in sighting.url
                and (parts := _ROUTE_ANCHOR.fullmatch(sighting.url))
                and parts[2] in parameters
            ):
                sightings[place] = sighting._replace(url=parts[1])

    def limit(self, *reasons: str) -> None:
        self.rendering.limits = list(dict.fromkeys([*self.rendering.limits, *reasons]))


def _url_sighting(raw_url: str, role: str, method: str, operation: str = "") -> Sighting | None:
    url = normalise(raw_url, keep_fragment=role == "fragment")
    if url is None:
        return None
    kind = "page" if role in ("route", "fragment") else _KINDS.get(role) or kind_of(url)
    readable: Readable | None = "script" if role == "script" else None
    return Sighting(url, "script", kind, method, readable=readable, operation=operation or None)


def _markup_sightings(base: str, tags: list[str]) -> Iterator[Sighting]:
    markup = "".join(tags)
    return iter((_read_markup if len(markup) > _LONGEST_CACHED else _read_cached_markup)(base, markup))


def _read_markup(base: str, markup: str) -> list[Sighting]:
    body = f"<body>{markup}".encode(errors="replace")
    return extract(base, body, {"content-type": ["text/html; charset=utf-8"]}).sightings


_read_cached_markup = lru_cache(maxsize=1024)(_read_markup)
