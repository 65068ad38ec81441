"""What is known about one queued URL, on its way from the spider through the pipelines."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from scrapy.http import Response

from jslinks.browser.failures import TOO_MANY_REQUESTS
from jslinks.browser.rendering import META_KEY, Rendering
from jslinks.crawling.amendments import amend_links
from jslinks.crawling.referers import RefererPolicy
from jslinks.crawling.refusals import CHALLENGE, turns_robots_away
from jslinks.crawling.requests import state_of
from jslinks.crawling.reruns import RATE_LIMITED
from jslinks.crawling.responses import extraction_of, media_type, size_of
from jslinks.extract import Extraction
from jslinks.extract.limits import MAX_LINKS, TOO_MANY_LINKS
from jslinks.frontier.contract import TASK, Task, blank_record
from jslinks.model.merge import Merged, merge
from jslinks.model.record import Link, Record
from jslinks.model.sighting import Sighting
from jslinks.model.urls import kind_of, normalise
from jslinks.policy.families.absence import says_not_found
from jslinks.policy.page import with_page_evidence

MAX_REDIRECTS = 20
# A page that waits longer before it moves on is there to be read.
_FORWARDING_SECONDS = 10

PAGE_TOKENS = "page_tokens"
"""The item's key for the forgery tokens of its page, until the redaction pipeline takes them out."""
VISIT = "visit"
"""The item's key for its `Visit`, until the follow pipeline takes it out."""


class Hint(StrEnum):
    """The keys of `Task.hints`. Stored with the task, they outlast a resume and reach any worker."""

    START = "start"
    """It is a start URL, or where one redirects to."""
    FALLBACK = "fallback"
    """If it does not answer, its http twin is tried."""
    ROOT = "root"
    """The URL that its start URL redirected to, which widens the scope."""
    READ = "read"
    """It is a `script`, a `style` sheet or `data`."""
    PAGE = "page"
    """The page that loads it, or whose link to it is checked."""
    CHECK = "check"
    """Only its status is wanted."""
    EMBEDDED = "embedded"
    """It is a picture or the like, for which a page will not do."""
    GUESSED = "guessed"
    SHELL = "shell"
    """A page whose router may show it, if the server does not know it."""
    VIA = "via"
    """The redirects that led to it, separated by spaces."""
    COOKIE = "cookie"
    """One of those redirects set a cookie."""
    TRAIL = "trail"
    """What the families know of the way to it: see policy/families/snapshots.py."""


_FOR_CHECKS = (Hint.EMBEDDED, Hint.PAGE)


