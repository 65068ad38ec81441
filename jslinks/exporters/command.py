"""What `export` and `diff` share as commands."""

import argparse
import os
import signal
import sqlite3
import sys
from abc import abstractmethod

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

from jslinks.exporters import ExportError

TROUBLE = 2


class ReadingCommand(ScrapyCommand):
    """Reads crawls and starts none. A failure is one line, and exit code 2."""

    requires_crawler_process = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.usage = (parser.usage or "").replace("scrapy", "jslinks", 1)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from jslinks.frontier import FrontierError

        assert self.settings is not None
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            if args:
                raise ExportError(f"unknown argument {args[0]}: see --help")
            self.exitcode = self.work(opts, self.settings)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would complain when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.exitcode = 128 + 13
        except KeyboardInterrupt:
            self.exitcode = 128 + signal.SIGINT
        except sqlite3.OperationalError as error:
            self._fail(f"cannot use the temporary folder: {error}")
        except RecursionError:
            self._fail("an item is nested too deeply")
        except (ExportError, FrontierError, OSError) as error:
            self._fail(str(error))

    def _fail(self, message: str) -> None:
        print(f"jslinks: {message}", file=sys.stderr)
        self.exitcode = TROUBLE

    @abstractmethod
    def work(self, opts: argparse.Namespace, settings: Settings) -> int:
        """Return the exit code."""
