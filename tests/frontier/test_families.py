"""A site with no end is cut at the same links by one run, by a job that is killed, and by two workers."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests import support
from tests.families.test_random_sites import calendar, shop
from tests.families.walking import walk
from tests.frontier.site import wait
from tests.frontier.test_shared import shared

JOB = ("-s", "JOBDIR=job", "-O", "links.jsonl")


@pytest.fixture
def site():
    parts = {"/months": calendar(1, plain=True)[0], "/wares": shop(19)[0]}

    def page(hit):
        site.on_request()
        if hit.target in parts:
            front = parts[hit.target].get("/")
            return front or parts[hit.target]["*"](support.Hit("GET", "/", None, b"", 0))
        return next(filter(None, (part["*"](hit) for part in parts.values())), None)

    with support.Site({"/": support.anchors(*parts), "*": page}) as site:
        site.on_request = lambda: None
        site.expected = {site.url(path) for path in walk("/", site.pages).visited}
        yield site


def kill_after(jslinks, site, requests):
    process, goal = jslinks.start(site.url(), *JOB), len(site.hits) + requests
    site.on_request = lambda: len(site.hits) >= goal and process.kill()
    wait(process, status=None)
    site.on_request = lambda: None


def test_a_job_that_is_killed_is_cut_as_one_run_is(jslinks, site):
    for requests in (40, 150):
        kill_after(jslinks, site, requests)
    jslinks.run(site.url(), *JOB)
    assert {record["url"] for record in jslinks.read("links.jsonl")} == site.expected


def test_two_workers_share_the_cut_and_its_probes(jslinks, site, redis_server):
    crawl = shared(redis_server.url)
    for worker in [jslinks.start(site.url(), *crawl, "-O", f"{n}.jsonl") for n in (1, 2)]:
        wait(worker)
    assert {record["url"] for record in jslinks.export(*crawl)} == site.expected
    assert jslinks.status(*crawl)["done"] == len(site.expected)
    assert {target for target, times in Counter(site.targets).items() if times > 1} <= {"/robots.txt"}
    assert len(site.hits) <= 1.1 * len(site.expected)


def test_a_job_of_format_1_resumes_and_ends(jslinks, site, tmp_path):
    kill_after(jslinks, site, 330)
    with closing(sqlite3.connect(tmp_path / "job/frontier.sqlite")) as job, job:
        job.execute("DELETE FROM notes WHERE name GLOB 'crawl *'")
        job.execute("DELETE FROM pages WHERE state = 5 OR task LIKE '%#jslinks-probe%'")
        for key, task in job.execute("SELECT key, task FROM pages WHERE task IS NOT NULL").fetchall():
            old = json.dumps([*json.loads(task)[:2], {"series": "a/#"}])
            job.execute("UPDATE pages SET task = ? WHERE key = ?", (old, key))
        job.execute("PRAGMA user_version = 1")
    assert "page after page of it gave nothing new" in jslinks.run(site.url(), *JOB).stderr
    assert site.expected <= {record["url"] for record in jslinks.read("links.jsonl")}
