"""What the components of a crawl know of it. They need not know which spider runs it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from jslinks.crawling.starts import Start
from jslinks.model.merge import Merged
from jslinks.policy.access import Access
from jslinks.policy.follow import FollowPolicy

if TYPE_CHECKING:
    from jslinks.crawling.outages import Outages
    from jslinks.crawling.probes import Probes
    from jslinks.crawling.session.cookies import Session
    from jslinks.crawling.visit import Visit


@dataclass
class CrawlContext:
    """A spider's `context` attribute."""

    starts: list[Start]
    max_depth: int | None
    whole: re.Pattern[str] | None
    """The URLs that are crawled though their family is cut."""
    stores_records: bool
    access: Access
    policy: FollowPolicy
    session: "Session"
    outages: "Outages"
    probes: "Probes"
    is_inspected: bool
    """A subclass of the spider sees each visit, and may take links out of it."""
    skip_reason: Callable[[Merged, "Visit"], str | None]


def find_context(crawler: Crawler) -> CrawlContext | None:
    """None for a spider that only uses the add-on."""
    context = getattr(crawler.spider, "context", None)
    return context if isinstance(context, CrawlContext) else None


def context_of(crawler: Crawler) -> CrawlContext:
    context = find_context(crawler)
    assert context is not None, "this component needs the links spider, or a subclass of it"
    return context
