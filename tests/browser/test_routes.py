"""Routes are pages, and what repeats across a site's pages is learned without inventing or losing links."""

import threading

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.support import Reply, Site, crawl

# The server knows only /app/. Each view has a link that takes a gesture.
HISTORY_APP = page(
    '<nav><b id="birds">Birds</b> <b id="moths">Moths</b></nav><main id="view"></main>',
    """const views = {'': 'A field guide', birds: 'All about birds', moths: 'Night moths', wren: 'The wren'};
    const visit = (name) => { history.pushState({}, '', '/app/' + name); draw(); };
    function draw() {
        const name = location.pathname.slice(5);
        $('view').innerHTML = name in views ? `<h1>${views[name]}</h1><button>Plate</button>` : 'Not found';
        $('view').querySelector('button')?.addEventListener('click', () => show('plate-' + name, $('view')));
        if (name === 'birds') $('view').appendChild(document.createElement('i')).append('Wren');
        $('view').querySelector('i')?.addEventListener('click', () => visit('wren'));
    }
    for (const item of document.querySelectorAll('b')) item.onclick = () => visit(item.id);
    onpopstate = draw;
    draw()""",
)
FRAGMENT_APP = page(
    '<a href="#hours">Hours</a> <a href="#prices">Prices</a> <a href="#end">End</a>'
    '<main id="view"></main><p id="end">',
    """onhashchange = () => {
        const name = location.hash.slice(1);
        if (name && name !== 'end') $('view').innerHTML = link('about-' + name);
    };
    onhashchange()""",
)
HASH_APP = page(
    """<button onclick="location.hash = '/basket'">Basket</button><main id="view"></main>""",
    """onhashchange = () => $('view').innerHTML = location.hash === '#/basket' ? link('checkout') : 'Home';
    onhashchange()""",
)
SLIDES = page(
    '<a href="#" onclick="this.title = 1">Top</a> <button id="next">Next</button><main id="view"></main>',
    """let at;
    (onhashchange = () => { $('view').textContent = 'Slide ' + (at = Number(location.hash.slice(2))); })();
    $('next').onclick = () => at < 2 && onhashchange(history.replaceState(null, '', `#/${at + 1}`))""",
)
FILES = page(
    '<button id="open">Ledger</button><main id="view"></main>',
    """(onpopstate = () => {
        $('view').innerHTML = location.search ? `<button onclick="go('history')">History</button>` : 'Files';
    })();
    $('open').onclick = () => { history.replaceState(null, '', '?file=ledger'); onpopstate(); }""",
)
PREVIEWS = page(
    '<button id="next">Next</button><iframe id="view"></iframe>',
    """(onhashchange = () => { $('view').src = found('preview' + location.hash.slice(2)); })();
    $('next').onclick = () => { history.replaceState(null, '', '#/-two'); onhashchange(); }""",
)
# It keeps the click to itself, and reads the fragment only as it loads. The other page never reads it.
KEEPS_CLICKS = """const draw = (name) => { $('view').innerHTML = name ? `All about ${name}` : 'Welcome'; };
    onclick = (event) => { event.preventDefault(); draw(event.target.hash?.slice(1)); };"""
TOPICS = '<a href="#Tides">Tides</a> <a href="#Winds">Winds</a><main id="view"></main>'
ARTICLES = range(3)


def article(number):
    """The menu gives the same on every page. The other button looks the same, and does not."""
    return page(
        f'<header><button id="menu">Menu</button></header><h1>Article {number}</h1>'
        '<button id="cite">Cite</button>',
        """$('menu').onclick = () => show('contact');
        $('cite').onclick = () => go('citation-' + location.pathname.split('/').pop());""",
    )


@pytest.fixture(scope="module")
def result():
    pages = {
        "/app/": HISTORY_APP,
        "/museum": FRAGMENT_APP,
        "/shop": HASH_APP,
        "/deck": SLIDES,
        "/files": FILES,
        "/previews": PREVIEWS,
    }
    pages["/wiki"] = page(TOPICS, KEEPS_CLICKS + "draw(location.hash.slice(1))")
    pages["/tabs"] = page(f"<nav>{TOPICS}</nav>", KEEPS_CLICKS + "draw('')")
    pages["/notes"] = page(f"<ul>{TOPICS}</ul>", KEEPS_CLICKS + "if (location.hash) draw('anything')")
    pages["/manual"] = page(f"<ol>{TOPICS}</ol>", "onhashchange = () => $('view').className = location.hash")
    pages["/panels"] = page(
        f"<dl>{TOPICS}</dl><p hidden title=#Tides>High water<p hidden title=#Winds>Gales",
        """(onhashchange = () => {
            for (const panel of document.querySelectorAll('p')) panel.hidden = panel.title !== location.hash;
        })()""",
    )
    pages |= {f"/articles/{number}": article(number) for number in ARTICLES}
    with Site(pages) as site:
        return crawl_pages(site, pages, settings={"JSLINKS_TABS": 2})


@pytest.mark.parametrize("name", ["birds", "moths", "wren"])
def test_a_route_that_the_server_does_not_know_is_explored_as_a_page(result, name):
    record = result.pages[f"/app/{name}"]
    assert (record["status"], record["rendered"], record["not_found"]) == (404, True, False)
    assert f"plate-{name}" in revealed(result, f"/app/{name}")


