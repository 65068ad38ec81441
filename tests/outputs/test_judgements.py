"""Copies of a page, and guesses that redirect, in every output."""

import csv
import json
import re
from itertools import permutations

from jslinks.extensions.tally import CrawlTally
from tests.outputs.sample import SITE, jslinks, link, record, redirect, write_feed
from tests.support import Reply, anchors
from tests.support import redirect as moved


def canonical(url):
    return f'<head><link href="{url}" rel="Canonical"></head>'


def test_a_sitemap_leaves_out_the_copies_of_its_pages(serve, tmp_path):
    kept = {
        "/saws": canonical("/saws"),
        "/staged": canonical("https://shop.test/staged"),
        "/orphan": canonical("/gone"),
        "/one": canonical("/two"),
        "/two": canonical("/one"),
        "/commented": f"<!-- {canonical('/saws')} -->",
        "/in-body": '<body><p><link rel="canonical" href="/saws">',
    }
    copies = {
        "/saws?sort=price": canonical("saws"),
        "/print": Reply("Saws", headers={"Link": '</a.css>; rel=preload, </saws>; rel="canonical"'}),
        "/by-redirect": canonical("/old"),
    }
    site = serve({"/": anchors(*kept, *copies), **kept, **copies, "/old": moved("/saws")})
    jslinks(site.url(), "-O", "sitemap.xml", "-O", "links.json", cwd=tmp_path)
    listed = re.findall("<loc>(.*?)</loc>", (tmp_path / "sitemap.xml").read_text())
    assert sorted(listed) == sorted(map(site.url, ["/", *kept]))
    declared = {page["url"]: page["canonical"] for page in json.loads((tmp_path / "links.json").read_text())}
    assert (declared[site.url()], declared[site.url("/print")]) == (None, site.url("/saws"))


GUESSES = [
    record("/", link("/guess", "source"), link("/also-linked", "source"), link("/about")),
    redirect("/guess", "/guess/"),
    redirect("/guess/", "/no-page"),
    record("/no-page", status=404),
    redirect("/also-linked", "/gone"),
    record("/gone", status=404),
    record("/about", link("/also-linked")),
]


def test_a_guess_that_redirects_to_nothing_is_dead_and_not_broken(tmp_path):
    write_feed(tmp_path / "new.json", GUESSES)
    jslinks("export", "new.json", "-O", "links.csv", "-O", "urls.txt", cwd=tmp_path)
    with (tmp_path / "links.csv").open(encoding="utf-8-sig") as file:
        broken = {row["url"] for row in csv.DictReader(file) if row["result"] == "broken"}
    assert {url.rpartition("/")[2] for url in broken} == {"also-linked", "gone"}
    names = {url.rpartition("test/")[2] for url in (tmp_path / "urls.txt").read_text().split()}
    assert names == {"", "about", "also-linked", "gone"}
    write_feed(tmp_path / "old.json", [record("/")])
    assert not re.search(
        "guess|no-page", jslinks("diff", "old.json", "new.json", cwd=tmp_path, code=1).stdout
    )


def test_the_summary_counts_a_broken_redirect_whenever_the_real_link_comes():
    for chains in permutations([GUESSES[1:4], GUESSES[4:6], GUESSES[6:]]):
        tally = CrawlTally()
        for page in (GUESSES[0], *(page for chain in chains for page in chain)):
            tally.add(page)
        assert (tally.broken, tally.guessed) == (2, 0)


def test_an_error_pages_own_links_break_nothing(tmp_path):
    def error_page(url):
        links = (link(url, fragments=["content"]), link(f"{url}/style.css", kind="asset"), link("/"))
        return record(url, *links, status=404, malformed=["http://"])

    feed = [record("/", link("/guess", "source"), link("/gone")), error_page("/guess"), error_page("/gone")]
    feed += [record(f"{url}/style.css", status=404) for url in ("/guess", "/gone")]
    write_feed(tmp_path / "a.json", feed)
    done = jslinks("audit", "a.json", "--json", "-O", "a.csv", cwd=tmp_path, code=1)
    [finding] = map(json.loads, done.stdout.splitlines())
    assert (finding["url"], finding["page_count"]) == (f"{SITE}/gone", 1)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert {row["url"] for row in csv.DictReader(file) if row["result"] == "broken"} == {f"{SITE}/gone"}
