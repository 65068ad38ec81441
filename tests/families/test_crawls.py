"""The families in real crawls."""

import itertools
import shlex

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


def test_the_summary_names_a_cut_family_and_the_option_that_crawls_it(serve):
    def month(hit):
        n = int(hit.query["n"])
        return anchors(f"?n={n + 1}") * (n != 70)

    site = serve({"/": anchors("/cal?n=1"), "/cal": month})
    cut = crawl(site.url())
    assert "/cal?n=70" not in cut.pages
    [(url, link)] = [(url, link) for url, link in cut.links().items() if link["skipped"] == "trap"]
    option = link["reason"].partition(" give ")[2]
    assert f"Cut 1 link of {site.url('/cal?*')}: page after page of it gave nothing new." in cut.stderr
    assert f"One is {site.url(url)}. To crawl them: {option}" in cut.stderr
    whole = crawl(site.url(), *shlex.split(option))
    assert "/cal?n=70" in whole.pages
    assert "trap" not in whole.stderr


def test_a_link_is_a_page_if_its_family_answers_as_one(serve):
    page, photos = Reply(anchors("/talk"), type="text/html"), [f"/{word(n)}/photo.jpg" for n in range(100)]
    names = ["/wiki/Node.js", "/wiki/Vue.js", "/blob/package.json", "/tags/d3.js"]
    site = serve(
        {
            "/": anchors(*names, *photos, "/out/data.csv") + '<img src="/wiki/File:Map.png">',
            **dict.fromkeys([*names, "/tags/d3.js/", "/talk"], page),
            **dict.fromkeys([*photos, "/out/data.csv"], "bytes"),
            "/tags/d3.js": redirect("/tags/d3.js/"),
        }
    )
    result = crawl(site.url(), deny="/out/")
    assert result.pages.keys() == {"/", *names, "/tags/d3.js/", "/talk"}
    assert {result.links("/")[name]["kind"] for name in names} == {"page"}
    assert {result.skipped("/")[photo] for photo in photos} == {"asset"}
    assert len(set(site.targets) & set(photos)) <= 30
    assert {"/wiki/File:Map.png", "/out/data.csv"}.isdisjoint(site.targets)


def test_a_job_keeps_no_credential_that_a_probe_was_shown(serve, tmp_path):
    secret = "k3y-0f-the-crawl-4711"
    site = serve({"/": anchors("/a"), "*": lambda hit: f"<title>404</title>{hit.headers['X-Api-Key']}"})
    result = crawl(site.url(), headers={"X-Api-Key": secret}, settings={"JOBDIR": tmp_path})
    assert result.pages["/a"]["not_found"]
    assert not any(secret.encode() in file.read_bytes() for file in tmp_path.iterdir() if file.is_file())


def test_routes_that_wait_for_a_probe_leave_their_hosts_slot_to_it(serve):
    routes = [f"/app/#/lost-{number}" for number in range(3)]
    app = "<script>document.title = location.hash ? 'Not found' : 'Home'</script>" + anchors(*routes)
    site = serve({"/app/": app})
    result = crawl(site.url("/app/"), settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert [result.pages[route]["not_found"] for route in routes] == [True] * 3


def test_a_feed_that_always_has_a_next_one_ends_after_its_last_entry(serve):
    def feed(hit):
        number = int(hit.query.get("page", 1))
        entry = f'<entry><link href="/news/{word(number)}"/></entry>' * (number in (1, 30, 60))
        return Reply(
            f'<feed><link rel="next" href="?page={number + 1}"/>{entry}</feed>', type="application/atom+xml"
        )

    home = '<link rel="alternate" type="application/atom+xml" href="/feed">'
    site = serve({"/": home, "/feed": feed, "/robots.txt": None, "/sitemap.xml": None, "*": "News"})
    result = crawl(site.url(), settings=GIVE_UP)
    assert f"/news/{word(60)}" in result.pages
    assert result.skipped("/feed?page=96") == {"/feed?page=97": "trap"}
