"""Browsers start only when needed, are replaced when they die or wear out, and never outlive the crawl."""

import os
import random
import signal
import threading
import time

import psutil
import pytest

from tests.browser.pages import page, revealed
from tests.browser.processes import running, wait_until
from tests.support import Reply, anchors, crawl

SHELVES = range(14)


def library(serve, delay=0.2):
    """Each page asks for data as it loads, which shows the test that it is in the browser."""
    script = "fetch('/api/' + $('it').name).then(() => { $('it').onclick = () => go($('it').name); })"
    pages = {f"/shelves/{n}": page(f'<button id="it" name="{n}">Shelf {n}</button>', script) for n in SHELVES}
    return serve({"/": anchors(*pages), **pages, **{f"/api/{n}": Reply(delay=delay) for n in SHELVES}})


def loaded(site):
    return len({target for target in site.targets if target.startswith("/api/")})


def assert_whole(result):
    """The result is that of an undisturbed crawl."""
    assert result.code == 0
    assert len(result.records) == len(SHELVES) + 1
    for number in SHELVES:
        assert revealed(result, f"/shelves/{number}").keys() == {str(number)}
    assert [record for record in result.records if not record["complete"]] == []


def test_worn_tabs_and_browsers_are_replaced_and_nothing_is_left(serve):
    site, browsers, renderers, ports = library(serve), set(), set(), []
    options = ["-s", "SPIDER_MODULES=tests.browser.spiders", "-s", "JSLINKS_TABS=2"]
    with running(site, *options, spider="short-lived") as crawling:
        for count in range(1, len(SHELVES), 2):
            wait_until(lambda count=count: loaded(site) >= count)
            browsers.update(crawling.processes("browser"))
            renderers.update(crawling.processes("renderer"))
            pids = {crawling.process.pid, *(process.pid for process in crawling.seen)}
            ports += [
                each for each in psutil.net_connections() if each.pid in pids and each.status == "LISTEN"
            ]
        assert_whole(crawling.finish())
        assert crawling.leftovers() == []
    assert len(browsers) > 1
    assert len(renderers) > 2 * len(browsers)
    assert ports == []


@pytest.mark.parametrize("seed", [1, 5])
def test_killed_renderers_browsers_and_drivers_lose_nothing(serve, seed):
    site, chance = library(serve), random.Random(seed)
    with running(site, "-s", "JSLINKS_TABS=2") as crawling:
        for turn, role in enumerate(chance.sample(["renderer", "browser", "driver"], 3)):
            wait_until(lambda turn=turn: loaded(site) > 4 * turn)
            time.sleep(chance.uniform(0, 0.3))
            assert crawling.kill(role)
        assert_whole(crawling.finish())
        wait_until(lambda: not any(isinstance(each, psutil.Process) for each in crawling.leftovers()))
        assert crawling.leftovers() == []


@pytest.mark.parametrize(
    ("ending", "frozen"), [(signal.SIGINT, None), (signal.SIGINT, "driver"), (signal.SIGKILL, None)]
)
def test_nothing_outlives_a_crawl_that_is_ended(serve, ending, frozen):
    site = library(serve, delay=15)
    with running(site) as crawling:
        wait_until(lambda: loaded(site))
        assert crawling.processes("browser")
        if frozen:
            crawling.processes(frozen)[0].suspend()
        if ending == signal.SIGINT:
            os.killpg(crawling.process.pid, ending)  # as a terminal does
            assert "/" in crawling.finish().pages
        else:
            crawling.process.kill()
        wait_until(lambda: not crawling.leftovers())


def test_a_crawl_without_scripts_starts_no_browser(serve):
    site = serve({"/": anchors("/last"), "/last": Reply("The end", delay=0.5)})
    with running(site) as crawling:
        wait_until(lambda: "/last" in site.targets)
        assert crawling.processes() == []
        assert not any(record["rendered"] for record in crawling.finish().records)


@pytest.mark.parametrize("cause", ["no Chromium found", "libnss3.so is missing"])
def test_a_browser_that_does_not_work_fails_the_crawl_in_one_line(serve, tmp_path, cause):
    program = tmp_path / "chromium"
    if "libnss3" in cause:
        program.write_text(f"#!/bin/sh\necho {cause} >&2; exit 127")
        program.chmod(0o755)
    settings = {"PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": str(program)}}
    result = crawl(library(serve).url("/shelves/0"), settings=settings, code=1)
    assert [cause in line for line in result.stderr.splitlines()] == [True], result.stderr


@pytest.mark.skipif(os.cpu_count() > 8, reason="it would need too many tabs")
def test_pages_that_wait_for_the_network_fill_all_the_tabs(serve):
    tabs = max(2, os.cpu_count()) + 1
    together = threading.Barrier(tabs, timeout=60)

    def answer(_):
        together.wait()
        return Reply("{}")

    pages = {f"/{n}": page("", f"fetch('/api?{n}').then(() => show('{n}'))") for n in range(tabs)}
    site = serve({"/": anchors(*pages), **pages, "/api": answer})
    settings = {"JSLINKS_TABS": tabs, "JSLINKS_PAGE_TIMEOUT": 240, "CONCURRENT_REQUESTS_PER_DOMAIN": tabs}
    result = crawl(site.url(), deny="/found/", settings=settings)
    assert not together.broken
    assert revealed(result).keys() == set(map(str, range(tabs)))
