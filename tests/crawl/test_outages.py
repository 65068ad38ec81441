"""A host that stops answering, requests of a page that fail, and limits that stop a crawl."""

import json
import threading
import time
from collections import Counter

import pytest

from jslinks.crawling.reruns import Reruns
from tests.support import Reply, Site, anchors, crawl
from tests.support.crawling import run

PATHS = [f"/{letter}" for letter in "abcdefghijklmnopqrst"]


class Shop(Site):
    """Once it has served `after` pages, it answers `status` for some `seconds`."""

    def __init__(self, after, seconds, status=502, has_cache=False, **options):
        super().__init__({"/robots.txt": self._robots, "/sitemap.xml": None, "*": self._page}, **options)
        self.seconds, self._after, self._status, self._has_cache = seconds, after, status, has_cache
        self._began = None
        self._served, self._lock = set(), threading.Lock()

    def _is_down(self):
        if self._after <= 0 and self._began is None:
            self._began = time.monotonic()
        return self._began is not None and time.monotonic() < self._began + self.seconds

    def _robots(self, hit):
        return Reply(status=self._status) if self._is_down() else None

    def _page(self, hit):
        with self._lock:
            if self._is_down() and not (self._has_cache and hit.path in self._served):
                return Reply(status=self._status)
            self._after -= 1
            self._served.add(hit.path)
        return f"<title>{hit.path}</title>" + anchors(*PATHS) * (hit.path == "/")


def statuses(records):
    return Counter(record["status"] for record in records)


@pytest.mark.parametrize(("status", "has_cache"), [(500, False), (502, True)])
def test_an_outage_uses_up_no_retries(status, has_cache):
    with Shop(after=4, seconds=2, status=status, has_cache=has_cache) as site:
        result = crawl(site.url())
    assert statuses(result.records) == {200: 21}


def test_a_page_that_always_fails_is_tried_three_times_and_filed(serve):
    limited = Reply(status=429, headers={"Retry-After": 0})
    site = serve({"/": anchors("/bad", "/limited"), "/bad": Reply(status=502), "/limited": limited})
    result = crawl(site.url())
    assert (result.pages["/bad"]["status"], site.targets.count("/bad")) == (502, 3)
    assert result.pages["/limited"]["limits"] == ["rate_limited"]
    assert "stopped answering" not in result.stderr


def test_a_host_that_fails_at_random_gets_more_tries(serve):
    def page(hit):
        return Reply(status=500) if site.targets.count(hit.path) <= (4 if hit.path == "/t" else 1) else "Page"

    site = serve({"/": anchors("/a"), "/a": anchors(*PATHS), **dict.fromkeys(PATHS[1:], page)})
    assert statuses(crawl(site.url(), settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1}).records) == {200: 21}


def test_a_host_that_stays_down_keeps_its_urls_waiting_while_others_go_on(tmp_path):
    def job():
        options = ("-s", "JOBDIR=job", "-s", "JSLINKS_OUTAGE_SECONDS=1", "-O", "feed.json")
        done = run(site.url(), other.url(), *options, cwd=tmp_path)
        return done, json.loads((tmp_path / "feed.json").read_text())

    with Shop(after=4, seconds=600) as site, Shop(after=0, seconds=0, address="127.0.0.2") as other:
        for _ in range(2):  # the second run begins in the outage, with robots.txt
            done, (*records, last) = job()
            assert done.returncode == 1
            assert f"{site.origin.removeprefix('http://')} has not answered for 1 s" in done.stderr
            assert statuses(records) == {200: 4 + 21}
            assert (last["limits"], last["status"]) == (["stopped"], None)
            assert "before this URL and 16 more" in last["error"]
        exported = run("export", "job", cwd=tmp_path).stdout.splitlines()
        assert json.loads(exported[-1])["limits"] == ["stopped"]
        site.seconds = 0
        done, records = job()
    assert (done.returncode, statuses(records)) == (0, {200: 42})


def test_another_sites_outage_fails_no_crawl_and_breaks_no_link(serve):
    with Shop(after=2, seconds=600, address="127.0.0.2") as other:
        site = serve({"/": anchors(*map(other.url, PATHS))})
        result = crawl(site.url(), check="all", settings={"JSLINKS_OUTAGE_SECONDS": 1})
    assert Counter(record["error"] for record in result.records) == {
        None: 3,
        "refused: its host stopped answering": 18,
    }


