"""Which of a feed's links are real."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urljoin, urlsplit

import parsel

from benchmarks.harness.crawlers import chromium
from benchmarks.harness.network import get
from benchmarks.harness.truth import Sighted, Truth

URL_ATTRIBUTES = "//@href | //@src | //@action | //@data | //@poster"
READ_URLS = "all => all.map(e => e.href ?? e.src ?? e.action).filter(url => typeof url == 'string')"
NONSENSE = "no-such-page-4711"


def _without_queries(target: str) -> str:
    return re.sub(r"\?[^#]*", "", target)


@dataclass
class Oracle:
    """Judges links by the running site alone: nothing that the crawler says of them is believed."""

    truth: Truth
    cookie: str = ""
    _answers: dict[str, tuple[int, str, bytes]] = field(default_factory=dict)

    def false_links(self, links: dict[str, Sighted]) -> list[str]:
        """The links that the site neither has nor shows. A dead link in its own markup is its own."""
        doubtful = [url for url in links if not self._is_route(url) and not self._is_served(url)]
        for written_on in (self._written_in_source, self._written_in_dom):
            if doubtful:
                written = written_on({page for url in doubtful for page in links[url].pages[:2]})
                doubtful = [url for url in doubtful if self.truth.target(url) not in written]
        return sorted(doubtful)

    @cached_property
    def _known(self) -> set[str]:
        return {_without_queries(self.truth.target(path)) for path in self.truth.paths}

    def _is_route(self, url: str) -> bool:
        target = _without_queries(self.truth.target(url))
        return target in self._known or any(re.fullmatch(route, target) for route in self.truth.routes)

    def _is_served(self, url: str) -> bool:
        path, _, route = _without_queries(self.truth.target(url)).partition("#")
        if route.strip("!/"):
            return False  # the server never sees a hash route
        status, location, body = self._get(url)
        if location:
            return urlsplit(location).path == f"{urlsplit(url).path}/"
        if status in (0, 404, 410) or status >= 500:
            return False
        # Whatever the server also says of a made-up address proves nothing.
        control = self._get(urljoin(url.partition("?")[0].partition("#")[0].rstrip("/"), NONSENSE))
        return path == "/" or status == 405 or (status, location, body) != control

    def _get(self, url: str) -> tuple[int, str, bytes]:
        if (url := url.partition("#")[0]) not in self._answers:
            self._answers[url] = get(url, self.cookie)
        return self._answers[url]

    def _targets(self, base: str, references: Iterable[str]) -> set[str]:
        urls = (urljoin(base, reference.strip()) for reference in references)
        return {self.truth.target(url) for url in urls if self.truth.is_internal(url)}

    def _written_in_source(self, pages: Iterable[str]) -> set[str]:
        written: set[str] = set()
        for page in pages:
            text = self._get(page)[2].decode(errors="replace")
            if urlsplit(page).path.endswith(".css"):
                written |= self._targets(
                    page, re.findall(r"""(?:url\(\s*["']?|@import ["'])([^"')]+)""", text)
                )
            elif text.lstrip().startswith("<"):
                written |= self._targets(page, parsel.Selector(text, "html").xpath(URL_ATTRIBUTES).getall())
        return written

    def _written_in_dom(self, pages: Iterable[str]) -> set[str]:
        """What the pages show, and request by themselves, in a plain browser."""
        from playwright.sync_api import Error, sync_playwright

        written: set[str] = set()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium())
            context = browser.new_context(extra_http_headers={"Cookie": self.cookie})
            context.on("request", lambda request: written.update(self._targets("", [request.url])))
            for url in pages:
                if not self._get(url)[2].lstrip().startswith(b"<"):
                    continue
                with context.new_page() as page, suppress(Error):
                    page.goto(url, wait_until="networkidle")
                    for frame in page.frames:
                        found = frame.locator("[href], [src], [action]").evaluate_all(READ_URLS)
                        written |= self._targets(url, found)
        return written
