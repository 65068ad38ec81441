"""The arguments of Scrapy's link extractor hold for hidden links too."""

import pytest
from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor as PlainExtractor

from jslinks.browser.rendering import META_KEY, Rendering
from jslinks.linkextractors import LinkExtractor
from jslinks.model.sighting import Sighting

HOME = "https://example.com"
SERVED = """<nav><button id=menu>Menu</button></nav>
<main><a href=/plain#part>Plain</a><a href=/plain>Again</a>
<a href=/a.pdf>Paper</a><a href="https://other.example/" rel=nofollow>Other</a><img src=/picture>
<a href=/item/7 data-method=delete>Item</a><a href=/logout>Bye</a>
<form action=/plain method=post></form></main>
<script>function later() { location.href = "/in-code" }</script>"""
CLICK = [{"do": "click", "on": "#menu", "text": "Menu"}]
SIGHTINGS = [
    Sighting(f"{HOME}/drawn", "script", text="Drawn"),
    Sighting(f"{HOME}/data", "script", "api"),
    Sighting(f"{HOME}/opened", "gesture", text="Opened", steps=CLICK),
    Sighting(f"{HOME}/b.pdf", "gesture", "asset", text="Manual", steps=CLICK),
    Sighting(f"{HOME}/?b=1&a=2#/route", "gesture", steps=[{**CLICK[0], "on": "iframe >>> a"}]),
    Sighting(f"{HOME}/item/8", "gesture", acts="why", steps=CLICK),
]
OTHER, ROUTE = "https://other.example/", "/?b=1&a=2#/route"
ALL = {"/plain", OTHER, "/drawn", "/opened", ROUTE, "/in-code"}


def page(body=SERVED, rendering=None):
    request = Request(f"{HOME}/", meta={META_KEY: rendering})
    return HtmlResponse(
        request.url, body=body, encoding="utf-8", headers={"Content-Type": "text/html"}, request=request
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, ALL),
        ({"allow": "n$"}, {"/plain", "/drawn"}),
        ({"deny": ["open", "route"]}, ALL - {"/opened", ROUTE}),
        ({"allow_domains": "other.example"}, {OTHER}),
        ({"deny_domains": "other.example"}, ALL - {OTHER}),
        ({"deny_extensions": ()}, ALL | {"/a.pdf", "/b.pdf"}),
        ({"restrict_text": "Opened|Item|Bye"}, {"/opened"}),
        ({"restrict_css": "nav"}, {"/drawn", "/opened"}),
        ({"restrict_xpaths": "//main"}, {"/plain", OTHER}),
        ({"tags": "img", "attrs": "src"}, {"/picture"}),
        ({"guessed": False}, ALL - {"/in-code"}),
        ({"canonicalize": True, "allow": "route"}, {"/?a=2&b=1#/route"}),
        (
            {"process_value": lambda url: f"{url}?v=1" if "item" in url or "open" in url else None},
            {"/opened?v=1"},
        ),
        ({"process_value": lambda url: "/logout"}, set()),
    ],
)
def test_filters(arguments, expected):
    html = SERVED.replace("</nav>", "<a href=/drawn>Drawn</a></nav>")
    links = LinkExtractor(**arguments).extract_links(page(rendering=Rendering(True, SIGHTINGS, html=html)))
    assert sorted(link.url.removeprefix(HOME) for link in links) == sorted(expected)


@pytest.mark.parametrize("unique", [True, False])
def test_a_plain_page_gives_what_scrapy_gives(unique):
    response = page(
        "<a href=a>One</a><a href=a>Two</a><a href='/b c?q=é' rel=nofollow>B</a><a href=mailto:a@b.c>M</a>"
    )
    assert LinkExtractor(unique=unique).extract_links(response) == PlainExtractor(
        unique=unique
    ).extract_links(response)
