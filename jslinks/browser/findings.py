"""Turns what the agent saw into sightings."""

import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache

from jslinks.browser.job import Job
from jslinks.browser.rendering import Rendering
from jslinks.browser.tab import Message
from jslinks.extract import extract
from jslinks.extract.data import json_sightings
from jslinks.extract.limits import MAX_LINKS, TOO_MANY_LINKS
from jslinks.model.record import FoundBy, Kind, Step
from jslinks.model.sighting import Readable, Sighting
from jslinks.model.urls import kind_of, normalise
from jslinks.policy.commands import facts_of
from jslinks.policy.words import VERBS, says

Identity = tuple[str, str, str | None]
"""A link's method, URL and operation."""

_KINDS: dict[str, Kind] = {"api": "api", "form": "form", "asset": "asset", "script": "asset"}
_HTML = {"content-type": ["text/html; charset=utf-8"]}
_MOST_LIMIT_URLS = 20
_LONGEST_CACHED = 4096
_ROUTE_ANCHOR = re.compile(r"([^#]*#/[^?]*)\?(\w+)=(?!\d+$)[^&=]+")


class Findings:
    """Collects one page's sightings, each link once."""

    def __init__(self, job: Job) -> None:
        self.rendering = Rendering()
        self._job = job
        self._at_load: set[Identity] = set()
        self.timestamped: set[str] = set()
        """Requests that the agent has reported without their timestamp."""
        self._seen: dict[Identity, float] = {}
        """The number of steps to each link; infinite for a guess."""

    def read(self, effect: Message, requests: Sequence[tuple[str, str, str]] = ()) -> list[Sighting]:
        """The links in an effect of the agent's, and in the guard's requests."""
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
        return found

    def _is_at_load(self, sighting: Sighting) -> bool:
        in_markup = sighting.method == "GET" and sighting.url in self._job.known
        return in_markup or (sighting.method, sighting.url, sighting.operation) in self._at_load

    def add_anchors(self, ids: Iterable[str]) -> None:
        self.rendering.anchors.update(ids)

    def lacks(self, sighting: Sighting) -> bool:
        distance = self._seen.get((sighting.method, sighting.url, sighting.operation), math.inf)
        return distance == math.inf and not self._is_at_load(sighting)

    def add(
        self, sightings: Iterable[Sighting], found_by: FoundBy, steps: Sequence[Step] = (), *, acts: str = ""
    ) -> list[Sighting]:
        """Returns those that the page did not have yet. A guess stays a guess, and is not among them."""
        new = []
        length = sum(step.get("times", 1) for step in steps)
        for sighting in sightings:
            identity = (sighting.method, sighting.url, sighting.operation)
            evidence = "source" if sighting.found_by == "source" else found_by
            distance, before = math.inf if evidence == "source" else length, self._seen.get(identity)
            is_better = before is None or distance < before
            if not (sighting.acts or ((is_better or acts) and not self._is_at_load(sighting))):
                continue
            if len(self._seen) >= MAX_LINKS:
                self.limit(TOO_MANY_LINKS)
                break
            if is_better:
                self._seen[identity] = distance
            if evidence == "script":
                self._at_load.add(identity)
            if evidence != "source" and before in (None, math.inf):
                new.append(sighting)
            path = () if evidence == "source" else steps
            is_suspect = acts and not (_is_plain_link(sighting) or _opens_record(sighting, steps))
            reason = sighting.acts or (acts if is_suspect else "")
            self.rendering.sightings.append(sighting._replace(found_by=evidence, steps=path, acts=reason))
        return new

    def describe(self, base: str, markup: str) -> None:
        """Take what the page says of itself once its scripts have run."""
        said, rendering = extract(base, markup.encode(errors="replace"), _HTML), self.rendering
        rendering.description, rendering.h1 = said.description, said.h1
        rendering.canonical, rendering.noindex = said.canonical, said.noindex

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

    def limit_by(self, reason: str, url: str) -> None:
        """Note a limit that this script or request caused."""
        self.limit(reason)
        urls = self.rendering.limit_urls.setdefault(reason, [])
        if url not in urls and len(urls) < _MOST_LIMIT_URLS:
            urls.append(url)

    def limit(self, *reasons: str) -> None:
        self.rendering.limits = list(dict.fromkeys([*self.rendering.limits, *reasons]))


def _is_plain_link(sighting: Sighting) -> bool:
    """The dialog of a control that acts has ordinary links too, such as "Terms", which name no record."""
    is_labelled = sighting.element == "a" and sighting.text and not says(sighting.text, "assents", *VERBS)
    return bool(is_labelled) and not facts_of(sighting.url).has_object


def _opens_record(sighting: Sighting, steps: Sequence[Step]) -> bool:
    """After "Delete", a list is drawn anew. Its rows still only lead to routes such as `#/customers/10`."""
    label = steps[-1].get("text", "") if steps else ""
    is_record_route = "#/" in sighting.url and facts_of(sighting.url).is_resource
    return is_record_route and bool(label) and not says(label, "assents", *VERBS)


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
    return extract(base, body, _HTML).sightings


_read_cached_markup = lru_cache(maxsize=1024)(_read_markup)
