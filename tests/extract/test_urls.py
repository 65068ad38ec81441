import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from jslinks.model.urls import kind_of, normalise, origin, resolve

BASE = "https://site.test/a/b?q=1"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("  c\n", "https://site.test/a/c"),
        ("c\td", "https://site.test/a/cd"),
        ("\\c\\d", "https://site.test/c/d"),
        ("", BASE),
        ("#top", BASE),
        ("?flag", "https://site.test/a/b?flag"),
        ("c #top", "https://site.test/a/c%20"),
        ("#/route?x=1", f"{BASE}#/route?x=1"),
        ("#/route#heading", f"{BASE}#/route"),
        ("/c#!route", "https://site.test/c#!route"),
        ("https:c", "https://site.test/a/c"),
        ("//BÜCHER.test:443/", "https://xn--bcher-kva.test/"),
        ("http://name:secret@other.test/@x", "http://other.test/@x"),
        ("mailto:desk@site.test", "mailto:desk@site.test"),
        ("\ud800", "https://site.test/a/%EF%BF%BD"),
        (" JavaScript:go()", None),
        ("data:text/html,x", None),
        ("file:///etc/hosts", None),
        ("about:blank", None),
        ("http://host:port/", None),
    ],
)
def test_resolves_as_a_browser_does(href, url):
    assert resolve(href, BASE) == url


@pytest.mark.parametrize(
    ("encoding", "href", "target"),
    [
        ("cp1252", "é?q=é#/é", "%C3%A9?q=%E9#/%C3%A9"),
        ("cp1252", "?q=新", "?q=%26%2326032%3B"),
        ("gb18030", "?q=新", "?q=%D0%C2"),
        ("utf-16-le", "?q=é", "?q=%C3%A9"),
    ],
)
def test_only_the_query_follows_the_encoding(encoding, href, target):
    assert resolve(href, "https://site.test/", encoding) == f"https://site.test/{target}"


pieces = st.lists(
    st.sampled_from(["a", "/", "..", ".", "?", "#", "\\", " ", "\t", ":", "https:", "%2e", "é"])
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(href=pieces.map("".join), path=pieces.map("".join))
def test_sharing_answers_between_bases_changes_none(href, path):
    base = normalise(f"https://site.test/{path}")
    try:
        expected = normalise(join_url(base, href))
    except ValueError:
        expected = None
    assert resolve(href, base) == expected


def test_normalise():
    assert normalise("HTTP://u:p@Site.test:80/a#b") == "http://site.test/a"
    assert normalise("http://site.test/a#b", keep_fragment=True) == "http://site.test/a#b"
    assert normalise("relative") is None


def test_origin():
    assert origin("http://site.test:81/a?b=//c") == "http://site.test:81"
    assert origin("mailto:a@site.test") == ""


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://site.zip/", "page"),
        ("https://site.test/a.PDF?v=1", "asset"),
        ("https://site.test/view?file=a.pdf", "page"),
        ("https://site.test/a.json", "api"),
        ("wss://site.test/", "api"),
        ("tel:123", "other"),
    ],
)
def test_kind(url, kind):
    assert kind_of(url) == kind
