"""What the commands share. Scrapy would take a class in `commands/` for a command of its own."""

import argparse
import os
import signal
import sqlite3
import sys
import traceback
from abc import abstractmethod
from collections.abc import Collection
from typing import NoReturn

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

from jslinks.errors import InputError
from jslinks.exporters import ExportError

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 128 + signal.SIGINT
READER_LEFT = 128 + signal.SIGPIPE


class BaseCommand(ScrapyCommand):
    requires_crawler_process = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.prog = "jslinks"
        parser.usage = (parser.usage or "").replace("scrapy", "jslinks", 1)

    def fail(self, cause: object, code: int) -> NoReturn:
        print(f"jslinks: {cause}", file=sys.stderr)
        sys.exit(code)


class ReadingCommand(BaseCommand):
    """Reports on a crawl. A failure is one line, and exit code 2."""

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
            self.exitcode = READER_LEFT
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED
        except sqlite3.OperationalError as error:
            self.fail(f"cannot use the temporary folder: {error}", BAD_INPUT)
        except RecursionError:
            self.fail("an item is nested too deeply", BAD_INPUT)
        except (ExportError, FrontierError, InputError, OSError) as error:
            self.fail(error, BAD_INPUT)
        except Exception:  # Python would exit with 1, which a script takes for findings
            traceback.print_exc()
            self.exitcode = BAD_INPUT

    @abstractmethod
    def work(self, opts: argparse.Namespace, settings: Settings) -> int:
        """Return the exit code."""


def kinds(option: str, text: str, known: Collection[str]) -> set[str]:
    """The value of an option such as `--fail-on`: some of the known words, `all` or `none`."""
    chosen = set(text.lower().replace(",", " ").split())
    if unknown := chosen - {*known, "all", "none"}:
        raise InputError(f"{option} takes {', '.join(known)}, all or none, not {min(unknown)}")
    return set(known) if "all" in chosen else chosen - {"none"}
