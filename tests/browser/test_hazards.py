"""A hostile page costs only itself, keeps its markup's links, and says what happened."""

import time

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Reply, Site, anchors

MARKUP = anchors("/found/static")
BYSTANDERS = [f"/calm/{number}" for number in range(6)]

HAZARDS = {
    "loop": page(MARKUP, "for (;;);"),
    "promise-loop": page(MARKUP, "(function again() { Promise.resolve().then(again); })()"),
    "loop-on-click": page(
        MARKUP + """<button onclick="for (;;);">Spin</button><button onclick="go('after')">Next</button>"""
    ),
    "memory": page(
        MARKUP,
        "hoard = Array.from({length: 24}, () => new Uint8Array(2e7).fill(1)); for (;;);",
    ),
    "endless-script": page(MARKUP + '<script src="/endless.js"></script>'),
}
NUISANCES = {
    "dialogs": page(MARKUP, "show('after'); onbeforeunload = () => 'Stay'; for (;;) alert('Hello')"),
    "reloads": page(MARKUP, "show('after'); location.reload()"),
    "timer-flood": page(MARKUP, "show('after'); setInterval(() => document.body.append('.'), 0)"),
    "poll": page(MARKUP, "show('after'); setInterval(() => fetch('/status'), 100)"),
    "built-ins": page(MARKUP, "Map = Promise = URL = JSON.stringify = setTimeout = null; show('after')"),
}


def endless(_):
    def pieces():
        while True:
            time.sleep(0.2)
            yield b"// more\n"

    return Reply(pieces())


@pytest.fixture(scope="module")
def site():
    pages = {f"/{name}": markup for name, markup in (HAZARDS | NUISANCES).items()}
    pages |= {path: page(f"""<button onclick="go('calm-{path[-1]}')">Go</button>""") for path in BYSTANDERS}
    with Site(pages | {"/endless.js": endless, "/status": "{}"}) as site:
        yield site


@pytest.fixture(scope="module")
def result(site):
    paths = [*(f"/{name}" for name in HAZARDS | NUISANCES), *BYSTANDERS]
    settings = {"JSLINKS_PAGE_TIMEOUT": 9, "JSLINKS_TABS": 2, "SPIDER_MODULES": "tests.browser.spiders"}
    return crawl_pages(site, paths, spider="small-memory", settings=settings)


@pytest.mark.parametrize("name", HAZARDS)
def test_a_hazard_is_owned_up_to(result, name):
    record = result.pages[f"/{name}"]
    assert not record["complete"]
    assert record["limits"]
    assert record["rendered"] or record["error"].startswith("not rendered")
    assert "static" in revealed(result, f"/{name}")


def test_a_page_that_swells_is_ended(result):
    assert "crash" in result.pages["/memory"]["limits"]


@pytest.mark.parametrize("name", [*NUISANCES, "loop-on-click"])
def test_a_nuisance_loses_no_link(result, name):
    assert revealed(result, f"/{name}").keys() == {"static", "after"}


def test_running_timers_ahead_does_not_hammer_the_server(site, result):
    assert site.targets.count("/reloads") == 1
    assert 0 < site.targets.count("/status") < 10


def test_bystanders_are_whole(result):
    for path in BYSTANDERS:
        assert result.pages[path]["complete"]
        assert revealed(result, path).keys() == {f"calm-{path[-1]}"}
