"""One page's time in a tab: it loads as for any visitor, its session is read back, and it is explored."""

import re
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from urllib.parse import urlsplit

from jslinks.browser.agent import Agent, ScriptHungError
from jslinks.browser.driver import Driver
from jslinks.browser.findings import Findings
from jslinks.browser.job import GateAnswer, Job
from jslinks.browser.memory import Memory
from jslinks.browser.tab import BrowserError, Message, Tab
from jslinks.explore.search import Search
from jslinks.explore.site import Site
from jslinks.extract.limits import MAX_DOCUMENT_BYTES
from jslinks.model.record import add_controls
from jslinks.model.urls import normalise, origin, without_fragment
from jslinks.policy.families.absence import NO_SUCH_PAGE

# The share of a page's time that one request or script may take: with gestures to come, and with none.
_PATIENCE = 0.33
_LONE_LOAD_PATIENCE = 0.85

_MOST_REMEMBERED = 1000
_WORK_BEFORE_PREVIEW = 100
_MOST_FOREIGN_FRAMES = 20
_WORD = re.compile(r"[^\W\d_]{4,12}")
# The commonest letter, and a start of many words, for boxes that want three. A word from whichever page came
# first would differ from run to run, and one from each page would lead to as many pages of results.
_SEARCH_WORDS = ("con", "e")


