"""Sites that never end, and large sites that only look like them."""

import calendar
import itertools
import random
import secrets
import uuid
from urllib.parse import urlencode

import pytest

from tests.families.walking import labelled, walk, word
from tests.support import anchors


def month_page(hit, events=()):
    if not hit.path.startswith("/when/"):
        return None
    year, month = (int(part) for part in hit.path.split("/")[2:4])
    if hit.path.count("/") > 3:
        return f"Nothing on {hit.path}"
    index = year * 12 + month - 1
    neighbours = [f"/when/{n // 12}/{n % 12 + 1:02}" for n in (index - 1, index + 1)]
    days = [f"{hit.path}/{day:02}" for day in range(1, 8)]
    listed = anchors(f"/event/{word(index)}") if (year, month) in events else ""
    return f"<h1>{calendar.month_name[month]} {year}</h1>{anchors(*neighbours, *days)}{listed}"


def facets(hit):
    choices = [(key, value) for key in ("colour", "size", "brand", "sort", "view") for value in "pqrstu"]
    shown = [n for n in range(12) if (n + len(hit.target)) % 3]
    variants = [f"/list?{urlencode({**hit.query, key: value * 3})}" for key, value in choices]
    return " ".join(map(word, shown)) + anchors(*variants, *(f"/item/{n}" for n in shown))


def numbered(hit):
    page = int(hit.query.get("page", 1))
    return f"No results on page {page}" + anchors(f"/list?page={page + 1}", f"/print?page={page}")


def making_up(page, more):
    """Each answer also holds a word that no other has."""
    counter = itertools.count()
    return lambda hit: (
        "Made up" if "/made/" in hit.path else (html := page(hit)) and html + more(word(next(counter)))
    )


def with_sessions(template):
    def page(hit):
        names = ("list", "news", "help", "team")
        return "Welcome" + anchors(*(template.format(name, f"1a2{secrets.token_hex(8)}") for name in names))

    return page


@pytest.mark.parametrize(
    ("start", "pages", "most"),
    [
        ("/list/", {"*": anchors("again/")}, 12),
        ("/list/", {"*": anchors("about/", "team/", "news/", "jobs/")}, 25),
        ("/list/a.html", {"*": anchors("b.html", "blog/c.html", "shop/d/index.html", "../e/")}, 25),
        ("/when/2031/05", {"*": month_page}, 220),
        ("/list", {"/list": facets, "*": "An item"}, 50),
        ("/list", {"/list": numbered, "/print": "Nothing to print"}, 90),
        ("/list", {"*": with_sessions("/{}?sid={}")}, 30),
        ("/list", {"*": with_sessions("/{};jsessionid={}")}, 30),
        ("/list", {"*": with_sessions("/s/{1}/{0}")}, 210),
        ("/list", {"*": lambda hit: anchors(f"/list?at={10**12 + secrets.randbelow(10**9)}")}, 45),
        ("/when/2031/05", {"*": making_up(month_page, " {}".format)}, 220),
        ("/when/2031/05", {"*": making_up(month_page, lambda new: anchors(f"/made/{new}"))}, 450),
        ("/list", {"/list": making_up(numbered, " {}".format), "/print": "Nothing"}, 90),
    ],
    ids=[
        "path",
        "relative-menu",
        "relative-files",
        "calendar",
        "facets",
        "pager",
        "query-id",
        "parameter-id",
        "path-id",
        "time",
        "calendar-with-new-words",
        "calendar-with-new-links",
        "pager-with-new-words",
    ],
)
def test_a_trap_ends(start, pages, most):
    result = walk(start, pages)
    visited, trapped = result.visited, result.cut
    assert len(visited) <= most
    assert trapped


def test_a_calendar_is_followed_as_far_as_it_has_events():
    events = [(2032, 6), (2033, 7), (2034, 8), (2035, 9)]
    pages = {"*": lambda hit: month_page(hit, events) if hit.path.startswith("/when") else "An event"}
    visited = walk("/when/2031/05", pages).visited
    assert sum(url.startswith("/event/") for url in visited) == len(events)


