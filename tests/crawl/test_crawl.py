"""What a crawl follows, and what its records say."""

import gzip
import itertools
import time

import pytest

from jslinks.model.record import Link, Record
from tests.support import Reply, anchors, crawl, redirect

STATIC = {"JSLINKS_RENDER": "never"}


def sitemap(tag, *urls):
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    root = "urlset" if tag == "url" else "sitemapindex"
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


def test_every_queued_url_ends_in_one_record(serve):
    other = serve({"*": "Elsewhere"}, "127.0.0.2")
    site = serve(
        {
            "/robots.txt": redirect("/rules.txt"),
            "/rules.txt": "User-agent: *\nDisallow: /closed*",
            "/": "<title>Home</title>"
            + anchors("/a?wsdl", "/old", "/gone", "/closed", "/logout", "/a.png", other.url(), "/#top"),
            "/a?wsdl": anchors("/", "/old"),
            "/old": redirect("/new", 301),
            "/new": "New",
        }
    )
    result = crawl(site.url())
    home = result.pages["/"]
    assert [*home, "content"] == list(Record.__annotations__)
    assert list(home["links"][0]) == list(Link.__annotations__)
    assert (home["title"], home["status"], home["rendered"], home["complete"]) == ("Home", 200, False, True)
    assert result.skipped("/") == {
        **dict.fromkeys(["/a?wsdl", "/old", "/gone", "/closed", "/"]),
        "/logout": "unsafe",
        "/a.png": "asset",
        other.url(): "scope",
    }
    assert sorted((result.short(r["url"]), r["status"], r["depth"]) for r in result.records) == [
        ("/", 200, 0),
        ("/a?wsdl", 200, 1),
        ("/closed", None, 1),
        ("/gone", 404, 1),
        ("/new", 200, 1),
        ("/old", 301, 1),
    ]
    assert result.pages["/closed"]["error"] == "refused: robots.txt forbids it"
    assert result.pages["/gone"]["not_found"]
    assert {"/closed", "/logout"}.isdisjoint(site.targets)
    assert not other.hits
    assert all("jslinks/" in hit.headers["User-Agent"] for hit in site.hits)


def test_a_start_url_takes_the_scope_along_its_redirect(serve):
    moved = serve({"/home": anchors("/a"), "/a": anchors("/b"), "/b": "B"}, "127.0.0.2")
    site = serve({"/": redirect(moved.url("/home"))})
    result = crawl(site.url(), depth=1, headers={"X-Key": "secret-1", "Cookie": "id=secret-2"})
    assert result.pages.keys() == {"/", moved.url("/home"), moved.url("/a")}
    assert result.skipped(moved.url("/a")) == {moved.url("/b"): "depth"}
    assert not any("secret" in str(hit.headers) for hit in moved.hits)


@pytest.mark.parametrize(
    "stub", ['<meta http-equiv=refresh content="3; url={}">', '<script>location.replace("{}")</script>']
)
def test_a_start_page_that_only_moves_on_takes_the_scope_along(serve, stub):
    moved = serve({"/home": anchors("/a"), "/a": "A"}, "127.0.0.2")
    site = serve({"/": stub.format(moved.url("/home"))})
    result = crawl(site.url(), headers={"X-Key": "secret"})
    assert result.pages.keys() == {"/", moved.url("/home"), moved.url("/a")}
    assert not any("secret" in str(hit.headers) for hit in moved.hits)


def test_a_start_page_with_pages_of_its_own_keeps_the_scope(serve):
    other = serve({"*": "An advertisement"}, "127.0.0.2")
    site = serve(
        {"/": f'<meta http-equiv=refresh content="0; url={other.url()}">' + anchors("/a"), "/a": "A"}
    )
    assert crawl(site.url()).pages.keys() == {"/", "/a"}
    assert not other.hits


def test_a_url_that_is_first_only_checked_is_crawled_when_it_is_a_page(serve):
    site = serve({"/": "<img src=/b>" + anchors("/a"), "/a": anchors("/b"), "/b": anchors("/c"), "/c": "C"})
    assert sorted(record["url"] for record in crawl(site.url(), check="internal").records) == [
        site.url(path) for path in ("/", "/a", "/b", "/c")
    ]


