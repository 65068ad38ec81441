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


def test_retry_after_in_both_forms():
    def read(value):
        return retry_after(Response("http://a.test/", headers={"Retry-After": value}))

    assert read(" 120 ") == 120
    assert read(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=300)
    assert read(formatdate(0, usegmt=True)) == 0
    assert read("soon") is None
