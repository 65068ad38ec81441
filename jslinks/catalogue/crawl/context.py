"""What the catalogue's pipeline knows of a `services` crawl."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from jslinks.catalogue.store.database import Database


@dataclass
class CatalogueContext:
    """A spider's `catalogue` attribute."""

    database: "Database"
    passed_over: set[str] = field(default_factory=set)
    """Origins outside the scope that links to descriptions led to."""


def catalogue_of(crawler: Crawler) -> CatalogueContext:
    context = getattr(crawler.spider, "catalogue", None)
    assert isinstance(context, CatalogueContext), "this component needs the services spider, or a subclass"
    return context
