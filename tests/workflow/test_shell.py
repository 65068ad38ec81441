"""The command in a pipe."""

import json
import os
import subprocess
import sys
import time

from tests.support import anchors, run, start
from tests.support.crawling import ROOT

PAGES = 1500


def large_site(hit):
    if hit.path == "/":
        return anchors(*(f"/p{number}" for number in range(PAGES)))
    return f"{hit.path} " + anchors(*(f"mailto:{hit.path}-{number}@a.test" for number in range(10)))


def urls(output):
    return sorted(json.loads(line)["url"] for line in output.splitlines())


def test_several_urls_start_one_crawl(serve, tmp_path):
    site = serve({"*": "A page"})
    done = run(site.url("/a"), "-a", "scope=page", site.url("/b"), "-O", "-", cwd=tmp_path)
    assert (done.returncode, urls(done.stdout)) == (0, [site.url("/a"), site.url("/b")])
    assert not list(tmp_path.iterdir())


def test_a_file_name_without_its_option_is_no_host(serve, tmp_path):
    site = serve({"*": "A page"})
    done = run(site.url(), "links.json", cwd=tmp_path)
    assert (done.returncode, site.hits) == (2, [])
    assert "-O FILE" in done.stderr


def test_urls_come_from_standard_input(serve, tmp_path):
    site = serve({"*": "A page"})
    done = subprocess.run(
        [sys.executable, "-m", "jslinks", "-", "-a", "scope=page", "-O", "-"],
        input=f"\ufeffURL\r\n{site.url('/a')}\r\n\r\n{site.url('/b')}\r\n".encode(),
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT), "no_proxy": "*"},
        capture_output=True,
    )
    assert urls(done.stdout) == [site.url("/a"), site.url("/b")]


def test_the_crawl_waits_for_its_reader_and_ends_quietly_when_that_leaves(serve, tmp_path):
    site = serve({"*": large_site})
    with start(site.url(), "-a", "depth=1", "-O", "-", cwd=tmp_path) as process:
        assert json.loads(process.stdout.readline())["url"] == site.url()
        fetched = 0
        while fetched < 100 or fetched != len(site.hits):
            fetched = len(site.hits)
            time.sleep(1)
        assert all(process.stdout.readline() for _ in range(fetched + 10))
        process.stdout.close()
        said = [line for line in process.stderr if " queued, " not in line]
    assert (process.returncode, said) == (141, [])
    assert len(site.hits) < PAGES
