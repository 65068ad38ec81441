"""Scrapy with LinkExtractor: plain, with scrapy-playwright as its README has it, and with that tuned."""

import argparse
import re
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urlsplit

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import IGNORED_EXTENSIONS, LinkExtractor

HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
# With a session cookie, a user would keep the crawler away from these too.
UNFOLLOWED = re.compile(rf"/logout|/delete|\.({'|'.join(map(re.escape, IGNORED_EXTENSIONS))})$")

parser = argparse.ArgumentParser()
parser.add_argument("mode", choices=("plain", "stock", "tuned"))
parser.add_argument("--urls", type=lambda path: Path(path).read_text().splitlines(), required=True)
parser.add_argument("--feed", type=Path, required=True)
parser.add_argument("--chromium", required=True)
parser.add_argument("--tabs", type=int, required=True)
parser.add_argument("--cookie", default="")
parser.add_argument("--follow", type=int, default=0, help="follow links, for up to this many pages")
options = parser.parse_args()


def page_of(url: str) -> str:
    document, fragment = urldefrag(url)
    return url if options.mode != "plain" and fragment.startswith(("/", "!")) else document


class Peer(scrapy.Spider):
    name = "peer"
    extractor = LinkExtractor(deny_extensions=[])

    async def start(self) -> AsyncIterator[scrapy.Request]:
        self.seen = set(options.urls)
        for url in options.urls:
            yield self.request(url)

    def request(self, url: str) -> scrapy.Request:
        meta: dict[str, Any] = {"playwright": options.mode != "plain"}
        if options.follow:
            # Where links are counted and not seconds, the page gets time to finish.
            meta["playwright_page_goto_kwargs"] = {"wait_until": "networkidle"}
        cookies = dict(pair.split("=", 1) for pair in options.cookie.split("; ") if pair)
        return scrapy.Request(url, meta=meta, cookies=cookies, dont_filter=True)

    def parse(self, response: Response) -> Iterator[Any]:
        is_html = isinstance(response, HtmlResponse)
        links = [link.url for link in self.extractor.extract_links(response)] if is_html else []
        yield {
            "url": response.request.url,
            "status": response.status,
            "links": [{"url": url} for url in links],
        }
        if not options.follow:
            return
        host = urlsplit(options.urls[0]).netloc
        for url in map(page_of, links):
            is_new = url not in self.seen and len(self.seen) < options.follow
            if is_new and urlsplit(url).netloc == host and not UNFOLLOWED.search(url):
                self.seen.add(url)
                yield self.request(url)


settings: dict[str, Any] = {
    "FEEDS": {options.feed: {"format": "jsonlines", "overwrite": True}},
    "CONCURRENT_REQUESTS": options.tabs,
    "CONCURRENT_REQUESTS_PER_DOMAIN": options.tabs,
    "LOG_LEVEL": "WARNING",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
if options.mode != "plain":
    settings["DOWNLOAD_HANDLERS"] = {"http": HANDLER, "https": HANDLER}
    settings["PLAYWRIGHT_LAUNCH_OPTIONS"] = {"executable_path": options.chromium}
if options.mode == "tuned":
    settings["PLAYWRIGHT_ABORT_REQUEST"] = lambda request: request.resource_type in ("image", "font", "media")

crawl = AsyncCrawlerProcess(settings)
crawl.crawl(Peer)
crawl.start()
