"""Makes the crawl of a build folder whole: every HTML file is read, and every link into it is checked."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from jslinks.audit.folder import Folder
from jslinks.crawling.context import CrawlContext, context_of
from jslinks.exporters.base import has_links
from jslinks.frontier.contract import Task
from jslinks.frontier.scheduler import worker_of


class Sweep:
    """Queues the files of a build folder that no link has led to.

    It waits until the crawl is idle, so that a linked page is crawled under the URL that links use.
    """

    def __init__(self, crawler: Crawler, folder: Folder, home: str) -> None:
        self._crawler, self._folder, self._home = crawler, folder, home
        self._read: set[Path] = set()
        self._held: dict[str, Task] = {}
        self._queued: set[str] = set()
        crawler.signals.connect(self._note, signals.item_scraped, weak=False)
        crawler.signals.connect(self._queue_the_rest, signals.spider_idle, weak=False)

    def _note(self, item: Any) -> None:
        if not has_links(item):
            return
        if file := self._file(item["url"]):
            self._read.add(file)
        for link in item["links"] if item["status"] == 200 else ():
            is_unchecked = link["method"] == "GET" and not link["guessed"] and link["status"] is None
            # No request can change a folder, whatever its URL or label says.
            if link["skipped"] in ("unsafe", "api", "trap") and link["internal"] and is_unchecked:
                self._held.setdefault(link["url"], Task(link["url"], item["depth"] + 1, item["url"], {}))

    def _queue_the_rest(self) -> None:
        context, worker = context_of(self._crawler), worker_of(self._crawler)
        if not worker or context.max_depth is not None or context.policy.scope.mode == "page":
            return
        for tasks in (self._held_links(), self._unread_pages()):
            if new := [
                task for task in tasks if task.url not in self._queued and _is_wanted(task.url, context)
            ]:
                self._queued.update(task.url for task in new)
                worker.add(new)
                raise DontCloseSpider

    def _held_links(self) -> list[Task]:
        """A task for each held link whose file is unread. One for each file, which may have endless URLs."""
        tasks = {self._file(url) or url: task for url, task in sorted(self._held.items(), reverse=True)}
        return [task for file, task in tasks.items() if file not in self._read]

    def _unread_pages(self) -> list[Task]:
        """A task for each unread page. At depth 0 its record would pass for that of a start URL."""
        urls = (self._home + path for path in self._folder.pages())
        return [Task(url, 1, None, {}) for url in urls if self._file(url) not in self._read]

    def _file(self, url: str) -> Path | None:
        if not url.startswith(self._home):
            return None
        file = self._folder.find(urlsplit(url).path.removeprefix(urlsplit(self._home).path))
        return file and file.resolve()


def _is_wanted(url: str, context: CrawlContext) -> bool:
    policy = context.policy
    return not policy.is_denied(url) and (not policy.allow or bool(policy.allow.search(url)))
