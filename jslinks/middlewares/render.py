"""Routes pages with script through the browser. The response is unchanged; its meta gains a `Rendering`."""

import asyncio
from base64 import b64decode
from dataclasses import replace
from functools import partial
from http.cookiejar import CookieJar
from time import monotonic
from typing import Self

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import CloseSpider, IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from jslinks.browser.adaptive import Sampler
from jslinks.browser.failures import TOO_MANY_REQUESTS, RequestFailures
from jslinks.browser.job import JOB_KEY, Document, GateAnswer, Job, Profile
from jslinks.browser.load_budget import OVER_BUDGET, budget_family
from jslinks.browser.rendering import META_KEY, NoBrowserError, Rendering
from jslinks.browser.session import Cookies
from jslinks.config import Config
from jslinks.crawling import signals
from jslinks.crawling.context import find_context
from jslinks.crawling.handover import hand_over_target, shown_at, took_over
from jslinks.crawling.requests import (
    Caller,
    options_of,
    side_request,
    state_of,
    try_download,
)
from jslinks.crawling.reruns import Reruns, keep_earlier_links, note_limits, passing_failures
from jslinks.crawling.responses import carries_credentials, extraction_of, media_type
from jslinks.crawling.snapshots import may_queue_early
from jslinks.extract import Extraction
from jslinks.frontier.contract import PROBE, TASK
from jslinks.model.urls import origin
from jslinks.policy.access import Access
from jslinks.policy.addresses import is_private
from jslinks.policy.families.addresses import family_of
from jslinks.policy.scope import host

HANDLER = "jslinks"

_STOP_CHECK_SECONDS = 0.25
_MOST_SHELLS = 20
_MOST_RUNS = 10


class RenderMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = Config.from_settings(crawler.settings)
        if self._config.render == "never":
            raise NotConfigured
        self._sampler = Sampler() if self._config.render == "adaptive" else None
        retries = crawler.settings.getint("RETRY_TIMES") if crawler.settings.getbool("RETRY_ENABLED") else 0
        self._reruns = Reruns(retries)
        self._local_storage: dict[str, dict[str, str]] = {}
        self._shells: LRUCache[str, tuple[Document, Extraction]] = LRUCache(_MOST_SHELLS)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        meta.pop(META_KEY, None)
        if response.ip_address and not meta.get("proxy"):
            state_of(request).server = str(response.ip_address)
        if not meta.get("jslinks_render", request.callback is not NO_CALLBACK) or meta.get("playwright"):
            return response
        if (
            response.status == 404
            and (shell := options_of(request).shell)
            and (found := await self._shell(shell))
        ):
            meta[META_KEY] = await self._render(request, *found, route=request.url)
        elif response.status == 200 or response.status >= 400:
            extraction = extraction_of(response, request)
            if extraction.scripted:
                meta[META_KEY] = await self._sample(request, response, extraction)
                if response.status == 404 and (routed := await self._handed_over(request, response)):
                    meta[META_KEY] = routed
        return response

    async def load(self, request: Request, response: Response, answer: GateAnswer | None) -> Rendering:
        """Run a page, with or without script, and make no gesture but `answer`."""
        extraction = extraction_of(response, request)
        job = self._job(request, _document(request.url, response, extraction), extraction, None)
        job.explore, job.answer = False, answer
        return await self._run(job)

    async def _handed_over(self, request: Request, response: Response) -> Rendering | None:
        """What the application shows, where a static host's error page passes the address on to it."""
        target = hand_over_target(request.url, response, request.meta[META_KEY])
        if not target or not (found := await self._shell(target)) or not found[1].scripted:
            return None
        document, extraction = found
        rendering = await self._render(
            request, document._replace(url=shown_at(request.url, target)), extraction
        )
        rendering.sightings += extraction.sightings
        rendering.has_router = True
        return rendering if took_over(request.url, target, rendering) else None

    async def _sample(self, request: Request, response: Response, extraction: Extraction) -> Rendering:
        # Routes share their document, so its skeleton says nothing about them.
        sampler = None if "#" in request.url else self._sampler
        family = family_of(request.url, extraction.skeleton) if sampler else ""
        if sampler and not await sampler.wants(family, [sighting.url for sighting in extraction.sightings]):
            return sampler.stand_in(family, request.url)
        rendering, document = None, _document(request.url, response, extraction)
        try:
            rendering = await self._render(request, document, extraction, served=response)
        finally:
            if sampler:
                sampler.learn(family, request.url, rendering)
        return rendering

    async def _shell(self, url: str) -> tuple[Document, Extraction] | None:
        """The page whose router may show a path that the server does not know."""
        if url not in self._shells:
            response = await try_download(self._crawler, request := side_request(url, dont_cache=False))
            if not response or response.status != 200:
                return None
            extraction = extraction_of(response, request)
            self._shells[url] = (_document(url, response, extraction), extraction)
        return self._shells[url]

    async def _render(
        self,
        request: Request,
        document: Document,
        extraction: Extraction,
        route: str | None = None,
        served: Response | None = None,
    ) -> Rendering:
        """A page runs again while one of its own requests fails and may yet work."""
        earlier, reruns, began = Rendering(), 0, monotonic()
        for _ in range(_MOST_RUNS):
            job = self._job(request, document, extraction, route)
            if (
                served
                and served.status == 200
                and TASK in request.meta
                and may_queue_early(request.meta[TASK])
            ):
                job.on_preview = partial(self._preview, request, served)
            if served and job.reuse and TASK in request.meta and not (job.is_probe or job.is_start):
                job.family = budget_family(request.url, extraction)
            rendering = await self._run(job)
            keep_earlier_links(rendering, earlier)
            failed = passing_failures(rendering)
            self._reruns.note_run(job.failures.sent, failed, passing_failures(earlier))
            if not failed or "timeout" in rendering.limits:
                break
            for url in (url for url, status in failed.items() if status == TOO_MANY_REQUESTS):
                self._crawler.signals.send_catch_log(signals.browser_rate_limited, url=url)
            if not await self._wait_out_outage(request.url):
                seconds, began = self._reruns.wait(failed, reruns, began), monotonic()
                if seconds is None or not await self._sleep(seconds):
                    break
                reruns += 1
            earlier = rendering
            self._crawler.stats.inc_value("jslinks/reruns")
        if OVER_BUDGET not in rendering.limits:
            self._crawler.stats.inc_value("jslinks/rendered")
        note_limits(rendering, is_signed_in=job.access.signed_in)
        return rendering

    def _preview(self, request: Request, response: Response, rendering: Rendering) -> None:
        shown = response.replace(request=request.replace(meta={**request.meta, META_KEY: rendering}))
        self._crawler.signals.send_catch_log(signals.page_previewed, response=shown)

    async def _wait_out_outage(self, url: str) -> bool:
        """Whether the page's host was down, and is back."""
        context = find_context(self._crawler)
        return bool(
            context and await context.outages.is_down(url) and await context.outages.wait_until_up(url)
        )

    async def _sleep(self, seconds: float) -> bool:
        """Return false as soon as the crawl is stopping."""
        for _ in range(round(seconds / _STOP_CHECK_SECONDS)):
            if not self._crawler.engine.running:
                return False
            await asyncio.sleep(_STOP_CHECK_SECONDS)
        return True

    async def _run(self, job: Job) -> Rendering:
        errand = Request(job.url, meta={"download_handler": HANDLER, JOB_KEY: job})
        # Straight to the handler: slots, retries, the cache and page counts are for what Scrapy fetches.
        task = asyncio.ensure_future(self._crawler.engine.downloader.handlers.download_request_async(errand))
        try:
            while not (await asyncio.wait([task], timeout=_STOP_CHECK_SECONDS))[0]:
                if not self._crawler.crawling:
                    task.cancel()
                    await asyncio.wait([task], timeout=_STOP_CHECK_SECONDS)
                    found = job.attempts[-1] if job.attempts else Rendering()
                    return replace(found, limits=[*found.limits, "interrupted"])
            task.result()
        except NoBrowserError as error:
            raise CloseSpider(str(error), error=True) from None
        finally:
            task.cancel()
        rendering: Rendering = errand.meta[META_KEY]
        for name, count in rendering.counts.items():
            self._crawler.stats.inc_value(f"jslinks/{name}", count)
        return rendering

    def _job(self, request: Request, document: Document, extraction: Extraction, route: str | None) -> Job:
        meta, context = request.meta, find_context(self._crawler)
        caller = options_of(request).caller or Caller(
            context.access if context else self._plain_access(request)
        )
        access, now = caller.access, asyncio.get_running_loop().time()
        starts = context.starts if context else getattr(self._crawler.spider, "start_urls", ())
        is_start = b"Referer" not in request.headers
        shown = () if route else extraction.sightings
        failures = RequestFailures(request.url)

        def on_request(url: str) -> None:
            failures.note_sent(url)
            self._crawler.signals.send_catch_log(signals.browser_requested, url=url)

        return Job(
            document,
            self._profile(request, private=access.private or is_private(host(request.url))),
            access,
            self._cookies(request),
            self._robots_allow,
            on_request,
            failures,
            timeout=self._config.page_timeout if caller.deadline is None else max(0, caller.deadline - now),
            wait=caller.wait,
            wants_images=caller.wants_images,
            explore=meta.get("jslinks_explore", self._config.explore),
            reuse=self._config.reuse,
            known={
                link.url: None
                for link in shown
                if link.found_by != "source" and link.method == "GET" and link.kind != "form"
            },
            tokens=extraction.tokens,
            route=route,
            is_probe=TASK in meta and PROBE in meta[TASK].hints,
            is_start=is_start,
            is_only_start=is_start and len(starts) <= 1,
            wants_html=meta.get("jslinks_html", context is None),
        )

    def _cookies(self, request: Request) -> Cookies:
        meta, context = request.meta, find_context(self._crawler)
        # Scrapy's cookie middleware, or the one that replaces it.
        keepers = (
            each for each in self._crawler.engine.downloader.middleware.middlewares if hasattr(each, "jars")
        )
        cookies = None if meta.get("dont_merge_cookies") else next(keepers, None)
        if cookies and context and meta.get("cookiejar") is None:
            return context.session.for_page(request)
        return Cookies(cookies.jars[meta.get("cookiejar")].jar if cookies else CookieJar())

    def _plain_access(self, request: Request) -> Access:
        """For a spider that knows nothing of jslinks: a page's own origin gets the page's authorization."""
        headers = (
            {"Authorization": _header(request, "Authorization")}
            if b"Authorization" in request.headers
            else {}
        )
        private = is_private(state_of(request).server)
        signed_in = carries_credentials(request)
        return Access(
            {origin(request.url)}, headers, self._local_storage, signed_in=signed_in, private=private
        )

    def _profile(self, request: Request, *, private: bool) -> Profile:
        user, _, password = (
            b64decode(_header(request, "Proxy-Authorization").removeprefix("Basic "))
            .decode("latin-1")
            .partition(":")
        )
        return Profile(
            user_agent=_header(request, "User-Agent") or self._crawler.settings["USER_AGENT"],
            language=_header(request, "Accept-Language") or "en",
            proxy=request.meta.get("proxy"),
            proxy_login=(user, password) if user else None,
            private=private,
            isolated=options_of(request).caller is not None,
            verify_certificates=self._crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        )

    async def _robots_allow(self, url: str) -> bool:
        robots = self._crawler.get_downloader_middleware(RobotsTxtMiddleware)
        try:
            if robots:
                await robots.process_request(Request(url))
        except IgnoreRequest:
            return False
        return True


def _document(url: str, response: Response, extraction: Extraction) -> Document:
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    declared = media_type(response) or ""
    content_type = declared if declared.endswith(("+xml", "/xml")) else "text/html"
    return Document(
        url, response.status, headers, response.body, f"{content_type}; charset={extraction.encoding}"
    )


def _header(request: Request, name: str) -> str:
    return (request.headers.get(name) or b"").decode("latin-1")
