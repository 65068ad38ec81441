"""The `jslinks` command: Scrapy's command line with this project's settings."""

import gc
import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from jslinks import __version__, commands

_USAGE = """\
jslinks finds the links of a site: those in its HTML, and those that appear
only when scripts run or someone clicks, hovers or scrolls.

usage: jslinks URL... [-O FILE] [-a NAME=VALUE] [-s NAME=VALUE]
       jslinks COMMAND [options]

examples:
  jslinks example.com -O links.json
  jslinks https://example.com/docs/ -a scope=prefix -a depth=3 -O links.csv
  jslinks example.com -a check=all -O report.html
  jslinks -a url_file=urls.txt -a scope=page -s JOBDIR=job -O links.jsonl
  cat urls.txt | jslinks - -O - | jq .title
  jslinks audit example.com
"""
_TAKES_VALUE = re.compile(r"-[asoOL]|--(?:set|output|overwrite-output|loglevel|logfile|pidfile|profile)")
_COMMAND_NAME = re.compile(r"(?!localhost$)[a-z]+")
# `depth=1` without -a, or `links.json` without -O, is no further host to crawl.
_LACKS_ITS_OPTION = re.compile(r"(?!localhost$)\w+(=.*)?|[^/]*\.(jsonl?|csv|graphml|txt|html|xml)")


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] in ([], ["-h"], ["--help"], ["help"]):
        print("\n".join(_help()))
    elif arguments == ["--version"]:
        print(f"jslinks {__version__}")
    else:
        gc.set_threshold(commands.OBJECTS_BETWEEN_COLLECTIONS)
        from scrapy.cmdline import execute

        os.environ["SCRAPY_SETTINGS_MODULE"] = "jslinks.settings"
        execute(["jslinks", *expand(arguments)])


def expand(arguments: list[str]) -> list[str]:
    """`URL... [options]` is short for `crawl links -a url=URL [options]`, and `-` for `-a url_file=-`."""
    urls: list[str] = []
    rest: list[str] = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if _TAKES_VALUE.fullmatch(before):
            rest.append(argument)
        elif argument == "-":
            rest += ["-a", "url_file=-"]
        elif not urls and _COMMAND_NAME.fullmatch(argument):
            return arguments
        elif argument.startswith("-") or (urls and _LACKS_ITS_OPTION.fullmatch(argument)):
            rest.append(argument)
        else:
            urls.append(argument)
    starts = ["-a", "url=" + "\n".join(urls)] if urls else []
    return ["crawl", "links", *starts, *rest]


def _help() -> Iterator[str]:
    yield _USAGE
    yield "commands (each has --help):"
    modules = {
        found.name: import_module(f"{commands.__name__}.{found.name}")
        for found in iter_modules(commands.__path__)
    }
    for name, module in modules.items():
        if hasattr(module, "Command"):
            yield f"  {name:<11}{module.Command().short_desc()}"
    yield ""
    yield modules["crawl"].HELP
