"""Scrapy's link extractor applies its filters only to the links that it has found itself."""

from scrapy.link import Link
from scrapy.linkextractors.lxmlhtml import LxmlLinkExtractor


def filtered(extractor: LxmlLinkExtractor, links: list[Link], schemes: set[str]) -> list[Link]:
    """The links that `allow`, `deny` and the other arguments let through, each once if `unique`."""
    return extractor.link_extractor._process_links(extractor._process_links(links, schemes))
