"""What a record says about its own URL. judgement.py decides what that means for a link."""

from enum import StrEnum
from typing import NamedTuple

from jslinks.crawling.failures import TOO_LARGE
from jslinks.crawling.refusals import CHALLENGE, LAST_HTTP_STATUS
from jslinks.extract.headers import REDIRECTS
from jslinks.model.record import Record

GONE = frozenset({404, 410})
TOO_MANY_REQUESTS = 429
PAGE_TYPES = ("text/html", "application/xhtml+xml")


class AnswerKind(StrEnum):
    OK = "ok"
    REDIRECT = "redirect"
    MISSING = "missing"
    """There is no such page, whatever status says so."""
    FAILED = "failed"
    UNCHECKED = "unchecked"
    """The crawl did not ask, or the answer says nothing about the URL."""


_BROKEN = (AnswerKind.MISSING, AnswerKind.FAILED)


class UrlOutcome(NamedTuple):
    answer: AnswerKind = AnswerKind.UNCHECKED
    status: int | None = None
    problem: str = ""
    location: str | None = None
    """Where it redirects to: by its status, a meta refresh or a script."""
    is_page: bool = False
    """The body was an HTML page, and not a file that is only labelled as one."""

    @property
    def broken(self) -> bool:
        return self.answer in _BROKEN


UNCHECKED = UrlOutcome()


def outcome_of(record: Record) -> UrlOutcome:
    status, error = record["status"], record["error"] or ""
    if status is None:
        was_refused = not error or error == TOO_LARGE or error.startswith("refused")
        return UrlOutcome(AnswerKind.UNCHECKED if was_refused else AnswerKind.FAILED, None, error)
    if CHALLENGE in record["limits"] or status > LAST_HTTP_STATUS:
        return UrlOutcome(AnswerKind.UNCHECKED, status, f"the site turns robots away (HTTP {status})")
    if status == TOO_MANY_REQUESTS:
        return UrlOutcome(AnswerKind.UNCHECKED, status, f"the site limits requests (HTTP {status})")
    # A 404 that ran in the browser and is not `not_found` is a route that only the server does not know.
    if record["not_found"] or (status in GONE and not record["rendered"]):
        return UrlOutcome(
            AnswerKind.MISSING, status, f"HTTP {status}" if status >= 400 else "the site's not-found page"
        )
    if status >= 400 and status not in GONE:
        return UrlOutcome(AnswerKind.FAILED, status, f"HTTP {status}")
    if status in REDIRECTS:
        targets = (link["url"] for link in record["links"] if "header" in link["found_by"])
        return UrlOutcome(AnswerKind.REDIRECT, status, error, next(targets, None))
    if record["forwards_to"]:
        return UrlOutcome(AnswerKind.REDIRECT, status, error, record["forwards_to"])
    is_page = record["content_type"] in PAGE_TYPES and bool(
        record["title"] or record["h1"] or record["anchors"]
    )
    return UrlOutcome(AnswerKind.OK, status, error, None, is_page)


def is_start(record: Record) -> bool:
    return not record["referrer"] and record["depth"] == 0
