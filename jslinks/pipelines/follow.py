"""Marks the links that are not followed, and turns the others into tasks for the frontier."""

from collections.abc import Iterator
from typing import Any, Self, cast

from scrapy.crawler import Crawler

from jslinks.crawling.visit import MAX_REDIRECTS, VISIT, Hint, Visit
from jslinks.frontier import Task
from jslinks.model.merge import Merged
from jslinks.model.urls import kind_of, origin, without_fragment
from jslinks.policy.shapes import Page
from jslinks.policy.traps import Traps, Verdict
from jslinks.spiders.links import LinksSpider


class FollowPipeline:
    def __init__(self, spider: LinksSpider) -> None:
        self._spider = spider
        self._policy = spider.policy
        self._traps = Traps(spider.probes.page)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(LinksSpider, crawler.spider))

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, dict) and isinstance(visit := item.get(VISIT), Visit):
            del item[VISIT]
            for merged in visit.merged:
                merged.link["skipped"] = self._spider.skip_reason(merged, visit)
            await self._drop_missing_maps(visit)
            if visit.redirect:
                item["tasks"] = [*self._redirect_tasks(visit), *visit.tasks]
            else:
                verdict = await self._mark_traps(visit)
                item["tasks"] = [*self._link_tasks(visit, verdict), *visit.tasks]
        return item

    async def _drop_missing_maps(self, visit: Visit) -> None:
        """Bundlers name a source map whether or not it is published."""
        for merged in visit.merged[:] if Hint.READ in visit.task.hints else ():
            link = merged.link
            is_map = (
                link["guessed"] and not link["skipped"] and link["url"].partition("?")[0].endswith(".map")
            )
            if is_map and await self._spider.probes.is_missing_file(link["url"]):
                visit.merged.remove(merged)
                visit.record["links"].remove(link)

    async def _mark_traps(self, visit: Visit) -> Verdict:
        links = [merged.link for merged in visit.merged]
        for link in links:
            if link["steps"] and not link["skipped"] and self._traps.is_twin(link["url"], visit.task.url):
                link["skipped"] = "trap"
        pages = [link["url"] for link in links if not link["skipped"] and link["kind"] == "page"]
        if not visit.extraction.is_html:
            return Verdict()
        if visit.is_error_page:
            verdict = self._traps.judge_error_page(pages, after_error=Hint.LOST in visit.task.hints)
        else:
            files = [link["url"] for link in links if link["skipped"] == "asset"]
            series = visit.task.hints.get(Hint.SERIES)
            page = Page(visit.task.url, series, pages, files, visit.text, visit.template)
            verdict = await self._traps.judge(page)
        for link in links if verdict.trapped else ():
            if link["url"] in verdict.trapped and not link["skipped"]:
                link["skipped"] = "trap"
        return verdict

    def _link_tasks(self, visit: Visit, verdict: Verdict) -> Iterator[Task]:
        source, hints = visit.task, visit.task.hints
        inherited: dict[str, str] = {Hint.ROOT: hints[Hint.ROOT]} if Hint.ROOT in hints else {}
        if visit.is_error_page:
            inherited[Hint.LOST] = "1"
        shell = hints.get(Hint.SHELL) if Hint.READ in hints else None
        if visit.rendering.has_router:
            shell = source.url if visit.record["status"] == 200 else hints.get(Hint.SHELL)
        routed = {**inherited, Hint.SHELL: shell} if shell else inherited
        shell_root = f"{origin(shell)}/" if shell else ""
        new_home = self._new_home(visit)
        for merged in visit.merged:
            link, url = merged.link, merged.link["url"]
            if new_home and without_fragment(url) == new_home and link["skipped"] == "scope":
                link["skipped"] = None
                yield Task(url, source.depth, source.url, {Hint.START: "1", Hint.VIA: _via(visit)})
            elif link["skipped"]:
                if self._policy.is_checked(merged):
                    yield self._check_task(merged, visit, inherited)
            elif merged.readable and link["kind"] != "page":
                page = hints.get(Hint.PAGE) or _hash_route(visit) or source.url
                given = {**routed, Hint.READ: merged.readable, Hint.PAGE: page}
                yield Task(url, source.depth, source.url, given)
            else:
                given = routed if url.startswith(shell_root) else inherited
                if link["guessed"]:
                    given = {**given, Hint.GUESSED: "1"}
                if url in verdict.variants:
                    given = {**given, Hint.SERIES: verdict.series}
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
        as_page = merged._replace(link={**merged.link, "kind": "page"}, readable=None)
        if kind_of(url) != "page" or self._spider.skip_reason(as_page, visit):
            return Task(url, source.depth, source.url, hints | visit.check_hints(merged.link))
        is_at_limit = source.depth == self._spider.max_depth
        return Task(url, source.depth + (not is_at_limit), source.url, hints)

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


def _hash_route(visit: Visit) -> str | None:
    """A route that the page has shown. It tells a script's reader where the paths of a route table go."""
    home = without_fragment(visit.task.url)
    seen = (merged.link["url"] for merged in visit.merged if not merged.link["guessed"])
    return next((url for url in seen if url.startswith((f"{home}#/", f"{home}#!"))), None)


def _via(visit: Visit) -> str:
    return " ".join([*visit.via, visit.task.url])
