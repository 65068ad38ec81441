"""The few requests that a crawl makes to learn about a site. They have no record of their own."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from jslinks.crawling.responses import KEEP
from jslinks.crawling.visit import Hint, Visit
from jslinks.frontier import Task, host_of
from jslinks.model.merge import merge
from jslinks.model.urls import origin
from jslinks.policy.follow import FollowPolicy
from jslinks.policy.lookalike import NO_SUCH_PAGE, Look, looks_absent, says_not_found
from jslinks.policy.shapes import Page

_SECTION = re.compile(r"[^#]*#!?/?|[^/]+//[^/]+/(?:[^/?#]+/(?=[^?#]))?")
_MOST_PROBES = 1000
_MOST_REDIRECTS = 5


class Probes:
    def __init__(
        self, crawler: Crawler, policy: FollowPolicy, request_for: Callable[[Task], Request]
    ) -> None:
        self._crawler = crawler
        self._policy = policy
        self._request_for = request_for
        self._surveyed: set[str] = set()
        self._absent_pages: dict[str, asyncio.Task[Look | None]] = {}

    async def site_files(self, start: Task) -> list[Task]:
        """Tasks for the robots.txt and sitemap of a start page's origin, if they exist and list anything."""
        home = origin(start.url)
        if home in self._surveyed:
            return []
        self._surveyed.add(home)
        hints: dict[str, str] = {Hint.READ: "data"}
        if Hint.ROOT in start.hints:
            hints[Hint.ROOT] = start.hints[Hint.ROOT]
        tasks = []
        for name in ("robots.txt", "sitemap.xml"):
            task = Task(f"{home}/{name}", start.depth, start.url, hints)
            visit = await self._fetch(task, {KEEP: True})
            for _ in range(_MOST_REDIRECTS):
                if visit and visit.redirect and self._may_follow(visit):
                    visit = await self._fetch(Task(visit.redirect, hints=hints), {KEEP: True})
            if visit and visit.sightings and visit.record["status"] == 200:
                tasks.append(task)
                if any(sighting.readable for sighting in visit.sightings):
                    break  # robots.txt names the sitemaps
        return tasks

    def _may_follow(self, visit: Visit) -> bool:
        return not self._policy.refusal(merge(visit.sightings[:1], self._policy.scope.is_internal)[0])

    async def is_not_found(self, visit: Visit) -> bool:
        """Whether a site gives this same answer for a page that cannot exist."""
        section = _SECTION.match(visit.task.url)
        # Many sites answer for any address with their front page, which exists all the same.
        if not section or section.end() == len(visit.task.url) or not _is_doubtful(visit):
            return False
        if section[0] not in self._absent_pages:
            if len(self._absent_pages) >= _MOST_PROBES:
                self._absent_pages.pop(next(iter(self._absent_pages)))
            self._absent_pages[section[0]] = asyncio.create_task(self._look(section[0], visit.task))
        absent = await self._absent_pages[section[0]]
        return absent is not None and looks_absent(_look_of(visit), visit.task.url[section.end() :], absent)

    async def is_missing_file(self, url: str) -> bool:
        """Whether a site denies a file, or answers with a page. One that it has is kept for its own turn."""
        visit = await self._fetch(Task(url, hints={Hint.READ: "data"}), {KEEP: True, "jslinks_render": False})
        return visit is not None and (
            visit.record["not_found"] or visit.record["content_type"] == "text/html"
        )

    async def page(self, url: str) -> Page | None:
        """The page at an address that the trap policy made up, if the site has one there."""
        visit = await self._fetch(Task(url), {})
        if visit is None or visit.is_error_page or visit.redirect:
            return None
        own = [link for link in visit.sightings if self._policy.scope.is_internal(link.url)]
        pages, files = ([link.url for link in own if link.kind == kind] for kind in ("page", "asset"))
        return Page(url, None, pages, files, visit.text, visit.template)

    async def _look(self, section: str, like: Task) -> Look | None:
        hints: dict[str, str] = {Hint.SHELL: like.hints[Hint.SHELL]} if Hint.SHELL in like.hints else {}
        task = Task(section + NO_SUCH_PAGE, like.depth, like.referrer, hints)
        visit = await self._fetch(task, {"jslinks_explore": False})
        return _look_of(visit) if visit else None

    async def _fetch(self, task: Task, meta: dict[str, Any]) -> Visit | None:
        if self._policy.is_denied(task.url):
            return None
        request = self._request_for(task)
        request.meta.update(meta, download_slot=host_of(task.url), max_retry_times=1)
        try:
            return Visit.of(await self._crawler.engine.download_async(request))
        except CloseSpider:
            raise
        except Exception:  # a probe that fails has only taught nothing
            return None


def _is_doubtful(visit: Visit) -> bool:
    hints, status = visit.task.hints, visit.record["status"]
    if Hint.START in hints or Hint.READ in hints or Hint.CHECK in hints:
        return False
    if status == 404:
        return visit.rendering.has_router
    if Hint.GUESSED in hints:
        return bool(visit.redirect) or (status == 200 and visit.extraction.is_html)
    return status == 200 and says_not_found(f"{visit.record['title']} {visit.rendering.text}")


def _look_of(visit: Visit) -> Look:
    return Look(visit.record["status"], visit.redirect, visit.record["title"] or "", visit.text())
