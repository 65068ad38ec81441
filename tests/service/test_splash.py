"""Callers that were written for Splash."""

import json

import pytest

from tests.service.running import problem
from tests.support import redirect, run

SPIDER = """
import scrapy, scrapy.utils.url, w3lib.url
scrapy.utils.url.canonicalize_url = w3lib.url.canonicalize_url  # the client is older than this Scrapy
from scrapy_splash import SplashRequest

class Old(scrapy.Spider):
    name = "old"
    custom_settings = {
        "USER_AGENT": "oldbot/1",
        "DOWNLOADER_MIDDLEWARES": {
            "scrapy_splash.SplashCookiesMiddleware": 723,
            "scrapy_splash.SplashMiddleware": 725,
            "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 810,
        },
    }

    async def start(self):
        yield SplashRequest(
            self.url, args={"wait": 0.5},
            headers={"X-Key": "k"}, cookies={"id": "7"}, slot_policy="scrapy_default"
        )

    def parse(self, response):
        yield {"url": response.url, "text": response.css("p::text").get()}
"""
PAGE = "<p id=p></p><script>fetch('/data').then(() => p.append(navigator.userAgent))</script>"


def test_the_real_scrapy_splash_client(service, serve, tmp_path):
    site = serve({"/": PAGE, "/data": ""})
    (tmp_path / "old.py").write_text(SPIDER)
    options = (
        "-a",
        f"url={site.url()}",
        "-s",
        f"SPLASH_URL=http://127.0.0.1:{service.port}",
        "-O",
        "out.json",
    )
    done = run("runspider", "old.py", *options, cwd=tmp_path)
    items = json.loads((tmp_path / "out.json").read_text())
    assert items == [{"url": site.url(), "text": "oldbot/1"}], done.stderr
    sent = {hit.path: (hit.headers["X-Key"], hit.headers["Cookie"]) for hit in site.hits}
    assert sent == {"/robots.txt": (None, None), "/": ("k", "id=7"), "/data": ("k", "id=7")}


def test_headers_stay_with_their_origin_and_their_call(service, serve):
    other = serve({"/": "Other"}, "127.0.0.2")
    site = serve({"/": redirect(other.url()), "/later": PAGE})
    headers = [["Authorization", "Bearer secret"], ["cookie", "id=secret"], ["User-Agent", "oldbot/1"]]
    assert service.client.post("/render.html", json={"url": site.url(), "headers": headers}).text == "Other"
    service.render(site.url("/later"), headers=json.dumps({"Accept-Language": "de"}))
    assert [hit.path for hit in site.hits + other.hits if "secret" in str(hit.headers)] == ["/"]
    assert other.hits[-1].headers["User-Agent"] == "oldbot/1"
    assert site.hits[-1].headers["Accept-Language"] == "de"


@pytest.mark.parametrize("headers", [5, "{", [1], [[1, 2]], {"A b": "c"}, {"A": "b\r\nC: d"}, {"A": None}])
def test_bad_headers_are_refused(service, serve, headers):
    status, detail = problem(service.client.post("/links", json={"url": serve().url(), "headers": headers}))
    assert (status, "headers" in detail) == (400, True)
