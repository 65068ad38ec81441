"""`jslinks catalogue`: serves the catalogue of web services."""

import argparse
import sys
from contextlib import ExitStack, closing, suppress
from typing import Any, ClassVar

from jslinks.catalogue.errors import CatalogueError
from jslinks.command import BAD_INPUT, FAILED, BaseCommand


class Command(BaseCommand):
    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}

    def syntax(self) -> str:
        return "[options]"

    def short_desc(self) -> str:
        return "Serve the catalogue of web services"

    def long_desc(self) -> str:
        return (
            "Serve, as a web site and a JSON API, what `jslinks crawl services` has collected. "
            "Off loopback, editing needs JSLINKS_TOKEN."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument(
            "--port", type=int, default=8070, help="0 takes a free one (default: %(default)s)"
        )
        parser.add_argument(
            "--allow-host", action="append", default=[], metavar="NAME", help="a host name that leads here"
        )
        parser.add_argument("--demo", action="store_true", help="show the demo site's services instead")
        parser.add_argument("--keywords", action="store_true", help="print the categories' keywords and exit")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from jslinks.catalogue.demo import demo_catalogue
        from jslinks.web import CannotServe

        assert self.settings is not None
        if args:
            self.fail(f"catalogue takes no arguments; to collect services, crawl: {args[0]}", BAD_INPUT)
        try:
            with suppress(KeyboardInterrupt), ExitStack() as stack:
                if opts.demo:
                    self.settings.set(
                        "JSLINKS_DATABASE_URL", stack.enter_context(demo_catalogue()), "cmdline"
                    )
                self._run(opts)
        except (CatalogueError, CannotServe) as error:
            self.fail(error, FAILED)

    def _run(self, opts: argparse.Namespace) -> None:
        from jslinks.catalogue.site.app import create_app
        from jslinks.catalogue.store.entries import keywords_text
        from jslinks.catalogue.store.opening import open_catalogue, setting
        from jslinks.web import Exposure, serve

        assert self.settings is not None
        with closing(open_catalogue(self.settings)) as database:
            if opts.keywords:
                with database.read() as connection:
                    sys.stdout.buffer.write(keywords_text(connection).encode())
                return
            exposure = Exposure(opts.host, setting(self.settings, "JSLINKS_TOKEN"), opts.allow_host)
            app = create_app(database, exposure)
            note = "" if app.state.editable else " It is read-only: set JSLINKS_TOKEN to allow editing."
            serve(
                app, opts.host, opts.port, lambda url: print(f"The catalogue is at {url}{note}", flush=True)
            )
