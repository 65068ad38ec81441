"""What the search leaves out, or carries over from other pages, costs no link and invents none."""

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Site

LONG = "<p>Text" * 700
SLOWLY = "const slowly = () => { for (const end = Date.now() + 50; Date.now() < end; ); };"

ARTICLES = [f"/articles/{name}" for name in "abcdefghij"]
ARTICLE = page(
    """<button onclick="show('menu')">Menu</button>
    <button onclick="location.search = 'print' + '=1'">Print</button>""",
)
SEARCH = page(
    """<input type="search" id="words"><button onclick="kind = 'maps'; look()">Maps</button>""",
    """let kind = 'all', typed = false;
    const look = () => show(`${kind}-${typed ? 'searched' : 'plain'}`);
    $('words').oninput = () => { typed = true; look(); };""",
)
ROWS = page(
    "".join(f'<p onclick="this.id = {n}">Note {n}</p>' for n in range(20))
    + """<style>.row button { display: none } .row:hover button { display: inline }</style>
    <div id="box" style="height: 200px; overflow-y: scroll">
    <div id="rows" style="height: 1200px; box-sizing: border-box"></div></div>""",
    """const row = (n) => `<div class="row" style="height: 100px">Row ${n}
        <button onclick="go('row-${n}')">Open</button></div>`;
    let shown;
    ($('box').onscroll = () => {
        const first = Math.min(9, Math.floor($('box').scrollTop / 100));
        if (first === shown) return;
        $('rows').style.paddingTop = (shown = first) * 100 + 'px';
        $('rows').innerHTML = [0, 1, 2].map((n) => row(first + n)).join('');
    })();""",
)
REUSED = page(
    '<p><span></span> <button onclick="go(this.previousElementSibling.title)">→</button></p>' * 2
    + '<button id="more">Next</button>',
    """const names = ['ash', 'birch', 'cedar', 'elm', 'fir', 'oak'];
    ($('more').onclick = () => document.querySelectorAll('span').forEach((span) => {
        if (names.length) span.textContent = span.title = names.shift();
    }))();""",
)
EDITOR = page(
    """<input id="name" aria-label="Name"><p id="out"></p>""",
    "$('name').oninput = () => { $('out').innerHTML = link($('name').value) + link('all') }",
)
LIST = page(
    f'<button id="sort">Sort</button><button id="next">Onward</button>{LONG}',
    SLOWLY
    + """const query = new URLSearchParams(location.search), number = Number(query.get('page') ?? 1);
    const change = (name, value) => { slowly(); query.set(name, value); location.search = query; };
    if (!query.has('order')) show('item-' + number);
    $('sort').onclick = () => change('order', query.get('order') === 'up' ? 'down' : 'up');
    $('next').onclick = () => number < 9 && change('page', number + 1);""",
)
PAGES = {
    **dict.fromkeys(ARTICLES, ARTICLE),
    "/search": SEARCH,
    "/rows": ROWS,
    "/reused": REUSED,
    "/editor": EDITOR,
    "/list": LIST,
}


@pytest.fixture(scope="module")
def site():
    with Site(dict(PAGES)) as site:
        yield site


@pytest.fixture(scope="module")
def result(site):
    return crawl_pages(
        site, [path for path in PAGES if path != "/list"], depth=1, settings={"JSLINKS_TABS": 4}
    )


def test_a_cheap_control_is_pressed_on_every_page(result):
    assert [revealed(result, path)["menu"]["found_by"] for path in ARTICLES] == [["gesture"]] * len(ARTICLES)


def test_a_link_to_the_page_itself_is_listed_for_each_page(result):
    own = {path: [url for url in result.links(path) if "?" in url] for path in ARTICLES}
    assert own == {path: [f"{path}?print=1"] for path in ARTICLES}


def test_a_search_and_the_other_controls_leave_nothing_for_each_other(result):
    assert revealed(result, "/search").keys() == {"all-searched", "maps-plain"}


def test_buttons_that_show_on_hover_are_pressed_while_their_rows_exist(result):
    assert revealed(result, "/rows").keys() == {f"row-{number}" for number in range(12)}


def test_a_button_with_no_words_is_pressed_again_when_its_row_is_reused(result):
    assert revealed(result, "/reused").keys() == {"ash", "birch", "cedar", "elm", "fir", "oak"}


def test_what_was_typed_into_a_field_is_no_link(result):
    assert revealed(result, "/editor").keys() == {"all"}


def test_a_slow_pager_is_followed_to_its_end_and_takes_nothing_over_from_the_sort_button(site):
    result = crawl_pages(site, ["/list"])
    assert result.links("/list").keys() == {"/found/item-1", "/list?order=up", "/list?page=2"}
    assert revealed(result).keys() == {f"item-{number}" for number in range(1, 10)}


@pytest.mark.parametrize(
    ("code", "paths", "last"),
    [
        ("(location.search || '?') + '&print'", ["/a", "/b", "/c", "/d?n=1"], "/d?n=1&print"),
        ("'?' + 'print'", ["/a?n=1", "/a?n=2", "/a?n=3", "/b"], "/b?print"),
    ],
)
def test_a_link_to_the_page_itself_is_not_guessed_for_another_kind_of_address(serve, code, paths, last):
    printable = page(f"""<a href="#" onclick="location.search = {code}">Print</a>{LONG}""")
    site = serve({"*": printable})
    result = crawl_pages(site, paths, depth=1, settings={"JSLINKS_TABS": 1, "CONCURRENT_REQUESTS": 1})
    assert [
        url for url, link in result.links(paths[-1]).items() if not link["guessed"] and "print" in url
    ] == [last]
