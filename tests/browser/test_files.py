"""What a tab keeps from one page to the next, and what later pages no longer wait for."""

import threading

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Reply

ONE_TAB = {"JSLINKS_TABS": 1, "CONCURRENT_REQUESTS": 1}
PATHS = [f"/orders/{number}" for number in range(1, 5)]


@pytest.mark.parametrize(
    ("headers", "is_kept"),
    [
        ({"Accept-Ranges": "bytes", "Cache-Control": "no-cache"}, True),
        ({"Accept-Ranges": "bytes", "Cache-Control": "no-store"}, False),
        ({}, False),
    ],
)
def test_a_script_file_is_kept_and_what_a_program_may_have_written_is_not(serve, headers, is_kept):
    def script(hit):
        return Reply(f"show('for-{hit.headers.get('Referer', '/')[-1]}')", headers=headers)

    site = serve({"/app.js": script, "*": page('<script src="/app.js"></script>')})
    result = crawl_pages(site, PATHS, settings=ONE_TAB)
    assert len(revealed(result)) == (1 if is_kept else len(PATHS))


def test_a_plain_read_is_still_awaited_once_the_long_poll_at_its_path_is_given_up(serve):
    ended = threading.Event()

    def events(hit):
        if "wait" in hit.query:
            ended.wait(60)
        return Reply("[]", delay=0.5)

    code = """const events = '/api' + location.pathname;
        fetch(events + '?wait=1');
        fetch(events).then(() => show('read'))"""
    site = serve({f"/api{path}": events for path in PATHS} | dict.fromkeys(PATHS, page("", code)))
    result = crawl_pages(site, PATHS, settings={**ONE_TAB, "JSLINKS_PAGE_TIMEOUT": 6})
    ended.set()
    assert all("read" in revealed(result, path) for path in PATHS)
    assert all(result.pages[path]["limits"] == ["slow_request"] for path in PATHS)


def test_a_page_that_is_interrupted_keeps_what_it_has_shown(serve):
    ended = threading.Event()
    markup = """<button onclick="show('early')">Menu</button><button onclick="fetch('/slow')">More</button>"""
    site = serve({"/slow": lambda _: ended.wait(60) and "", "/page": page(markup)})
    result = crawl_pages(site, ["/page"], settings={"CLOSESPIDER_TIMEOUT": 8, "JSLINKS_PAGE_TIMEOUT": 1000})
    ended.set()
    assert "interrupted" in result.pages["/page"]["limits"]
    assert "early" in revealed(result, "/page")