def test_a_limit_waits_neither_for_a_download_nor_for_a_page(serve, tmp_path):
    def never(hit):
        over.wait(120)

    over = threading.Event()
    busy = "<script>fetch('/never')</script>"
    site = serve({"/": anchors("/never", "/busy"), "/never": never, "/busy": busy})
    settings = {"CLOSESPIDER_TIMEOUT": 3, "JSLINKS_PAGE_TIMEOUT": 1000}
    feeds = ("-O", tmp_path / "a.csv", "-O", tmp_path / "a.graphml", "-O", f"{tmp_path}/a.xml:sitemap")
    result = crawl(site.url(), *feeds, settings=settings)
    over.set()
    assert ["stopped early" in path.read_text() for path in tmp_path.glob("a.*")] == [True] * 3
    assert result.records[-1]["limits"] == ["stopped"]
    assert result.records[-1]["error"].endswith("closespider_timeout")
    assert "Stopped before the end" in result.stderr


SHOW = "document.body.innerHTML = `<a href=/found/${slug}>Found</a>`"
ASKS = {
    "fetch": f"fetch('/URL').then((reply) => reply.json()).then((slug) => {SHOW})",
    "xhr": f"""const xhr = new XMLHttpRequest(); xhr.open('GET', '/URL'); xhr.send();
        xhr.onload = () => {{ const slug = JSON.parse(xhr.response); {SHOW} }}""",
    "script": "document.head.append(Object.assign(document.createElement('script'), {src: '/URL'}))",
}
FAILURES = {
    "error": Reply(status=500),
    "busy": Reply(status=429),
    "cut": Reply([b'"'], headers={"Content-Length": 500}, type="application/json"),
}


@pytest.fixture(scope="module")
def widgets():
    def fails_once(name, failure):
        answer = (
            Reply(f"slug = '{name}'; {SHOW}", type="text/javascript") if "script" in name else f'"{name}"'
        )
        left = [failure]
        # Scrapy reads scripts too, and only the browser sends this header.
        return lambda hit: left.pop() if left and "Sec-Fetch-Dest" in hit.headers else answer

    def page(way, url):
        return f"<body><script>{ASKS[way].replace('URL', url)}</script>"

    pages = {}
    for way in ASKS:
        for how, failure in FAILURES.items():
            name = f"{way}-{how}"
            pages |= {f"/{name}": page(way, f"{name}/data"), f"/{name}/data": fails_once(name, failure)}
    pages |= {"/hopeless": page("fetch", "hopeless/data"), "/hopeless/data": Reply(status=500)}
    pages |= {"/anonymous": page("fetch", "anonymous/data"), "/anonymous/data": Reply(status=401)}
    pages["/held"] = "<script>fetch('/account', {method: 'DELETE'})</script>"
    pages["/aborted"] = "<script>fetch('/', {signal: AbortSignal.abort()})</script>"
    with Site({"/": anchors(*(path for path in pages if not path.endswith("/data"))), **pages}) as site:
        return crawl(site.url(), deny="/found/"), site


@pytest.mark.parametrize("name", [f"{way}-{how}" for way in ASKS for how in FAILURES])
def test_a_page_runs_again_when_its_own_request_fails(widgets, name):
    result, _ = widgets
    assert result.links(f"/{name}")[f"/found/{name}"]["found_by"][0] == "script"
    assert result.pages[f"/{name}"]["complete"]


def test_what_keeps_failing_is_named_in_the_record(widgets):
    result, site = widgets
    assert result.pages["/hopeless"]["limit_urls"] == {"request_failed": [site.url("/hopeless/data")]}
    assert site.targets.count("/hopeless/data") == 3


@pytest.mark.parametrize("path", ["/anonymous", "/held", "/aborted"])
def test_a_refused_held_or_aborted_request_has_not_failed(widgets, path):
    assert "request_failed" not in widgets[0].pages[path]["limits"]


def test_an_api_that_never_works_stops_costing_reruns():
    reruns, counts = Reruns(retries=2), []
    for number in range(8):
        failed, count = {f"http://a.test/views/{number}": 500}, 0
        reruns.note_run(failed, failed, {})
        while reruns.wait(failed, count, 0) is not None:
            count += 1
        counts.append(count)
    assert counts == [2] * 5 + [0] * 3


def test_an_api_that_has_worked_is_waited_for_longer():
    reruns, failed = Reruns(retries=2), {"http://a.test/api/2": 502}
    reruns.note_run(["http://a.test/api/1"], {}, {})
    reruns.note_run(failed, failed, {})
    assert [reruns.wait(failed, count, time.monotonic()) for count in range(6)] == [1, 2, 4, 8, 16, None]


def test_one_broken_call_of_an_api_that_works_is_not():
    reruns, failed, began = Reruns(retries=2), {"http://a.test/api/2": 502}, time.monotonic()
    reruns.note_run(["http://a.test/api/1", *failed], failed, {})
    assert [reruns.wait(failed, count, began) for count in range(3)] == [1, 2, None]
