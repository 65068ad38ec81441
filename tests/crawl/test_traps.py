"""Sites that never end, and large sites that only look like them."""

import calendar
import itertools
import secrets
from urllib.parse import urlencode

import pytest

from tests.support import Reply, crawl, redirect

GIVE_UP = {"CLOSESPIDER_ITEMCOUNT": 3000}


def anchors(*urls):
    return " ".join(f'<a href="{url}">link</a>' for url in urls)


def word(number):
    return "w" + "".join(chr(97 + int(digit)) for digit in str(number))


def month_page(hit, events=()):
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


def with_sessions(template):
    def page(hit):
        names = ("list", "news", "help", "team")
        return "Welcome" + anchors(*(template.format(name, f"1a2{secrets.token_hex(8)}") for name in names))

    return page


@pytest.mark.parametrize(
    ("start", "pages", "most"),
    [
        ("/list/", {"*": anchors("again/")}, 30),
        ("/list/", {"*": anchors("about/", "team/", "news/", "jobs/")}, 150),
        ("/when/2031/05", {"/sitemap.xml": None, "/robots.txt": None, "*": month_page}, 120),
        ("/list", {"/list": facets, "*": "An item"}, 1200),
        ("/list", {"/list": numbered, "/print": "Nothing to print"}, 120),
        ("/list", {"*": with_sessions("/{}?sid={}")}, 120),
        ("/list", {"*": with_sessions("/{};jsessionid={}")}, 120),
        ("/list", {"*": with_sessions("/s/{1}/{0}")}, 120),
    ],
    ids=["path", "relative-menu", "calendar", "facets", "pager", "query-id", "parameter-id", "path-id"],
)
def test_a_trap_ends_with_its_reason(serve, start, pages, most):
    site = serve(pages)
    result = crawl(site.url(start), settings=GIVE_UP)
    assert len(site.hits) <= most
    assert "trap" in [link["skipped"] for record in result.records for link in record["links"]]
    assert "skipped as a trap" in result.stderr


def test_a_calendar_is_followed_as_far_as_it_has_events(serve):
    events = [(2032, 6), (2033, 7), (2034, 8), (2035, 9)]
    site = serve({"*": lambda hit: month_page(hit, events) if hit.path.startswith("/when") else "An event"})
    result = crawl(site.url("/when/2031/05"), settings=GIVE_UP)
    assert sum(url.startswith("/event/") for url in result.pages) == len(events)


def test_long_pagination_is_crawled_whole_beside_its_sort_orders(serve):
    def listing(hit):
        page, order = int(hit.query.get("page", 1)), hit.query.get("sort")
        item = page if order != "down" else 201 - page
        further = [urlencode({**hit.query, "page": page + 1})] * (page < 200)
        orders = [urlencode({**hit.query, "sort": order}) for order in ("up", "down")]
        return f"Item {item}" + anchors(f"/item?id={item + 1000}", *(f"?{q}" for q in (*further, *orders)))

    site = serve({"/list": listing, "/item": "The same text"})
    pages = crawl(site.url("/list"), settings=GIVE_UP).pages
    assert {f"/item?id={n + 1000}" for n in range(1, 201)} <= pages.keys()
    assert {f"/list?page={n}" for n in range(2, 201)} <= pages.keys()


@pytest.mark.parametrize("template", ["/product?id={}", "/product/{}", "/product?shop=4&id={}"])
def test_a_catalogue_that_differs_only_in_its_numbers_is_crawled_whole(serve, template):
    def product(hit):
        if not hit.path.startswith("/product"):
            return None
        number = int(hit.query.get("id") or hit.path.rpartition("/")[2])
        return f"Product {number}" + anchors(
            *(template.format(n) for n in (2 * number, 2 * number + 1) if n <= 300)
        )

    result = crawl(serve({"*": product}).url(template.format(1)))
    assert result.pages.keys() == {template.format(n) for n in range(1, 301)}


def test_pages_with_new_words_are_never_a_trap(serve):
    def entry(hit):
        depth = hit.path.count("/")
        return word(depth) + anchors("next/") * (depth < 60)

    assert len(crawl(serve({"*": entry}).url("/diary/")).pages) == 59


def test_error_pages_do_not_lead_to_error_pages_without_end(serve):
    site = serve({"/": anchors("/gone/"), "/help": "Help", "*": Reply(anchors("a/", "b/", "/help"), 404)})
    result = crawl(site.url(), settings=GIVE_UP)
    assert result.pages.keys() == {"/", "/gone/", "/gone/a/", "/gone/b/", "/help"}
    assert result.skipped("/gone/a/") == {"/gone/a/a/": "trap", "/gone/a/b/": "trap", "/help": None}


def test_redirect_loops_and_endless_chains_end(serve):
    counter = itertools.count()
    site = serve(
        {
            "/": anchors("/one", "/chain"),
            "/one": redirect("/two"),
            "/two": redirect("/one"),
            "/chain": lambda hit: redirect(f"/chain?n={next(counter)}"),
        }
    )
    result = crawl(site.url(), settings=GIVE_UP)
    assert result.skipped("/two") == {"/one": "loop"}
    assert result.skipped("/chain?n=19") == {"/chain?n=20": "loop"}