@dataclass
class Visit:
    task: Task
    record: Record
    response: Response | None = None
    """None when the download failed or was refused."""
    extraction: Extraction = field(default_factory=Extraction)
    rendering: Rendering = field(default_factory=Rendering)
    sightings: list[Sighting] = field(default_factory=list)
    merged: list[Merged] = field(default_factory=list)
    """Filled by the merge pipeline."""
    tasks: list[Task] = field(default_factory=list)
    """URLs to queue besides the links that are followed."""

    @classmethod
    def failed(cls, task: Task, error: str) -> "Visit":
        return cls(task, blank_record(task, error))

    @classmethod
    def of(cls, response: Response) -> "Visit":
        assert response.request is not None
        task, extraction = response.meta[TASK], extraction_of(response, response.request)
        rendering = response.meta.get(META_KEY) or Rendering()
        record, state = blank_record(task), state_of(response.request)
        record.update(
            {
                "status": response.status,
                "content_type": media_type(response),
                "bytes": size_of(response),
                "seconds": state.seconds,
                "title": rendering.title or extraction.title,
                "description": rendering.description or extraction.description,
                "h1": rendering.h1 or extraction.h1,
                "malformed": extraction.malformed,
                "noindex": extraction.noindex or rendering.noindex,
                "rendered": rendering.rendered,
                "complete": rendering.error is None,
                "error": rendering.error,
                "controls": rendering.controls,
            }
        )
        if extraction.is_html:
            record["anchors"] = sorted(rendering.anchors.union(extraction.anchors))
            record["canonical"] = rendering.canonical or extraction.canonical
        sightings = with_page_evidence(
            extraction.sightings + rendering.sightings, task.url, extraction.tokens, extraction.opaque_fields
        )
        visit = cls(task, record, response, extraction, rendering, sightings)
        is_routed = rendering.has_router and not says_not_found(rendering.title or "")
        record["not_found"] = response.status == 410 or (response.status == 404 and not is_routed)
        for reason in (*extraction.limits, *rendering.limits):
            visit.limit(reason)
        if "dataloss" in response.flags:
            visit.limit("cut_off")
        visit.record["limit_urls"] = rendering.limit_urls
        if state.is_gated:
            visit.limit("gate")
        if turns_robots_away(response):
            visit.limit(CHALLENGE)
        elif response.status == TOO_MANY_REQUESTS:
            visit.limit(RATE_LIMITED)
        if Hint.CHECK in task.hints:
            visit.sightings = [sighting for sighting in visit.sightings if sighting.found_by == "header"]
            record.update({"anchors": None, "malformed": []})
        elif response.status == 200 and (target := normalise(visit.moved_to(_FORWARDING_SECONDS) or "")):
            # A page that starts a download stays where it is.
            record["forwards_to"] = target if target != task.url and kind_of(target) == "page" else None
        return visit

    @property
    def redirect(self) -> str | None:
        """Where an HTTP redirect leads."""
        return self.extraction.redirect

    @property
    def via(self) -> list[str]:
        """The redirects that led here."""
        return self.task.hints.get(Hint.VIA, "").split()

    @property
    def is_redirect_loop(self) -> bool:
        return self.redirect in (self.task.url, *self.via) or len(self.via) >= MAX_REDIRECTS

    @property
    def is_error_page(self) -> bool:
        """It stands in for a page that is not there. A router may show one that its server does not know."""
        status = self.record["status"] or 0
        return self.record["not_found"] or (
            status >= 400 and not (status == 404 and self.rendering.has_router)
        )

    @property
    def asks_password(self) -> bool:
        return self.extraction.asks_password or self.rendering.asks_password

    @cached_property
    def _referer_policy(self) -> RefererPolicy:
        return RefererPolicy(self.response)

    def check_hints(self, link: Link) -> dict[str, str]:
        """The hints with which a link's status is fetched as a browser on this page would ask for it."""
        hints: dict[str, str] = {Hint.CHECK: "1"}
        if self.redirect:
            return hints | {key: value for key, value in self.task.hints.items() if key in _FOR_CHECKS}
        if link["kind"] == "asset" and link["element"] not in ("a", "area"):
            hints[Hint.EMBEDDED] = "1"
        if link["internal"] or not self._referer_policy.withholds(link):
            hints[Hint.PAGE] = self.task.hints.get(Hint.PAGE, self.task.url)
        return hints

    def moved_to(self, seconds: float = math.inf) -> str | None:
        """Where the page sends its visitor by script, or by a meta refresh within this time."""
        refresh = self.extraction.refresh
        return self.rendering.moved_to or (refresh.url if refresh and refresh.seconds <= seconds else None)

    def text(self) -> str:
        """What the page says, in its HTML and once it has run."""
        return f"{self.extraction.text} {self.rendering.text}"

    def skeleton(self) -> str:
        return self.extraction.skeleton

    def merge(self, is_internal: Callable[[str], bool]) -> None:
        """Turn the sightings into the record's links."""
        self.merged = merge(self.sightings, is_internal)
        if len(self.merged) > MAX_LINKS:
            del self.merged[MAX_LINKS:]
            self.limit(TOO_MANY_LINKS)
        self.record["links"] = [merged.link for merged in self.merged]
        amend_links(self.record["links"], self.rendering)

    def limit(self, reason: str) -> None:
        """Say that links may have been left unfound."""
        self.record["complete"] = False
        if reason not in self.record["limits"]:
            self.record["limits"].append(reason)

    def item(self) -> dict[str, Any]:
        return {**self.record, VISIT: self, PAGE_TOKENS: self.extraction.tokens}
