"""The families in real crawls."""

import itertools

from tests.families.test_cases import babble, numbered
from tests.families.walking import word
from tests.support import Reply, anchors, crawl, redirect

GIVE_UP = {"CLOSESPIDER_ITEMCOUNT": 3000}


def test_a_crawl_ends_an_endless_pager_and_finishes_a_long_one(serve):
    def finite(hit):
        number = int(hit.query["id"])
        return f"Product {number}" + anchors(f"?id={number + 1}") * (number < 40)

    site = serve({"/": anchors("/list", "/shop?id=1"), "/list": numbered, "/print": "Empty", "/shop": finite})
    result = crawl(site.url(), settings=GIVE_UP)
    assert "/shop?id=40" in result.pages
    assert len(site.hits) <= 150
    assert "trap" in [link["skipped"] for record in result.records for link in record["links"]]
    assert "skipped as a trap" in result.stderr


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


def test_a_crawl_ends_a_maze_and_keeps_the_pages_beside_it(serve):
    chapters = [f"/book/{word(n)}" for n in range(120)]
    book = {path: f"<h1>{path}</h1>" + anchors(*chapters[n + 1 : n + 2]) for n, path in enumerate(chapters)}
    site = serve({"/": anchors("/maze/", chapters[0]), **book, "*": lambda hit: babble(hit, "{}/", 3)})
    result = crawl(site.url(), settings=GIVE_UP)
    assert book.keys() <= result.pages.keys()
    assert len(site.hits) < 500
