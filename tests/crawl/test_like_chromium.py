"""Plain Chromium and the crawl get the same odd site, and must agree. SEEDS=1,2,3 tries other sites."""

import os
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import Error, sync_playwright

from jslinks.browser.locate import find_chromium
from jslinks.download.framing import ChunkedBody
from jslinks.extract.robots import product_token
from tests.crawl.odd_site import OddSite
from tests.support import Reply, anchors, crawl, redirect

PAGES = 100


def visited_by_chromium(site):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.goto(site.url)
        seen = {}
        for url in page.evaluate("[...document.links].map((link) => link.href)"):
            seen[url.partition("#")[0]] = outcome = shown(page, url)
            if outcome == "broken":
                page.close()
                page = page.context.browser.new_page()
    return seen


def shown(page, url):
    """A page whose body cannot be decoded never finishes loading, so its request is watched too."""
    ends = []
    listeners = {"load": lambda _: ends.append("loaded"), "requestfailed": lambda _: ends.append("failed")}
    for event, listener in listeners.items():
        page.on(event, listener)
    with suppress(Error):
        status = page.goto(url, wait_until="commit").status
    while not ends:
        page.wait_for_timeout(5)
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    if "failed" in ends:
        return "broken"
    title, link = page.evaluate("[document.title, document.links[0].href]")
    return status, title, link.partition("#")[0]


def visited_by_crawl(site):
    settings = {"RETRY_ENABLED": False, "ROBOTSTXT_OBEY": False}
    records = {record["url"]: record for record in crawl(site.url, depth=1, settings=settings).records}

    def outcome(record):
        if record["status"] == 302:
            return outcome(records[record["links"][0]["url"]])
        links = [link["url"] for link in record["links"] if link["element"] == "a"]
        return "broken" if record["error"] else (record["status"], record["title"], *links)

    return {link["url"]: outcome(records[link["url"]]) for link in records[site.url]["links"]}


@pytest.mark.parametrize("seed", os.environ.get("SEEDS", "1").split(","))
def test_the_crawl_requests_and_reads_what_chromium_does(seed):
    with closing(OddSite(seed, PAGES)) as site:
        expected = visited_by_chromium(site)
        expected_targets, site.targets = set(site.targets), []
        found = visited_by_crawl(site)
    assert 0 < list(expected.values()).count("broken") < PAGES / 3
    # Twisted leaves out the question mark of an empty query.
    assert {each.rstrip(b"?") for each in site.targets} == {each.rstrip(b"?") for each in expected_targets}
    differences = [
        (
            url,
            outcome,
            found.get(url),
            [line[:60] for line in response.split(b"\n") if b"X-Many" not in line][:9],
        )
        for (url, outcome), response in zip(expected.items(), site.responses, strict=True)
        if found.get(url) != outcome
    ]
    assert not differences, "\n".join(map(str, differences))


@given(st.lists(st.binary(min_size=1, max_size=40), max_size=5), st.integers(1, 30))
def test_chunks_are_joined_however_they_arrive(pieces, step):
    sent = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\nX-Sum: 1\r\n\r\n"
    joined, rest = [], []
    body = ChunkedBody(joined.append, rest.append)
    for at in range(0, len(sent), step):
        body.feed(sent[at : at + step])
    assert (b"".join(joined), rest) == (b"".join(pieces), [b""])


@pytest.mark.parametrize(
    ("user_agent", "token"),
    [
        ("Mozilla/5.0 (compatible; jslinks/0.2)", "jslinks"),
        ("Mozilla/5.0 (compatible; Audit-Bot; +https://example.com/bot)", "audit-bot"),
        ("auditbot (+https://example.com/1)", "auditbot"),
        ("Mozilla/5.0 (X11) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150 Safari/537.36", "jslinks"),
        ("Mozilla/5.0 (X11) Gecko/20100101 Firefox/150.0 AuditBot/2", "auditbot"),
    ],
)
def test_robots_txt_addresses_the_robot_and_not_the_browser_that_it_resembles(user_agent, token):
    assert product_token(user_agent) == token


def test_a_redirected_robots_file_gives_its_rules_and_its_sitemap(serve):
    site = serve({"/": anchors("/open", "/closed"), "/robots.txt": redirect("/rules")})
    rules = (
        "User-agent: Mozilla\nDisallow: /open\n\nUser-agent: JSLinks/1.0\nDisallow: /closed\nSitemap: /map"
    )
    site.pages |= {"/rules": Reply(rules, type="text/plain"), "/map": site.url("/unlinked"), "*": "Page"}
    crawl(site.url())
    assert {"/open", "/unlinked"} <= set(site.targets)
    assert "/closed" not in site.targets