def test_long_pagination_is_crawled_whole_beside_its_sort_orders():
    def listing(hit):
        page, order = int(hit.query.get("page", 1)), hit.query.get("sort")
        item = page if order != "down" else 501 - page
        further = [urlencode({**hit.query, "page": page + 1})] * (page < 500)
        orders = [urlencode({**hit.query, "sort": order}) for order in ("up", "down")]
        return f"Item {item}" + anchors(f"/item?id={item + 1000}", *(f"?{q}" for q in (*further, *orders)))

    visited = walk("/list", {"/list": listing, "/item": "The same text"}).visited
    assert {f"/item?id={n + 1000}" for n in range(1, 501)} <= visited
    assert {f"/list?page={n}" for n in range(2, 501)} <= visited


@pytest.mark.parametrize("template", ["/product?id={}", "/product/{}", "/product?shop=4&id={}"])
def test_a_catalogue_that_differs_only_in_its_numbers_is_crawled_whole(template):
    def product(hit):
        number = int(hit.query.get("id") or hit.path.rpartition("/")[2])
        return f"Product {number}" + anchors(
            *(template.format(n) for n in (2 * number, 2 * number + 1) if n <= 3000)
        )

    visited = walk(template.format(1), {"*": product}).visited
    assert visited == {template.format(n) for n in range(1, 3001)}


@pytest.mark.parametrize(
    "address",
    [
        "/{}".format,
        "/p/{:05}.html".format,
        "/?p={}".format,
        lambda n: f"/section{n % 7}/page{n}",
        lambda n: f"/{n // 20}/{n % 20}",
        lambda n: f"/list?shelf={n // 20}&page={n % 20}",
        lambda n: f"/item/{40_000_000 + n * 7919}",
    ],
)
def test_a_finite_site_with_no_words_is_crawled_whole_in_any_order(address):
    dice, numbers = random.Random(0), range(400)
    pages = {address(n): anchors(*map(address, (numbers[n - 1], *dice.sample(numbers, 2)))) for n in numbers}
    for seed in (None, 1, 2):
        assert walk(address(0), {"*": lambda hit: pages.get(hit.target)}, seed).visited == pages.keys()


def test_a_long_diary_is_crawled_whole_beside_a_made_up_word_on_each_page():
    def month(hit):
        year, number = map(int, hit.path.split("/")[2:4])
        entry = " ".join(word(f"{year}{number}{n}") for n in range(20)) if 2000 <= year < 2030 else ""
        return entry + anchors(f"/when/{year + number // 12}/{number % 12 + 1:02}")

    result = walk("/when/2000/01", {"*": making_up(month, " {}".format)})
    visited, trapped = result.visited, result.cut
    assert "/when/2029/12" in visited
    assert trapped


@pytest.mark.parametrize("folders", [[f"/v{n}/" for n in range(5)], ["/", "/de/", "/fr/", "/es/"]])
def test_identical_copies_of_a_manual_are_crawled_whole(folders):
    names = [f"{word(n)}{ending}" for n in range(30) for ending in (".html", "/index.html")]
    pages = dict.fromkeys(folders, "Contents" + anchors(*folders, *names)) | {"*": "A chapter"}
    visited = walk(folders[0], pages).visited
    assert visited == {folder + name for folder in folders for name in ("", *names)}


def test_pages_with_new_words_are_never_a_trap():
    def entry(hit):
        depth = hit.path.count("/")
        return word(depth) + anchors("next/") * (depth < 60)

    assert len(walk("/diary/", {"*": entry}).visited) == 59


def test_sort_orders_end_though_each_row_links_back_to_its_order():
    def listing(hit):
        order = hit.query.get("o", "")
        back = urlencode({"back": urlencode({"o": order})}) if order else ""
        orders = [
            f"?o={'.'.join(dict.fromkeys([column, *filter(None, order.split('.'))]))}" for column in "123456"
        ]
        return "Rows" + anchors(*orders, *(f"/row/{n}?{back}".rstrip("?") for n in range(5)))

    visited = walk("/list", {"/list": listing, "*": "A row"}).visited
    assert {f"/row/{n}" for n in range(5)} <= visited
    assert len(visited) < 400


def babble(hit, template, fan_out):
    dice = random.Random(hit.path)
    words = ["".join(dice.choices("abcdefghiklmnoprstu", k=8)) for _ in range(20)]
    return f"<p>{' '.join(words)}</p>" + anchors(*map(template.format, words[:fan_out]))


