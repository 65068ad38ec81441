"""Finds the links of a site: those in its HTML, and those that only scripts and gestures reveal."""

from jslinks.api import acrawl, crawl
from jslinks.errors import CrawlError, InputError
from jslinks.model.record import Link, Record, Step

__all__ = ["CrawlError", "InputError", "Link", "Record", "Step", "acrawl", "crawl"]
__version__ = "0.1.0"
