"""Scrapy and the browser share one session. Gestures do not change it, and credentials stay at home."""

from types import SimpleNamespace

import pytest

from tests.browser.pages import page, revealed
from tests.support import Reply, Site, anchors, crawl, redirect

STORES = """
const database = (done) => {
    const opening = indexedDB.open(self.document ? 'of-page' : 'of-worker');
    opening.onsuccess = done;
};"""

FIRST = page(
    anchors("/second") + '<button id="it">Dark theme</button>',
    STORES
    + """document.cookie = 'by_script=1'; localStorage.at_load = 1; fetch('/api/greet');
    $('it').onclick = () => {
        document.cookie = 'by_gesture=1'; document.cookie = 'by_server=; max-age=0';
        localStorage.by_gesture = sessionStorage.by_gesture = 1; delete localStorage.at_load;
        fetch('/api/prefer');
        database(() => show('stored'));
    };""",
)
SECOND = page(
    anchors("/third") + '<button id="it">Work offline</button>',
    """$('it').onclick = () => {
        new Worker('/store.js').onmessage = () => show('stored');
        fetch('/api/slow');
    };""",
)
THIRD = page(
    script="""for (const cookie of document.cookie.split('; ')) show('cookie-' + cookie.split('=')[0]);
    for (const name of Object.keys({...localStorage, ...sessionStorage})) show('storage-' + name);
    indexedDB.databases().then((all) => [{name: 'listed'}, ...all].map(({name}) => show('db-' + name)));
    fetch('/api/slow');"""
)


def cookies(hit):
    return {pair.partition("=")[0] for pair in hit.headers.get("Cookie", "").split("; ") if pair}


def requests_to(other):
    return f"""<script src="{other.url("/script.js")}"></script><iframe src="{other.url("/frame")}"></iframe>
        <script>fetch('{other.url("/fetch")}', {{credentials: 'include'}});
        fetch('/hop/{other.port}')</script>"""


@pytest.fixture(scope="module")
def session():
    with Site() as site, Site({"*": ""}) as port, Site({"*": ""}, address="127.0.0.2") as host:
        site.pages = {
            "/": Reply(
                anchors("/first")
                + page(requests_to(port) + requests_to(host) + '<script src="/own.js"></script>'),
                headers={"Set-Cookie": "by_server=1"},
            ),
            "/first": FIRST,
            "/second": SECOND,
            "/third": THIRD,
            "/own.js": "",
            "/store.js": STORES + "database(() => postMessage(1));",
            "/api/greet": Reply(headers={"Set-Cookie": "by_request=1; Path=/; HttpOnly"}),
            "/api/prefer": Reply(headers={"Set-Cookie": "by_gesture_request=1; Path=/"}),
            "/api/slow": Reply(delay=1),
            **{f"/hop/{other.port}": redirect(other.url("/landed")) for other in (port, host)},
        }
        result = crawl(
            site.url(),
            deny="/found/",
            headers={"X-Key": "secret-key", "Cookie": "given=secret-cookie"},
            settings={"JSLINKS_TABS": 1, "USER_AGENT": "Tester/1"},
        )
    return SimpleNamespace(result=result, site=site, others=(port, host))


def test_scrapy_gets_the_cookies_of_loading_pages_and_not_of_gestures(session):
    assert "stored" in revealed(session.result, "/first")
    third = next(hit for hit in session.site.hits if hit.path == "/third")
    assert cookies(third) == {"given", "by_server", "by_script", "by_request"}


def test_a_later_page_finds_what_loading_stored_and_nothing_that_gestures_did(session):
    assert "stored" in revealed(session.result, "/second")
    assert revealed(session.result, "/third").keys() == {
        *("cookie-given", "cookie-by_server", "cookie-by_script"),
        *("storage-at_load", "db-listed"),
    }


def test_every_request_home_carries_the_credentials_and_the_user_agent(session):
    assert {"/own.js", "/store.js", "/api/greet", "/api/prefer"} <= set(session.site.targets)
    for hit in session.site.hits:
        assert (hit.headers["X-Key"], hit.headers["User-Agent"]) == ("secret-key", "Tester/1"), hit.target
        assert "given" in cookies(hit), hit.target


def test_credentials_reach_no_other_port_or_host(session):
    for other in session.others:
        assert {"/script.js", "/frame", "/fetch", "/landed"} <= set(other.targets)
        assert [hit.target for hit in other.hits if "secret" in str(hit.headers)] == []
