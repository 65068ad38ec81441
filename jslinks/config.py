"""The JSLINKS_* settings, read and checked once."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

RENDER_MODES = ("auto", "never", "adaptive")


@dataclass(frozen=True, slots=True)
class Config:
    render: str
    explore: bool
    avoid: str
    page_timeout: float
    tabs: int
    allow_writes: tuple[re.Pattern[str], ...]

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> Self:
        return cls(
            render=settings.get("JSLINKS_RENDER", "auto"),
            explore=settings.getbool("JSLINKS_EXPLORE", True),
            avoid=",".join(settings.getlist("JSLINKS_AVOID")),
            page_timeout=settings.getfloat("JSLINKS_PAGE_TIMEOUT", 60),
            tabs=settings.getint("JSLINKS_TABS", min(8, 2 * (os.cpu_count() or 1))),
            allow_writes=tuple(map(re.compile, settings.getlist("JSLINKS_ALLOW_WRITES"))),
        )
