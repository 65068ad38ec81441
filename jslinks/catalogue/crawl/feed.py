"""The feed of a `services` crawl: a record for each document, and none for the pages on the way."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scrapy.extensions.feedexport import ItemFilter
from scrapy.settings import BaseSettings

from jslinks.crawling.visit import Visit
from jslinks.errors import InputError
from jslinks.exporters import LINK_FORMATS
from jslinks.frontier.worker import is_record

if TYPE_CHECKING:
    from jslinks.catalogue.reading.document import Reading

FOUND_DOCUMENT = "found_document"
"""The item's key for its `FoundDocument`, until the catalogue pipeline makes a record of it."""


@dataclass(frozen=True, slots=True)
class FoundDocument:
    visit: Visit
    result: "Reading | str"
    """The document, or why a known one is down."""


class DocumentsOnly(ItemFilter):
    def accepts(self, item: Any) -> bool:
        return not is_record(item) and super().accepts(item)


def keep_pages_out(settings: BaseSettings) -> None:
    feeds = settings.getdict("FEEDS")
    for options in feeds.values():
        if options.get("format") in LINK_FORMATS:
            raise InputError(
                f"{options['format']} is a format for links; write services as json, jsonl, csv or txt"
            )
    filtered = {
        uri: {"item_filter": f"{__name__}.DocumentsOnly", **options} for uri, options in feeds.items()
    }
    settings.set("FEEDS", filtered, settings.getpriority("FEEDS") or 0)
