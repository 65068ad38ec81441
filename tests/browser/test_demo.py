"""Every link of the demo is on each page that has it, with steps that a person can follow."""

import pytest

from jslinks.demo.server import demo_site
from tests.support import crawl

TOOLS = [f"/shop/{tool}" for tool in ("saws", "planes", "chisels", "drills", "sanders")]
GUIDES = [
    f"/guides/{name}" for name in ("sharpening", "joinery", "finishing", "clamping", "measuring", "storage")
]
ROUTES = ["/", "/orders/latest", *TOOLS, *GUIDES]


@pytest.fixture(scope="module")
def result():
    with demo_site() as url:
        yield crawl(url)


def hidden_pages(result, path):
    links = result.links(path).items()
    return {url: link for url, link in links if link["steps"] and link["kind"] == "page"}


@pytest.mark.parametrize("path", ROUTES)
def test_each_page_has_its_own_links(result, path):
    own = {"/orders/latest", *GUIDES} if path == "/" else set()
    assert hidden_pages(result, path).keys() == {*TOOLS, *own} - {path}
    assert result.pages[path]["complete"]


def test_the_steps_are_the_shortest(result):
    lengths = {url: len(link["steps"]) for url, link in hidden_pages(result, "/").items()}
    assert lengths == {
        "/orders/latest": 1,
        **dict.fromkeys(TOOLS, 3),
        **dict(zip(GUIDES, [1, 1, 2, 2, 3, 3], strict=True)),
    }


def test_every_step_works_with_real_input(result, person):
    ways = {
        (url, str(link["steps"])): (path, link)
        for path in ROUTES[::-1]
        for url, link in hidden_pages(result, path).items()
    }
    assert len(ways) >= 12
    assert [
        link["url"] for path, link in ways.values() if not person.reaches(result.origin + path, link)
    ] == []
