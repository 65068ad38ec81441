"""What tests share: a web server on loopback, and a way to run a crawl as a user does."""

from tests.support.crawling import Crawl, crawl, run, start
from tests.support.site import Hit, Reply, Site, anchors, redirect

__all__ = ["Crawl", "Hit", "Reply", "Site", "anchors", "crawl", "redirect", "run", "start"]
