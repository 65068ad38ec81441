"""Looks in each visit of a `services` crawl for a description, and for the ways to others."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from scrapy.crawler import Crawler

from jslinks.catalogue import discovery
from jslinks.catalogue.crawl.feed import FoundDocument
from jslinks.catalogue.crawl.fetcher import Fetcher, FetchError
from jslinks.catalogue.model import File
from jslinks.catalogue.reading.document import Reading, recognise
from jslinks.catalogue.reading.xml import decode
from jslinks.catalogue.store import writer
from jslinks.catalogue.store.database import Database
from jslinks.crawling.visit import Hint, Visit
from jslinks.frontier import Task
from jslinks.frontier.scheduler import worker_of
from jslinks.model.merge import merge
from jslinks.model.sighting import Sighting
from jslinks.model.urls import origin, resolve
from jslinks.policy.follow import FollowPolicy
from jslinks.policy.scope import site

_REFUSALS = {
    "scheme": "it leads to a URL that is not HTTP or HTTPS",
    "length": "its URL is too long",
    "unsafe": "requesting its URL may change something",
    "deny": "it matches deny",
    "private": "a private address, in a crawl that started on a public one",
}


class Collector:
    def __init__(
        self, crawler: Crawler, database: Database, known: set[str], policy: FollowPolicy, refreshing: bool
    ) -> None:
        self._crawler = crawler
        self._database = database
        self._known = known
        self._policy = policy
        self._refreshing = refreshing
        self._asked_for_catalog: set[str] = set()

    def stored_files(self, url: str) -> dict[str, File]:
        if url not in self._known:
            return {}
        with self._database.read() as connection:
            return writer.stored_files(connection, url)

    async def collect(self, visit: Visit) -> FoundDocument | None:
        """Also sets the visit's sightings and tasks, and so what is crawled next."""
        url, hints = visit.task.url, visit.task.hints
        if Hint.CHECK in hints or (visit.redirect and not self._refreshing):
            return None
        stored = self.stored_files(url)
        fetcher = Fetcher(self._crawler.engine, partial(self._refusal, url, stored), stored, self._refreshing)
        result: Reading | str
        try:
            result = await self._read(visit, fetcher)
        except FetchError as error:
            result = str(error)
        if isinstance(result, Reading):
            # A description's URLs are endpoints and namespaces. A page that holds one has its own links too.
            is_page = result.embedded and visit.extraction.is_html
            visit.sightings = [each for each in visit.sightings if is_page and each.found_by != "source"]
        if self._refreshing:
            visit.sightings = []
        elif visit.sightings or not isinstance(result, Reading):
            await self._look_further(visit, fetcher)
        if (worker := worker_of(self._crawler)) and worker.is_stopping and _has_trouble(result):
            visit.limit("stopped")  # Stopping may be what made a download fail.
            return None
        return FoundDocument(visit, result) if isinstance(result, Reading) or url in self._known else None

    async def _read(self, visit: Visit, fetcher: Fetcher) -> Reading:
        if visit.response is None:
            raise FetchError(visit.record["error"])
        document = recognise(*await fetcher.settle(visit.task.url, visit.response))
        if document is None:
            raise FetchError("it no longer holds a service description")
        await fetcher.add_imports(document)
        return document.read()

    async def _look_further(self, visit: Visit, fetcher: Fetcher) -> None:
        if visit.response is None:
            return
        task, text = visit.task, decode(visit.response.body)
        listed = [resolve(reference, task.url) for reference in discovery.listed_descriptions(text)]
        if discovery.is_index(text):
            visit.sightings = []  # The other URLs in an index of services are their endpoints.
        if Hint.READ not in task.hints:
            listed.append(await self._api_catalog(origin(task.url), fetcher))
        visit.sightings = [
            *discovery.candidates(visit.sightings, "" if Hint.READ in task.hints else text),
            *(Sighting(url, "markup") for url in listed if url),
        ]
        behind = discovery.description_behind(task.url, text)
        if behind and not fetcher.refusal(behind):
            # It stands for the page itself, so it is within any scope and depth that the page is.
            linked = (each.url for each in visit.sightings if each.url.lower() == behind.lower())
            hints = {key: value for key, value in task.hints.items() if key == Hint.ROOT}
            visit.tasks.append(Task(next(linked, behind), task.depth, task.url, hints))

    async def _api_catalog(self, home: str, fetcher: Fetcher) -> str | None:
        """Tried here, once for each host, so that a site with none shows no broken link."""
        url = home + discovery.API_CATALOG
        if home in self._asked_for_catalog or not self._policy.scope.covers(url):
            return None
        self._asked_for_catalog.add(home)
        with suppress(FetchError):
            if discovery.listed_descriptions(decode((await fetcher.fetch(url)).file.body)):
                return url
        return None

    def _refusal(self, document_url: str, stored: Mapping[str, File], url: str) -> str | None:
        """Like a page's scripts, a document's files may lie outside a `prefix` or `page` scope."""
        [merged] = merge([Sighting(url, "markup")], self._policy.scope.is_internal)
        if reason := self._policy.refusal(merged):
            return _REFUSALS.get(reason, reason)
        if discovery.calls_operation(url):
            return "requesting its URL would call an operation"
        if self._refreshing:
            # The scope is then every known host, and one of them must not send requests to another.
            is_allowed = url in stored or site(origin(url)) == site(origin(document_url))
        else:
            is_allowed = merged.link["internal"]
        return None if is_allowed else f"{origin(url)} is outside the crawl's scope"


def _has_trouble(result: Reading | str) -> bool:
    return isinstance(result, str) or bool(result.description["problems"])