class PageRun:
    def __init__(
        self, tab: Tab, job: Job, memory: Memory, findings: Findings, on_progress: Callable[[], None]
    ) -> None:
        self._tab, self._job, self._memory, self._findings = tab, job, memory, findings
        self._on_progress = on_progress
        self._rendering = findings.rendering
        self._wants_html_alone = job.wants_html and job.profile.isolated and not job.explore
        self._patience = job.timeout * (_LONE_LOAD_PATIENCE if self._wants_html_alone else _PATIENCE)
        self._agent = Agent(tab.top, self._patience, self._take_answer)
        self._site = memory.explored if job.reuse else Site()
        self._outcomes: list[Message] = []
        self._work, self._preview_at = 0, _WORK_BEFORE_PREVIEW
        self._replaying = self._has_news = False
        self._words = [*_SEARCH_WORDS]

    async def run(self) -> None:
        try:
            await self._tab.load(self._job)
            loaded = await self._load(self._agent, self._job.route)
            if self._job.route and not loaded["routed"]:
                self._rendering.sightings.clear()
                return
            await self._take_page(loaded)
            if self._wants_html_alone:
                return
            if self._job.answer:
                await self._answer_gate(self._job.answer)
                return
            await self._tab.end_loading()
            start = await self._arm(self._agent)
            frames = await self._foreign_frames() if start["foreign"] else []
            for agent, frame_start in frames:
                with suppress(BrowserError):  # a frame may go at any time
                    await self._explore(agent, frame_start)
            await self._explore(self._agent, start)
        finally:
            self._tab.watch.annotate(self._rendering)
            self._findings.drop_anchors(self._memory.anchor_parameters)
            self._job.attempts.append(self._rendering)

    async def _answer_gate(self, answer: GateAnswer) -> None:
        async with nullcontext() if answer.may_send else self._tab.holding_requests():
            request = (await self._agent.call("answerGate", answer.label))["request"]
        self._rendering.answer_request = tuple(request) if request else None
        await self._tab.read_cookies(self._job)

    async def _persist(self, agent: Agent, name: str, argument: Message) -> Message:
        """The page goes on after a script that never returns has been stopped."""
        while True:
            try:
                return await agent.call(name, argument)
            except ScriptHungError:
                self._findings.limit("script_hung")

    async def _load(self, agent: Agent, route: str | None) -> Message:
        job = self._job
        wants_html = job.wants_html and agent is self._agent and not self._replaying
        options = {
            "known": "\n".join(job.known),
            "patience": self._patience * 1000,
            "hopeless": list(self._memory.stalled),
            "shadows": b"shadowrootmode" in job.document.body,
            "route": route,
            "images": job.wants_images,
            "wait": job.wait * 1000,
            "html": MAX_DOCUMENT_BYTES if wants_html else 0,
        }
        return await self._persist(agent, "load", options)

    async def _arm(self, agent: Agent) -> Message:
        options = {
            "explore": self._job.explore,
            "proven": self._site.score.proven_groups(),
            "wantsInputs": self._job.reuse and not (self._job.profile.isolated or self._replaying),
            "isFragmentRoute": re.search("#[^/!]", self._job.url) is not None,
            "words": self._words,
        }
        return await self._persist(agent, "arm", options)

    async def _take_page(self, loaded: Message) -> None:
        job, rendering = self._job, self._rendering
        rendering.rendered = True
        rendering.title, rendering.text, rendering.html = (
            loaded["title"] or None,
            loaded["text"],
            loaded["html"],
        )
        rendering.has_router, rendering.asks_password = bool(loaded["router"]), loaded["password"]
        rendering.reloads = loaded["reloads"]
        rendering.answers = [(label, href) for label, href in loaded["answers"]]
        rendering.moved_to = normalise(loaded["movedTo"])
        rendering.replaced = set(filter(None, map(normalise, loaded["replaced"])))
        if not loaded["parsed"]:
            rendering.html = None
            self._findings.limit("timeout")
        self._findings.describe(*loaded["head"])
        if job.is_only_start and (word := _WORD.search(f"{loaded['title']} {loaded['text'][:500]}")):
            self._words.insert(0, word[0].lower())
        await self._tab.read_cookies(job)
        # A view with parameters may store them as preferences, which would change what other URLs show.
        if job.is_start or not (urlsplit(job.url).query or "?" in urlsplit(job.url).fragment):
            self._take_storage(dict(loaded["storage"]))

    def _take_storage(self, stored: dict[str, str]) -> None:
        session = self._job.access.local_storage
        home = origin(self._job.url)
        written = self._tab.written_storage.get(home, {})
        kept = {
            name: value
            for name, value in session.get(home, {}).items()
            if name in stored or name not in written
        }
        if merged := kept | {name: value for name, value in stored.items() if written.get(name) != value}:
            session[home] = merged
        else:
            session.pop(home, None)

    async def _foreign_frames(self) -> list[tuple[Agent, Message]]:
        """The frames of other origins, each with its own agent and that agent's answer to `arm`."""
        frames = []
        for frame in (await self._tab.frames())[:_MOST_FOREIGN_FRAMES]:
            agent = Agent(frame, self._patience, self._take_answer)
            with suppress(BrowserError):
                if await agent.leads():
                    await self._load(agent, None)
                    frames.append((agent, await self._arm(agent)))
        self._tab.check()
        return frames

    async def _explore(self, agent: Agent, armed: Message) -> None:
        if not self._job.explore:
            return
        driver = Driver(
            self._tab, agent, self._findings, self._outcomes, self if agent is self._agent else None
        )
        rendering, score = self._rendering, self._site.score
        self._has_news |= bool(score.note_urls(self._job.known))
        rendering.news |= score.note_urls([link.url for link in rendering.sightings if link.kind == "page"])
        start = driver.start(armed)._replace(has_news=self._has_news or bool(rendering.news))
        rendering.load_work += start.work
        search = Search(driver, start, self._site, self._findings, saves=self._job.reuse)
        try:
            await search.run()
        finally:
            rendering.news |= search.news
            rendering.counts.update(search.stats)
            rendering.controls = add_controls(rendering.controls, search.controls())

    def note_work(self, work: int) -> None:
        """Show the links so far each time that the work has doubled, so that other tabs need not wait."""
        self._on_progress()
        self._work += work
        if self._job.on_preview and self._work >= self._preview_at:
            self._preview_at = 2 * self._work
            preview = replace(self._rendering, limits=[], limit_urls={})
            self._tab.watch.annotate(preview)
            self._job.on_preview(preview)

    async def reload(self) -> None:
        self._replaying = True
        await self._tab.load(self._job, replay=True)
        await self._load(self._agent, self._job.route)
        await self._tab.end_loading()
        await self._arm(self._agent)

    async def shows_other_view(self, url: str) -> bool:
        """It is compared with a made-up fragment, since some pages change for any."""
        return await self._text_at(url) != await self._text_at(f"{without_fragment(url)}#{NO_SUCH_PAGE}")

    async def _text_at(self, url: str) -> str:
        self._replaying = True
        await self._tab.load(replace(self._job, document=self._job.document._replace(url=url)), replay=True)
        await self._load(self._agent, None)
        text: str = (await self._agent.call("shownText"))["text"]
        await self._tab.end_loading()
        return text

    def _take_answer(self, answer: Message) -> None:
        for announcement in answer["navigations"]:
            self._tab.watch.hear(announcement)
        self._outcomes += answer["outcomes"]
        self._findings.limit(*answer["limits"])
        for limit, url in answer["limitUrls"]:
            self._findings.limit_by(limit, url)
        self._job.failures.update(self._rendering.failed_requests, answer["failures"])
        self._rendering.gesture_set_cookie |= answer["gestureSetCookie"]
        self._rendering.anchors.update(filter(None, answer["ids"]))
        self._rendering.fragment_links.update(answer["fragmentLinks"])
        self._tab.lingers |= answer["onLeaving"]
        self._tab.databases.update(answer["databases"])
        self._memory.anchor_parameters.update(filter(None, [answer["anchorParameter"]]))
        self._findings.timestamped.update(answer["timestamped"])
        if len(self._memory.stalled) < _MOST_REMEMBERED:
            self._memory.stalled.update(answer["stalled"])
        if answer.get("effect"):
            requests = self._tab.watch.take_requests()
            if not self._replaying:
                self._findings.add(self._findings.read(answer["effect"], requests), "script")
