"""What the user sees."""

import json
import os
import pty
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest
from scrapy.crawler import Crawler

from jslinks.cli import expand, main
from jslinks.errors import InputError
from jslinks.extensions import tally
from jslinks.spiders.links import LinksSpider
from tests.outputs.sample import link, record
from tests.support import Reply, anchors, redirect, run, start


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a.test -O x.json", "crawl links -a url=a.test -O x.json"),
        ("-O x.json -a depth=1 localhost", "crawl links -a url=localhost -O x.json -a depth=1"),
        ("-a url_file=urls.txt", "crawl links -a url_file=urls.txt"),
        ("export job -O x.csv", "export job -O x.csv"),
    ],
)
def test_a_url_is_short_for_a_crawl(typed, meant):
    assert expand(typed.split()) == meant.split()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ({"url": ""}, {}, "no start URL"),
        ({"url_file": "missing.txt"}, {}, "cannot read url_file"),
        ({"dept": "1"}, {}, "did you mean depth"),
        ({"depth": "-1"}, {}, "depth must be"),
        ({"scope": "site"}, {}, "scope must be one of page, prefix, host, domain"),
        ({"deny": "("}, {}, "deny is not a regular expression"),
        ({"headers": "Cookie: secret"}, {}, "headers must be a JSON object"),
        ({"headers": '{"A": "secret\\nB: 1"}'}, {}, "one line"),
        ({}, {"JSLINKS_RENDER": "always"}, "JSLINKS_RENDER must be"),
        ({}, {"JSLINKS_TABS": "0"}, "above 0"),
        ({}, {"JSLINKS_RENDR": "never"}, "did you mean JSLINKS_RENDER"),
        ({}, {"DOWNLOAD_DELAY": "1s"}, "DOWNLOAD_DELAY must be a number"),
        ({}, {"ROBOTSTXT_OBEY": "nope"}, "ROBOTSTXT_OBEY must be"),
        ({}, {"FEEDS": {"/dev/null/x.json": {"format": "json"}}}, "cannot write the feed"),
    ],
)
def test_bad_input_is_named(arguments, settings, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message) as refusal:
        LinksSpider.from_crawler(Crawler(LinksSpider, settings), **{"url": "localhost", **arguments})
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("mistake", [["-a", "scope=site"], ["-O", "x.docx"], ["--depth", "1"]])
def test_bad_input_costs_one_line_and_no_earlier_feed(tmp_path, mistake):
    (tmp_path / "old.json").write_text("[]")
    done = run("localhost", "-O", "old.json", *mistake, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert (tmp_path / "old.json").read_text() == "[]"


def test_a_start_url_that_cannot_be_fetched_fails_the_crawl(serve, tmp_path):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /closed", "/out": redirect("/logout")})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            f"http://127.0.0.1:{closed.getsockname()[1]}/": "connection refused",
            site.url("/gone"): "HTTP 404",
            site.url("/closed"): "refused: robots.txt forbids it. "
            "For a site of your own, add -s ROBOTSTXT_OBEY=False",
            site.url("/out"): f"its redirect to {site.url('/logout')} is not followed (unsafe)",
        }
        for url, cause in causes.items():
            done = run(url, "-O", "x.json", cwd=tmp_path)
            assert (done.returncode, done.stderr) == (1, f"jslinks: cannot fetch {url}: {cause}\n")


def test_results_go_to_a_new_file_that_the_summary_names(serve, tmp_path):
    site = serve({"/": anchors("/a", "/gone"), "/a": "A"})
    earlier = tmp_path / f"links-127.0.0.1-{site.port}.json"
    earlier.write_text("mine")
    done = run(f"127.0.0.1:{site.port}", cwd=tmp_path)
    lines = done.stderr.splitlines()
    assert (done.returncode, done.stdout, earlier.read_text()) == (0, "", "mine")
    assert lines[-3].startswith("Found 2 distinct links; 0 hidden")
    assert lines[-2] == "URLs: 1 broken or unreachable."
    assert len(json.loads((tmp_path / lines[-1].removeprefix("Results: ")).read_text())) == 3


def test_a_terminal_gets_a_live_line(serve, tmp_path):
    site = serve({"/": anchors("/slow"), "/slow": Reply("Slow", delay=1)})
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-m", "jslinks", site.url()], cwd=tmp_path, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"\r\x1b[K1 page done, " in shown
    assert b"\r\x1b[KCrawled 2 pages" in shown


def test_ctrl_c_does_not_wait_for_a_download(serve, tmp_path):
    site = serve({"/": anchors("/stuck"), "/stuck": Reply(delay=600)})
    with start(site.url(), "-O", "x.json", "-s", "DOWNLOAD_TIMEOUT=600", cwd=tmp_path) as process:
        while "/stuck" not in site.targets and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=120)
    assert process.returncode == 130
    assert "Stopped before the end (interrupted)" in stderr
    assert "Traceback" not in stderr
    records = json.loads((tmp_path / "x.json").read_text())
    assert [(record["url"], record["limits"]) for record in records] == [
        (site.url(), []),
        (site.url("/stuck"), ["stopped"]),
    ]


def test_help_lists_commands_and_arguments(tmp_path):
    done = run("--help", cwd=tmp_path)
    assert done.returncode == 0
    assert all(word in done.stdout for word in ("export", "status", "url_file", "JSLINKS_RENDER"))


@pytest.mark.parametrize("command", ["catalogue", "crawl", "diff", "export", "login", "serve", "status"])
def test_a_commands_help_names_the_program(command, capsys, monkeypatch):
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "jslinks.settings")
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert f" jslinks {command} " in capsys.readouterr().out[:60]


def test_the_demo_shows_what_only_gestures_find(tmp_path):
    command = [sys.executable, "-m", "jslinks.demo", "-O", "x.json"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=180)
    links = [link for record in json.loads((tmp_path / "x.json").read_text()) for link in record["links"]]
    found = {(link["method"], link["url"].split("/", 3)[3]) for link in links if not link["guessed"]}
    assert {("GET", "shop/sanders"), ("GET", "guides/storage"), ("DELETE", "api/orders/latest")} <= found


def test_a_huge_number_of_links_is_estimated(monkeypatch):
    monkeypatch.setattr(tally, "MOST_EXACT", 5000)
    counted = tally.CrawlTally()
    for page in range(100):
        links = [link(f"/{page // 2}/{n}", hidden=n < 250) for n in range(1000)]
        counted.add(record("/", *links))
    assert (counted.links, counted.hidden) == pytest.approx((50_000, 12_500), rel=0.25)


def test_two_crawls_in_one_folder_do_not_share_their_default_feed(serve, tmp_path):
    both = threading.Barrier(2, timeout=100)
    site = serve({"/": lambda hit: f"Visitor {both.wait()}"})
    for process in [start(site.url(), cwd=tmp_path) for _ in range(2)]:
        process.communicate()
    assert [len(json.loads(feed.read_text())) for feed in tmp_path.iterdir()] == [1, 1]


def test_a_refused_crawl_leaves_no_default_feed(serve, tmp_path):
    assert run(serve({}).url(), "-s", "JSLINKS_CRAWL=alone", cwd=tmp_path).returncode == 1
    assert not list(tmp_path.iterdir())
