"""Every kind of gesture gives its links and no others, with steps that work for a person."""

import pytest

from tests.browser.gesture_pages import CASES, PAGES
from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Site

PATHS = [f"/{name}" for name in CASES]


@pytest.fixture(scope="module")
def site():
    with Site(PAGES) as site:
        yield site


@pytest.fixture(scope="module")
def result(site):
    return crawl_pages(site, PATHS, settings={"JSLINKS_TABS": 3})


def by_gesture(result, name):
    return {url: link for url, link in revealed(result, f"/{name}").items() if "gesture" in link["found_by"]}


@pytest.mark.parametrize("name", CASES)
def test_a_page_gives_its_links(result, name):
    assert by_gesture(result, name).keys() == CASES[name].links
    assert result.pages[f"/{name}"]["limits"] == []


@pytest.mark.parametrize("name", CASES)
def test_the_steps_work_with_real_input(site, result, person, name):
    links = sorted(by_gesture(result, name).values(), key=lambda link: (len(link["url"]), link["url"]))
    assert links
    # In a long series, those between the first few and the last differ only in a count.
    for link in links[:5] + links[5:][-1:]:
        assert link["hidden"]
        assert link["steps"]
        assert person.reaches(site.url(f"/{name}"), link), link["steps"]


def test_consent_is_declined(result):
    steps = revealed(result, "/consent-wall")["behind"]["steps"]
    assert [step["text"] for step in steps] == ["Reject all", "Archive"]


def test_another_run_in_another_order_gives_the_same_links(site, result):
    again = crawl_pages(site, reversed(PATHS), settings={"JSLINKS_TABS": 1})
    assert again.links().keys() == result.links().keys()


def test_a_control_owes_nothing_to_the_click_that_named_a_handlers_targets(serve):
    deep = f"{'<div>' * 5}<button>Unfold</button>{'</div>' * 5}"
    body = f"<div>{deep}<p><button>Trees</button></p></div>"
    script = """const [first, second] = document.querySelectorAll('button');
        first.onclick = () => {
            first.parentElement.innerHTML = '<table><tr><td>Oak<tr><td>Ash</table>';
            document.querySelector('table').onclick = (event) => event.target.closest('t' + 'r');
        };
        second.onclick = () => {
            const box = second.parentElement, trees = ['fir', 'yew', 'elm'];
            box.innerHTML = '<span></span><button>Onward</button>';
            box.lastChild.onclick = () => trees.length && (box.firstChild.innerHTML = link(trees.shift()));
        }"""
    result = crawl_pages(serve({"/trees": page(body, script)}), ["/trees"])
    assert len(revealed(result, "/trees")["elm"]["steps"]) == 4
