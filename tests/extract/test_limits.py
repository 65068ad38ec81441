# ruff: noqa: E501
"""Input past a limit is cut short with a reason, and no input raises."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jslinks.extract import limits
from jslinks.extract.script.syntax import Program
from jslinks.model.urls import normalise
from tests.extract.reading import links, read, read_script


@pytest.mark.parametrize(
    "rest",
    [
        "<div>" * 30_000,
        "<li><dd>" * 30_000,
        "".join(f"<p><b id={n}></p>" for n in range(3000)),
        "<p " + " ".join(f"a{n}=1" for n in range(20_000)) + ">",
        "<template><p id=a>" * 20,
    ],
    ids=["elements", "lists", "formatting", "attributes", "templates"],
)
def test_markup_past_a_limit_keeps_the_links_before_it(rest):
    extraction = read(f"<a href=/a>a</a>{rest}")
    assert (links(extraction), extraction.limits) == ({"/a"}, ["nesting"])


@pytest.mark.parametrize(
    "row", ["<tr><td><font size={}>x", "<li><span id={}>x", "<p id={}><br><svg><g/></svg>"]
)
def test_long_untidy_pages_are_within_the_limits(row):
    extraction = read("<table>" + "".join(map(row.format, range(11_000))) + "</table><a href=/a>a</a>")
    assert (links(extraction), extraction.limits) == ({"/a"}, [])


def test_link_count(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINKS", 2)
    extraction = read("<a href=/a></a><a href=/a></a><a href=/b></a><a href=/c></a>")
    assert (links(extraction), extraction.limits) == ({"/a", "/b"}, ["link count"])


def test_decompressed_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 1000)
    assert read(gzip.compress(b"<urlset>" + b" " * 10**6), "", expected="data").limits == ["size"]


@pytest.mark.parametrize(
    ("body", "content_type"), [("[" * 10**5, "application/json"), ("<a>" * 999, "text/xml")]
)
def test_nested_data(body, content_type):
    assert read(body, content_type).limits == ["nesting"]


def test_deep_code_loses_no_other_link():
    assert links(read_script(f'fetch({"(" * 5000}x{")" * 5000}); fetch("/a")')) == {"/a"}


def test_a_long_string_is_read_once_however_many_addresses_it_seems_to_hold(monkeypatch):
    lengths, text = [], Program.text
    monkeypatch.setattr(Program, "text", lambda *given: lengths.append(len(found := text(*given))) or found)
    code = "index = '" + 'from "a.js" path: fetch( \\n' * 200 + 'from "a.js" path: fetch( ' * 200 + "'"
    read_script(code)
    assert sum(lengths) < 10 * len(code)


def test_values_that_double_run_out_of_budget():
    doubling = "".join(f"const a{n + 1} = a{n} + a{n}; fetch(a{n + 1});" for n in range(60))
    assert read_script(f'const a0 = "/{"x" * 2000}"; {doubling}').limits == ["script complexity"]


SCRAPS = {
    "text/html": """<a~ href=~ src=~ srcset=~ data-url=~ data-x=~ onclick=~ :href=~ style=~>~"~'~/a~#~javascript:~
        fetch(~url(~<base~<form~<script~</script>~<svg~<template~<!--~-->~<meta http-equiv=refresh content=~
        0;url=~ charset=~utf-16~iso-2022-kr~x-user-defined~<iframe srcdoc=~&#0;~é~?~http://[~{"url":~}~mailto:a""",
    "text/javascript": """fetch(~location=~import(~new URL(~a~a=~a+=~const a=~function a(a){~a=>~return ~(~)~[~]~{~}~,~;~
        +~?~:~||~===~...~"/a"~"a.js"~`/a${~`~"\\ud800"~path:~children:~parentId:~id:~href:~url:~"/":~.u=~.p=~
        .concat(~.join(~.map(~.replace(~.get(~atob(~this.a~<R path=~/>~/*~sortedPages:~.when("/a",~for(a of ~1e9~
        for(a in ~const {a}=~[a]=~this.route("a"~alias:~if(!/^(1)$/.test(a))~a.p+a.u(~Object.values(~"a.html\"""",
    "text/css": """url(~@import ~image-set(~"~'~\\~(~)~{~}~;~/*~*/~a~ """,
    "application/json": """{~}~[~]~,~"url":~"sources":~"mappings":~"sourcesContent":~"name":~"/a"~"\\ud800"~1e999~\n""",
    "text/xml": """<urlset>~<loc>~</loc>~<link href="~"/>~ xml:base="~/a~&~<![CDATA[~<!--~<?xml ~<a:b>~é""",
}


@pytest.mark.parametrize("content_type", SCRAPS)
@settings(derandomize=True, max_examples=300, deadline=None)
@given(data=st.data())
def test_no_input_raises_and_every_url_is_normal(content_type, data):
    scraps = st.sampled_from(SCRAPS[content_type].replace("\n        ", "").split("~"))
    body = b"".join(data.draw(st.lists(scraps.map(str.encode) | st.binary(max_size=2), max_size=40)))
    extraction = read(body, content_type)
    assert extraction.skeleton or not extraction.text
    for sighting in extraction.sightings:
        assert normalise(sighting.url) == sighting.url
        sighting.text.encode()
