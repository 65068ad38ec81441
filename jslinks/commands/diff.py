"""`jslinks diff`: links gained, lost and newly broken between two crawls."""

import argparse
import json
import re
import sys
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from jslinks.command import ReadingCommand
from jslinks.exporters import ExportError

if TYPE_CHECKING:
    from jslinks.exporters.comparison import Change

HEADINGS = {"gained": "Gained", "lost": "Lost", "broken": "Newly broken"}
MARKS = {"gained": "+", "lost": "-", "broken": "!"}

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "OLD NEW [options]"

    def short_desc(self) -> str:
        return "List the links gained, lost and newly broken between two crawls"

    def long_desc(self) -> str:
        return (
            "Compare the distinct links of two crawls. The exit code is 1 if links were lost or are newly "
            "broken, 0 if not, and 2 if a crawl cannot be read. "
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
            default="lost,broken",
            metavar="KINDS",
            help="changes that give exit code 1: any of gained,lost,broken, or none (default: %(default)s)",
        )
        parser.add_argument("--json", action="store_true", help="print each change as a line of JSON")

    def work(self, opts: argparse.Namespace, settings: Settings) -> int:
        from jslinks.exporters.comparison import Comparison
        from jslinks.exporters.sources import read_items

        failing = set(opts.fail_on.lower().replace(",", " ").split()) - {"none"}
        if unknown := failing - HEADINGS.keys():
            raise ExportError(f"--fail-on takes gained, lost, broken or none, not {min(unknown)}")
        moves = dict(sorted(map(_parse_move, opts.map), key=lambda move: -len(move[0])))

        with Comparison() as comparison:
            comparison.read("earlier", opts.old, read_items(opts.old, settings), moves)
            comparison.read("later", opts.new, read_items(opts.new, settings), {})
            for name in sorted(comparison.partial):
                print(f"{name} is not a whole crawl: it lacks pages that it queued.", file=sys.stderr)
            counts = {kind: comparison.count(kind) for kind in HEADINGS}
            for kind, count in counts.items():
                if count and not opts.json:
                    print(f"{HEADINGS[kind]} ({count:,})")
                for change in comparison.changes(kind):
                    print(
                        json.dumps({"change": kind, **change._asdict()}) if opts.json else _line(kind, change)
                    )
        summary = ", ".join(f"{count:,} {HEADINGS[kind].lower()}" for kind, count in counts.items())
        print(summary, file=sys.stderr if opts.json else sys.stdout, flush=True)
        if origins := comparison.moved_between():
            print(f"If the site has moved, add --map {'='.join(origins)}", file=sys.stderr)
        return int(any(counts[kind] for kind in failing))


def _parse_move(text: str) -> tuple[str, str]:
    from ada_url import normalize_url

    try:
        old, new = (normalize_url(side.strip()).rstrip("/") for side in text.split("="))
        if old.startswith(("http://", "https://")) and new.startswith(("http://", "https://")):
            return old, new
    except ValueError:
        pass
    raise ExportError(f"--map takes two URLs, as in https://old.example=https://new.example, not {text}")


def _line(kind: str, change: "Change") -> str:
    notes = [change.problem, f"on {change.page}" if change.page else "a start URL"]
    others = f" and {change.pages - 1:,} more" if change.pages > 1 else ""
    method = "" if change.method == "GET" else f"{change.method} "
    line = f"{MARKS[kind]} {method}{change.url}  ({'; '.join(filter(None, notes))}{others})"
    return _CONTROL_CHARACTERS.sub(" ", line)
