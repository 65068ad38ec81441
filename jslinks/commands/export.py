"""`jslinks export`: a job or a feed, in other formats."""

import argparse
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Any

from scrapy.settings import Settings

from jslinks.command import ReadingCommand
from jslinks.exporters import FEED_EXPORTERS, ExportError

if TYPE_CHECKING:
    from jslinks.exporters.outputs import Output


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "[SOURCE]... [-O FILE]... [options]"

    def short_desc(self) -> str:
        return "Write a job or a feed as a report, CSV, URL list, sitemap, graph or JSON"

    def long_desc(self) -> str:
        return (
            "Write a crawl in other formats, without crawling again. A file's extension, or :FORMAT after "
            "it, chooses one: html (a report), csv (a row for each link), pages (a row for each "
            "page), txt (the distinct URLs), sitemap, "
            "graphml, json or jsonl. With no -O or -o, JSON Lines go to standard output. "
            "Example: jslinks export links.json -O report.html -O links.csv -O sitemap.xml"
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "sources",
            nargs="*",
            metavar="SOURCE",
            help="a JSON or JSON Lines feed (- for standard input), or a job's folder, or several; "
            "for a shared crawl, give -s JSLINKS_REDIS_URL=... -s JSLINKS_CRAWL=NAME instead",
        )
        files: dict[str, Any] = {"action": "append", "default": [], "metavar": "FILE"}
        parser.add_argument(
            "-O", "--overwrite-output", **files, help="write FILE, replacing it (-:FORMAT is standard output)"
        )
        parser.add_argument("-o", "--output", **files, help="add to FILE: json, jsonl, csv or txt")
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            metavar="FROM=TO",
            help="write the URLs under the origin or folder FROM as under TO (may be repeated)",
        )
        parser.add_argument(
            "--drain",
            action="store_true",
            help="move a shared crawl's records from Redis to -o FILE.jsonl as they come, to its end",
        )

    def work(self, opts: argparse.Namespace, settings: Settings) -> int:
        from jslinks.exporters.moves import Moves
        from jslinks.exporters.outputs import Output, check_distinct, write_outputs
        from jslinks.exporters.sources import read_items

        outputs = [Output.parse(text, append=False) for text in opts.overwrite_output]
        outputs += [Output.parse(text, append=True) for text in opts.output]
        if len(opts.sources) > 1 and not outputs:
            raise ExportError("several sources, and no output: name it with -O FILE")
        outputs = outputs or [Output.parse("-", append=True)]
        check_distinct(opts.sources, outputs)
        if opts.drain and opts.map:
            raise ExportError("--drain moves records as they are: export its file with --map afterwards")
        if opts.drain:
            count = _drain(opts.sources, outputs, settings)
        else:
            items = (item for source in opts.sources or [None] for item in read_items(source, settings))
            count = write_outputs(Moves.parse(opts.map).items(items), outputs, settings)
        if names := ", ".join(str(output.path) for output in outputs if output.path):
            print(f"Wrote {count:,} record{'' if count == 1 else 's'} to {names}", file=sys.stderr)
        return 0


def _drain(sources: list[str], outputs: "list[Output]", settings: Settings) -> int:
    from jslinks.exporters.drain import drain_to
    from jslinks.frontier.jobs import open_job

    if sources or not settings["JSLINKS_REDIS_URL"]:
        raise ExportError("--drain is for a shared crawl: -s JSLINKS_REDIS_URL=... -s JSLINKS_CRAWL=NAME")
    output, *others = outputs
    path = output.path
    is_file = path and (path.is_file() or not path.exists())
    if others or not path or not is_file or FEED_EXPORTERS[output.format] != FEED_EXPORTERS["jsonl"]:
        raise ExportError(
            "--drain writes one JSON Lines file: give -o FILE.jsonl, and export that afterwards"
        )
    if not output.append and path.exists() and path.stat().st_size:
        raise ExportError(f"{path} may hold the only copy of drained records: add to it with -o")
    with closing(open_job(settings)) as job:
        return drain_to(path, job.drain())
