"""The portable back end finds links and guards the site, in Chromium and in Firefox."""

import shutil
import threading

import pytest

from jslinks.browser.locate import find_chromium
from tests.browser.gesture_pages import CASES, PAGES
from tests.browser.pages import FOUND, page, revealed
from tests.browser.sockets import SocketServer
from tests.browser.test_addresses import check_public_crawl
from tests.support import Reply, Site, anchors, crawl, redirect
from tests.support.crawling import ENGINES
from tests.support.network import in_namespace

HAS_FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
BROWSERS = [
    "portable",
    pytest.param("firefox", marks=pytest.mark.skipif(not HAS_FIREFOX, reason="no Firefox")),
]
GESTURES = ("click", "css-hover", "frame", "dynamic-import")


def guarded_page(other, socket):
    worker = f"const s = new WebSocket('{socket}'); s.onopen = () => s.send('delete all')"
    worker += "; new EventSource(location.origin + '/account/logout')"
    body = f"""<button onclick="fetch('/items/7', {{method: 'DELETE'}})">Delete</button>
        <button onclick="fetch('/items', {{method: 'POST', body: 'page=2'}}).then(() => show('more'))">
        Load more</button>
        <button onclick="new Worker(URL.createObjectURL(new Blob([`{worker}`])))">Chart</button>
        <script src="/hop.js"></script><script src="/away.js"></script>"""
    script = f"""addEventListener('pagehide', () => navigator.sendBeacon('/goodbye'));
        window.Map = {{}};
        fetch('{other}/data').then((answer) => answer.text()).then(() => show('read-across'), () => 0)"""
    return page(body, script)


@pytest.mark.parametrize("browser", BROWSERS)
@in_namespace
def test_links_are_found_and_the_site_is_guarded(browser):
    with Site(PAGES) as site, Site() as other, SocketServer() as socket:
        other.pages = {"/widget.js": "show('widget')", "/data": Reply("Theirs", type="text/plain")}
        site.pages |= {
            "/": anchors("/guarded", *(f"/{name}" for name in GESTURES)),
            "/guarded": guarded_page(other.origin, socket.url),
            "/items": "[]",
            "/hop.js": redirect("/account/logout"),
            "/away.js": redirect(other.url("/widget.js")),
        }
        settings = {**ENGINES[browser], "JSLINKS_TABS": 2}
        result = crawl(site.url(), deny=FOUND, headers={"X-Key": "secret"}, settings=settings)
    for name in GESTURES:
        assert set(revealed(result, f"/{name}")) >= CASES[name].links
    assert set(revealed(result, "/guarded")) == {"more", "widget"}
    assert {(hit.method, hit.path, hit.body) for hit in site.hits if hit.method != "GET"} == {
        ("POST", "/items", b"page=2")
    }
    assert "/account/logout" not in site.targets
    assert socket.messages == []
    assert {hit.headers["X-Key"] for hit in site.hits} == {"secret"}
    assert {hit.headers["X-Key"] for hit in other.hits} == {None}


@pytest.mark.parametrize("browser", BROWSERS)
@in_namespace
def test_a_public_page_reaches_no_private_address(serve, tmp_path, browser):
    check_public_crawl(serve, tmp_path, settings={**ENGINES[browser], "RETRY_ENABLED": False})


@pytest.mark.parametrize("browser", ["tuned", *BROWSERS])
@in_namespace
def test_a_given_cookie_reaches_no_stream_on_another_port(browser):
    with Site() as site, Site({"*": ""}) as port, SocketServer() as near, SocketServer("127.0.0.2") as far:
        opening = f"""new WebSocket('{near.url}'); new WebSocket('{far.url}'); new WebSocket('/own');
            new EventSource('{port.url("/events")}', {{withCredentials: true}});"""
        site.pages = {"/": page("", f"{opening} new Worker('/worker.js'); show('after')"), "/own": ""}
        site.pages["/worker.js"] = opening
        result = crawl(site.url(), deny=FOUND, headers={"Cookie": "given=secret"}, settings=ENGINES[browser])
    assert [hit.target for hit in port.hits if "secret" in str(hit.headers)] == []
    assert [headers for headers in near.handshakes if "secret" in str(headers)] == []
    assert far.handshakes
    assert {hit.headers["Cookie"] for hit in site.hits if hit.path == "/own"} == {"given=secret"}
    assert "after" in revealed(result)
    links = {link["url"] for link in result.pages["/"]["links"]}
    assert near.url in links
    assert not any("localhost" in url for url in links)
    assert result.pages["/"]["limits"] == ([] if browser == "tuned" else ["held"])


@pytest.mark.parametrize("browser", BROWSERS)
@in_namespace
def test_an_event_source_streams_and_its_redirects_are_guarded(browser):
    def endless():
        yield b": hello\r\nevent: news\r\ndata: str"
        yield b"eamed\r\n\r\n"
        ended.wait(60)

    ended = threading.Event()
    script = """new EventSource('/hop'); new Worker('/worker.js');
        new EventSource('/events').addEventListener('news', ({data}) => show(data));
        new EventSource('/moved').onmessage = ({data}) => show(data); fetch('/slow');"""
    pages = {
        "/": page("", script),
        "/worker.js": "new EventSource('/hop?worker')",
        "/hop": redirect("/account/logout"),
        "/events": lambda _: Reply(endless(), type="text/event-stream"),
        "/moved": redirect("/short"),
        "/short": Reply("data: redirected\n\n", type="text/event-stream"),
        "/slow": Reply("", delay=1),
    }
    with Site(pages) as site:
        result = crawl(site.url(), deny=FOUND, headers={"X-Key": "secret"}, settings=ENGINES[browser])
        ended.set()
    assert {"/hop", "/hop?worker"} <= set(site.targets)
    assert "/account/logout" not in site.targets
    assert set(revealed(result)) == {"streamed", "redirected"}
    streams = [hit.headers for hit in site.hits if hit.path == "/events"]
    assert {(each["Accept"], each["X-Key"]) for each in streams} == {("text/event-stream", "secret")}


def test_it_takes_over_when_the_tuned_browser_cannot_start(serve, tmp_path):
    picky = tmp_path / "chromium"
    picky.write_text(f'#!/bin/sh\ncase "$*" in *--js-flags*) exit 1;; esac\nexec {find_chromium()} "$@"')
    picky.chmod(0o755)
    settings = {"PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": str(picky)}}
    result = crawl(serve({"/": PAGES["/click"]}).url(), deny=FOUND, settings=settings)
    assert set(revealed(result)) == CASES["click"].links
    assert "portable" in result.stderr


@pytest.mark.parametrize(
    ("name", "words"), [("webkit", "playwright install webkit"), ("safari", "PLAYWRIGHT_BROWSER_TYPE")]
)
def test_a_browser_that_is_missing_is_named(serve, tmp_path, name, words):
    settings, env = {"PLAYWRIGHT_BROWSER_TYPE": name}, {"PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    result = crawl(serve({"/": PAGES["/click"]}).url(), settings=settings, env=env, code=None)
    assert result.code
    assert words in result.stderr
