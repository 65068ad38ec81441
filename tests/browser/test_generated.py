"""On generated sites, each record has its own page's links and no others, by the shortest steps."""

import os

import pytest

from tests.browser.generated import generate
from tests.browser.pages import crawl_pages, revealed
from tests.support import Site


@pytest.fixture(scope="module", params=os.environ.get("SEEDS", "1").split(","))
def generated(request):
    pages, truth = generate(int(request.param))
    with Site(pages) as site:
        yield crawl_pages(site, truth, settings={"JSLINKS_TABS": 1}), truth


def test_each_page_has_its_links_by_the_shortest_way(generated):
    result, truth = generated
    found = {
        path: {url: len(link["steps"]) for url, link in revealed(result, path).items()} for path in truth
    }
    assert found == truth
    assert all(result.pages[path]["complete"] for path in truth)


def test_the_large_tree_is_learned_on_some_pages_and_the_counts_add_up(generated):
    result, truth = generated
    counts = [result.pages[path]["controls"] for path in truth]
    assert any(count["learned"] >= 40 for count in counts)
    assert all(count["found"] == count["tried"] + count["learned"] for count in counts)


def test_the_steps_work(generated, person):
    result, truth = generated
    learned = max(truth, key=lambda path: result.pages[path]["controls"]["learned"])
    links = revealed(result, learned).values()
    assert [link["steps"] for link in links if not person.reaches(result.origin + learned, link)] == []
