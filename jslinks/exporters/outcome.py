"""What a record says about its URL. Every output judges links by this."""

from enum import StrEnum
from typing import NamedTuple

from jslinks.crawling.failures import TOO_LARGE
from jslinks.extract.headers import REDIRECTS
from jslinks.model.record import Link, Record

GONE = frozenset({404, 410})
TOO_MANY_REQUESTS = 429
PAGE_TYPES = ("text/html", "application/xhtml+xml")


class Verdict(StrEnum):
    OK = "ok"
    REDIRECT = "redirect"
    MISSING = "missing"
    """There is no such page, whatever status says so."""
    FAILED = "failed"
    UNCHECKED = "unchecked"
    """The crawl did not ask, or the answer says nothing about the URL."""


class Outcome(NamedTuple):
    verdict: Verdict = Verdict.UNCHECKED
    status: int | None = None
    error: str | None = None
    location: str | None = None
    """Where a redirect leads."""

    @property
    def broken(self) -> bool:
        return self.verdict in (Verdict.MISSING, Verdict.FAILED)

    @property
    def problem(self) -> str:
        if self.status is None or not self.broken:
            return self.error or ""
        return f"HTTP {self.status}" if self.status >= 400 else "the site's not-found page"


UNCHECKED = Outcome()


def outcome_of(record: Record) -> Outcome:
    status, error = record["status"], record["error"]
    if status in REDIRECTS and not record["not_found"]:
        targets = (link["url"] for link in record["links"] if "header" in link["found_by"])
        return Outcome(Verdict.REDIRECT, status, error, next(targets, None))
    return Outcome(_verdict(record), status, error)


def _verdict(record: Record) -> Verdict:
    status = record["status"]
    if status is None:
        return Verdict.UNCHECKED if _was_refused(record) else Verdict.FAILED
    if record["not_found"]:
        return Verdict.MISSING
    if status in GONE:
        # The server does not know a route that the page's own router showed.
        return Verdict.OK if record["rendered"] else Verdict.MISSING
    if status == TOO_MANY_REQUESTS:
        return Verdict.UNCHECKED
    return Verdict.FAILED if status >= 400 else Verdict.OK


def _was_refused(record: Record) -> bool:
    error = record["error"]
    return not error or error == TOO_LARGE or error.startswith("refused")


def is_dead_guess(link: Link, end: Outcome) -> bool:
    """A string in the site's code looked like a link, and was none."""
    return link["guessed"] and end.verdict is Verdict.MISSING
