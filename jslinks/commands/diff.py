"""`jslinks diff`: what has changed between two crawls."""

import argparse
import json
import re
import sys
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from jslinks.command import ReadingCommand, kinds

if TYPE_CHECKING:
    from jslinks.exporters.comparison import Change

HEADINGS = {
    "gained": "Gained",
    "lost": "Lost",
    "broken": "Newly broken",
    "fragment": "Newly dead fragments",
    "noindex": "Newly noindex",
    "canonical": "Changed canonical",
    "status": "Changed status",
}
_LINK_MARKS = {"gained": "+", "lost": "-", "broken": "!", "fragment": "!"}
_ALWAYS_COUNTED = ("gained", "lost", "broken")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "OLD NEW [options]"

    def short_desc(self) -> str:
        return "List the links and pages that changed between two crawls"

    def long_desc(self) -> str:
        return (
            "Compare the links and pages of two crawls. The exit code is 1 if links were lost, links or "
            "fragments are newly broken, or pages became noindex; 0 if not; and 2 if a crawl cannot be read. "
            "Example: jslinks diff live.json staging.json --map https://example.com=https://staging.example.com"
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("old", metavar="OLD", help="a JSON or JSON Lines feed, or a job's folder")
        parser.add_argument("new", metavar="NEW", help="the same, for the later crawl")
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            metavar="FROM=TO",
            help="read OLD's URLs under the origin or folder FROM as under TO (may be repeated)",
        )
        parser.add_argument(
            "--fail-on",
            default="lost,broken,fragment,noindex",
            metavar="KINDS",
            help=f"changes that give exit code 1: {', '.join(HEADINGS)}, all or none (default: %(default)s)",
        )
        parser.add_argument("--assets", action="store_true", help="compare assets and fetched data too")
        parser.add_argument("--json", action="store_true", help="print each change as a line of JSON")

    def work(self, opts: argparse.Namespace, settings: Settings) -> int:
        from jslinks.exporters.comparison import Comparison
        from jslinks.exporters.moves import Moves
        from jslinks.exporters.sources import read_items

        failing = kinds("--fail-on", opts.fail_on, HEADINGS)
        with Comparison(Moves.parse(opts.map)) as comparison:
            comparison.read("earlier", opts.old, read_items(opts.old, settings))
            comparison.read("later", opts.new, read_items(opts.new, settings))
            for name in sorted(comparison.partial):
                print(f"{name} is not a whole crawl: it lacks pages that it queued.", file=sys.stderr)
            counts = {kind: comparison.count(kind, assets=opts.assets) for kind in HEADINGS}
            for kind, count in counts.items():
                if count and not opts.json:
                    print(f"{HEADINGS[kind]} ({count:,})")
                for change in comparison.changes(kind, assets=opts.assets):
                    print(_json(kind, change) if opts.json else _line(kind, change))
            unlisted = sum(comparison.count(kind, assets=True) - counts[kind] for kind in ("gained", "lost"))
        summary = ", ".join(
            f"{count:,} {HEADINGS[kind].lower()}"
            for kind, count in counts.items()
            if count or kind in _ALWAYS_COUNTED
        )
        print(summary, file=sys.stderr if opts.json else sys.stdout, flush=True)
        if unlisted:
            print(f"Assets gained or lost: {unlisted:,}. --assets lists them.", file=sys.stderr)
        if origins := comparison.moved_between():
            print(f"If the site has moved, add --map {'='.join(origins)}", file=sys.stderr)
        return int(any(counts[kind] for kind in failing))


def _json(kind: str, change: "Change") -> str:
    fields = {"change": kind, **change._asdict()}
    if not change.operation:
        del fields["operation"]
    return json.dumps(fields)


def _line(kind: str, change: "Change") -> str:
    notes = [change.operation, change.problem]
    if kind in _LINK_MARKS:
        others = f" and {change.pages - 1:,} more" if change.pages > 1 else ""
        notes.append(f"on {change.page}{others}" if change.page else "a start URL")
    method = "" if change.method == "GET" else f"{change.method} "
    remark = f"  ({'; '.join(filter(None, notes))})" if any(notes) else ""
    return _CONTROL_CHARACTERS.sub(" ", f"{_LINK_MARKS.get(kind, '~')} {method}{change.url}{remark}")
