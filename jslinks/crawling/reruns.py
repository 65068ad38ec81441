"""Decides whether a page is run again because one of its own requests failed, and after how long."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from time import monotonic

from cachetools import LRUCache

from jslinks.browser.failures import TOO_MANY_REQUESTS, may_pass
from jslinks.browser.rendering import Rendering

REQUEST_FAILED, RATE_LIMITED = "request_failed", "rate_limited"
BUSY_RETRIES = 5
"""For a request that is answered 429."""

_MOST_REMEMBERED = 10_000
_OUTAGE_RERUNS = 5
_ERROR_IN_CODE = 500
_MOST_IN_VAIN = 5


@dataclass(slots=True)
class _Api:
    """The requests under one first folder of a host, such as /api."""

    worked_at: float | None = None
    in_vain: int = 0
    """Pages in a row that were run again to no avail."""


class Reruns:
    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._apis: LRUCache[str, _Api] = LRUCache(_MOST_REMEMBERED)
        self._hopeless: LRUCache[str, bool] = LRUCache(_MOST_REMEMBERED)

    def note_run(self, sent: Iterable[str], failed: Mapping[str, int], failed_before: Iterable[str]) -> None:
        for url in sent:
            if url not in failed:
                self._api(url).worked_at = monotonic()
                self._hopeless.pop(url, None)
        for url in failed_before:
            if url not in failed:
                self._api(url).in_vain = 0

    def wait(self, failed: Mapping[str, int], reruns: int, began: float) -> float | None:
        """Seconds after which to run a page again, or None if it is not worth it.

        `began` is when its last wait started, or else its first run.
        """
        if any(self._is_worth_it(url, status, reruns, began) for url, status in failed.items()):
            return 2.0 ** min(reruns, _OUTAGE_RERUNS - 1)
        if reruns:
            self._hopeless.update(dict.fromkeys(failed, True))
            for api in {id(api): api for api in map(self._api, failed)}.values():
                api.in_vain += 1
        return None

    def _is_worth_it(self, url: str, status: int, reruns: int, began: float) -> bool:
        api = self._api(url)
        if url in self._hopeless or api.in_vain >= _MOST_IN_VAIN or not self._retries:
            return False
        if reruns < (max(BUSY_RETRIES, self._retries) if status == TOO_MANY_REQUESTS else self._retries):
            return True
        # An API can be down while the pages that call it are served. Then none of its requests works.
        has_stopped = api.worked_at is not None and api.worked_at < began
        return has_stopped and status != _ERROR_IN_CODE and reruns < _OUTAGE_RERUNS

    def _api(self, url: str) -> _Api:
        return self._apis.setdefault("/".join(url.partition("?")[0].split("/")[:4]), _Api())


def passing_failures(rendering: Rendering) -> dict[str, int]:
    return {url: status for url, status in rendering.failed_requests.items() if may_pass(status)}


def keep_earlier_links(rendering: Rendering, earlier: Rendering) -> None:
    """A later run may fail where an earlier one did not."""
    known = {(sighting.method, sighting.url) for sighting in rendering.sightings}
    rendering.sightings += [found for found in earlier.sightings if (found.method, found.url) not in known]


def note_limits(rendering: Rendering, *, is_signed_in: bool) -> None:
    """Give the page a limit for each request that kept failing. A 401 counts only with a session."""
    for url, status in rendering.failed_requests.items():
        if may_pass(status) or (is_signed_in and status == 401):
            limit = RATE_LIMITED if status == TOO_MANY_REQUESTS else REQUEST_FAILED
            rendering.limit_urls.setdefault(limit, []).append(url)
            if limit not in rendering.limits:
                rendering.limits.append(limit)
