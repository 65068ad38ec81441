"""The table of pages, and `export --map`."""

import csv
import json

from tests.outputs.sample import SITE, jslinks, link, record, write_feed
from tests.support import anchors, redirect

HOME = (
    '<title>=Home</title><meta name="description" content="Tools"><link rel="canonical" href="/"><h1>Hi</h1>'
)
COLUMNS = "url status result title description h1 canonical noindex click_depth inlinks orphan redirects"


def test_a_row_for_each_page_with_its_place_in_the_site(serve, tmp_path):
    other = serve({"/": "<h1>Partner</h1>"}, address="127.0.0.2")
    site = serve(
        {
            "/": HOME + anchors("/a", "/old", "/gone", other.url(), "/") + '<img src="/logo.png">',
            "/a": anchors("/b", "/b#again", "/"),
            "/b": '<meta name="robots" content="noindex">' + anchors("/c"),
            "/c": "Deep",
            "/old": redirect("/older", 301),
            "/older": redirect("/new"),
            "/new": anchors("/a"),
            "/alone": anchors("/island"),
            "/island": "Cut off",
            "/logo.png": b"\x89PNG",
        }
    )
    listed = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in ("/c", "/alone"))
    site.pages["/sitemap.xml"] = (
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    )
    jslinks(site.url(), "-a", "check=all", "-O", "pages.csv:pages", cwd=tmp_path)

    text = (tmp_path / "pages.csv").read_text("utf-8-sig").replace(site.origin, "")
    rows = {row["url"]: row for row in csv.DictReader(text.splitlines())}
    assert list(rows["/"]) == [*COLUMNS.split(), "bytes", "seconds", "complete"]
    shown = ("status", "result", "noindex", "click_depth", "inlinks", "orphan", "redirects")
    assert {url: ",".join(row[column] for column in shown) for url, row in rows.items()} == {
        "/": "200,ok,false,0,1,false,0",
        "/a": "200,ok,false,1,2,false,0",
        "/b": "200,ok,true,2,1,false,0",
        "/c": "200,ok,false,3,1,false,0",
        "/old": "301,redirect,false,1,1,false,2",
        "/older": "302,redirect,false,1,1,false,1",
        "/new": "200,ok,false,1,1,false,0",
        "/gone": "404,broken,false,1,1,false,0",
        "/alone": "200,ok,false,,0,true,0",
        "/island": "200,ok,false,,1,true,0",
    }
    assert [rows["/"][column] for column in COLUMNS.split()[3:7]] == ["'=Home", "Tools", "Hi", "/"]
    assert (rows["/c"]["bytes"], rows["/c"]["complete"], float(rows["/c"]["seconds"]) >= 0) == (
        "4",
        "true",
        True,
    )


def test_a_local_build_is_exported_with_the_published_origin(tmp_path):
    live = "https://www.shop.test"
    published = link(f"{live}/a", skipped="scope", fragments=["y"])
    feed = [
        record("/", published, link("/a", fragments=["x"]), link(f"{live}/blog", skipped="scope")),
        record("/a", canonical=f"{live}/a", title="Built"),
        record("/a?sort=1", canonical=f"{live}/a"),
        record(f"{live}/a", status=404),
        record(f"{live}/blog"),
    ]
    write_feed(tmp_path / "local.json", feed)
    jslinks("export", "local.json", "--map", f"{SITE}={live}", "-Ositemap.xml", "-Olive.json", cwd=tmp_path)

    text = (tmp_path / "live.json").read_text()
    assert SITE not in text
    pages = {page["url"].removeprefix(live): page for page in json.loads(text)}
    assert (list(pages), pages["/a"]["title"]) == (["/", "/a", "/a?sort=1", "/blog"], "Built")
    links = [(each["internal"], each["skipped"], each["fragments"]) for each in pages["/"]["links"]]
    assert links == [(True, None, ["x", "y"]), (True, "scope", [])]
    entries = [line for line in (tmp_path / "sitemap.xml").read_text().splitlines() if "<loc>" in line]
    assert entries == [f"<url><loc>{live}{path}</loc></url>" for path in ("/", "/a")]


def test_an_empty_sitemap_says_why(tmp_path):
    write_feed(tmp_path / "a.json", [record("/", noindex=True), record("/a", noindex=True)])
    said = jslinks("export", "a.json", "-O", "sitemap.xml", cwd=tmp_path).stderr
    assert "The sitemap is empty: 2 pages are marked noindex" in said


def test_search_results_are_no_orphans_and_do_not_link_one(tmp_path):
    search = link("/?s=", "gesture", steps=[{"do": "submit", "on": "form", "text": "Search"}])
    feed = [
        record("/", search, link("/a")),
        record("/a"),
        record("/sitemap.xml", link("/alone", "sitemap"), content_type="application/xml"),
        record("/?s=", link("/alone"), link("/?s=&page=2")),
        record("/?s=&page=2"),
        record("/alone"),
    ]
    table = jslinks("export", write_feed(tmp_path / "a.json", feed), "-O", "-:pages").stdout.splitlines()
    assert [row["url"] for row in csv.DictReader(table) if row["orphan"] == "true"] == [f"{SITE}/alone"]
