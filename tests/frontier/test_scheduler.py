"""The scheduler under the real spider: depth, slow hosts, retries, and what a subclass may do."""

import threading

from tests.frontier.redis_server import wait_until
from tests.frontier.site import Site, star, urls_of

SUBCLASS = """
import scrapy
from scrapy.exceptions import DropItem
from jslinks.spiders import links

class Fussy:
    def process_item(self, item):
        if item.get("url", "").endswith("/dropped"):
            raise DropItem("not wanted")
        if item.get("url", "").endswith("/breaks-pipeline"):
            raise KeyError
        return item

class Mine(links.LinksSpider):
    name = "mine"
    custom_settings = {"ITEM_PIPELINES": {Fussy: 500}}

    async def parse(self, response):
        if response.url.endswith("/breaks-spider"):
            raise ZeroDivisionError
        if response.url.endswith("/forgotten"):
            return
        yield {"seen": response.url}
        yield response.follow("/own", self.parse_own, meta=response.meta)
        async for item in super().parse(response):
            yield item

    def parse_own(self, response):
        yield {"own": response.url}
"""


def test_a_depth_limit_loses_no_page_that_a_slow_shortcut_leads_to(jslinks):
    graph = {"/": ["/slow", "/a"], "/a": ["/b"], "/b": ["/c"], "/c": ["/d"], "/d": ["/e"], "/slow": ["/c"]}

    def on_request(path):
        if path == "/slow":
            wait_until(lambda: site.hits["/c"] and len(jslinks.read("links.jsonl")) == 4)

    with Site(graph, on_request) as site:
        jslinks.run(site.url, "-a", "depth=3", "-O", "links.jsonl")
    records = {record["url"].removeprefix(site.url): record for record in jslinks.read("links.jsonl")}
    assert records.keys() == graph.keys()
    assert (records["/d"]["depth"], records["/d"]["links"][0]["skipped"]) == (3, "depth")


def test_a_stuck_host_holds_up_no_other(jslinks, tmp_path):
    others_done = threading.Event()

    def stall(path):
        if path != "/":
            others_done.wait(100)

    def count(path):
        if len(quick.hits) == 100:
            others_done.set()

    with Site(star(100), stall) as stuck, Site(star(100), count) as quick:
        (tmp_path / "urls.txt").write_text(f"{stuck.url}\n{quick.url}\n")
        jslinks.run("-a", "url_file=urls.txt", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=4", "-O", "links.json")
    assert sum(moment < max(quick.times) for moment in stuck.times) <= 1 + 4
    assert urls_of(jslinks.read("links.json")) == sorted(stuck.urls() + quick.urls())


def test_a_retry_keeps_its_lease_and_its_count(jslinks):
    def on_request(path):
        return 500 if path == "/1" or (path == "/2" and site.hits[path] == 1) else None

    with Site(star(3), on_request) as site:
        jslinks.run(site.url, "-s", "RETRY_TIMES=2", "-O", "links.json")
    assert site.hits["/1"] == 3
    assert sorted(record["status"] for record in jslinks.read("links.json")) == [200, 200, 500]


def test_a_subclass_may_yield_fail_and_drop_as_it_likes(jslinks, tmp_path):
    (tmp_path / "mine.py").write_text(SUBCLASS)
    troubles = ["/breaks-spider", "/breaks-pipeline", "/forgotten"]
    graph = {"/": [*troubles, "/dropped"], "/dropped": ["/beyond"], "/beyond": [], "/own": []}
    with Site(graph | {path: [] for path in troubles}) as site:
        command = ("runspider", "mine.py", "-a", f"url={site.url}", "-s", "JOBDIR=job", "-O", "items.json")
        jslinks.run(*command)
        items = jslinks.read("items.json")
        jslinks.run(*command)
    assert {item["url"].removeprefix(site.url): item["error"] for item in items if "url" in item} == {
        "/": None,
        "/beyond": None,
        "/breaks-spider": "the spider raised ZeroDivisionError",
        "/breaks-pipeline": "a pipeline raised KeyError",
        "/forgotten": "the request was dropped, or the spider made no record of it",
    }
    assert sum("seen" in item for item in items) == 4
    assert [item for item in items if "own" in item] == [{"own": f"{site.url}/own"}]
    assert sorted(jslinks.read("items.json"), key=repr) == sorted(items, key=repr)


def test_pages_in_the_browser_leave_their_hosts_download_slot_free(jslinks, serve):
    in_browser, met = set(), []

    def meet(hit):
        in_browser.add(hit.query["page"])
        met.append(wait_until(lambda: len(in_browser) == 3))
        return "{}"

    pages = {f"/{name}": f"<script>fetch('/meet?page=' + '{name}')</script>" for name in ("a", "b", "c")}
    site = serve({"/": "".join(f'<a href="{path}">x</a>' for path in pages), "/meet": meet, **pages})
    settings = ("-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1", "-s", "JSLINKS_TABS=3")
    jslinks.run(site.url(), *settings, "-O", "links.json")
    records = {record["url"]: record for record in jslinks.read("links.json")}
    assert len(met) >= 3
    assert all(records[site.url(path)]["rendered"] and records[site.url(path)]["complete"] for path in pages)
