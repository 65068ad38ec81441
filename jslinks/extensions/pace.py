"""Slows down for a host that asks for it, by Crawl-delay, Retry-After, 429 or 503."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic, time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from jslinks.crawling.component import Component
from jslinks.crawling.requests import options_of
from jslinks.crawling.reruns import BUSY_RETRIES
from jslinks.crawling.signals import browser_rate_limited, browser_requested
from jslinks.frontier import host_of
from jslinks.frontier.scheduler import worker_of
from jslinks.middlewares.robots import robots_name

MAX_WAIT = 600.0

_BUSY = (429, 503)
_LEAST_BACKOFF = 0.1
_MOST_BACKOFF = 10.0
_RECOVERY = 0.8
_MOST_TURNS_OWED = 10


@dataclass(slots=True)
class _HostPace:
    crawl_delay: float = 0
    backoff: float = 0
    paused_until: float = 0

    @property
    def delay(self) -> float:
        return max(self.crawl_delay, self.backoff)


class Pace(Component):
    """Applies Crawl-delay, Retry-After and back-off.

    Each delay is set twice: in the frontier, for all workers, and in Scrapy's download slot, for the requests
    that are leased already.
    """

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._agent = robots_name(settings)
        self._own_delay = settings.getfloat("DOWNLOAD_DELAY")
        self._busy_retries = max(BUSY_RETRIES, settings.getint("RETRY_TIMES"))
        self._hosts: defaultdict[str, _HostPace] = defaultdict(_HostPace)
        crawler.signals.connect(self._on_robots, signals.robots_parsed)
        crawler.signals.connect(self._on_request, signals.request_reached_downloader)
        crawler.signals.connect(self._on_response, signals.response_downloaded)
        crawler.signals.connect(self._on_browser_request, browser_requested)
        crawler.signals.connect(self._on_browser_refusal, browser_rate_limited)

    def _on_robots(self, robotparser: RobotParser, request: Request) -> None:
        if delay := min(robotparser.crawl_delay(self._agent) or 0, MAX_WAIT):
            self._hosts[host_of(request.url)].crawl_delay = delay
            self._publish_delay(request.url)

    def _on_request(self, request: Request) -> None:
        if self._hosts:
            self._hold_slot(request.url)

    def _on_response(self, response: Response, request: Request) -> None:
        if response.status in _BUSY:
            self._back_off(response, request)
        elif (
            (host := self._hosts.get(host_of(request.url)))
            and host.backoff
            and monotonic() >= host.paused_until
        ):
            host.backoff = host.backoff * _RECOVERY if host.backoff > _LEAST_BACKOFF / 4 else 0
            self._publish_delay(request.url)

    def _back_off(self, response: Response, request: Request) -> None:
        asked = retry_after(response)
        if asked is not None or response.status == 429:
            request.meta.setdefault("max_retry_times", self._busy_retries)
        if not options_of(request).is_outage_check:
            self._slow_down(request.url)
        wait = 2 ** request.meta.get("retry_times", 0) if asked is None else asked
        self._pause(request.url, min(wait, MAX_WAIT))

    def _slow_down(self, url: str) -> None:
        host = self._hosts[host_of(url)]
        # Requests that were in flight together are refused together, and count once.
        if monotonic() >= host.paused_until:
            host.backoff = min(max(2 * host.backoff, _LEAST_BACKOFF), _MOST_BACKOFF)
            self._publish_delay(url)

    def _on_browser_refusal(self, url: str) -> None:
        self._slow_down(url)
        self._pause(url, 1)

    def _on_browser_request(self, url: str) -> None:
        """A page's own requests are not held up, but each takes a turn from the pages that follow."""
        host = self._hosts.get(host_of(url)) or _HostPace()
        if delay := max(host.delay, self._own_delay):
            owed = max(host.paused_until - monotonic(), delay)
            self._pause(url, min(owed + delay, _MOST_TURNS_OWED * delay))

    def _pause(self, url: str, seconds: float) -> None:
        host = self._hosts[host_of(url)]
        if monotonic() + seconds > host.paused_until:
            host.paused_until = monotonic() + seconds
            self._hold_slot(url)
            if worker := worker_of(self._crawler):
                worker.pause(url, seconds)

    def _publish_delay(self, url: str) -> None:
        if worker := worker_of(self._crawler):
            worker.set_delay(url, self._hosts[host_of(url)].delay)

    def _hold_slot(self, url: str) -> None:
        """A slot starts nothing before `lastseen + delay`."""
        key, downloader = host_of(url), self._crawler.engine.downloader
        if (host := self._hosts.get(key)) and (slot := downloader.slots.get(key)):
            configured = downloader.per_slot_settings.get(key, {}).get("delay", self._own_delay)
            floor = slot.delay if self._crawler.settings.getbool("AUTOTHROTTLE_ENABLED") else configured
            slot.delay = max(floor, host.delay)
            slot.lastseen = max(slot.lastseen, host.paused_until - slot.delay)


def retry_after(response: Response) -> float | None:
    """Seconds to wait, from either form of the header."""
    value = (response.headers.get(b"Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(value)
        # HTTP's dates are in GMT, also in the asctime form, which names no zone.
        return max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time())
    return None
