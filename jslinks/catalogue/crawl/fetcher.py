"""Fetches a document's files through Scrapy's downloader, so that robots.txt, delays and limits hold."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response

from jslinks.catalogue.model import File
from jslinks.catalogue.reading.document import DocumentReader
from jslinks.crawling import failures
from jslinks.crawling.requests import OPTIONS, RequestOptions
from jslinks.extract.headers import REDIRECTS
from jslinks.model.urls import resolve

MAX_REDIRECTS = 10


class FetchError(Exception):
    """The message says why, in a few words."""


class Fetched(NamedTuple):
    file: File
    final_url: str


def conditions(stored: File | None) -> dict[str, str]:
    """The headers that let a server answer 304."""
    headers = {"If-None-Match": stored.etag, "If-Modified-Since": stored.last_modified} if stored else {}
    return {name: value for name, value in headers.items() if value}


@dataclass
class Fetcher:
    engine: ExecutionEngine
    refusal: Callable[[str], str | None]
    """Why the crawl may not request a URL."""
    stored: Mapping[str, File]
    """The files of the document's last version."""
    bypass_cache: bool = False

    async def fetch(self, url: str) -> Fetched:
        return await self.settle(url, await self._download(url, conditions(self.stored.get(url))))

    async def settle(self, url: str, response: Response) -> Fetched:
        """The file that the response to `url` stands for."""
        if response.status == 304 and url in self.stored:
            return Fetched(self.stored[url], url)
        final_url = url
        for _ in range(MAX_REDIRECTS):
            if response.status not in REDIRECTS or not (location := _header(response, "Location")):
                break
            final_url = resolve(location, final_url) or location
            response = await self._download(final_url, {})
        if not 200 <= response.status < 300:
            raise FetchError(f"HTTP {response.status}")
        if "dataloss" in response.flags:
            raise FetchError("the response was cut off")
        if final_url != url:  # The validators are the target's, and the next redirect may lead elsewhere.
            return Fetched(File(url, response.body), final_url)
        return Fetched(
            File(url, response.body, _header(response, "ETag"), _header(response, "Last-Modified")), url
        )

    async def add_imports(self, document: DocumentReader) -> None:
        while urls := document.take_imports():
            for url, result in zip(urls, await asyncio.gather(*map(self._try, urls)), strict=True):
                reason = result if isinstance(result, str) else document.add_import(*result)
                # Without its stored copy, a passing failure would read as operations removed.
                if reason and url in self.stored and not document.add_import(self.stored[url]):
                    reason += "; its last copy is used"
                if reason:
                    document.fail_import(url, reason)

    async def _try(self, url: str) -> Fetched | str:
        try:
            return await self.fetch(url)
        except FetchError as error:
            return str(error)

    async def _download(self, url: str, headers: dict[str, str]) -> Response:
        if reason := self.refusal(url):
            raise FetchError(reason)
        meta = {
            "verbatim_url": True,
            "dont_redirect": True,
            "dont_cache": self.bypass_cache,
            "jslinks_render": False,
            OPTIONS: RequestOptions(is_wanted_again=True),  # Many services import the same schemas.
        }
        try:
            return await self.engine.download_async(
                Request(url, headers={"Accept": "*/*", **headers}, meta=meta)
            )
        except Exception as error:
            raise FetchError(failures.describe(error)) from error


def _header(response: Response, name: str) -> str | None:
    value = (response.headers.get(name) or b"").decode(errors="replace")
    return value if value and value.isprintable() else None
