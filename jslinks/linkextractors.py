"""A link extractor that gives `CrawlSpider` rules the hidden links, and no link that acts."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cssselect import SelectorError
from parsel import Selector
from scrapy import Request
from scrapy.http import Response, TextResponse
from scrapy.link import Link
from scrapy.linkextractors.lxmlhtml import LxmlLinkExtractor
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from w3lib.url import canonicalize_url

from jslinks.browser.rendering import META_KEY
from jslinks.callbacks import has_session, merged_links, rendered
from jslinks.internals.links import filtered
from jslinks.model import record
from jslinks.model.urls import ROUTE_FRAGMENTS, normalise, resolve
from jslinks.policy.access import Access
from jslinks.policy.follow import FollowPolicy
from jslinks.policy.scope import Scope
from jslinks.policy.verdict import Effect, Evidence, judge, url_acts


class LinkExtractor(LxmlLinkExtractor):
    """Takes the arguments of Scrapy's `LinkExtractor`. `guessed=False` leaves out links only read in code."""

    def __init__(self, *args: Any, guessed: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._guessed = guessed
        # Both wait until a link is known to be safe, and Scrapy's canonical form would lose hash routes.
        self._process_value, self.link_extractor.process_attr = self.link_extractor.process_attr, str
        self._canonicalize, self.canonicalize = self.canonicalize, False

    def extract_links(self, response: TextResponse) -> list[Link]:
        found = merged_links(response, Scope("host", [response.url]))
        policy = FollowPolicy(Scope("host", [response.url]), Access(signed_in=has_session(response)))
        safe = [
            merged.link
            for merged in found
            if merged.link["method"] == "GET" and policy.refusal(merged, response.url) != "unsafe"
        ]
        known = {link["url"]: link for link in safe}
        # A page may link to a URL and also post to it.
        unsafe = {merged.link["url"] for merged in found} - known.keys()
        links = []
        for link in self._candidates(response, known):
            acts = (
                link.url not in known and judge(Evidence(link.url, labels=[link.text])).effect is Effect.ACTS
            )
            if acts or link.url in unsafe:
                continue
            if url := _processed(link.url, self._process_value(link.url), response):
                link.url = canonicalize_url(url, keep_fragments=True) if self._canonicalize else url
                links.append(link)
        schemes = {"http", "https"} if self.schemes is None else self.schemes
        return filtered(self, links, schemes)

    def _candidates(self, response: TextResponse, known: dict[str, record.Link]) -> list[Link]:
        page = rendered(response)
        assert isinstance(page, TextResponse)
        links = list(self._in_markup(response, known))
        if page is not response:
            served = {link.url for link in links}
            links += [link for link in self._in_markup(page, known) if link.url not in served]
        if self.link_extractor.scan_tag("a") and self.link_extractor.scan_attr("href"):
            shown, regions = {link.url for link in links}, {region.root for region in self._regions(page)}
            links += [
                Link(link["url"], link["text"], nofollow=link["nofollow"])
                for link in known.values()
                if link["url"] not in shown
                and self._is_wanted(link)
                and (not self.restrict_xpaths or _is_revealed_in(regions, link, page))
            ]
        return links

    def _regions(self, page: TextResponse) -> list[Selector]:
        return [region for xpath in self.restrict_xpaths for region in page.xpath(xpath)]

    def _in_markup(self, page: TextResponse, known: dict[str, record.Link]) -> Iterator[Link]:
        for region in self._regions(page) if self.restrict_xpaths else [page.selector]:
            for link in self._extract_links(region, page.url, page.encoding, page.base_url):
                whole = normalise(link.url, keep_fragment=True)
                link.url = (whole if whole in known else normalise(link.url)) or link.url
                yield link

    def _is_wanted(self, link: record.Link) -> bool:
        if link["guessed"]:
            return self._guessed and link["kind"] == "page"
        # A file counts when a gesture offers it, as an anchor would, and not when the page merely loads it.
        is_offered = link["kind"] in ("asset", "other") and bool(link["steps"] and link["text"])
        return link["kind"] == "page" or is_offered


def _processed(original: str, value: str | None, response: Response) -> str | None:
    """The URL for what `process_value` returned."""
    if value == original:
        return value
    url = resolve(value, response.url) if value else None
    return None if url is None or url_acts(url) else url


def _is_revealed_in(regions: set[Any], link: record.Link, page: TextResponse) -> bool:
    """Whether one of the controls that reveal the link lies in one of these elements."""
    for step in link["steps"]:
        with suppress(SelectorError):  # a step into a frame or a shadow root is no plain selector
            for control in page.css(step["on"])[:1]:
                if not regions.isdisjoint((control.root, *control.root.iterancestors())):
                    return True
    return False


class RoutesMiddleware(BaseSpiderMiddleware):
    """Lets hash routes through the duplicate filter, which otherwise ignores fragments."""

    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        fragment = request.url.partition("#")[2]
        if fragment.startswith(ROUTE_FRAGMENTS) or (fragment and _was_sighted(request.url, response)):
            request.meta.setdefault("verbatim_url", True)
        return request


def _was_sighted(url: str, response: Response | None) -> bool:
    """The browser reports a fragment only when the page's script treats it as a route."""
    rendering = response.meta.get(META_KEY) if response else None
    return rendering is not None and any(sighting.url == url for sighting in rendering.sightings)
