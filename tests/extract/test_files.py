"""Headers, and documents other than pages and scripts."""

# ruff: noqa: E501

import gzip
import json

import pytest

from jslinks.extract import is_document
from jslinks.extract.data import json_sightings
from tests.extract.reading import HOME, PAGE, links, only, read

SITEMAP = f"""<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc> {HOME}/a?x=1&amp;y=2 </loc></url><url><loc><![CDATA[{HOME}/b]]></loc></url></urlset>"""


def test_headers():
    headers = {
        "link": '</a,1>; rel="next"; title="x, <y>", </b>; rel=preload; as=script, <//c.test>; rel=preconnect',
        "refresh": "5;url=d",
        "content-location": "/e",
        "sourcemap": "/f",
        "location": "/ignored",
    }
    extraction = read("", headers=headers)
    assert links(extraction) == {"/a,1", "/b", "/dir/d", "/e", "/f"}
    assert {sighting.found_by for sighting in extraction.sightings} == {"header"}


def test_a_redirect_gives_its_target_and_passes_on_what_was_expected():
    sighting = only(read("<a href=x>", headers={"location": "b"}, status=302, expected="script"))
    assert (sighting.url, sighting.readable) == (f"{HOME}/dir/b", "script")


@pytest.mark.parametrize(("value", "noindex"), [("NoIndex, nofollow", True), ("otherbot: noindex", False)])
def test_robots_header(value, noindex):
    extraction = read("<a href=a>", headers={"x-robots-tag": value})
    assert extraction.noindex is only(extraction).nofollow is noindex


def test_style_sheet():
    css = r"""@namespace svg url(http://ns.test/); @import url("a.css") screen; /* url(no) } */
    p::after { content: "url(no) }"; background: image-set("b" 1x, url(c\)d) 2x type("image/png")) }
    @media print { p { fill: url(#no); mask: url(data:image/png;base64,AA==), url( e ) } }"""
    extraction = read(css, "text/css")
    assert links(extraction) == {"/dir/a.css", "/dir/b", "/dir/c)d", "/dir/e"}
    assert [sighting.readable for sighting in extraction.sightings] == ["style", None, None, None]


@pytest.mark.parametrize(
    "body",
    [
        SITEMAP.encode(),
        b"\xef\xbb\xbf\r\n\r\n" + SITEMAP.encode(),
        SITEMAP.encode("utf-16"),
        SITEMAP.replace("&amp;", "&").encode(),
        gzip.compress(SITEMAP.encode(), mtime=0),
        f"\ufeff{HOME}/a?x=1&y=2\r\n\r\n {HOME}/b\r\nnot a link".encode(),
    ],
    ids=["plain", "untidy", "utf-16", "bare ampersand", "gzip", "text"],
)
def test_sitemaps_as_they_are_served(body):
    extraction = read(body, "application/octet-stream", expected="data")
    assert (links(extraction), extraction.limits) == ({"/a?x=1&y=2", "/b"}, [])
    assert {(s.found_by, s.kind) for s in extraction.sightings} == {("sitemap", "page")}


def test_a_sitemap_that_is_cut_short_keeps_its_links_and_says_so():
    extraction = read(SITEMAP[:-30], "text/xml")
    assert "/a?x=1&y=2" in links(extraction)
    assert extraction.limits == ["damaged file"]


def test_an_index_leads_to_more_sitemaps():
    index = "<sitemapindex><sitemap><loc>/a.xml.gz</loc></sitemap></sitemapindex>"
    assert only(read(index, "text/xml")).readable == "data"


def test_feeds():
    rss = f'<rss><channel><item><link>{HOME}/a</link><guid isPermaLink="false">{HOME}/no</guid></item></channel></rss>'
    atom = '<feed xml:base="/x/"><entry><link href="b"/><id>https://site.test/no</id></entry></feed>'
    assert links(read(rss, "application/rss+xml")) | links(read(atom, "application/atom+xml")) == {
        "/a",
        "/x/b",
    }


def test_xml_entities_read_no_file(tmp_path):
    (tmp_path / "private").write_text("private")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{tmp_path}/private">]><urlset><loc>/a&e;</loc></urlset>'
    assert links(read(xml, "text/xml")) == {"/a"}


