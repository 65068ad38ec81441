"""Follows a link's steps with real input in a plain Playwright page, which knows nothing of the crawler."""

import time

from tests.browser.pages import FOUND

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


class Person:
    def __init__(self, browser):
        self._context = browser.new_context()
        self._context.set_default_timeout(_PATIENCE * 1000)
        self._context.add_init_script(_OPEN_SHADOWS)
        self._context.route(f"**{FOUND}**", self._note)
        self._page = self._context.new_page()
        self._requested = set()

    def _note(self, route):
        self._requested.add(route.request.url)
        route.fulfill(status=204)

    def reaches(self, start, link):
        """Whether the link's steps, from a fresh load, lead to its URL or show an anchor for it."""
        page = self._page
        page.mouse.move(1365, 0)
        page.set_viewport_size({"width": 1366, "height": 900})
        page.goto(start)
        self._requested.clear()
        for step in link["steps"]:
            for _ in range(step.get("times", 1)):
                self._do(step)
        deadline = time.monotonic() + _PATIENCE
        while link["url"] not in self._seen():
            if time.monotonic() > deadline:
                return False
            page.wait_for_timeout(50)
        return True

    def _seen(self):
        read = "(anchors) => anchors.map((anchor) => anchor.href)"
        shown = [url for frame in self._page.frames for url in frame.locator("a:visible").evaluate_all(read)]
        return {*self._requested, *shown, self._page.url}

    def _find(self, selector):
        *frames, own = selector.split(" >>> ")
        scope = self._page
        for frame in frames:
            scope = scope.frame_locator(frame)
        return scope.locator(own).first

    def _do(self, step):
        value = step.get("value", "")
        if step["do"] == "resize":
            width, height = map(int, value.split("x"))
            self._page.set_viewport_size({"width": width, "height": height})
            return
        element = self._find(step["on"])
        {
            "click": element.click,
            "dblclick": element.dblclick,
            "contextmenu": lambda: element.click(button="right"),
            "hover": element.hover,
            "focus": element.focus,
            "press": lambda: element.press(value),
            "select": lambda: element.select_option(value),
            "type": lambda: (element.clear(), element.press_sequentially(value)),
            "submit": lambda: element.locator("button, [type=submit]").first.click(),
            "scroll": lambda: element.evaluate(_SCROLL, [int(part) for part in value.split(",")]),
        }[step["do"]]()
