"""`jslinks audit`: crawl a site or a build folder, and list what is wrong."""

import argparse
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from scrapy.settings import Settings

from jslinks.command import BAD_INPUT, INTERRUPTED, ReadingCommand, kinds
from jslinks.commands.crawl import run_crawl
from jslinks.errors import InputError

if TYPE_CHECKING:
    from jslinks.audit.formats import Audit
    from jslinks.audit.target import AuditTarget
    from jslinks.exporters.store import RecordStore

_FORMATS = ("junit", "markdown")


class Command(ReadingCommand):
    requires_crawler_process = True

    def syntax(self) -> str:
        return "URL_OR_FOLDER [options]"

    def short_desc(self) -> str:
        return "Check the links and #fragments of a site or a build folder"

    def long_desc(self) -> str:
        return (
            "Crawl a site or a build folder, and list what is wrong. The exit code is 0 if it is clean, 1 if "
            "there are findings, and 2 if the audit could not run. "
            "The kinds of finding are broken, fragment, redirect, hidden, orphan and incomplete. "
            "Example: jslinks audit dist --ignore accepted.txt --junit links.xml"
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add, repeated = parser.add_argument, dict[str, Any](action="append", default=[])
        add("targets", nargs="*", metavar="URL_OR_FOLDER", help="or several URLs, or a crawl's JSON feed")
        add(
            "--fail-on",
            default="broken,fragment",
            metavar="KINDS",
            help="findings that give exit code 1, or all or none (default: %(default)s)",
        )
        add("--show", default="", metavar="KINDS", help="further findings to list, or all")
        add("--ignore", **repeated, metavar="FILE", help="accepted URLs, paths or patterns, one on each line")
        add("--external", action="store_true", help="also check links to other sites")
        add("--base", metavar="PATH_OR_URL", help="where a folder is published, if its links do not show it")
        add("--junit", metavar="FILE", help="also write the findings as JUnit XML")
        add("--markdown", metavar="FILE", help="also write the findings as Markdown")
        add("--json", action="store_true", help="print each finding as a line of JSON")
        add("-O", dest="outputs", **repeated, metavar="FILE", help="also write the crawl, as `export` does")
        add("-a", dest="arguments", **repeated, metavar="NAME=VALUE", help="an argument of the links spider")

    def work(self, opts: argparse.Namespace, settings: Settings) -> int:
        from jslinks.audit.accepted import Accepted
        from jslinks.audit.findings import FindingKind
        from jslinks.audit.review import review
        from jslinks.audit.target import AuditTarget, CrawlEnded
        from jslinks.crawling.feeds import check_writable
        from jslinks.exporters.outputs import Output, check_distinct, write_outputs
        from jslinks.exporters.store import RecordStore

        failing = set(map(FindingKind, kinds("--fail-on", opts.fail_on, list(FindingKind))))
        shown = set(map(FindingKind, kinds("--show", opts.show, list(FindingKind))))
        arguments = _spider_arguments(opts)
        target, accepted = AuditTarget(opts.targets, opts.base), Accepted(opts.ignore)
        outputs = [Output.parse(text, append=False) for text in opts.outputs]
        files = [*outputs, *(Output.named(name, form) for form in _FORMATS if (name := getattr(opts, form)))]
        check_distinct([*opts.targets, *opts.ignore], files)
        for path in filter(None, (file.path for file in files)):
            check_writable(path, "the file")

        with ExitStack() as cleanup, RecordStore() as records:
            try:
                items = self._items(target, arguments, cleanup)
            except CrawlEnded as ended:
                return INTERRUPTED if ended.args == (INTERRUPTED,) else BAD_INPUT
            write_outputs(_stored(items, records), outputs, settings)
            if cause := records.stopped or (not records and "There is no record of any page."):
                raise InputError(f"the site was not audited. {cause}")
            audit = review(
                records,
                accepted,
                failing=failing,
                shown=shown,
                external=target.is_feed or arguments["check"].lower() == "all",
                hidden_origin=target.hidden_origin,
            )
        for entry in accepted.unused:
            print(audit.shown(f"{entry.line} matches no finding: {entry.text}"), file=sys.stderr)
        _write(audit, opts, takes_stdout=any(file.path is None for file in files))
        return int(audit.failed)

    def _items(self, target: "AuditTarget", arguments: dict[str, str], cleanup: ExitStack) -> Iterable[Any]:
        process = self.crawler_process
        assert process is not None
        crawler = process.create_crawler("links")
        items = target.items(crawler, lambda more: run_crawl(process, crawler, arguments | more), cleanup)
        for number in (signal.SIGINT, signal.SIGTERM):  # Scrapy has left its own handlers
            signal.signal(number, signal.default_int_handler)
        return items


def _spider_arguments(opts: argparse.Namespace) -> dict[str, str]:
    if not all("=" in argument for argument in opts.arguments):
        raise InputError("give an argument as -a NAME=VALUE")
    given = dict(argument.split("=", 1) for argument in opts.arguments)
    if not (opts.targets or "url" in given or "url_file" in given):
        raise InputError("name a URL or a folder, as in: jslinks audit https://example.com")
    return {"check": "all" if opts.external else "internal", **given}


def _stored(items: Iterable[dict[str, Any]], records: "RecordStore") -> Iterator[dict[str, Any]]:
    from jslinks.exporters.base import has_links

    for item in items:
        if has_links(item):
            records.add(item)
        yield item


def _write(audit: "Audit", opts: argparse.Namespace, takes_stdout: bool) -> None:
    from jslinks.audit import formats
    from jslinks.exporters.outputs import Output, opened

    for form in _FORMATS:
        if name := getattr(opts, form):
            with opened(Output.named(name, form)) as file:
                file.writelines(f"{line}\n".encode() for line in getattr(formats, form)(audit))
    if opts.json:
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in formats.json_lines(audit))
    lines = audit.summary if opts.json else formats.text(audit)
    print(*lines, sep="\n", file=sys.stderr if opts.json or takes_stdout else sys.stdout)
