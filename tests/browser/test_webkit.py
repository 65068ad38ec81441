"""The agent and the explorer find the gesture cases' links in a real WebKit."""

import asyncio
import shutil
from http.cookiejar import CookieJar

import pytest

from jslinks.browser.failures import RequestFailures
from jslinks.browser.job import Document, Job, Profile
from jslinks.browser.renderer import Renderer
from jslinks.browser.session import Cookies
from jslinks.policy.access import Access
from tests.browser.gesture_pages import CASES, PAGES
from tests.browser.pages import FOUND
from tests.browser.webkit import BROWSER, WebKitTab, webkit
from tests.support import Site

pytestmark = pytest.mark.skipif(
    not (BROWSER and shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")),
    reason="needs webkit2gtk-driver and xvfb",
)


@pytest.fixture(scope="module")
def render():
    # WebKitGTK 2.50 has the Navigation API behind a switch.
    with webkit("--features=NavigationAPI") as send, Site() as site:
        tab = WebKitTab(send, PAGES)
        site.pages["*"] = tab.serve

        def render(path):
            url = site.url(path)
            document, access = Document(url, 200, [], PAGES[path].encode(), "text/html"), Access(private=True)
            job = Job(
                document, Profile(""), access, Cookies(CookieJar()), None, None, RequestFailures(url), 90
            )
            return asyncio.run(Renderer(tab, 1).render(job))

        yield render


@pytest.mark.parametrize("name", CASES)
def test_a_page_gives_its_links(render, name):
    rendering = render(f"/{name}")
    found = {each.url.partition(FOUND)[2] for each in rendering.sightings if each.found_by == "gesture"}
    assert (found - {""}, rendering.limits) == (CASES[name].links, [])
