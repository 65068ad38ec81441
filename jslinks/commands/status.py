"""`jslinks status`: how far a job or a shared crawl has come."""

import argparse
import json
from contextlib import closing
from dataclasses import asdict
from typing import Any, ClassVar

from jslinks.command import BAD_INPUT, FAILED, BaseCommand

_LABELS = {
    "done": "Done",
    "failed": "  with an error",
    "leased": "In progress",
    "waiting": "Waiting",
    "too_deep": "Past the depth limit",
}


class Command(BaseCommand):
    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}

    def syntax(self) -> str:
        return "[options] [JOBDIR]"

    def short_desc(self) -> str:
        return "Show the progress and the workers of a job or a shared crawl"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. Name a job by its folder, "
            "and a shared crawl with -s JSLINKS_REDIS_URL=... -s JSLINKS_CRAWL=NAME."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from jslinks.frontier import FrontierError

        if len(args) > 1:
            self.fail("give one job folder", BAD_INPUT)
        try:
            status = self._read(args[0] if args else None)
        except FrontierError as error:
            self.fail(error, FAILED)
        print(json.dumps(status) if opts.json else _describe(status))

    def _read(self, folder: str | None) -> dict[str, Any]:
        from jslinks.frontier.jobs import open_job

        assert self.settings is not None
        with closing(open_job(self.settings, folder)) as job:
            workers = [worker._asdict() for worker in job.workers()]
            state = "finished" if job.is_done() else "running" if workers else "stopped"
            return {"state": state, **asdict(job.progress()), "workers": workers}


def _describe(status: dict[str, Any]) -> str:
    rows = [("State", status["state"]), *((label, f"{status[name]:,}") for name, label in _LABELS.items())]
    rows.append(("Workers", len(status["workers"])))
    lines = [f"{label:<21}{value:>14}" for label, value in rows]
    lines += (f"  {worker['name']}: {worker['pages']:,} pages" for worker in status["workers"])
    return "\n".join(lines)