def test_a_hash_route_is_a_page(result):
    assert "checkout" in revealed(result, "/shop#/basket")


def test_a_plain_fragment_is_a_page_only_where_the_script_treats_it_as_one(result):
    assert {url for url in result.pages if url.startswith("/museum#")} == {"/museum#hours", "/museum#prices"}
    assert "about-prices" in revealed(result, "/museum#prices")


def test_an_anchor_that_is_kept_from_the_url_is_a_page_only_if_it_loads_its_view(result):
    routes = {
        url for url in result.pages if url.startswith(("/wiki#", "/tabs#", "/notes#", "/manual#", "/panels#"))
    }
    assert routes == {"/wiki#Tides", "/wiki#Winds", "/panels#Tides", "/panels#Winds"}


def test_what_a_route_shows_is_in_its_own_record_alone(result):
    assert revealed(result, "/app/").keys() == {"plate-"}
    assert revealed(result, "/app/birds").keys() == {"plate-birds"}
    assert "checkout" not in revealed(result, "/shop")
    assert revealed(result, "/previews").keys() == {"preview"}


def test_a_rewritten_query_is_a_route_too(result):
    assert "/files?file=ledger" in result.links("/files")
    assert ("history" in revealed(result, "/files"), "history" in revealed(result, "/files?file=ledger")) == (
        False,
        True,
    )


def test_a_link_to_the_empty_fragment_leaves_no_other_route_behind(result):
    onward = {path: [url for url in result.links(path) if "#" in url] for path in ("/deck#/1", "/deck#/2")}
    assert onward == {"/deck#/1": ["/deck#/2"], "/deck#/2": []}


def test_controls_that_look_the_same_give_each_page_its_own_links(result):
    pages = {number: revealed(result, f"/articles/{number}") for number in ARTICLES}
    for number, links in pages.items():
        assert links.keys() == {"contact", f"citation-{number}"}
        assert links[f"citation-{number}"]["found_by"] == ["gesture"]
        assert [step["text"] for step in links["contact"]["steps"]] == ["Menu"]


def test_adaptive_rendering_skips_only_templates_whose_scripts_add_nothing(serve):
    quiet = {f"/notes/{n}": page(f"<article><p>Note {n}</p></article>", "$('none')") for n in range(16)}
    lively = {
        f"/maps/{n}": page(f'<div class="map" id="m">{n}</div>', "show($('m').innerHTML)") for n in range(8)
    }
    result = crawl_pages(serve(quiet | lively), quiet | lively, settings={"JSLINKS_RENDER": "adaptive"})
    assert revealed(result).keys() == set(map(str, range(8)))
    assert 0 < sum(result.pages[path]["rendered"] for path in quiet) <= len(quiet) / 2


def test_a_form_that_only_adds_blank_fields_is_listed_on_every_page_and_followed_on_few(serve):
    notes = {f"/notes/{n}": page(f"<p>Note {n}</p><form><input name=q></form>") for n in range(16)}
    result = crawl_pages(serve(notes), notes, settings={"JSLINKS_RENDER": "adaptive"})
    skipped = [result.links(path)[f"{path}?q="]["skipped"] for path in notes]
    assert (skipped.count(None), skipped.count("trap")) == (10, 6)
    assert sum(result.pages[path]["rendered"] for path in notes) <= len(notes) / 2


@pytest.mark.parametrize("path", ["/", "/second"])
def test_a_pages_links_are_fetched_while_it_is_still_explored(serve, path):
    """The last button's request is answered only once the first link has been fetched."""
    fetched = threading.Event()
    buttons = '<button onclick="this.title = 1">Note</button>' * 400
    site = serve(
        {
            "/": '<a href="/second">Second</a>',
            path: page(f"""<a href="/next">Next</a>{buttons}<b onclick="fetch('/last')">Last</b>"""),
            "/next": lambda _: fetched.set() or "Next",
            "/last": lambda _: Reply(status=200 if fetched.wait(15) else 404),
        }
    )
    assert crawl(site.url()).links(path)["/last"]["status"] == 200


def test_a_list_grows_to_its_end_though_a_row_opens_its_own_route_again(serve):
    app = page(
        '<main id="view"></main>',
        """const names = ['wren', 'app', 'owl', 'jay'];
        const add = (parent, tag, textContent, onclick) =>
            parent.appendChild(Object.assign(document.createElement(tag), {textContent, onclick}));
        async function draw() {
            await fetch('/view');
            $('view').replaceChildren();
            for (const size of 'ABCDEFGHIJKL') add($('view'), 'b', size, () => {});
            const list = add($('view'), 'ul'), more = add($('view'), 'button', 'Further', () => {
                const name = names[list.children.length];
                add(list, 'li', name, () => { history.pushState({}, '', '/' + name); draw() });
                if (list.children.length === names.length) more.remove();
            });
        }
        onpopstate = draw;
        draw()""",
    )
    result = crawl(serve({"/app": app, "*": "A bird"}).url("/app"), settings={"JSLINKS_RENDER": "auto"})
    seen = {url for url, link in result.links("/app").items() if "gesture" in link["found_by"]}
    assert {"/wren", "/owl", "/jay"} <= seen
    assert result.pages["/app"]["complete"]
