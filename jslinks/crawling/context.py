"""What the components of a crawl know of it. They need not know which spider runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from jslinks.crawling.starts import Start
from jslinks.model.task import Task
from jslinks.policy.access import Access
from jslinks.policy.follow import FollowPolicy

if TYPE_CHECKING:
    from jslinks.crawling.outages import Outages
    from jslinks.crawling.session.cookies import Session


@dataclass
class CrawlContext:
    """A spider's `context` attribute."""

    starts: list[Start]
    access: Access
    policy: FollowPolicy
    session: "Session"
    outages: "Outages"
    request_for: Callable[[Task], Request]


def find_context(crawler: Crawler) -> CrawlContext | None:
    """None for a spider that only uses the add-on."""
    context = getattr(crawler.spider, "context", None)
    return context if isinstance(context, CrawlContext) else None


def context_of(crawler: Crawler) -> CrawlContext:
    context = find_context(crawler)
    assert context is not None, "this component needs the links spider, or a subclass of it"
    return context
