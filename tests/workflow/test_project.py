"""The add-on, and subclasses of `links`, in a project made by `scrapy startproject`."""

import json
import sys
from textwrap import dedent

import pytest

from jslinks.browser.locate import find_chromium
from tests.support.crawling import ROOT
from tests.workflow.environments import HIDDEN_MENU, call
from tests.workflow.test_proxy import PAGES, behind_basic

ADDON = 'ADDONS = {"jslinks.addon.Addon": 500}'
OTHER_REACTOR = "TWISTED_REACTOR = 'twisted.internet.pollreactor.PollReactor'"
NO_REACTOR = "TWISTED_REACTOR_ENABLED = False"
RULES = """
    from scrapy.spiders import CrawlSpider, Rule
    from jslinks.linkextractors import LinkExtractor

    class Mine(CrawlSpider):
        name = "mine"
        start_urls = [URL]
        rules = [Rule(LinkExtractor(deny="denied"), callback="parse_item", follow=True)]

        def parse_item(self, response):
            yield {"url": response.request.url}
"""


@pytest.fixture
def project(tmp_path):
    """`project(spider, url, settings)` runs `scrapy crawl mine`, and gives its items and its log."""

    def scrapy(*arguments, **options):
        return call(sys.executable, "-m", "scrapy", *arguments, env={"PYTHONPATH": str(ROOT)}, **options)

    def crawl(spider, url, settings=ADDON, code=0):
        scrapy("startproject", "shop", cwd=tmp_path)
        folder = tmp_path / "shop"
        with (folder / "shop/settings.py").open("a") as file:
            file.write(f"\n{dedent(settings)}\nFEEDS = {{'items.jsonl': {{'format': 'jsonlines'}}}}\n")
        (folder / "shop/spiders/mine.py").write_text(f"URL = {url!r}\n{dedent(spider)}")
        log = scrapy("crawl", "mine", cwd=folder, code=code).stderr
        assert "Traceback" not in log, log
        return [] if code else list(map(json.loads, (folder / "items.jsonl").read_text().splitlines())), log

    return crawl


def test_rules_follow_hidden_links_and_routes_but_nothing_unsafe(project, serve):
    site = serve(
        {
            "/": HIDDEN_MENU["/"]
            + """<a href=/logout>Bye</a><a href=/x/7 data-method=delete>x</a><a href=/denied>x</a>
            <button onclick="location = '/y/' + 7">Delete</button>
            <a href=/app>x</a><a href=/app#part>x</a>""",
            "/hidden": "Found",
            "/app": """<main></main><script>
            (onhashchange = () => document.querySelector("main").innerHTML =
                {"": "<a href='#/a'>A</a><a href='#!b'>B</a>",
                 "#/a": "<a href=/from-a>x</a>"}[location.hash] ?? "")()
            </script>""",
            "/from-a": "Found",
        }
    )
    items, log = project(RULES, site.url())
    followed = sorted(item["url"].removeprefix(site.origin) for item in items)
    assert followed == ["/app", "/app#!b", "/app#/a", "/from-a", "/hidden"]
    assert set(site.targets) == {"/robots.txt", "/", "/app", "/from-a", "/hidden"}
    # The project's own scheduler and logging are at work.
    assert "scheduler/enqueued/memory" in log
    assert "DEBUG: Crawled (200)" in log


def test_a_callback_reads_links_and_rendered_html(project, serve):
    spider = """
        import scrapy
        from jslinks.callbacks import links_of, rendered

        class Mine(scrapy.Spider):
            name = "mine"
            start_urls = [URL]

            def parse(self, response):
                yield {
                    "served": response.css("h1::text").get(),
                    "rendered": rendered(response).css("h1::text").get(),
                    "links": links_of(response),
                }
    """
    page = (
        HIDDEN_MENU["/"]
        + "<h1 id=h>Wait</h1><a href=/logout>x</a><script>h.textContent = 'Caf\\u00e9'</script>"
    )
    site = serve({"/": page})
    (item,), _ = project(spider, site.url())
    assert (item["served"], item["rendered"]) == ("Wait", "Café")
    assert [(link["url"], link["hidden"], link["skipped"]) for link in item["links"]] == [
        (site.url("/logout"), False, "unsafe"),
        (site.url("/hidden"), True, None),
    ]


def test_the_projects_own_playwright_requests_keep_working(project, serve):
    spider = """
        import scrapy
        from scrapy_playwright.page import PageMethod
        from jslinks.callbacks import links_of

        class Mine(scrapy.Spider):
            name = "mine"

            async def start(self):
                meta = {"playwright": True, "playwright_page_methods": [PageMethod("click", "button")]}
                yield scrapy.Request(URL + "?own", meta=meta)
                yield scrapy.Request(URL)

            def parse(self, response):
                yield {"anchors": len(response.css("nav a")), "by": links_of(response)[0]["found_by"]}
    """
    settings = f"""
        {ADDON}
        DOWNLOAD_HANDLERS = {{"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"}}
        PLAYWRIGHT_LAUNCH_OPTIONS = {{"executable_path": {find_chromium()!r}}}
    """
    items, _ = project(spider, serve(HIDDEN_MENU).url(), settings)
    assert sorted(items, key=str) == [{"anchors": 0, "by": ["gesture"]}, {"anchors": 1, "by": ["markup"]}]


def test_the_projects_http_basic_holds_for_the_browser(project, serve):
    site = serve(behind_basic(PAGES))
    settings = (
        f"{ADDON}\nHTTPAUTH_USER, HTTPAUTH_PASS, HTTPAUTH_DOMAIN = 'ada', 's1te-pw', '127.0.0.1:{site.port}'"
    )
    items, _ = project(RULES, site.url(), settings)
    assert items == [{"url": site.url("/hidden")}]


@pytest.mark.parametrize("settings", ["", ADDON], ids=["alone", "with the add-on"])
def test_a_subclass_of_links(project, serve, settings):
    spider = """
        from jslinks.spiders import links

        class Mine(links.LinksSpider):
            name = "mine"
            url = URL
            deny = "denied"

            async def inspect(self, visit):
                if visit.response:
                    visit.record["size"] = len(visit.response.body)
    """
    pages = {**HIDDEN_MENU, "/hidden": "<a href=/denied>x</a>"}
    site = serve(pages)
    items, _ = project(spider, site.url(), settings)
    assert {item["url"]: item["size"] for item in items} == {
        site.url(path): len(pages[path]) for path in pages
    }


@pytest.mark.parametrize("reactor", [OTHER_REACTOR, NO_REACTOR, "TWISTED_REACTOR = None"])
def test_the_add_on_refuses_another_reactor_or_none(project, serve, reactor):
    site = serve(HIDDEN_MENU)
    _, log = project(RULES, site.url(), f"{ADDON}\n{reactor}", code=1)
    assert (f"remove {reactor.split()[0]}" in log, site.targets) == (True, [])


@pytest.mark.parametrize("reactor", [OTHER_REACTOR, NO_REACTOR])
def test_a_subclass_of_links_refuses_another_reactor_or_none(project, serve, reactor):
    spider = """
        from jslinks.spiders import links

        class Mine(links.LinksSpider):
            name, url = "mine", URL
    """
    _, log = project(spider, serve(HIDDEN_MENU).url(), reactor, code=2)
    assert f"remove {reactor.split()[0]}" in log.splitlines()[-1]