@pytest.mark.parametrize("fan_out", [1, 4])
@pytest.mark.parametrize("template", ["{}/", "/a/maze/{}", "/a/maze/{0}/{0}.html", "/{}"])
def test_a_maze_of_ever_new_words_ends(template, fan_out):
    def page(hit):
        return babble(hit, template, fan_out) if template == "/{}" or "/a/maze/" in hit.path else None

    result = walk("/a/maze/", {"*": page})
    visited, trapped = result.visited, result.cut
    assert len(visited) <= 110 * fan_out
    assert trapped


@pytest.mark.parametrize("unknown", ["404", "says so", "front page", "echo", "same page"])
def test_a_large_site_of_words_is_no_maze_whatever_it_answers_for_unknown_names(unknown):
    dice = random.Random(0)
    paths = [f"/wiki/{word(n)}" for n in range(1500)]
    pages = {path: f"<p>{path}</p>" + anchors(*paths[2 * n + 1 : 2 * n + 3]) for n, path in enumerate(paths)}
    answers = {
        "404": lambda hit: None,
        "says so": lambda hit: "<p>Not found</p>" + anchors(*dice.sample(paths[1000:], 3)),
        "front page": lambda hit: "<ul>Popular</ul>" + anchors(*dice.sample(paths[1000:], 3)),
        "echo": lambda hit: "<p>Write it</p>" + anchors(f"{hit.path}/edit", f"{hit.path}-talk"),
        "same page": lambda hit: pages[paths[700]],
    }
    assert walk(paths[0], {**pages, "*": answers[unknown]}).visited == pages.keys()


@pytest.mark.parametrize("has_preview", [False, True])
def test_a_view_that_every_page_links_to_is_not_combined_with_each_of_its_options(has_preview):
    def editor(hit):
        kept = {"post": hit.query["post"]} if "post" in hit.query else {}
        tools = ((f"?{urlencode({**kept, 'tool': word(n)})}", word(n)) for n in range(20))
        preview = labelled([(f"/?draft={uuid.uuid4()}", "Preview")]) if has_preview else ""
        return "Editor" + labelled(tools) + preview

    posts = {f"/{word(n)}": labelled([(f"/editor?post={word(n)}", "Edit")]) for n in range(100, 150)}
    visited = walk("/", {"/": anchors("/editor", *posts), **posts, "/editor": editor}).visited
    assert sum("post=" in url for url in visited) == 50
    assert sum("tool=" in url for url in visited) == 20


def test_the_tabs_of_pages_that_one_script_serves_are_whole():
    def page(hit):
        project, tab = hit.query.get("project"), hit.query.get("tab")
        if not project:
            return labelled((f"?project={word(n)}", word(n)) for n in range(40))
        tabs = ((f"?project={project}&tab={name}", name) for name in ("issues", "files", "team", "wiki"))
        siblings = ((f"?project={word(n)}", word(n)) for n in range(40))
        return f"<p>{tab and tab + project}</p>" + labelled([*tabs, *siblings])

    result = walk(f"/index.php?project={word(0)}", {"/index.php": page})
    assert len(result.visited) == 40 * 5


def test_a_theme_that_pages_hand_on_does_not_copy_the_site():
    def slide(hit):
        theme = f"?theme={hit.query['theme']}" if hit.query else ""
        themes = [f"{hit.path}?theme={name}" for name in ("dark", "light")] * (hit.path == "/wa")
        return hit.path + anchors(*(f"/{word(n)}{theme}" for n in range(40)), *themes)

    result = walk("/wa", {"*": slide})
    assert len(result.visited) == 40 + 2
    assert "-a whole='^https://site\\.test/.*theme='" in result.cut["/wb?theme=dark"]


def test_a_calendar_ends_though_no_far_date_can_be_made_of_its_urls():
    def address(n):
        return f"/on/{n % 12 + 1:02}{n // 12}"

    months = {
        address(n): f"<h1>{calendar.month_name[n % 12 + 1]} {n // 12}</h1>"
        + anchors(*map(address, (n - 1, n + 1)))
        for n in range(1900 * 12, 2200 * 12)
    }
    assert walk("/on/012024", months).requests < 600