def test_the_summary_and_the_outputs_agree_on_dead_guesses(serve, tmp_path):
    code = 'function f() { location = "/gone"; location = "/real"; location = "/old"; import("/lost.js") }'
    site = serve(
        {
            "/": "<script src=/app.js></script>" + anchors("/broken"),
            "/app.js": code,
            "/real": "Real",
            "/old": redirect("/old/"),
        }
    )
    result = crawl(site.url(), "-O", tmp_path / "urls.txt", settings=STATIC)
    listed = {result.short(url) for url in (tmp_path / "urls.txt").read_text().split()}
    assert listed == {"/", "/app.js", "/broken", "/real"}
    assert "Found 3 distinct links; 1 hidden" in result.stderr
    assert "1 broken" in result.stderr


def test_a_site_that_sets_a_cookie_and_sends_the_visitor_back(serve):
    def home(hit):
        return anchors("/inside") if hit.headers["Cookie"] else redirect("/stamp")

    site = serve({"/": home, "/stamp": redirect("/", **{"Set-Cookie": "seen=1"}), "/inside": "In"})
    assert crawl(site.url()).pages["/inside"]["status"] == 200


def test_scripts_styles_and_sitemaps_are_read_once(serve):
    cdn = serve({"/app.js": 'const f = () => import("./part.js")', "/part.js": 'open("/help")'}, "127.0.0.2")
    head = f'<script src="{cdn.url("/app.js")}"></script><link rel=stylesheet href="/s.css">'
    site = serve({"/": head + anchors("/a"), "/a": head, "/s.css": "a{background:url(/b.png)}", "/help": "?"})
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url('/maps.xml')}",
        "/maps.xml": sitemap("sitemap", site.url("/map.xml.gz")),
        "/map.xml.gz": Reply(gzip.compress(sitemap("url", site.url("/orphan")).encode())),
        "/orphan": "Alone",
    }
    result = crawl(site.url(), settings=STATIC)
    assert result.links()["/orphan"]["found_by"] == ["sitemap"]
    assert result.links(cdn.url("/part.js"))["/help"]["guessed"]
    assert result.links("/s.css").keys() == {"/b.png"}
    assert [result.pages[path]["status"] for path in ("/orphan", "/help")] == [200, 200]
    for server in (site, cdn):
        assert len(server.targets) == len(set(server.targets))


def test_a_sitemap_that_nothing_names_is_found(serve):
    site = serve({"/": "Home", "/orphan": "Alone"})
    site.pages["/sitemap.xml"] = sitemap("url", site.url("/orphan"))
    assert crawl(site.url()).pages.keys() == {"/", "/sitemap.xml", "/orphan"}
    assert site.targets.count("/sitemap.xml") == 1


def test_a_site_that_answers_anything_confirms_no_guess(serve):
    site = serve(
        {
            "/": '<script>function f() { open("/team"); open("/nowhere") }</script>' + anchors("/dead"),
            "/team": "Our team",
            "/dead": "<title>Page not found</title>",
            "*": lambda hit: f"<title>Page not found</title>Nothing at {hit.path}" + anchors("x/y"),
        }
    )
    pages = crawl(site.url(), settings=STATIC).pages
    assert {url for url, page in pages.items() if not page["not_found"]} == {"/", "/team"}
    assert {"/nowhere", "/dead"} <= pages.keys()
    assert len(pages) < 10


def test_hash_routes_share_one_download(serve):
    site = serve({"/": anchors("#/a", "#/b", "#!c")})
    assert crawl(site.url()).pages.keys() == {"/", "/#/a", "/#/b", "/#!c"}
    assert site.targets.count("/") == 1


