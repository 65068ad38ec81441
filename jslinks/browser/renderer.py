"""Renders a job within its time, whatever the page or the browser does."""

import asyncio
import logging
from contextlib import nullcontext

from cachetools import LRUCache

from jslinks.browser.findings import Findings
from jslinks.browser.job import Job
from jslinks.browser.load_budget import OVER_BUDGET
from jslinks.browser.memory import Memory
from jslinks.browser.page_run import PageRun
from jslinks.browser.rendering import NoBrowserError, Rendering
from jslinks.browser.tab import BrowserError, BrowserLostError, Tabs, TargetLostError
from jslinks.browser.throttle import PageThrottle
from jslinks.model.urls import origin

logger = logging.getLogger(__name__)

_ATTEMPTS = 4
_MOST_ORIGINS = 100


class Renderer:
    def __init__(self, pool: Tabs, tabs: int) -> None:
        self._pool = pool
        self._throttle = PageThrottle(tabs)
        self._memories: LRUCache[str, Memory] = LRUCache(_MOST_ORIGINS)
        self._has_worked = False

    async def render(self, job: Job) -> Rendering:
        # A caller of the service has had its wait, and its time is running. Pages wait for a probe.
        async with nullcontext() if job.profile.isolated or job.is_probe else self._throttle.turn():
            loads = self._memory(job).loads
            if job.family and not loads.admits(job.family):
                return Rendering(limits=[OVER_BUDGET])
            rendering = await self._attempt(job)
            if job.family:
                loads.charge(job.family, rendering)
            return rendering

    async def _attempt(self, job: Job) -> Rendering:
        """A page whose tab or browser dies may be a bystander, so it gets another in the time it has left."""
        loop = asyncio.get_running_loop()
        seconds, best = job.timeout, Rendering()
        for _ in range(_ATTEMPTS):
            findings, started = Findings(job), None
            try:
                async with self._pool.tab(job) as tab:
                    started = loop.time()
                    self._has_worked = True
                    async with asyncio.timeout(seconds):
                        await PageRun(
                            tab, job, self._memory(job), findings, self._throttle.note_progress
                        ).run()
                return findings.rendering
            except TimeoutError:
                _fail(findings, "timeout", "the page did not finish loading in the browser in time")
            except BrowserError as error:
                logger.debug("Rendering %s failed: %s", job.url, error)
                _fail(
                    findings, "crash" if isinstance(error, TargetLostError) else "browser_error", str(error)
                )
                if started and not isinstance(error, BrowserLostError):
                    seconds -= loop.time() - started
                started = None  # a browser that is dying refuses commands before it is known to be gone
            best = max(findings.rendering, best, key=lambda rendering: len(rendering.sightings))
            if started:
                return best
        if not self._has_worked:
            raise NoBrowserError(f"the browser starts but cannot open a page: {best.error}")
        return best

    def _memory(self, job: Job) -> Memory:
        if job.profile.isolated:
            return Memory()
        return self._memories.setdefault(origin(job.url), Memory())


def _fail(findings: Findings, limit: str, cause: str) -> None:
    findings.limit(limit)
    if not findings.rendering.rendered:
        findings.rendering.error = f"not rendered: {cause.splitlines()[0]}"
