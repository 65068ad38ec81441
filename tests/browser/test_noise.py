"""What looks like a new link on every page or every request, and is none."""

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Reply, Site

SEARCH = page(
    '<input type="search" id="box">',
    """$('box').oninput = () => {
      history.replaceState(0, '', '?find=' + $('box').value);
      fetch('/lookup').then(() => show('result'));
    };""",
)
SEARCH_PATHS = [f"/search-{letter}" for letter in "abc"]
PAGES = {
    "/escaped-anchor": page(
        '<a href="#a%3Cb%3E">Jump</a><h2 id="a%3Cb%3E">Here</h2><p id="note">',
        "onhashchange = () => { $('note').textContent = 'You are at ' + location.hash; };",
    ),
    "/headings": page(
        '<h2 id="setup">Setup</h2><nav id="nav"></nav>',
        """if (!location.hash) history.replaceState(0, '', '#/guide');
        for (const to of ['#/guide?id=setup', '#/faq?id=other', '#/user?id=7']) {
          $('nav').append(Object.assign(document.createElement('a'), {href: to, text: to}));
        }""",
    ),
    "/timestamp": page("<button onclick=\"fetch(found('list') + '?n=2&_=' + Date.now())\">Refresh</button>"),
    "/timestamp-undone": page(
        """<label><input type="checkbox" onchange="fetch(found('rows') + '?_=' + Date.now())">All</label>
        <select onchange="show('sized')"><option>Small<option>Large</select>"""
    ),
    "/coordinates": page(
        '<ul id="menu"><li>One<li>Two</ul>',
        """$('menu').addEventListener('mousedown', ({clientY}) => {
          const hit = [...$('menu').children].find((item) => {
            const {top, bottom} = item.getBoundingClientRect();
            return top <= clientY && clientY < bottom;
          });
          if (hit) go(hit.textContent.trim());
        });""",
    ),
    "/tidied-form": page(
        """<form id="filter"><input type="hidden" name="sheet" id="sheet"></form>
        <button id="all">All</button><button id="more">More</button>""",
        """const send = (sheet) => {
          $('filter').action = found('rows');
          $('sheet').value = sheet;
          if (!sheet) $('sheet').removeAttribute('name');
          $('filter').submit();
        };
        $('all').onclick = () => send('');
        $('more').onclick = () => send(2);""",
    ),
    "/lookup": Reply("{}"),
    **dict.fromkeys(SEARCH_PATHS, SEARCH),
}


@pytest.fixture(scope="module")
def site():
    with Site(dict(PAGES)) as site:
        yield site


@pytest.fixture(scope="module")
def result(site):
    paths = [path for path in PAGES if path != "/lookup"]
    return crawl_pages(site, paths, depth=1, settings={"JSLINKS_TABS": 1})


def test_a_fragment_that_names_an_element_as_written_is_no_route(result):
    assert not [url for url in result.links("/escaped-anchor") if "#" in url]


def test_a_parameter_that_names_a_heading_is_dropped_from_routes(result):
    routes = {url.partition("#")[2] for url in result.links("/headings") if "#" in url}
    assert routes == {"/guide", "/faq", "/user?id=7"}


def test_a_request_is_reported_once_and_without_its_timestamp(result):
    assert revealed(result, "/timestamp").keys() == {"list?n=2"}
    assert revealed(result, "/timestamp-undone").keys() == {"rows", "sized"}


def test_a_handler_that_goes_by_the_pointer_gets_its_place(result):
    assert revealed(result, "/coordinates").keys() == {"One", "Two"}


def test_a_search_that_writes_itself_into_the_url_is_no_link(result):
    for path in SEARCH_PATHS:
        assert "result" in revealed(result, path)
        assert not [url for url in result.links(path) if "?find=" in url]


def test_a_form_is_whole_again_after_it_tried_to_leave(result):
    assert revealed(result, "/tidied-form").keys() == {"rows", "rows?sheet=2"}
