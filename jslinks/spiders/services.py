"""The `services` spider: the `links` crawl, which also collects the service descriptions that it meets."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from jslinks.catalogue.crawl.context import CatalogueContext
from jslinks.crawling.requests import options_of
from jslinks.crawling.starts import Start
from jslinks.crawling.visit import VISIT, Hint, Visit
from jslinks.crawling.wiring import add_components
from jslinks.errors import InputError, choice
from jslinks.frontier import Task
from jslinks.model.merge import Merged
from jslinks.model.urls import origin
from jslinks.spiders.links import LinksSpider

_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_COMPONENTS = {
    "ITEM_PIPELINES": {"jslinks.pipelines.catalogue.CataloguePipeline": 30},
}


class ServicesSpider(LinksSpider):
    """docs/catalogue.md explains it. Scrapy imports this module for every crawl, so its parts load late."""

    name = "services"
    default_feed = False
    stores_records = False

    refresh: str | bool = False

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        for name, components in _COMPONENTS.items():
            add_components(settings, name, components)

    def configure(self, settings: BaseSettings) -> None:
        from jslinks.catalogue.crawl.collector import Collector
        from jslinks.catalogue.crawl.feed import keep_pages_out
        from jslinks.catalogue.discovery import TRY_OUT_CONTROLS, calls_operation
        from jslinks.catalogue.store.opening import open_catalogue
        from jslinks.catalogue.store.writer import known_urls

        self.refresh = choice("refresh", str(self.refresh), _YES + _NO) in _YES
        self._names_start = bool(self.url.strip() or self.url_file or self.start_urls)
        if not (self.refresh or self._names_start):
            raise InputError("give -a url=https://example.com to crawl, or -a refresh=true")
        keep_pages_out(settings)
        settings.set("JSLINKS_AVOID", [*settings.getlist("JSLINKS_AVOID"), *TRY_OUT_CONTROLS], "cmdline")
        database = open_catalogue(settings)
        self.catalogue = CatalogueContext(database)
        with database.read() as connection:
            self._known = known_urls(connection)
        super().configure(settings)
        self.access.withheld = lambda url: calls_operation(url) or self.policy.is_denied(url)
        if self.refresh:
            self._choose_what_to_refresh()
        self._has_documents = False
        self._collector = Collector(self.crawler, database, set(self._known), self.policy, self.refresh)

    def read_starts(self) -> list[Start]:
        return super().read_starts() if self._names_start else [Start(url) for url in self._known]

    def _choose_what_to_refresh(self) -> None:
        policy, scope = self.policy, self.policy.scope
        if not self._names_start:
            if len(self.access.origins) > 1 and (self.access.headers or self.cookies or self.login):
                raise InputError("credentials would go to every known host; name theirs with -a url=...")
            self.access.private = True  # Earlier crawls were allowed each of these hosts.
        self._to_refresh = [
            url
            for url in self._known
            if scope.is_internal(url)
            and scope.covers(url)
            and not policy.is_denied(url)
            and (not policy.allow or policy.allow.search(url))
        ]
        if not self._to_refresh:
            where = " in this scope" if self._known else ""
            raise InputError(
                f"nothing to refresh: {self.catalogue.database.name} holds no document{where}; crawl first"
            )

    def start_tasks(self) -> Iterator[Task]:
        return map(Task, self._to_refresh) if self.refresh else super().start_tasks()

    def request_for(self, task: Task) -> Request:
        from jslinks.catalogue.crawl.fetcher import conditions

        request = super().request_for(task)
        if Hint.CHECK not in task.hints and Hint.READ not in task.hints:
            options_of(request).body = "text"  # a description may come under any content type
        if self.refresh:
            request.meta.update(jslinks_render=False, dont_cache=True)
            request.headers.update(conditions(self._collector.stored_files(task.url).get(task.url)))
        return request

    def parse(self, response: Response) -> AsyncIterator[Any]:
        return self._with_documents(super().parse(response))

    def failed(self, failure: Failure) -> AsyncIterator[Any]:
        return self._with_documents(super().failed(failure))

    async def _with_documents(self, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """A document goes before its page's record, and the frontier stores the two in one step."""
        from jslinks.catalogue.crawl.feed import FOUND_DOCUMENT

        async for output in outputs:
            if not (isinstance(output, dict) and VISIT in output):
                yield output
                continue
            if found := await self._collector.collect(output[VISIT]):
                self._has_documents |= not isinstance(found.result, str)
                yield {FOUND_DOCUMENT: found}
            yield output[VISIT].item()

    def skip_reason(self, merged: Merged, visit: Visit) -> str | None:
        from jslinks.catalogue.discovery import calls_operation, names_description

        url = merged.link["url"]
        reason = "unsafe" if calls_operation(url) else super().skip_reason(merged, visit)
        if reason == "scope" and not merged.link["internal"] and names_description(url):
            self.catalogue.passed_over.add(origin(url))
        return reason

    def close_as_failed(self) -> None:
        """An endpoint that answers a GET with an error is a good start, if its description was found."""
        if not self._has_documents:
            super().close_as_failed()