def test_check_fetches_statuses_and_crawls_nothing_more(serve):
    other = serve({"/up": anchors("/deeper"), "/moved": redirect("/down")}, "127.0.0.2")
    links = anchors(other.url("/up"), other.url("/moved"), other.url("/logout"))
    site = serve({"/": f'<img src="/a.png"><img src="/b.png">{links}', "/a.png": "x"})
    internal = {"/": 200, "/a.png": 200, "/b.png": 404}
    external = {other.url("/up"): 200, other.url("/moved"): 302, other.url("/down"): 404}
    for check, statuses in (("internal", internal), ("all", internal | external)):
        result = crawl(site.url(), check=check, depth=0)
        assert {url: page["status"] for url, page in result.pages.items()} == statuses
    assert sorted(other.targets) == ["/down", "/moved", "/robots.txt", "/up"]


def test_large_and_endless_bodies_cost_little(serve):
    def trickle():
        yield anchors("/early").encode()
        while True:
            time.sleep(0.5)
            yield b" "

    flood = itertools.repeat(b"\0\1" * 32768)
    site = serve(
        {
            "/": anchors("/film", "/untyped", "/huge", "/bomb", "/trickle", "/flood"),
            "/film": Reply(flood, type="video/mp4", headers={"Content-Encoding": "br"}),
            "/untyped": Reply(flood, type=""),
            "/huge": "x" * 2_000_000,
            "/bomb": Reply(gzip.compress(b" " * 20_000_000), headers={"Content-Encoding": "gzip"}),
            "/flood": Reply(itertools.repeat(b" " * 65536)),
            "/trickle": Reply(trickle()),
        }
    )
    result = crawl(site.url(), settings={"DOWNLOAD_MAXSIZE": 1_000_000, "DOWNLOAD_TIMEOUT": 6})
    outcomes = {url: (page["status"], page["limits"]) for url, page in result.pages.items()}
    assert outcomes == {
        **dict.fromkeys(["/", "/film", "/untyped"], (200, [])),
        **dict.fromkeys(["/huge", "/bomb", "/flood"], (None, ["size"])),
        "/trickle": (200, ["cut_off"]),
        "/early": (404, []),
    }
    assert len(site.targets) == len(set(site.targets))


def test_a_subclass_adds_arguments_and_fields(serve):
    site = serve({"/": "<h1>Hello</h1>" + anchors("/a"), "/a": "<h1>Again</h1>"})
    settings = {"SPIDER_MODULES": "tests.crawl.spiders"}
    result = crawl(site.url(), spider="headings", settings=settings, selector="h1::text")
    assert {url: page["heading"] for url, page in result.pages.items()} == {"/": "Hello", "/a": "Again"}


def test_a_subclass_can_read_the_rendered_page(serve):
    site = serve({"/": "<title>Served</title><script>document.title = 'Rendered'</script>"})
    page = crawl(site.url(), spider="headings", settings={"SPIDER_MODULES": "tests.crawl.spiders"}).pages["/"]
    assert (page["heading"], page["rendered_heading"]) == ("Served", "Rendered")


@pytest.mark.parametrize("absent", [Reply(status=404), "<!doctype html><title>App</title>"])
def test_a_source_map_is_a_link_only_if_it_is_published(serve, absent):
    site = serve(
        {
            "/": "<script src=/a.js></script><script src=/b.js></script>",
            "/a.js": "run()\n//# sourceMappingURL=a.js.map",
            "/b.js": "run()\n//# sourceMappingURL=b.js.map",
            "/a.js.map": Reply('{"version": 3}', headers={"Content-Type": "application/json"}),
            "/b.js.map": absent,
        }
    )
    result = crawl(site.url(), settings=STATIC)
    assert result.links().keys() == {"/a.js", "/b.js", "/a.js.map"}
    assert site.targets.count("/a.js.map") == 1


def test_a_route_table_follows_the_kind_of_route_that_its_page_shows(serve):
    table = 'const routes = [{path: "/login", component: A}, {path: "/team", component: B}]'
    site = serve({"/": '<a href="#/team">Team</a><script src=/routes.js></script>', "/routes.js": table})
    assert crawl(site.url(), settings=STATIC).links("/routes.js").keys() == {"/#/login", "/#/team"}
