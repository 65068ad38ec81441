"""Scrapy's `crawl` command, with one-line errors and an exit code that tells an interrupted crawl."""

import argparse
import asyncio
import gc
import logging
from typing import Any

from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import UsageError
from twisted.logger import globalLogBeginner

from jslinks.command import BAD_INPUT, FAILED, INTERRUPTED, READER_LEFT, BaseCommand
from jslinks.commands import OBJECTS_BETWEEN_COLLECTIONS
from jslinks.errors import InputError
from jslinks.exporters.names import GZIP, extension_of
from jslinks.extensions.pipe import PIPE_CLOSED

_HOW_TO_GIVE = "give arguments as -a NAME=VALUE, a feed as -O FILE, and a file of URLs as -a url_file=FILE"

HELP = """\
arguments of the links spider (-a NAME=VALUE):
  url, url_file   where to start: a URL, or a text or CSV file of them (- is
                  standard input)
  scope           page, prefix, host (default) or domain
  allow, deny     regular expressions on the URLs to follow
  whole           a regular expression on URLs that are never cut as a trap
  depth, order    most hops from a start URL; bfs (default) or dfs
  headers         a JSON object, sent only to the start URLs' origins
  login           a file saved by jslinks login; it goes only there too
  check           none (default), internal or all: also fetch the status of
                  assets, and of other hosts' links
  content         html, text or markdown: keep each page in its record

settings (-s NAME=VALUE), besides Scrapy's own:
  JOBDIR                keep the crawl in this folder; the same command resumes it
  JSLINKS_RENDER        auto (default), never or adaptive
  JSLINKS_EXPLORE       false: load pages, but do not click, hover or scroll
  JSLINKS_AVOID         CSS selectors of controls to leave alone
  JSLINKS_PAGE_TIMEOUT  seconds of browser time for a page (60)
  JSLINKS_TABS          pages in the browser at once
  JSLINKS_ALLOW_WRITES  regular expressions of URLs that may be changed
  JSLINKS_REDIS_URL, JSLINKS_CRAWL  share the crawl of that name among workers

formats, by the extension of -O FILE: .json .jsonl .csv .txt .graphml .html,
FILE:sitemap and FILE.csv:pages. -O - writes JSON Lines to standard output
"""


class Command(BaseCommand, crawl.Command):
    requires_crawler_process = True

    def short_desc(self) -> str:
        return "Run a spider: links, or services"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        parser.epilog = HELP

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        gc.disable()  # Scrapy imports the spiders next; `run_crawl` turns it on again
        for feeds in filter(None, (opts.output, opts.overwrite_output)):
            feeds[:] = map(_with_format, feeds)
        try:
            super().process_options(args, opts)
        except UsageError as error:
            self.fail(str(error), BAD_INPUT)
        except OSError as error:
            self.fail(f"cannot write {error.filename}: {error.strerror}", BAD_INPUT)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        spiders = process.spider_loader.list()
        if len(args) > 1:
            without_secrets = args[1].rpartition("@")[2].partition("=")[0]
            self.fail(f"unexpected {without_secrets!r}; {_HOW_TO_GIVE}", BAD_INPUT)
        if not args or args[0] not in spiders:
            self.fail(f"name a spider: {' or '.join(sorted(spiders))}", BAD_INPUT)
        try:
            self.exitcode = run_crawl(process, self._create_crawler(args[0]), opts.spargs)
        except InputError as error:
            self.fail(error, BAD_INPUT)


def _with_format(feed: str) -> str:
    """Add the format to `-` and to `FILE.gz`, from which Scrapy cannot tell it."""
    if feed == "-":
        return "-:jsonl"
    return f"{feed}:{extension_of(feed)}" if feed.endswith(GZIP) else feed


def run_crawl(process: CrawlerProcessBase, crawler: Crawler, arguments: dict[str, Any]) -> int:
    """Return the exit code."""
    _hide_certificate_tracebacks()
    crawling = process.crawl(crawler, **arguments)
    gc.disable()
    crawler.signals.connect(_collect_from_here_on, signals.engine_started)
    process.start()
    gc.freeze()  # or Python would search everything for cycles as it exits
    assert isinstance(crawling, asyncio.Task)
    if crawling.done() and not crawling.cancelled() and (error := crawling.exception()):
        raise error
    if crawler.stats.get_value("finish_reason_error"):
        return FAILED
    exit_codes = {PIPE_CLOSED: READER_LEFT, "shutdown": INTERRUPTED, None: INTERRUPTED}
    return exit_codes.get(crawler.stats.get_value("finish_reason"), 0)


def _collect_from_here_on() -> None:
    """What start-up has made stays, so no collection need look at it."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()


def _hide_certificate_tracebacks() -> None:
    """Twisted prints two tracebacks for each certificate that names no host. The record has the cause."""
    globalLogBeginner.beginLoggingTo([], discardBuffer=True, redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda record: "verifying certificate" not in record.getMessage())