def test_filters_that_add_clauses_to_one_search_are_followed_once():
    minutes, ids = (
        itertools.count(),
        [str(uuid.UUID(int=random.Random(n).getrandbits(128))) for n in range(6)],
    )

    def runs(hit):
        clauses = [clause for clause in hit.query.get("query", "").split(" AND ") if clause]

        def adding(clause):
            kept = [each for each in clauses if each[:4] != clause[:4]]
            return "/runs?" + urlencode({"query": " AND ".join([*kept, clause])})

        now = next(minutes)
        menu = [(adding(f'Status="{name}"'), name) for name in ("Running", "Failed", "Done")]
        menu.append((adding(f'Start >= "2031-01-04T{now // 60 % 24:02}:{now % 60:02}:00Z"'), "Last hour"))
        rows = [run for run in ids if "RunId" not in hit.target or run in hit.target]
        cells = [(adding(f'{name}="{run}"'), "") for run in rows for name in ("RunId", "Parent")]
        return labelled([*menu, *cells, *((f"/runs/{run}", "Open") for run in rows)])

    result = walk("/runs", {"/runs": runs, "*": "A run"})
    assert {f"/runs/{run}" for run in ids} <= result.visited
    assert result.requests <= 45


def test_a_filter_that_rows_hand_on_loses_none_of_them():
    def listing(hit):
        shelf = hit.query.get("shelf")
        rows = [f"/book/{shelf}{word(n)}?shelf={shelf}" for n in range(20)] if shelf else []
        return anchors("?shelf=art", "?shelf=law", *rows)

    visited = walk("/list", {"/list": listing, "*": lambda hit: hit.path}).visited
    assert sum(url.startswith("/book/") for url in visited) == 40


def test_a_theme_is_cut_though_its_copy_of_a_chain_is_ahead():
    def slide(hit):
        number, theme = int(hit.path[1:]), "?theme=dark" * bool(hit.query)
        start = ["/20?theme=dark", "/20", *(f"/{word(n)}" for n in range(30))] * (number == 0)
        return anchors(*start, *[f"/{number + 1}{theme}"] * (number < 40))

    visited = walk("/0", {f"/{n}": slide for n in range(41)}).visited
    assert [url for url in visited if "theme" in url] == ["/20?theme=dark"]
    assert "/40" in visited


@pytest.mark.parametrize("start", ["/users", "/users?since=2024-05-01"])
def test_a_table_that_sorts_by_several_columns_is_sorted_by_each_once(start):
    def table(hit):
        order, number = hit.query.get("o", "1").split("."), int(hit.query.get("p", 1))
        orders = []
        for column in "12345":
            rest = [each for each in order if each.lstrip("-") != column]
            flipped = f"-{column}" if column in order else column
            orders += [
                [flipped, *rest],
                rest,
                [flipped if each.lstrip("-") == column else each for each in order],
            ]
        rows = sorted(range(20), key=lambda n: random.Random(f"{order}{n}").random())[number * 10 - 10 :][:10]
        kept = {key: value for key, value in hit.query.items() if key == "since"}
        views = [*({**kept, "o": ".".join(each)} for each in orders), {**hit.query, "p": 3 - number}]
        return anchors(*(f"?{urlencode(view)}" for view in views), *(f"/user/{n}" for n in rows))

    result = walk(start, {"/users": table, "*": "A user"})
    assert {f"/user/{n}" for n in range(20)} <= result.visited
    assert result.requests <= 90


def test_a_return_address_is_cut_though_one_of_its_links_gives_no_page():
    def table(hit):
        back = urlencode({"back": urlencode(hit.query)}) if hit.query else ""
        rows = (f"/users/{name}?{back}".rstrip("?") for name in [*range(8), "new"])
        return anchors(*(f"?group={word(n)}" for n in range(12)), *rows)

    result = walk("/users", {"/users": table, "/users/new": None, "*": "A user"})
    assert not [url for url in result.visited if "back=" in url]


def test_real_folders_that_repeat_are_no_loop():
    pages = {"/tree" + "/lib" * depth + "/": anchors("lib/") * (depth < 30) for depth in range(31)}
    assert walk("/tree/", pages).visited == pages.keys()


@pytest.mark.parametrize("seed", [1, 2])
def test_a_loop_of_relative_links_is_cut_at_the_same_links_in_any_order(seed):
    pages = {"*": anchors("about/", "team/", "news/", "jobs/")}
    assert walk("/list/", pages, seed).visited == walk("/list/", pages).visited


def test_a_series_that_grows_with_each_visit_ends():
    log = []

    def logged(hit):
        if int(hit.query["id"]) > len(log):
            return None
        log.append(hit)
        return f'Your query <a href="?id={len(log)}">Link to this</a>'

    assert walk("/run?id=0", {"/run": logged}).requests < 60
