"""A host's wishes. Only lower bounds are asserted, which a slow machine cannot break."""

import time
from email.utils import formatdate

import pytest
from scrapy.http import Response

from jslinks.extensions.pace import retry_after
from tests.support import Reply, anchors, crawl


def test_crawl_delay_spaces_the_pages(serve):
    paths = [f"/{name}" for name in "abcde"]
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.5", "/": anchors(*paths), "*": "Page"})
    crawl(site.url())
    times = {hit.path: hit.time for hit in site.hits}
    assert max(times[path] for path in paths) - times["/"] >= 0.5 * len(paths)


@pytest.mark.parametrize(("status", "headers", "wait"), [(429, {"Retry-After": 2}, 2), (503, {}, 1)])
def test_a_busy_host_is_left_alone_and_then_asked_again(serve, status, headers, wait):
    def busy_once(hit):
        return Reply("", status, headers) if site.targets.count("/busy") == 1 else anchors("/after")

    site = serve({"/": anchors("/busy"), "/busy": busy_once, "/after": "After"})
    assert crawl(site.url()).pages["/after"]["status"] == 200
    first, second = (hit.time for hit in site.hits if hit.path == "/busy")
    assert second - first >= wait * 0.95


@pytest.fixture
def far_from_greenwich():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_retry_after_in_every_form(far_from_greenwich):
    def read(value):
        return retry_after(Response("http://a.test/", headers={"Retry-After": value}))

    assert read(" 120 ") == 120
    assert read(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=300)
    assert read(formatdate(0, usegmt=True)) == 0
    assert read(time.asctime(time.gmtime(time.time() + 3600))) == pytest.approx(3600, abs=300)
    assert read("soon") is None


def test_the_status_of_robots_txt_decides_what_its_text_means(serve):
    rules = "User-agent: *\nDisallow: /"
    absent = serve({"/robots.txt": Reply(rules, 404), "/": "Open"})
    assert crawl(absent.url()).pages["/"]["status"] == 200

    failing = serve({"/robots.txt": Reply(status=500), "/": "Open"})
    assert "robots.txt answers with a server error" in crawl(failing.url(), code=1).stderr
    assert set(failing.targets) == {"/robots.txt"}


def test_a_link_to_a_failing_server_is_still_checked(serve):
    failing = serve({"*": Reply(status=500)}, "127.0.0.2")
    site = serve({"/": anchors(failing.url("/page"))})
    assert crawl(site.url(), check="all").pages[failing.url("/page")]["status"] == 500


def test_known_rules_stand_while_robots_txt_fails(serve):
    def rules(hit):
        return "User-agent: *\nDisallow: /closed" if len(site.hits) == 1 else Reply(status=500)

    site = serve({"/robots.txt": rules, "/": anchors("/open", "/closed"), "*": "Page"})
    forgetful = {"jslinks.middlewares.robots.RobotsMiddleware": None, "tests.crawl.spiders.Forgetful": 100}
    pages = crawl(site.url(), depth=1, settings={"DOWNLOADER_MIDDLEWARES": forgetful}).pages
    assert (pages["/open"]["status"], pages["/closed"]["error"]) == (200, "refused: robots.txt forbids it")


def test_no_gesture_requests_a_denied_url(serve):
    page = """<button onclick="fetch('/jobs/list')">A</button><button onclick="fetch('/more')">B</button>"""
    site = serve({"/": page, "*": "{}"})
    assert crawl(site.url(), deny="/jobs/").skipped("/")["/jobs/list"] == "deny"
    assert "/more" in site.targets
    assert "/jobs/list" not in site.targets
