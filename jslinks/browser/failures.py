"""Which of a page's own requests failed, of all those that its scripts saw rejected."""

from collections import Counter
from collections.abc import Iterable

from jslinks.model.urls import origin, without_fragment
from jslinks.policy.scope import domain

NO_ANSWER = 0
REFUSALS = (401, 403)
TOO_MANY_REQUESTS = 429

_TIMED_OUT, _NOT_IMPLEMENTED = 408, 501
_MOST_KEPT = 100


def may_pass(status: int) -> bool:
    """Whether the same request may work a moment later."""
    is_servers_fault = 500 <= status < 600 and status != _NOT_IMPLEMENTED
    return is_servers_fault or status in (NO_ANSWER, _TIMED_OUT, TOO_MANY_REQUESTS)


class RequestFailures:
    """Tells a page's failed requests from those that the guard held, which look the same to its scripts."""

    def __init__(self, page_url: str) -> None:
        self._page_url = page_url
        self.sent: set[str] = set()
        self._held: Counter[str] = Counter()

    def note_sent(self, url: str) -> None:
        self.sent.add(without_fragment(url))

    def note_held(self, url: str) -> None:
        """Counted, not flagged, since one endpoint may get both sent and held calls."""
        self._held[without_fragment(url)] += 1

    def update(self, failed: dict[str, int], reports: Iterable[tuple[str, int, str]]) -> None:
        """Apply the agent's reports to the statuses of the requests that have `failed`."""
        for url, status, kind in reports:
            if NO_ANSWER < status < 400:
                failed.pop(url, None)
            elif status == NO_ANSWER and self._held[without_fragment(url)]:
                self._held[without_fragment(url)] -= 1
            elif len(failed) < _MOST_KEPT and self._counts(url, status, kind):
                failed[url] = status

    def _counts(self, url: str, status: int, kind: str) -> bool:
        """Whether a failure may have cost the page links.

        No answer from another site is not counted: that site may be blocked, or closed to other origins.
        """
        is_own = domain(origin(url)) == domain(origin(self._page_url))
        if status == NO_ANSWER:
            return is_own and (kind == "script" or without_fragment(url) in self.sent)
        return may_pass(status) or (is_own and status in REFUSALS)
