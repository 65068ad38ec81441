"""The few requests that a crawl makes to learn about a site.

A probe is a task of the frontier, so it keeps to its host's pace, and any worker may make it.
It has no record. Its answer is a note, for which the page that asked waits.
"""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from time import monotonic
from typing import NamedTuple

from scrapy.crawler import Crawler

from jslinks.crawling.session.redaction import hide_in_item
from jslinks.crawling.session.secrets import Secrets
from jslinks.crawling.snapshots import snapshot_of
from jslinks.crawling.visit import Hint, Visit
from jslinks.frontier.contract import PROBE, PROBE_MARK, Task, address_in, answer_note, blank_record
from jslinks.frontier.scheduler import worker_of
from jslinks.frontier.worker import Worker
from jslinks.model.merge import merge
from jslinks.policy.families.ledger import UnansweredError
from jslinks.policy.families.snapshots import Snapshot
from jslinks.policy.follow import FollowPolicy
from jslinks.policy.verdict import url_acts

LOAD, EXPLORE, FILE, SITE_FILE = "load", "explore", "file", "site"
"""What a probe is for: a page as it loads or with its gestures, a file's type, or a site's own lists."""
ANONYMOUS = "anonymous"
"""A probe for what a visitor gets who has none of the crawl's credentials."""

_MOST_REDIRECTS = 5
_MOST_LINKS = 2000
_LONGEST_TEXT = 100_000
_POLL_SECONDS = 0.2
_LONGEST_WAIT = 900


class ProbeResult(NamedTuple):
    status: int | None = None
    content_type: str | None = None
    redirect: str | None = None
    may_follow: bool = False
    """The crawl would follow that redirect."""
    is_error: bool = False
    title: str = ""
    text: str = ""
    skeleton: str = ""
    links: Sequence[tuple[str, str]] = ()
    files: Collection[str] = ()
    pictures: Collection[str] = ()
    h1: str = ""
    digest: str = ""
    is_open_page: bool = False
    """It is a page that asks for no password, and sends its visitor nowhere else."""


def digest_of(visit: Visit) -> str:
    return sha256(visit.response.body).hexdigest() if visit.response else ""


def probe(url: str, purpose: str, like: Task, hints: Mapping[str, str] = {}) -> Task:
    inherited = {str(key): like.hints[key] for key in (Hint.ROOT, Hint.SHELL) if key in like.hints}
    return Task(url + PROBE_MARK + purpose, 0, like.url, {**inherited, **hints, PROBE: purpose})


