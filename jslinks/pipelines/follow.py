"""Marks the links that are not followed, and turns the others into tasks for the frontier."""

import asyncio
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from jslinks.crawling import signals
from jslinks.crawling.absence import drop_missing_maps
from jslinks.crawling.context import CrawlContext, context_of
from jslinks.crawling.probes import FILE
from jslinks.crawling.session.redaction import hide_in_visit
from jslinks.crawling.snapshots import snapshot_of
from jslinks.crawling.visit import MAX_REDIRECTS, VISIT, Hint, Visit
from jslinks.frontier import Task
from jslinks.frontier.contract import RANK, TASK
from jslinks.model.merge import Merged
from jslinks.model.urls import kind_of, origin, without_fragment
from jslinks.policy.families.admission import Admission, Families
from jslinks.policy.families.cuts import SKIPPED
from jslinks.policy.families.feeds import admit_feeds
from jslinks.policy.families.files import pages_among
from jslinks.policy.families.snapshots import Trail

_NAVIGATING = ("a", "area", "iframe", "frame")
_PAGE_TYPES = ("text/html", "application/xhtml+xml")


class FollowPipeline:
    def __init__(self, context: CrawlContext) -> None:
        self._context = context
        self._policy = context.policy
        self._probes = context.probes
        self._previews: dict[str, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(context_of(crawler))
        if not context_of(crawler).is_inspected:
            crawler.signals.connect(pipeline._preview, signals.page_previewed)
        return pipeline

    @cached_property
    def _families(self) -> Families:
        return Families(self._probes.worker, self._context.whole)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, dict) and isinstance(visit := item.get(VISIT), Visit):
            del item[VISIT]
            if preview := self._previews.pop(visit.task.url, None):
                await preview
            for merged in visit.merged:
                merged.link["skipped"] = self._context.skip_reason(merged, visit)
            await drop_missing_maps(visit, self._probes)
            await self._find_pages_named_like_files(visit)
            if visit.redirect:
                item["tasks"] = [*self._redirect_tasks(visit), *visit.tasks]
            else:
                admission = await self._admit(visit)
                _take_back_refused_news(visit)
                item["tasks"] = [*self._link_tasks(visit, admission), *visit.tasks]
            if visit.task.url in self._probes.interrupted:
                visit.limit("interrupted")
                item["complete"] = False
        return item

    def _preview(self, response: Response) -> None:
        url = response.meta[TASK].url
        earlier = self._previews.get(url)
        self._previews[url] = asyncio.create_task(self._queue_early(Visit.of(response), earlier))

    async def _queue_early(self, visit: Visit, earlier: asyncio.Task[None] | None) -> None:
        """Queue the pages that a page has shown so far. One with a query is judged with all others."""
        if earlier:
            await earlier
        if visit.asks_password or visit.task.depth == self._context.max_depth:
            return
        hide_in_visit(visit, self._context.session.secrets)
        visit.merge(self._policy.scope.is_internal)
        visit.merged = [
            merged
            for merged in visit.merged
            if merged.link["kind"] == "page"
            and not (
                merged.link["guessed"]
                or "?" in merged.link["url"]
                or self._context.skip_reason(merged, visit)
            )
        ]
        admission = await self._admit(visit)
        visit.merged = [merged for merged in visit.merged if not merged.link["skipped"]]
        self._probes.worker.add([*self._link_tasks(visit, admission)])

    async def _find_pages_named_like_files(self, visit: Visit) -> None:
        if visit.task.depth == self._context.max_depth and not visit.redirect:
            return
        links = {
            merged.link["url"]: merged.link
            for merged in visit.merged
            if merged.link["skipped"] in ("asset", "api") and self._may_be_page(merged, visit)
        }

        async def is_page(url: str) -> bool:
            answer = await self._probes.follow(url, FILE, visit.task, {Hint.CHECK: "1"})
            return answer.status == 200 and answer.content_type in _PAGE_TYPES

        for url in await pages_among(links, self._families.ledger, is_page) if links else ():
            links[url].update({"kind": "page", "skipped": None})

    def _may_be_page(self, merged: Merged, visit: Visit) -> bool:
        """A visitor is led there, and only the last letters of its URL say that it is no page."""
        link = merged.link
        is_led = (
            link["element"] in _NAVIGATING or "sitemap" in link["found_by"] or link["url"] == visit.redirect
        )
        if not is_led or link["guessed"] or link["kind"] != kind_of(link["url"]):
            return False
        return not self._context.skip_reason(_as_page(merged), visit)

    async def _admit(self, visit: Visit) -> Admission:
        if not visit.extraction.is_html:
            admission = await self._admit_feeds(visit)
        elif visit.task.depth == self._context.max_depth:
            return Admission()
        else:
            page = snapshot_of(visit)
            admission = await self._families.admit(page, partial(self._probes.snapshot_at, page, visit))
        for merged in visit.merged if admission.cut else ():
            if not merged.link["skipped"] and (reason := admission.cut.get(merged.link["url"])):
                merged.link.update({"skipped": SKIPPED, "reason": reason})
        return admission

    async def _admit_feeds(self, visit: Visit) -> Admission:
        whole = self._context.whole
        listed = [
            each for each in visit.merged if not each.link["skipped"] and "sitemap" in each.link["found_by"]
        ]
        feeds = [each.link["url"] for each in listed if each.readable and each.link["kind"] != "page"]
        if not feeds or (whole and whole.search(visit.task.url)):
            return Admission()
        pages = [each.link["url"] for each in listed if each.link["kind"] == "page"]
        trail = Trail.load(visit.task.hints.get(Hint.TRAIL))
        return await admit_feeds(visit.task.url, trail, pages, feeds, self._probes.worker)

    def _link_tasks(self, visit: Visit, admission: Admission) -> Iterator[Task]:
        source, hints = visit.task, visit.task.hints
        inherited: dict[str, str] = {Hint.ROOT: hints[Hint.ROOT]} if Hint.ROOT in hints else {}
        shell = hints.get(Hint.SHELL) if Hint.READ in hints else None
        if visit.rendering.has_router:
            shell = source.url if visit.record["status"] == 200 else hints.get(Hint.SHELL)
        routed = {**inherited, Hint.SHELL: shell} if shell else inherited
        shell_root = f"{origin(shell)}/" if shell else ""
        new_home, hash_route = self._new_home(visit), _hash_route(visit)
        for merged in visit.merged:
            link, url = merged.link, merged.link["url"]
            if new_home and without_fragment(url) == new_home and link["skipped"] == "scope":
                link["skipped"] = None
                yield Task(url, source.depth, source.url, {Hint.START: "1", Hint.VIA: _via(visit)})
            elif link["skipped"]:
                if self._policy.is_checked(merged):
                    yield self._check_task(merged, visit, inherited)
            elif merged.readable and link["kind"] != "page":
                page = hints.get(Hint.PAGE) or hash_route or source.url
                given = {**routed, Hint.READ: merged.readable, Hint.PAGE: page}
                if url in admission.trails:
                    given[Hint.TRAIL] = admission.trails[url]
                yield Task(url, source.depth, source.url, given)
            else:
                given = routed if url.startswith(shell_root) else inherited
                if link["guessed"]:
                    given = {**given, Hint.GUESSED: "1"}
                if url in admission.trails:
                    given = {**given, Hint.TRAIL: admission.trails[url]}
                if url in admission.ranks and self._probes.worker.rules.order == "bfs":
                    given = {**given, RANK: str(admission.ranks[url])}
                yield Task(url, source.depth + 1, source.url, given)

    def _new_home(self, visit: Visit) -> str | None:
        """The other site to which a start page sends its visitors, if it leads nowhere on its own."""
        scope = self._policy.scope
        if Hint.START not in visit.task.hints or scope.mode == "page" or len(visit.via) >= MAX_REDIRECTS:
            return None
        if not (target := visit.moved_to()) or scope.is_internal(target):
            return None
        links = (merged.link for merged in visit.merged if merged.link["url"] != visit.task.url)
        stays = any(link["internal"] and link["kind"] == "page" and not link["guessed"] for link in links)
        return None if stays else without_fragment(target)

    def _check_task(self, merged: Merged, visit: Visit, hints: dict[str, str]) -> Task:
        """A URL is fetched once, so one that another page may link to as a page is fetched as a page."""
        source, url = visit.task, merged.link["url"]
        if kind_of(url) != "page" or self._context.skip_reason(_as_page(merged), visit):
            return Task(url, source.depth, source.url, hints | visit.check_hints(merged.link))
        depth = source.depth if source.depth == self._context.max_depth else source.depth + 1
        return Task(url, depth, source.url, hints)

    def _redirect_tasks(self, visit: Visit) -> Iterator[Task]:
        """The target takes the place of the URL that redirects: it has its depth and its hints."""
        source = visit.task
        hints = {**source.hints, Hint.VIA: _via(visit)}
        hints.pop(Hint.FALLBACK, None)
        if visit.response and b"Set-Cookie" in visit.response.headers:
            hints[Hint.COOKIE] = "1"
        for merged in visit.merged:
            link = merged.link
            if link["url"] != visit.redirect:
                link["skipped"] = link["skipped"] or "redirect"
            elif visit.is_redirect_loop:
                link["skipped"] = "loop"
            elif Hint.CHECK not in hints and self._takes_over(merged, visit):
                link["skipped"] = None
                yield Task(link["url"], source.depth, source.url, hints)
            elif not link["skipped"]:
                for hint in (Hint.CHECK, Hint.EMBEDDED, Hint.PAGE):
                    hints.pop(hint, None)
                yield Task(link["url"], source.depth + 1, source.url, hints)
            elif self._policy.is_checked(merged):
                yield self._check_task(merged, visit, {Hint.VIA: hints[Hint.VIA]})

    def _takes_over(self, target: Merged, visit: Visit) -> bool:
        skipped = target.link["skipped"]
        return not skipped or (
            Hint.START in visit.task.hints and skipped in ("scope", "allow", "asset", "api")
        )


def _as_page(merged: Merged) -> Merged:
    return merged._replace(link={**merged.link, "kind": "page"}, readable=None)


def _hash_route(visit: Visit) -> str | None:
    """A route that the page has shown. It tells a script's reader where the paths of a route table go."""
    home = without_fragment(visit.task.url)
    seen = (merged.link["url"] for merged in visit.merged if not merged.link["guessed"])
    return next((url for url in seen if url.startswith((f"{home}#/", f"{home}#!"))), None)


def _via(visit: Visit) -> str:
    return " ".join([*visit.via, visit.task.url])


def _take_back_refused_news(visit: Visit) -> None:
    """Links that are cut or held, such as those with a token, may be new on every page without end."""
    if take_back := visit.rendering.take_back:
        refused = (link["url"] for link in visit.record["links"] if link["skipped"] in (SKIPPED, "unsafe"))
        take_back(len(visit.rendering.news.intersection(refused)))
