"""Applications that take much to load, or never come to rest."""

import threading

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Reply, anchors, crawl

MENU = anchors(*(f"/found/menu-{n}" for n in range(10)))
BUNDLE = Reply("//" + "x" * 8_000_000, type="text/javascript", headers={"Accept-Ranges": "bytes"})
EDITORS = [f"/edit?id={n}" for n in range(16)]


@pytest.mark.parametrize(
    ("shown", "is_sampled"),
    [("'help'", True), ("location.search.slice(4)", False), ("location.search.slice(4) + '/delete'", True)],
)
def test_heavy_pages_are_only_sampled_once_the_browser_finds_nothing_new_on_them(serve, shown, is_sampled):
    site = serve({"/edit": page(f"{MENU}<script src=/app.js></script>", f"show({shown})"), "/app.js": BUNDLE})
    result = crawl_pages(site, EDITORS, settings={"JSLINKS_TABS": 1})
    left_out = [path for path in EDITORS if not result.pages[path]["rendered"]]
    assert bool(left_out) == is_sampled
    for path in EDITORS:
        record = result.pages[path]
        assert (record["limits"], record["complete"]) == (
            (["budget"], False) if path in left_out else ([], True)
        )
        assert len(revealed(result, path)) == (10 if path in left_out else 11)


def test_a_long_poll_that_each_gesture_starts_again_is_waited_for_once(serve):
    over = threading.Event()
    buttons = "".join(f"<button onclick='look({n})'>Tab {n}</button>" for n in range(4))
    script = "const look = (n) => { fetch('/api/news?after=' + n); $('out').innerHTML = link(n) }"
    site = serve(
        {"/live": page(f"{buttons}<p id=out>", script), "/api/news": lambda _: over.wait(60) and "[]"}
    )
    try:
        result = crawl_pages(site, ["/live"], settings={"JSLINKS_PAGE_TIMEOUT": 15})
    finally:
        over.set()
    assert (revealed(result).keys(), result.pages["/live"]["limits"]) == (set("0123"), ["slow_request"])


def test_a_tab_that_only_holds_garbage_keeps_its_files(serve):
    style = Reply("p {}", type="text/css", headers={"Accept-Ranges": "bytes"})
    paths = [f"/{name}" for name in "abcdef"]
    html = page("<link rel=stylesheet href=/app.css>", "show('x')")
    site = serve({**dict.fromkeys(paths, html), "/app.css": style})
    settings = {"SPIDER_MODULES": "tests.browser.spiders", "JSLINKS_TABS": 1}
    assert len(crawl_pages(site, paths, settings=settings, spider="swollen").pages) >= len(paths)
    assert site.targets.count("/app.css") <= 2  # once for the browser, and once to read its URLs


@pytest.mark.parametrize("count", [400, 2000])
def test_the_sample_of_a_pages_text_has_whole_words_and_its_end(serve, count):
    body = "<main>" + f"<b>relationships</b>{'<i> </i>' * 20}" * count + "</main><p>footer"
    site = serve({"/": page(body, "show('x', document.head)")})
    [record] = crawl(site.url(), spider="words", settings={"SPIDER_MODULES": "tests.browser.spiders"}).records
    assert set(record["words"]) == {"relationships", "footer"}