@pytest.mark.parametrize("content_type", ["text/xml", "text/html", "text/plain", "application/octet-stream"])
def test_a_sitemap_is_read_whatever_its_type_and_entities(content_type):
    xml = (
        '<?xml version="1.0"?><!DOCTYPE urlset [<!ENTITY home "/shop">]><!-- by hand --><urlset xmlns="x">'
        "<loc>/caf&eacute;?a=1&copy=2&amp;b=&#51;&c;</loc><!-- <loc>/old/a</loc> --></urlset>"
    )
    assert links(read(xml, content_type)) == {"/caf%C3%A9?a=1&copy=2&b=3&c;", "/old/a"}


def test_robots_txt():
    rules = (
        "\ufeffSITEMAP: /s.xml\r\nDisallow: /\r\nDisallow: /*?\r\nDisallow: /wp-\r\nAllow: /a.html$ # note"
    )
    found = read(rules, "text/plain", f"{HOME}/robots.txt").sightings
    assert [(s.url, s.found_by) for s in found] == [
        (f"{HOME}/s.xml", "sitemap"),
        (f"{HOME}/a.html", "source"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"a": {"href": "a/b"}, "b": ["/page"], "ratio": "16/9", "type": "text/html", "per": "/month"}', {"/dir/a/b", "/page"}),
        ('{"@context": "https://schema.org", "@id": "https://site.test/a#x", "url": "/u/{id}"}', {"/a"}),
        (')]}\'\n{"html": "<a href=\\"/a\\">a</a>"}', {"/a"}),
        ('{"url": "/a"}\n{"url": "/b", "method": "delete"}', {"/a", "DELETE /b"}),
        ('{"next": "/api/list?page=2"}', {"https://api.test/api/list?page=2"}),
        ('{"start_url": "./", "icons": [{"src": "i.png"}], "scope": "/x/"}', {"https://api.test/v/", "https://api.test/v/i.png"}),
        ('{"importPath": "./a.js", "exposes": "./style", "staticUrl": "/static", "order": ["/tags", "*"]}', set()),
        ('{"name": "lib", "version": "1", "module": "./dist/a.mjs", "exports": {".": "./a.js"}}', set()),
        ('[{"op": "add", "path": "/title", "value": "/page"}]', {"/page"}),
        ('{"openapi": "3.0.0", "servers": [{"url": "/v2"}], "externalDocs": {"url": "/help"}}', {"/help"}),
        ('{"m": {"file": "v/m.js", "src": "src/m.js", "assets": ["v/l.png"]}}', {"https://api.test/v/m.js", "https://api.test/v/l.png"}),
        (json.dumps({"sections": [{"map": {"mappings": "", "sources": ["a"], "sourcesContent": ["open('/a')"]}}]}), {"/a"}),
        ("not json", set()),
    ],
)  # fmt: skip
def test_json(text, expected):
    extraction = read(text, "application/json", "https://api.test/v/reply", page_url=PAGE)
    assert links(extraction) == expected
    if '"mappings"' not in text:  # a source map is read as a file of its own, not as a page's reply
        assert json_sightings(text, "https://api.test/v/reply", PAGE) == extraction.sightings


def test_a_source_map_gives_the_links_of_the_sites_own_sources():
    sources = {"src/a.js": 'import "./b.js"; location = "/a"', "node_modules/x/x.js": 'location = "/no"'}
    source_map = {"mappings": "", "sources": list(sources), "sourcesContent": list(sources.values())}
    assert links(read(json.dumps(source_map), "", expected="data")) == {"/a"}


@pytest.mark.parametrize(
    ("content_type", "start", "expected", "answer"),
    [
        ("Text/HTML; charset=x", b"", None, True),
        (None, b"\n<!DOCTYPE HTML>", None, True),
        (None, b"%PDF-1.7", None, False),
        ("text/plain", b"<html>", None, False),
        ("application/gzip", b"\x1f\x8b", None, False),
        ("application/gzip", b"\x1f\x8b", "data", True),
        ("text/html", b"var a", "script", True),
        ("text/html", b"<!doctype html>", "script", False),
    ],
)
def test_is_document(content_type, start, expected, answer):
    assert is_document(content_type, start, expected) is answer
