"""Follows a link's steps with real input in a plain Playwright page, which knows nothing of the crawler."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import Browser, Error, FrameLocator, Locator, Page, Route, sync_playwright

from benchmarks.harness.crawlers import chromium
from benchmarks.harness.truth import comparable

# Playwright's selectors cannot enter a closed shadow root, as a person's pointer does.
_OPEN_SHADOWS = """const attach = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) {
        return attach.call(this, {...options, mode: 'open'});
    };"""
_SCROLL = """(element, [left, top]) => new Promise((done) => {
    const timer = setInterval(() => {
        const box = element.localName === 'html' ? document.scrollingElement : element;
        box.scrollTo(left, top);
        if (Math.abs(box.scrollTop - top) + Math.abs(box.scrollLeft - left) > 2 && ++tries < 40) return;
        clearInterval(timer);
        requestAnimationFrame(() => requestAnimationFrame(done));
    }, 25);
    let tries = 0;
})"""
_PATIENCE = 10
_GLANCE_MILLISECONDS = 400
_ZOOMED_OUT_HEIGHT = 8000


@contextmanager
def person(cookie: str = "", *, is_patient: bool = False) -> Iterator["Person"]:
    """One who `is_patient` lets the page come to rest before each step."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium(), args=["--no-proxy-server"]) as browser,
    ):
        yield Person(browser, cookie, is_patient)


class Person:
    _page: Page

    def __init__(self, browser: Browser, cookie: str, is_patient: bool) -> None:
        self.is_patient = is_patient
        self._browser, self._headers = browser, {"Cookie": cookie} if cookie else {}
        self._visited: set[str] = set()

    def reaches(self, start: str, link: Mapping[str, Any]) -> bool:
        """Whether the link's steps, from a fresh load, lead to its URL or show an anchor for it."""
        size = {"width": 1366, "height": 900}
        with self._browser.new_context(viewport=size, extra_http_headers=self._headers) as context:
            context.set_default_timeout(_PATIENCE * 1000)
            context.add_init_script(_OPEN_SHADOWS)
            self._page = page = context.new_page()
            with suppress(Error):
                page.goto(start, wait_until="networkidle" if self.is_patient else "load")
            self._visited.clear()
            context.route("**/*", self._stay)
            page.on("framenavigated", lambda frame: self._visited.add(frame.url))
            try:
                for step in link["steps"]:
                    for _ in range(step.get("times", 1)):
                        self._do(step)
                        if self.is_patient:
                            page.wait_for_timeout(_GLANCE_MILLISECONDS)
            except Error:
                return False
            deadline = time.monotonic() + _PATIENCE
            while comparable(link["url"]) not in map(comparable, self._seen()):
                if time.monotonic() > deadline:
                    return False
                page.wait_for_timeout(50)
            return True

    def _stay(self, route: Route) -> None:
        """Notes where a step leads, and does not go there."""
        if route.request.is_navigation_request():
            self._visited.add(route.request.url)
            route.fulfill(status=204)
        else:
            route.continue_()

    def _seen(self) -> set[str]:
        read = "(anchors) => anchors.map((anchor) => anchor.href)"
        shown = {*self._visited, self._page.url}
        for frame in self._page.frames:
            with suppress(Error):  # the frame is navigating
                shown.update(frame.locator("a:visible").evaluate_all(read))
        return shown

    def _find(self, selector: str) -> Locator:
        *frames, own = selector.split(" >>> ")
        scope: Page | FrameLocator = self._page
        for frame in frames:
            scope = scope.frame_locator(frame)
        return scope.locator(own).first

    def _bring_into_view(self, element: Locator) -> None:
        """A fixed panel may be taller than the window, and not scroll. A person then zooms out."""
        size = self._page.viewport_size
        with suppress(Error):
            element.scroll_into_view_if_needed(timeout=_GLANCE_MILLISECONDS)
        if size and (box := element.bounding_box()) and box["y"] > size["height"]:
            self._page.set_viewport_size({"width": size["width"], "height": _ZOOMED_OUT_HEIGHT})

    def _do(self, step: Mapping[str, Any]) -> None:
        value = step.get("value", "")
        if step["do"] == "resize":
            width, height = map(int, value.split("x"))
            self._page.set_viewport_size({"width": width, "height": height})
            return
        element = self._find(step["on"])
        if self.is_patient:
            self._bring_into_view(element)
        {
            "click": lambda: element.click(no_wait_after=True),
            "dblclick": element.dblclick,
            "contextmenu": lambda: element.click(button="right", no_wait_after=True),
            "hover": element.hover,
            "focus": element.focus,
            "press": lambda: element.press(value, no_wait_after=True),
            "select": lambda: element.select_option(value),
            "type": lambda: (element.clear(), element.press_sequentially(value)),
            "submit": lambda: element.locator("button, [type=submit]").first.click(no_wait_after=True),
            "scroll": lambda: element.evaluate(_SCROLL, [int(part) for part in value.split(",")]),
        }[step["do"]]()
