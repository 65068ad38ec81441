import csv

import pytest
from playwright.sync_api import expect, sync_playwright

from jslinks.browser.locate import find_chromium
from jslinks.exporters.report import ReportExporter, data
from jslinks.policy.families.cuts import reason_for
from tests.outputs.sample import MARKUP, SITE, jslinks, link, record, redirect, shop, write_feed

expect.set_options(timeout=60_000)


def export(folder, pages):
    jslinks("export", write_feed(folder / "feed.jsonl", pages), "-O", folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture(scope="module")
def shop_report(tmp_path_factory):
    return export(tmp_path_factory.mktemp("report"), shop())


@pytest.fixture(scope="module")
def blog_report(tmp_path_factory):
    stories = [f"/story/{n}" for n in range(1, 13)]
    folders = [f"/f{n}/x" for n in range(11)]
    pager = [{"do": "click", "on": "#more", "text": "More", "times": 25}]
    token = "its URL carries a forgery token (_wpnonce)"
    pages = [
        record(
            "/",
            *map(link, stories + folders),
            link("/guide", fragments=["setup", "gone"]),
            link("/old"),
            *(
                link(f"/cal/{n}", skipped="trap", reason=reason_for(f"{SITE}/cal/", "all empty"))
                for n in (1, 2)
            ),
            link("/last", "gesture", steps=pager),
            link("/spam?_wpnonce=1", skipped="unsafe", reason=token),
            link("/api/prices", "script", kind="api", skipped="api", status=500),
            *(
                link("/graphql", "script", kind="api", method="POST", operation=n, skipped="api")
                for n in "AB"
            ),
            malformed=["http://"],
        ),
        *(record(url, link(f"/?p={n}", rel=["shortlink"]), title="A story") for n, url in enumerate(stories)),
        *(redirect(f"/?p={n}", url) for n, url in enumerate(stories)),
        *(record(url, title="A story", noindex=True) for url in folders),
        record("/guide", link("/lost", text="=1+1;@x"), anchors=["setup"]),
        record(
            "/last",
            link("/lost"),
            complete=False,
            limits=["script_hung"],
            limit_urls={"script_hung": [f"{SITE}/chart.js"]},
        ),
        record("/lost", status=404),
        redirect("/old", "/guide"),
        record("/sitemap.xml", link("/alone", "sitemap"), content_type="application/xml"),
        record("/alone"),
        record("/robots.txt", link("/private", "source"), content_type="text/plain"),
        record("/private"),
    ]
    return export(tmp_path_factory.mktemp("report"), pages)


@pytest.fixture
def show(browser):
    """Opens a report offline. It must request nothing, and log no error."""
    page = browser.new_page(offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def open_report(path, view=""):
        page.goto(f"{path.as_uri()}#{view}")
        expect(page.locator("main")).to_be_visible()
        return page

    yield open_report
    page.close()
    assert (len({url.partition("#")[0] for url in requests}), errors) == (1, [])


def urls(page):
    return page.locator(".headline .url")


def test_opens_on_hidden_links_and_their_steps(show, shop_report):
    page = show(shop_report)
    expect(page.locator("h1")).to_have_text("shop.test")
    expect(urls(page)).to_have_text(["/saws", "/route", "/#/tab", "/good-guess", "/gone"])
    expect(page.locator("#findings b")).to_have_text(["5", "5", "5", "0", "3", "1", "0", "2", "2", "0"])
    expect(page.locator("#notice")).to_be_hidden()
    saws = page.locator("#rows > li").first
    expect(saws.locator(".step")).to_have_text(["hover Products", "click Saws"])
    saws.locator("summary").click()
    expect(saws.locator("ol li")).to_have_text(["Open /", "hover Products", "click Saws"])


@pytest.mark.parametrize(
    ("tile", "listed", "first_says"),
    [
        (
            "Script-only",
            ["/saws", "/route", "/#/tab", "/good-guess", "/saws/a|b?x=1&y='2'"],
            "hover Products",
        ),
        ("Broken", ["/gone", "/loop", "/moved-away", "https://down.test/", "/nowhere"], "and 1 other page"),
        ("Redirects", ["/loop", "/old", "/moved-away"], "endless redirects"),
        ("Not fully explored", ["/members", "/saws"], "robots.txt forbids it"),
        ("held back", ["/logout", "/gone"], "Held: requesting it may change something"),
    ],
)
def test_each_finding_lists_its_urls(show, shop_report, tile, listed, first_says):
    page = show(shop_report)
    page.locator("#findings").get_by_text(tile).click()
    expect(urls(page)).to_have_text(listed)
    expect(page.locator("#rows > li").first).to_contain_text(first_says)


def test_a_broken_link_names_the_pages_that_hold_it(show, shop_report):
    page = show(shop_report, "broken")
    page.locator("summary").first.click()
    expect(page.locator("dd li")).to_have_text(["/ “=HYPERLINK(1)” · markup", "/about “Old offer” · markup"])


def test_search_and_filters(show, shop_report):
    page = show(shop_report, "links")
    page.get_by_label("Search").fill("ÜBER 日本")
    expect(urls(page)).to_have_text(["/about"])
    page.get_by_label("Kind").select_option("api")
    expect(page.get_by_role("status")).to_have_text("Nothing here matches the filters.")
    page.get_by_text("Clear filters").click()
    page.get_by_label("Evidence").select_option("gesture")
    expect(urls(page)).to_have_text(["/saws", "/gone"])
    page.get_by_text("Clear filters").click()
    page.get_by_label("Site", exact=True).select_option("external")
    expect(urls(page)).to_have_text(
        ["https://other.test/", "https://down.test/", "javascript:document.title=1"]
    )


def test_site_text_stays_text_and_no_link_acts(show, shop_report):
    page = show(shop_report, "links")
    for summary in page.locator("summary").all():
        summary.click()
    expect(page.locator("dl")).to_have_count(page.locator("summary").count())
    assert MARKUP in page.locator("dd").all_text_contents()
    assert (page.title(), page.locator("img").count()) == ("shop.test · jslinks report", 0)
    targets = page.locator("dl a").evaluate_all("links => links.map(link => link.href)")
    assert f"{SITE}/about" in targets
    assert not [url for url in targets if "logout" in url or not url.startswith("https://")]


def test_the_structure_leads_to_pages(show, shop_report):
    page = show(shop_report)
    expect(page.locator("#legend li")).to_have_text(["Plain links 4", "Script-only 5", "Broken 2"])
    page.locator("canvas").hover()
    expect(page.locator("#tip")).to_have_text("/")
    page.locator("canvas").click()
    expect(page.locator("#heading")).to_have_text("All pages")
    expect(urls(page)).to_have_text(["/"])


def test_fits_a_phone(show, tmp_path):
    page = show(export(tmp_path, [record("/", link("/" + "x" * 900, "script", text="y" * 900))]))
    page.set_viewport_size({"width": 340, "height": 700})
    page.locator("summary").click()
    expect(page.locator("dl")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_an_empty_crawl(show, tmp_path):
    expect(show(export(tmp_path, [])).locator("h1")).to_have_text("An empty crawl")


def test_100000_links_are_searched_and_never_all_drawn(show, tmp_path):
    pages = [
        record(f"/{n % 2}/{n}", *(link(f"/file-{n}-{m}", "script") for m in range(100))) for n in range(1000)
    ]
    page = show(export(tmp_path, pages))
    expect(page.get_by_role("status")).to_have_text("25 of 100,000")
    page.get_by_text("Show more", exact=True).click()
    expect(urls(page)).to_have_count(125)
    page.get_by_label("Search").fill("file-999-99")
    expect(urls(page)).to_have_text(["/file-999-99"])
    page.locator("#sections").get_by_text("/1/").click()
    expect(page.get_by_role("status")).to_have_text("25 of 500")


def test_says_so_when_a_crawl_is_too_large(show, tmp_path, monkeypatch):
    monkeypatch.setattr(data, "MOST_LINKS", 5)
    with (tmp_path / "report.html").open("wb") as file:
        exporter = ReportExporter(file)
        for item in shop():
            exporter.export_item(item)
        exporter.finish_exporting()
    expect(show(tmp_path / "report.html").get_by_role("alert")).to_contain_text("the 18 records furthest")


def test_says_so_when_a_crawl_stopped_early(show, tmp_path):
    page = show(export(tmp_path, [record("/", link("/a"), link("/b", skipped="depth"))]))
    expect(page.get_by_role("alert")).to_contain_text("no record of 1 queued URL")


def test_says_why_a_crawl_stopped_and_what_the_depth_cut(show, tmp_path):
    stop = record("/a", status=None, limits=["stopped"], error="refused: the crawl stopped early (Ctrl-C)")
    page = show(export(tmp_path, [record("/", link("/a"), link("/b", skipped="depth")), stop]))
    expect(page.get_by_role("alert")).to_contain_text("The crawl stopped early (Ctrl-C).")
    expect(page.get_by_role("alert")).to_contain_text("The depth limit left 1 linked URL uncrawled.")


@pytest.mark.parametrize(
    ("view", "listed", "first_says"),
    [
        ("fragments", ["/guide#gone"], "the home page"),
        ("orphans", ["/private", "/alone"], "/robots.txt"),
        ("script-only", ["/last"], "click More 25 times"),
        ("redirects", ["/old"], "/guide"),
        ("broken", ["/lost", "/api/prices", "http://"], "HTTP 404"),
        ("incomplete", ["/last"], "A script never finished, and was stopped: /chart.js"),
        ("held", ["/spam?_wpnonce=1"], "its URL carries a forgery token (_wpnonce)"),
        ("titles", sorted(f"/story/{n}" for n in range(1, 13)), "and 8 other pages"),
        ("families", ["/cal/*"], "2 links not followed"),
        ("links?search=graphql", ["/graphql", "/graphql"], "A"),
    ],
)
def test_lists_say_what_happened(show, blog_report, view, listed, first_says):
    page = show(blog_report, view)
    expect(urls(page)).to_have_text(listed)
    expect(page.locator("#rows > li").first).to_contain_text(first_says)


@pytest.mark.parametrize(
    ("view", "search", "listed"),
    [
        ("pages", f"{SITE}/guide#setup", ["/guide", "/"]),
        ("fragments", f"{SITE}/guide#gone", ["/guide#gone"]),
        ("links", "404", ["/lost"]),
        ("broken", "/last", ["/lost"]),
        ("pages", "/lost", ["/lost", "/guide", "/last"]),
    ],
)
def test_search_finds_a_pasted_url_a_status_and_holders(show, blog_report, view, search, listed):
    page = show(blog_report, view)
    page.get_by_label("Search").fill(search)
    expect(urls(page)).to_have_text(listed)


def test_a_search_without_hits_names_the_lists_that_have_some(show, blog_report):
    page = show(blog_report, "redirects?search=wpnonce")
    page.get_by_role("status").get_by_text("Requests held back (1)").click()
    expect(urls(page)).to_have_text(["/spam?_wpnonce=1"])


def test_the_address_keeps_list_search_and_filters(show, blog_report):
    page = show(blog_report, "broken")
    page.get_by_label("Search").fill("prices")
    page.get_by_label("Kind").select_option("api")
    page.reload()
    expect(urls(page)).to_have_text(["/api/prices"])
    page.locator("#everything").get_by_text("All links").click()
    page.get_by_label("Search").fill("graphql")
    expect(urls(page)).to_have_count(2)
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("prices")
    expect(page.locator("#heading")).to_have_text("Broken links")
    expect(urls(page)).to_have_text(["/api/prices"])


def test_downloads_the_filtered_list_with_each_page_to_mend(show, blog_report):
    page = show(blog_report, "broken?kind=page")
    with page.expect_download() as saving:
        page.get_by_text("Download CSV").click()
    rows = csv.DictReader(saving.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["url"], row["source"], row["status"], row["text"]) for row in rows] == [
        (f"{SITE}/lost", f"{SITE}/guide", "404", "'=1+1;'@x"),
        (f"{SITE}/lost", f"{SITE}/last", "404", ""),
    ]


def test_the_keyboard_reaches_one_dot_and_every_section(show, blog_report):
    page = show(blog_report)
    page.locator("canvas").focus()
    while page.locator("#tip").text_content() != "/story/1":
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(urls(page)).to_have_text(["/story/1"])
    page.get_by_text("More sections").press("Enter")
    expect(page.locator("#sections button")).to_have_count(12)
    expect(page.locator("#sections button").nth(8)).to_be_focused()
    page.locator("#sections").get_by_text("/f1/").click()
    expect(urls(page)).to_have_text(["/f1/x"])


def test_focus_stays_in_the_list_after_the_last_rows(show, blog_report):
    page = show(blog_report, "links")
    page.get_by_text("Show more", exact=True).press("Enter")
    expect(page.locator("summary").nth(25)).to_be_focused()
