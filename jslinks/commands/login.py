"""`jslinks login`: sign in to a site, and save the session for `-a login=FILE`."""

import argparse
import asyncio
import os
import shlex
import sys
from pathlib import Path
from typing import Any, ClassVar

from jslinks.command import BAD_INPUT, FAILED, INTERRUPTED, BaseCommand
from jslinks.errors import InputError

_HELP = """\
A browser window opens, and you sign in there. With JSLINKS_USER and
JSLINKS_PASSWORD in the environment, a plain form is filled in with no window.

examples:
  jslinks login https://example.com/admin/
  jslinks https://example.com/admin/ -a login=login.json -O links.json
"""


class Command(BaseCommand):
    default_settings: ClassVar[dict[str, Any]] = {
        "LOG_ENABLED": False,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "USER_AGENT": None,
    }

    def syntax(self) -> str:
        return "[options] URL"

    def short_desc(self) -> str:
        return "Sign in to a site, and save the session for a crawl"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        parser.epilog = _HELP
        parser.add_argument(
            "-o", "-O", "--output", metavar="FILE", default="login.json", help="where to save it (login.json)"
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from jslinks.login.form import SignInError

        try:
            print(self._sign_in(args, Path(opts.output).expanduser()), file=sys.stderr)
        except (InputError, SignInError) as error:
            self.fail(error, BAD_INPUT if isinstance(error, InputError) else FAILED)
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED

    def _sign_in(self, args: list[str], path: Path) -> str:
        from protego import Protego

        from jslinks.config import Config
        from jslinks.crawling.starts import parse_start
        from jslinks.login.form import Account
        from jslinks.login.saving import check_savable, save_login
        from jslinks.login.signin import sign_in

        assert self.settings is not None
        if len(args) != 1:
            raise InputError("give one URL: the sign-in page, or a page behind it")
        start = parse_start(args[0])
        user, password = os.environ.get("JSLINKS_USER", ""), os.environ.get("JSLINKS_PASSWORD", "")
        if user and not password:
            raise InputError("JSLINKS_USER is set, but JSLINKS_PASSWORD is not")
        check_savable(path)
        account = Account(user, password) if password else None
        seconds = Config.from_settings(self.settings).page_timeout
        signed_in = asyncio.run(sign_in(start, account, self.settings, seconds))
        url = save_login(path, signed_in, start.url) or start.url
        command, advice = ["jslinks", url, "-a", f"login={path}"], "To crawl:"
        if not Protego.parse(signed_in.robots_txt.decode(errors="replace")).can_fetch(url, "jslinks"):
            command += ["-s", "ROBOTSTXT_OBEY=False"]
            advice = "The site's robots.txt forbids this page. If the site is yours, crawl it all the same:"
        return (
            f"Saved the session in {path}; keep it as you would a password. {advice}\n  {shlex.join(command)}"
        )
