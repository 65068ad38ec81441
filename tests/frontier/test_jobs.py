"""JOBDIR, through the command line: a job survives whatever stops it."""

import csv
import json
import random
import resource
import signal
import sqlite3
import threading
import time
from contextlib import closing
from xml.etree import ElementTree

import pytest

from tests.frontier.redis_server import wait_until
from tests.frontier.site import Site, lines_with, links_of, star, tangle, urls_of, wait

JOB = ("-s", "JOBDIR=job")


def stop_after(jslinks, site, requests, arguments, sign=signal.SIGKILL, lag=0):
    """Crawl until the site has had this many more requests, and `lag` seconds more."""
    goal = site.hits.total() + requests
    process = jslinks.start(site.url, *JOB, *arguments)

    def on_request(path):
        if site.hits.total() >= goal and first.acquire(blocking=False):
            time.sleep(lag)
            process.send_signal(sign)

    first, site.on_request = threading.Lock(), on_request
    result = wait(process, status=None)
    site.on_request = lambda path: None
    return result


@pytest.mark.parametrize(("seed", "order"), [(1, "bfs"), (2, "dfs")])
def test_kills_at_random_moments_change_nothing(jslinks, seed, order):
    chance = random.Random(seed)
    arguments = ("-a", f"order={order}", "-O", "links.json", "-O", "links.jsonl")
    with Site(tangle(250, seed)) as site:
        jslinks.run(site.url, "-s", "JOBDIR=calm", "-O", "calm.json")
        for _ in range(4):
            stopped = stop_after(jslinks, site, chance.randint(1, 40), arguments, lag=chance.random() / 100)
            assert stopped.returncode == -signal.SIGKILL
        assert jslinks.status("job")["state"] == "stopped"
        jslinks.run(site.url, *JOB, *arguments)
    calm = jslinks.read("calm.json")
    assert urls_of(calm) == site.urls()
    assert links_of(jslinks.read("links.json")) == links_of(jslinks.read("links.jsonl")) == links_of(calm)
    depths = [{record["url"]: record["depth"] for record in jslinks.export(job)} for job in ("job", "calm")]
    assert depths[0] == depths[1]


def test_ctrl_c_leaves_a_valid_feed_and_a_job_that_goes_on(jslinks):
    with Site(tangle(300)) as site:
        stop_after(jslinks, site, 40, ("-O", "links.json"), signal.SIGINT)
        *so_far, last = jslinks.read("links.json")
        assert last["limits"] == ["stopped"]
        status = jslinks.status("job")
        assert 0 < len(so_far) == status["done"] < 300
        assert status["leased"] == 0
        jslinks.run(site.url, *JOB, "-O", "links.json")
    assert urls_of(jslinks.read("links.json")) == site.urls()
    assert not any(record["error"] for record in jslinks.read("links.json"))
    assert {site.hits[record["url"].removeprefix(site.url)] for record in so_far} == {1}


def test_every_format_is_whole_after_a_kill_and_appending_keeps_what_was_there(jslinks, tmp_path):
    earlier = {"url": "http://earlier.test/", "links": []}
    (tmp_path / "a.json").write_text(json.dumps([earlier]))
    (tmp_path / "a.jsonl").write_text(json.dumps(earlier) + "\n")
    (tmp_path / "a.txt").write_text("http://earlier.test/\n")
    names = ["a.json", "a.jsonl", "a.txt", "a.csv", "a.graphml", "a.html", "sitemap.xml:sitemap"]
    feeds = [part for name in names for part in ("-o", name)]
    with Site(tangle(150)) as site:
        stop_after(jslinks, site, 60, feeds)
        jslinks.run(site.url, *JOB, *feeds)
        requests = site.hits.total()
        jslinks.run(site.url, *JOB, *feeds)
    assert site.hits.total() == requests
    for name in ("a.json", "a.jsonl"):
        first, *records = jslinks.read(name)
        assert (first, urls_of(records)) == (earlier, site.urls())
    assert sorted((tmp_path / "a.txt").read_text().split()) == sorted([earlier["url"], *site.urls()])
    with (tmp_path / "a.csv").open(newline="") as file:
        assert len(list(csv.DictReader(file))) == 1 + sum(len(set(links)) for links in site.graph.values())
    assert len(ElementTree.parse(tmp_path / "sitemap.xml").getroot()) == 150
    assert len(ElementTree.parse(tmp_path / "a.graphml").findall(".//{*}node")) == 150
    assert (tmp_path / "a.html").read_text().lower().count("<!doctype") == 1


