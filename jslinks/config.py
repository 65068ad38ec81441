"""The JSLINKS_* settings, read and checked once."""

import math
import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from jslinks.errors import InputError, choice, nearest

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

RENDER_MODES = ("auto", "never", "adaptive")
ENGINES = ("chromium", "firefox", "webkit")

_PREFIX = "JSLINKS_"
_NAMES = (
    "RENDER",
    "EXPLORE",
    "REUSE",
    "AVOID",
    "PAGE_TIMEOUT",
    "TABS",
    "PORTABLE",
    "ALLOW_WRITES",
    "REDIS_URL",
    "CRAWL",
    "OUTAGE_SECONDS",
)
_TRUTH = {
    "1": True,
    "true": True,
    "yes": True,
    "on": True,
    "0": False,
    "false": False,
    "no": False,
    "off": False,
}


@dataclass(frozen=True, slots=True)
class Config:
    render: str
    explore: bool
    reuse: bool
    avoid: str
    page_timeout: float
    outage_seconds: float
    tabs: int
    engine: str
    portable: bool
    """Whether the browser is driven through Playwright's public API alone."""
    allow_writes: tuple[re.Pattern[str], ...]

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        _refuse_misspellings(settings)
        engine = choice("PLAYWRIGHT_BROWSER_TYPE", settings["PLAYWRIGHT_BROWSER_TYPE"] or "chromium", ENGINES)
        portable = _TRUTH[choice("JSLINKS_PORTABLE", settings.get("JSLINKS_PORTABLE", False), _TRUTH)]
        return cls(
            render=choice("JSLINKS_RENDER", settings.get("JSLINKS_RENDER", "auto"), RENDER_MODES),
            explore=_TRUTH[choice("JSLINKS_EXPLORE", settings.get("JSLINKS_EXPLORE", True), _TRUTH)],
            reuse=_TRUTH[choice("JSLINKS_REUSE", settings.get("JSLINKS_REUSE", True), _TRUTH)],
            avoid=",".join(settings.getlist("JSLINKS_AVOID")),
            page_timeout=_positive(settings, "JSLINKS_PAGE_TIMEOUT", 60),
            outage_seconds=_positive(settings, "JSLINKS_OUTAGE_SECONDS", 300),
            tabs=math.ceil(_positive(settings, "JSLINKS_TABS", min(8, 2 * (os.cpu_count() or 1)))),
            engine=engine,
            portable=portable or engine != "chromium",
            allow_writes=_patterns(settings, "JSLINKS_ALLOW_WRITES"),
        )


def pattern(name: str, expression: str) -> re.Pattern[str]:
    try:
        return re.compile(expression)
    except re.error as error:
        raise InputError(f"{name} is not a regular expression: {error} in {expression!r}") from None


def _patterns(settings: "BaseSettings", name: str) -> tuple[re.Pattern[str], ...]:
    given = settings.get(name) or ()
    # A comma separates expressions, but not the one in `{1,3}`. An empty one would match every URL.
    expressions = re.split(r",(?!\d*\})", given) if isinstance(given, str) else given
    return tuple(pattern(name, expression.strip()) for expression in expressions if expression.strip())


def _positive(settings: "BaseSettings", name: str, default: float) -> float:
    try:
        number = settings.getfloat(name, default)
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        raise InputError(f"{name} must be a number above 0, not {settings[name]!r}")
    return number


def _refuse_misspellings(settings: "BaseSettings") -> None:
    for name in map(str, settings):
        if name.upper().startswith(_PREFIX):
            meant = nearest(name.upper().removeprefix(_PREFIX), _NAMES)
            if meant and name != _PREFIX + meant:
                raise InputError(f"unknown setting {name}; did you mean {_PREFIX}{meant}?")
