"""`jslinks serve`: the render service."""

import argparse
import math
import os

from jslinks.command import BAD_INPUT, FAILED, BaseCommand
from jslinks.errors import InputError


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[options]"

    def short_desc(self) -> str:
        return "Render pages, and find their links, for other programs over HTTP"

    def long_desc(self) -> str:
        return (
            "Keep a browser warm, and answer /render.html?url=... and /links?url=... "
            "Off loopback it needs JSLINKS_TOKEN. -s JSLINKS_TABS=N sets how many calls run at once."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        add("--port", type=int, default=8050, help="0 takes a free one (default: %(default)s)")
        add("--allow-host", action="append", default=[], metavar="NAME", help="a host name that leads here")
        add("--allow-private", action="store_true", help="render loopback and private addresses too")
        add(
            "--queue", type=int, default=100, metavar="N", help="callers that may wait (default: %(default)s)"
        )
        add(
            "--max-timeout",
            type=float,
            default=90,
            metavar="SECONDS",
            help="the longest timeout that a call may ask for (default: %(default)s)",
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from jslinks.web import CannotServe

        try:
            self._serve(args, opts)
        except InputError as error:
            self.fail(error, BAD_INPUT)
        except CannotServe as error:
            self.fail(error, FAILED)

    def _serve(self, args: list[str], opts: argparse.Namespace) -> None:
        from jslinks.web import Exposure, listening

        assert self.settings is not None
        token = (self.settings["JSLINKS_TOKEN"] or os.environ.get("JSLINKS_TOKEN", "")).strip()
        exposure = Exposure(opts.host, token or None, opts.allow_host)
        if args:
            raise InputError(f"unexpected {args[0]!r}; see jslinks serve --help")
        if not (exposure.local or token):
            raise InputError("to be reached from other machines, the service needs a token in JSLINKS_TOKEN")
        if opts.queue < 0:
            raise InputError("--queue must be 0 or more")
        if not 0 < opts.max_timeout < math.inf:
            raise InputError("--max-timeout must be a number above 0")
        with listening(opts.host, opts.port) as (listener, url):
            from jslinks.service.server import Options, RenderService

            service = RenderService(
                self.settings, Options(exposure, opts.allow_private, opts.queue, opts.max_timeout)
            )
            service.run(listener, lambda: print(f"The render service is at {url}", flush=True))