class Probes:
    def __init__(self, crawler: Crawler, policy: FollowPolicy) -> None:
        self.interrupted: set[str] = set()
        """The pages that were waiting for an answer when the crawl was stopped."""
        self._crawler = crawler
        self._policy = policy
        self._waiting: dict[str, asyncio.Task[ProbeResult]] = {}
        self._answered: dict[str, asyncio.Event] = {}

    @property
    def worker(self) -> Worker:
        worker = worker_of(self._crawler)
        assert worker is not None
        return worker

    async def ask(self, url: str, purpose: str, like: Task, hints: Mapping[str, str] = {}) -> ProbeResult:
        """What a site answers at a URL that the page `like` makes the crawl wonder about."""
        if self._policy.is_denied(url):
            raise UnansweredError
        task = probe(url, purpose, like, hints)
        if (name := answer_note(task)) not in self._waiting:
            self._waiting[name] = asyncio.create_task(self._wait(task, name))
        try:
            return await asyncio.shield(self._waiting[name])
        except UnansweredError:
            if self.worker.is_stopping:
                self.interrupted.add(like.url)
            raise

    async def follow(self, url: str, purpose: str, like: Task, hints: Mapping[str, str] = {}) -> ProbeResult:
        """The same, at the end of its redirects."""
        answer = await self.ask(url, purpose, like, hints)
        for _ in range(_MOST_REDIRECTS):
            if answer.redirect and answer.may_follow:
                answer = await self.ask(answer.redirect, purpose, like, hints)
        return answer

    async def snapshot_at(
        self, asking: Snapshot, source: Visit, url: str, *, explore: bool = False
    ) -> Snapshot | None:
        """The page at one of a page's links, or at an address made from its own."""
        like, is_made_up = source.task, url not in asking.links and url != asking.url
        if is_made_up and url_acts(url):
            raise UnansweredError
        # Most made-up addresses get an error page, which is not worth a wait for the browser.
        needs_tab = source.record["rendered"] and source.record["status"] == 200 and "#" not in url
        if is_made_up and needs_tab and (await self.ask(url, FILE, like, {Hint.CHECK: "1"})).status != 200:
            return None
        ask = self.follow if url in asking.links else self.ask
        answer = await ask(url, EXPLORE if explore else LOAD, like)
        if answer.is_error or answer.redirect:
            return None
        texts = answer.title, lambda: answer.text, lambda: answer.skeleton
        return Snapshot(url, dict(answer.links), answer.files, answer.pictures, *texts)

    async def _wait(self, task: Task, name: str) -> ProbeResult:
        worker, deadline = self.worker, monotonic() + _LONGEST_WAIT
        answered = self._answered[name] = asyncio.Event()
        worker.awaited_probes += 1
        try:
            if not (notes := await worker.read_notes([name])):
                task.depth = worker.rules.max_depth if worker.rules.order == "dfs" else 0
                worker.add([task])
            while not notes and not worker.is_stopping and monotonic() < deadline:
                with suppress(TimeoutError):
                    await asyncio.wait_for(answered.wait(), _POLL_SECONDS)
                if not (notes := await worker.read_notes([name])) and self._is_stuck():
                    break
        finally:
            worker.awaited_probes -= 1
            del self._waiting[name], self._answered[name]
        if not notes or notes[name]["status"] is None:
            raise UnansweredError
        return ProbeResult(**notes[name])

    def _is_stuck(self) -> bool:
        """The pages that wait fill the memory for responses, so no download can start."""
        engine = self._crawler.engine
        return not engine.downloader.active and engine.downloader.needs_backout()

    async def finish(self, visit: Visit, found: list[Task], secrets: Secrets) -> None:
        """Keep what a probe brought, and end its lease."""
        worker, task = self.worker, visit.task
        if worker.is_stopping:
            return  # the lease is given back, and the next run asks again
        if task.hints[PROBE] != SITE_FILE:
            name, answer = answer_note(task), self._answer(visit)._asdict()
            hide_in_item(answer, secrets, visit.extraction.tokens)
            await worker.change_notes([], lambda _: {name: answer})
            if answered := self._answered.get(name):
                answered.set()
        await worker.finish(dict(blank_record(task)), found, keep=False)

    def may_follow(self, visit: Visit, *, anywhere: bool = False) -> bool:
        """Whether the target of a probe's redirect may be requested."""
        target = merge(visit.sightings[:1], self._policy.scope.is_internal)[0]
        return (anywhere or target.link["internal"]) and not self._policy.refusal(target)

    def _answer(self, visit: Visit) -> ProbeResult:
        record = visit.record
        may_follow = bool(visit.redirect) and self.may_follow(visit)
        answer = ProbeResult(
            record["status"], record["content_type"], visit.redirect, may_follow, visit.is_error_page
        )
        if not visit.extraction.is_html or visit.task.hints[PROBE] == FILE:
            return answer
        if visit.task.hints[PROBE] == ANONYMOUS:
            is_open = record["status"] == 200 and not (visit.asks_password or visit.extraction.refresh)
            title, h1 = record["title"] or "", record["h1"] or ""
            return answer._replace(title=title, h1=h1, digest=digest_of(visit), is_open_page=is_open)
        visit.merge(self._policy.scope.is_internal)
        del visit.merged[_MOST_LINKS:]
        for merged in visit.merged:
            merged.link["skipped"] = self._policy.skip_reason(merged, address_in(visit.task))
        page = snapshot_of(visit)
        return answer._replace(
            title=page.title,
            text=page.text()[:_LONGEST_TEXT],
            skeleton=page.skeleton(),
            links=list(page.links.items()),
            files=list(page.files),
            pictures=list(page.pictures),
        )


def is_wanted_again(task: Task) -> bool:
    """A file's probe is kept in memory for the file's own turn."""
    return task.hints.get(PROBE) in (FILE, SITE_FILE) and Hint.READ in task.hints
