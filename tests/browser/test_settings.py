"""Scrapy's and scrapy-playwright's own settings, with the browser."""

import os

import pytest
from playwright.sync_api import sync_playwright

from jslinks.browser.launch import launch_options
from jslinks.browser.locate import find_chromium
from tests.browser.pages import page, revealed
from tests.support import anchors, crawl

BUTTON = page("""<button onclick="fetch('/save', {method: 'POST'}); go('saved')">Save</button>""")


def test_a_shared_browser_is_guarded_and_its_other_client_left_alone(serve, tmp_path):
    theirs = serve(
        {
            "/": page(
                script="setInterval(() => fetch('/beat', {method: 'POST'}).catch(() => show('held')), 100)"
            )
        }
    )
    site = serve({"/": BUTTON})
    with sync_playwright() as playwright:
        flags = ["--remote-debugging-port=0", "--no-proxy-server"]
        context = playwright.chromium.launch_persistent_context(
            tmp_path, executable_path=find_chromium(), args=flags
        )
        their_page = context.new_page()
        their_page.goto(theirs.url())
        port = (tmp_path / "DevToolsActivePort").read_text().split()[0]
        result = crawl(
            site.url(), deny="/found/", settings={"PLAYWRIGHT_CDP_URL": f"http://127.0.0.1:{port}"}
        )
        assert their_page.url == theirs.url()
        assert their_page.locator("a").count() == 0
        context.close()
    assert "saved" in revealed(result)
    assert "/save" not in site.targets
    assert "/beat" in theirs.targets


def test_a_cached_page_is_rendered_without_being_fetched(serve, tmp_path):
    site = serve({"/": BUTTON})
    settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path}
    for _ in range(2):
        assert "saved" in revealed(crawl(site.url(), deny="/found/", settings=settings))
    assert site.targets.count("/") == 1


def test_the_browsers_requests_take_turns_from_the_pages_that_follow(serve):
    requests, delay = 8, 0.25
    script = f"for (let n = 0; n < {requests}; n++) fetch('/api?' + n)"
    site = serve({"/": page(anchors("/next"), script), "/api": "{}", "/next": "Next"})
    crawl(site.url(), settings={"DOWNLOAD_DELAY": delay, "JSLINKS_EXPLORE": False})
    first, following = (next(hit.time for hit in site.hits if hit.path == path) for path in ("/api", "/next"))
    assert following - first >= (requests - 1) * delay


@pytest.mark.parametrize(("user", "sandboxed"), [(0, False), (1000, True)])
def test_the_sandbox_is_on_except_as_root(monkeypatch, user, sandboxed):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert launch_options({})["chromium_sandbox"] is sandboxed


def test_a_users_features_are_joined_to_ours():
    flags = launch_options({"args": ["--disable-features=Theirs"]})["args"]
    heeded = [flag for flag in flags if flag.startswith("--disable-features=")][-1]
    assert {"Theirs", "Prerender2"} <= set(heeded.partition("=")[2].split(","))


def test_a_browser_that_cannot_start_gives_way_to_one_that_can(serve, tmp_path, monkeypatch):
    (tmp_path / "google-chrome").symlink_to(find_chromium())
    for name in ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'requires the chromium snap' >&2; exit 1")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "chromium" not in find_chromium().rpartition("/")[2]
    assert "saved" in revealed(crawl(serve({"/": BUTTON}).url(), deny="/found/"))