def test_batches_are_written_again_too(jslinks, tmp_path):
    feed = ("-o", "part-%(batch_id)d.jsonl", "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=25")
    with Site(tangle(110)) as site:
        stop_after(jslinks, site, 70, feed)
        jslinks.run(site.url, *JOB, *feed)
    records = [record for path in tmp_path.glob("part-*") for record in jslinks.read(path.name)]
    assert urls_of(records) == site.urls()


def test_what_another_command_appended_is_never_cut_off(jslinks, tmp_path):
    feed = tmp_path / "all.jsonl"
    with Site(star(3)) as site:
        jslinks.run(site.url, *JOB, "-o", feed)
        content = feed.read_text() + '{"url": "http://other.test/"}\n'
        feed.write_text(content)
        result = jslinks.run(site.url, *JOB, "-o", feed, status=1)
    assert len(lines_with("something else has written to", result)) == 1
    assert feed.read_text() == content


@pytest.mark.parametrize("room", [2_000, 400_000])
def test_a_full_disk_stops_the_crawl_and_loses_nothing(jslinks, room):
    with Site(tangle(100)) as site:
        process = jslinks.start(site.url, *JOB, "-O", "links.json")
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
        result = wait(process, status=1)
        assert len(lines_with("cannot ", result)) == 1
        jslinks.run(site.url, *JOB, "-O", "links.json")
    assert urls_of(jslinks.read("links.json")) == site.urls()


def test_a_full_disk_under_the_feed_is_an_error(jslinks):
    with Site(tangle(30)) as site:
        result = jslinks.run(site.url, *JOB, "-O", "/dev/full:jsonl", status=1)
        assert len(lines_with("cannot write the feed", result)) == 1
        jslinks.run(site.url, *JOB, "-O", "links.jsonl")
    assert urls_of(jslinks.read("links.jsonl")) == site.urls()


def test_a_running_job_can_be_read_but_not_joined(jslinks):
    go_on = threading.Event()
    with Site(star(5), lambda path: go_on.wait(100) and None if path == "/4" else None) as site:
        running = jslinks.start(site.url, *JOB, "-O", "links.jsonl")
        wait_until(lambda: site.hits.total() == 5 and len(jslinks.read("links.jsonl")) == 4)

        status = jslinks.status("job")
        assert (status["state"], status["done"], status["leased"]) == ("running", 4, 1)
        assert f"process {running.pid}: 4 pages" in jslinks.run("status", *JOB).stdout
        assert [record["status"] for record in jslinks.export("job")] == [200] * 4 + [None]
        second = jslinks.run(site.url, *JOB, "-O", "links.jsonl", status=1)
        assert len(lines_with("is in use by another crawl", second)) == 1

        go_on.set()
        wait(running)
    assert urls_of(jslinks.read("links.jsonl")) == site.urls()
    assert jslinks.status("job")["state"] == "finished"


def test_other_start_urls_and_other_versions_are_refused(jslinks, tmp_path):
    with Site(star(2)) as site:
        jslinks.run(site.url, *JOB, "-O", "links.json")
        other = jslinks.run(f"{site.url}/1", *JOB, "-O", "links.json", status=1)
        with closing(sqlite3.connect(tmp_path / "job/frontier.sqlite")) as db:
            db.execute("PRAGMA user_version = 99")
        newer = jslinks.run(site.url, *JOB, "-O", "links.json", status=1)
    assert len(lines_with("has other start URLs", other)) == 1
    assert len(lines_with("format version 99", newer)) == 1
    assert lines_with("", jslinks.run("status", "nowhere", status=1)) == [
        "jslinks: there is no job in nowhere"
    ]
    assert urls_of(jslinks.read("links.json")) == site.urls()


def test_a_job_that_could_not_start_tries_again(jslinks):
    with Site(star(3), lambda path: 500) as site:
        jslinks.run(site.url, *JOB, "-s", "RETRY_TIMES=0", "-O", "links.json", status=1)
        site.on_request = lambda path: None
        jslinks.run(site.url, *JOB, "-s", "RETRY_TIMES=0", "-O", "links.json")
    assert [record["status"] for record in jslinks.read("links.json")] == [200] * 3


def test_a_greater_depth_goes_on_from_where_the_limit_was(jslinks):
    with Site({"/": ["/1"], "/1": ["/2"], "/2": ["/3"], "/3": []}) as site:
        jslinks.run(site.url, *JOB, "-a", "depth=1", "-O", "links.json")
        jslinks.run(site.url, *JOB, "-a", "depth=2", "-O", "links.json")
    assert [record["links"][0]["skipped"] for record in jslinks.read("links.json")] == [None, None, "depth"]
    assert site.hits == {"/": 1, "/1": 1, "/2": 1}
