"""What the user sees: a progress line while the crawl runs, and a summary at its end."""

import logging
import re
import shutil
import sys
from collections.abc import Iterator
from datetime import timedelta
from time import monotonic
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedSlot
from scrapy.utils.asyncio import create_looping_call

from jslinks.crawling.component import Component
from jslinks.extensions.pipe import PIPE_CLOSED
from jslinks.extensions.tally import CrawlTally
from jslinks.frontier.stopped import STOPPED
from jslinks.frontier.worker import STOP_REASON, is_record

logger = logging.getLogger(__name__)

_ERASE_LINE = "\r\x1b[K"
_LIVE_SECONDS = 0.25
_PLAIN_SECONDS = 10
_MOST_CUTS = 20
_LONGEST_EXAMPLE = 300
_USERINFO = re.compile(r"(?<=//)[^/]*@")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._quiet = not crawler.settings.getbool("LOG_ENABLED")
        self._live = sys.stderr.isatty()
        self._tally = CrawlTally()
        self._feeds: list[str] = []
        self._started = monotonic()
        self._ticker = create_looping_call(self._show)
        self._reason, self._failed = "", False
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._count, signals.item_scraped)
        crawler.signals.connect(self._note_feed, signals.feed_slot_closed)
        crawler.signals.connect(self._close, signals.spider_closed)
        crawler.signals.connect(self._summarise, signals.engine_stopped)

    def _open(self) -> None:
        self._ticker.start(_LIVE_SECONDS if self._live else _PLAIN_SECONDS, now=False)
        if self._live:
            for handler in logging.root.handlers:
                handler.addFilter(self._make_room)

    def _make_room(self, record: logging.LogRecord) -> bool:
        self._erase()
        return True

    def _count(self, item: Any) -> None:
        if is_record(item) and STOPPED not in item["limits"]:
            self._tally.add(item)

    def _note_feed(self, slot: FeedSlot) -> None:
        if self._crawler.stats.get_value(f"feedexport/failed_count/{type(slot.storage).__name__}"):
            return
        self._feeds.append(
            "standard output" if slot.uri.startswith("stdout:") else _USERINFO.sub("", slot.uri)
        )

    def _show(self) -> None:
        tally = self._tally
        line = (
            f"{_count(tally.pages, 'page')} done, {self._queued():,} queued, {_count(tally.links, 'link')}, "
            f"{tally.hidden:,} hidden, {_count(tally.errors, 'error')} [{self._elapsed()}]"
        )
        if not self._live:
            self._say(line)
        elif not self._quiet:
            print(
                _ERASE_LINE + line[: shutil.get_terminal_size().columns - 1],
                end="",
                file=sys.stderr,
                flush=True,
            )

    def _close(self, reason: str, error: bool = False) -> None:
        if self._ticker.running:
            self._ticker.stop()
        self._reason, self._failed = reason, error
        stats = self._crawler.stats
        for name in ("pages", "links", "hidden"):
            stats.set_value(f"jslinks/{name}", getattr(self._tally, name))
        stats.set_value("jslinks/errors", self._tally.broken)
        if self._crawler.engine.start_time is None:
            self._summarise()  # it was refused before the engine started

    def _summarise(self) -> None:
        """Runs after the feeds are closed."""
        self._erase()
        if self._reason == PIPE_CLOSED:
            return
        if self._crawler.stats.get_value("finish_reason_error") and not self._failed:
            self._reason, self._failed = STOP_REASON, True
        if not self._failed or self._tally.pages > self._tally.errors:
            for line in self._summary():
                self._say(line)
        if self._failed and self._reason != STOP_REASON:  # the frontier has logged its own line
            self._say(f"jslinks: {self._reason}", always=True)

    def _summary(self) -> Iterator[str]:
        tally, cuts = self._tally, list(self._tally.cuts)
        others = f" and {_count(tally.others, 'other URL')}" if tally.others else ""
        yield f"Crawled {_count(tally.pages, 'page')}{others} in {self._elapsed()}."
        yield (
            f"Found {_count(tally.links, 'distinct link')}; {tally.hidden:,} hidden: "
            f"{tally.hidden - tally.guessed:,} that only the browser found, "
            f"{tally.guessed:,} read in code or data."
        )
        problems = {
            "broken or unreachable": tally.broken,
            "forbidden by robots.txt": tally.forbidden,
            "not fully explored": tally.incomplete,
            "skipped as a trap": sum(cut.links for cut in cuts),
        }
        if any(problems.values()):
            yield "URLs: " + ", ".join(f"{n:,} {what}" for what, n in problems.items() if n) + "."
        for cut in cuts[:_MOST_CUTS]:
            yield f"Cut {_count(cut.links, 'link')} of {cut.pattern}: {cut.why}."
            yield f"  One is {cut.example[:_LONGEST_EXAMPLE]}. To crawl them: {cut.option}"
        if len(cuts) > _MOST_CUTS:
            yield f"Cut {len(cuts) - _MOST_CUTS:,} more families: see the report, or a link's reason."
        if tally.held or tally.pages_with_held_reads:
            yield _held_line(tally)
        if self._reason != "finished" and not self._failed:
            kept = self._crawler.settings["JOBDIR"] or self._crawler.settings["JSLINKS_REDIS_URL"]
            advice = "The same command goes on." if kept else "With -s JOBDIR=FOLDER a crawl can be resumed."
            yield f"Stopped before the end ({self._reason.replace('shutdown', 'interrupted')}). {advice}"
        if self._feeds:
            yield f"Results: {', '.join(self._feeds[:5])}{' and more' if len(self._feeds) > 5 else ''}"

    def _say(self, line: str, always: bool = False) -> None:
        line = _CONTROL.sub(" ", line)
        if self._crawler.settings["LOG_FILE"]:
            logger.log(logging.ERROR if always else logging.INFO, line)
        if always or not self._quiet:
            print(line, file=sys.stderr, flush=True)

    def _erase(self) -> None:
        if self._live and not self._quiet:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)

    def _queued(self) -> int:
        return sum(self._crawler.stats.get_value(f"frontier/{state}", 0) for state in ("waiting", "leased"))

    def _elapsed(self) -> timedelta:
        return timedelta(seconds=round(monotonic() - self._started))


def _held_line(tally: CrawlTally) -> str:
    pages = tally.pages_with_held_reads
    lost = f"; {_count(pages, 'page')} may lack links for it" if pages else ""
    return (
        f"Held back {_count(max(tally.held, 1), 'request')} that may change the site{lost}. "
        "Each link has its reason, and -s JSLINKS_ALLOW_WRITES=REGEX lets URLs through."
    )


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
