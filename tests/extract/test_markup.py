import pytest

from jslinks.extract import extract
from jslinks.model.merge import merge
from jslinks.policy.access import Access
from jslinks.policy.follow import FollowPolicy
from jslinks.policy.scope import Scope
from tests.extract.reading import links, only, read


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<A HREF=a>a</A><map><area href=b></map>", {"/dir/a", "/dir/b"}),
        ('<svg><a xlink:href="a"/><use href="s.svg#i"/><use href="#i"/></svg>', {"/dir/a", "/dir/s.svg"}),
        ('<img src="" srcset="a,1.png 1x, b.png, c.png 2x,">', {"/dir/a,1.png", "/dir/b.png", "/dir/c.png"}),
        ("<video poster=p><source src=v><track src=t></video>", {"/dir/p", "/dir/v", "/dir/t"}),
        ("<q cite=q></q><object data=o></object><td background=no>", {"/dir/q", "/dir/o"}),
        ("<frameset><frame src=f></frameset>", {"/dir/f"}),
        ('<iframe srcdoc="<a href=&quot;a&quot;>a</a>"></iframe>', {"/dir/a"}),
        ("<div><template shadowrootmode=open><a href=a>a</a></template></div>", {"/dir/a"}),
        ("<p style=\"background:URL('a')\"><style>@import 'b';</style>", {"/dir/a", "/dir/b"}),
        ("<meta http-equiv=Refresh content=\"0; URL='a'\">", {"/dir/a"}),
        ('<meta property=og:image content="/a"><meta property=og:image:alt content="b/c">', {"/a"}),
        ('<link rel=preconnect href="//cdn.test"><link rel=next href=a>', {"/dir/a"}),
        ("<form method=POST action=a><button formaction=b>", {"POST /dir/a", "POST /dir/b"}),
        (
            "<form id=f method=post action=a></form><input form=f formaction=b>",
            {"POST /dir/a", "POST /dir/b"},
        ),
        (
            "<base href=//cdn.test/other/><form method=post></form><form method=dialog action=a>",
            {"POST /dir/page"},
        ),
        ("<base href=//cdn.test/x/><base href=/y/><a href=a>a</a>", {"https://cdn.test/x/a"}),
        ('<base href="http://[bad"><a href=a>a</a>', {"/dir/a"}),
        ("<a href=a ping=b>a</a>", {"/dir/a", "POST /dir/b"}),
        ("<a ping=a>a</a><a href=# ping=b>b</a>", {"POST /dir/a", "POST /dir/b", "/dir/page"}),
        ("<textarea><a href=no></textarea><noscript><a href=a>a</a></noscript>", {"/dir/a"}),
    ],
)
def test_markup_links_are_facts(html, expected):
    extraction = read(html)
    assert links(extraction) == expected
    assert {sighting.found_by for sighting in extraction.sightings} == {"markup"}


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p data-href="a" data-next-url="/b" data-title="c.html" data-ratio="16/9">', {"/dir/a", "/b"}),
        ("<p data-props='{\"link\": \"/a\"}' data-base-url='/b/'>", {"/a"}),
        ("<p hx-get=/a><p hx-delete=/b>", {"/a", "DELETE /b"}),
        ('<select><option value="/a">a<option value="en/US">b</select>', {"/a"}),
        ("<p onclick=\"location='a'; return false\">", {"/dir/a"}),
        ("<a href=\"javascript:window.open('a%20b')\">", {"/dir/a%20b"}),
        ("<a :href=\"'/a'\" @click.prevent=\"go('/b')\"><a :href=\"'/c/' + id\">", {"/a", "/b"}),
        ("<template><template><a href=a></a><a href='{{ b }}'></a></template></template>", {"/dir/a"}),
        ("<!--[if IE]><script src=a.js></script><![endif]-->", {"/dir/a.js"}),
        ('<script type=text/html><a href="a"></a><a href="<%= b %>"></a></script>', {"/dir/a"}),
        ("<base href=/x/>", {"/x/"}),
        ('<!DOCTYPE html SYSTEM "/Page.dtd"><head profile="/a http://gmpg.org/xfn/11">', {"/Page.dtd", "/a"}),
        (
            "<applet codebase=/j archive='a.jar, b.jar' code=M.class>",
            {"/j", "/j/a.jar", "/j/b.jar", "/j/M.class"},
        ),
        ("<object classid=clsid:D2 usemap=#m><param name=v value='f=%2Fa.mp4&loop=1'>", {"/a.mp4"}),
        (
            "<img lowsrc=a dynsrc=b><isindex action=c><layer src=d.html>",
            {f"/dir/{n}" for n in (*"abc", "d.html")},
        ),
        (
            "<x-button href=/a>A</x-button><amp-img src=b.png></amp-img><p href='{{ c }}'>",
            {"/a", "/dir/b.png"},
        ),
        ("<p>a</p><frameset><frame src=a></frameset><noframes><a href=b></noframes>", {"/dir/a", "/dir/b"}),
        (
            "<meta name=msapplication-task content='name=Shop;action-uri=/a;icon-uri=/b.ico'>",
            {"/a", "/b.ico"},
        ),
        ("<meta name=base-url content=/app><meta name=feed content=/a>", {"/a"}),
        ("<meta http-equiv=Content-Security-Policy content='img-src *; report-uri /a'>", {"POST /a"}),
        ("<object data='data:text/html;base64,PGEgaHJlZj0vYT4='></object>", {"/a"}),
        ('<?import namespace="x" implementation="/x/a.htc"?>', {"/x/a.htc"}),
        (
            "<!-- see old/a.html, /old/b or c.pdf. --><!-- /header --><!-- /.row --><!-- and/or nav.php -->",
            {"/dir/old/a.html", "/old/b", "/dir/c.pdf"},
        ),
        (
            "<script>// was /old/a\n/* or b/c.php */ /** @example /user/12 */ // from ./src/d.js</script>",
            {"/old/a", "/dir/b/c.php"},
        ),
        ("<style>/* p { background: url(img/a.png) } */</style>", {"/dir/img/a.png"}),
        ("<p>See (https://site.test/a), https://site.test/lo… or https://other.test/ or /b.html", {"/a"}),
        ('<script type=importmap>{"imports": {"a": "./a.js", "b/": "/b/"}}</script>', {"/dir/a.js"}),
    ],
)
def test_code_and_data_give_guesses(html, expected):
    extraction = read(html)
    assert links(extraction) == expected
    assert {sighting.found_by for sighting in extraction.sightings} == {"source"}


@pytest.mark.parametrize(
    ("html", "acts"),
    [
        ("<a href=/x/7 data-turbo-method=delete>x</a>", True),
        ('<a href=/x/7 data-confirm="Sure?">x</a>', True),
        ("<a href=/x/7 onclick=\"return confirm('Sure?')\">x</a>", True),
        ("<a href=/x/7>Delete</a>", True),
        ("<a href=/x/7><img alt=Remove></a>", True),
        ("<a href=/x/7 title='Delete row'>x</a>", True),
        ("<a href=/x/7><i class='fa fa-trash'></i></a>", True),
        ("<p>Are you sure?</p><a href=/x>Yes</a>", True),
        ("<a href=bye.html>Log out</a>", True),
        ("<button data-url=/x/7>Delete</button>", True),
        ("<p onclick=\"go('/x/7')\"><script>function go(u) { confirm('?') && send(u) }</script>", True),
        ("<a href=docs/delete.html>DELETE statement</a>", False),
        ("<a href=/api/list#remove>remove()</a>", False),
        ("<a href=/q/7/remove-duplicates>Remove duplicates</a>", False),
        ("<a href=# data-confirm=Sure>Delete</a>", False),
    ],
)
def test_links_that_act(html, acts):
    policy = FollowPolicy(Scope("page"), Access())
    [merged] = merge([only(read(html))], lambda url: True)
    assert (policy.refusal(merged) == "unsafe") is acts


@pytest.mark.parametrize(
    ("html", "scripted"),
    [
        ("<script>1</script>", True),
        ("<script type=module src=a></script>", True),
        ("<body ONLOAD = 'a()'>", True),
        ("<a href=' JavaScript:'>", True),
        ("<iframe></iframe>", True),
        ("<script type=application/ld+json>{}</script>", False),
        ("<p>Write onclick=a() or javascript:b <!-- <script>1</script> -->", False),
    ],
)
def test_whether_the_browser_is_needed(html, scripted):
    assert read(html).scripted is scripted


@pytest.mark.parametrize(
    ("html", "kind", "readable"),
    [
        ("<link rel=stylesheet href=a>", "asset", "style"),
        ("<link rel=modulepreload href=a>", "asset", "script"),
        ("<link rel=alternate type=application/rss+xml href=a>", "asset", "data"),
        ("<link rel=canonical href=a>", "page", None),
        ("<a href=a download>", "asset", None),
        ("<form action=a>", "form", None),
        ("<form action=mailto:a@site.test>", "other", None),
    ],
)
def test_kinds(html, kind, readable):
    sighting = only(read(html))
    assert (sighting.kind, sighting.readable) == (kind, readable)


def test_facts_about_the_page():
    extraction = read(
        "<svg><title>icon</title></svg><title> A\n page </title><meta name=ROBOTS content=none>"
        "<input type=PASSWORD><a href=a> Some\n<b>text</b></a>"
    )
    assert (extraction.title, extraction.noindex, extraction.asks_password) == ("A page", True, True)
    assert (only(extraction).text, only(extraction).nofollow) == ("Some text", True)


@pytest.mark.parametrize(
    ("codec", "head", "content_type", "label", "query"),
    [
        ("cp932", "<meta charset=shift_jis>", "text/html", "shift_jis", "%90V"),
        ("gbk", "<meta charset=utf-8>", "text/html; charset=gbk", "gbk", "%D0%C2"),
        ("utf-16", "", "text/html; charset=gbk", "utf-16le", "%E6%96%B0"),
    ],
)
def test_encodings(codec, head, content_type, label, query):
    extraction = read(f"{head}<a href='/?新'>".encode(codec), content_type)
    assert (extraction.encoding, links(extraction)) == (label, {f"/?{query}"})


def test_xhtml_may_close_a_script_in_its_start_tag():
    xhtml = '<html><head><script src="/a.js"/></head><body><a href="/b">b</a></body></html>'
    assert links(read(xhtml, "application/xhtml+xml")) == {"/a.js", "/b"}


def test_text_leaves_out_scripts_and_styles():
    extraction = read("<p>One</p><script>two</script><style>three</style><p>four")
    assert extraction.text.split() == ["One", "four"]


def test_template_follows_scripts_and_structure_but_not_content():
    def template(script, items):
        return read(f"<script src={script}></script><main class=list>{'<p>item' * items}</main>").skeleton

    assert template("a.js", 1) == template("a.js", 9) != template("b.js", 9)


def test_a_comment_that_spells_out_an_address_of_the_site():
    page = "<!-- moved to https://site.test/a. Made by https://tool.test/ from /views/a.html -->"
    assert links(read(page)) == {"/a"}


def test_alpine_attributes():
    page = """<p x-data="{url: '/a'}" x-init="fetch('/b')"><a x-bind:href="'/c'">"""
    assert links(read(page)) == {"/a", "/b", "/c"}


def test_what_a_page_says_of_itself():
    page = read(
        "<base href=//cdn.test/x/><link rel=Canonical href=a><meta name=Description content=' Fine\nsaws'>"
        "<meta http-equiv=refresh content='2.5; url=b'><h1 id=top><style>h1 {}</style>Hand <b>saws</b></h1>"
        "<h1>Other</h1><a name=old id=new></a><input name=no><template><p id=unused></template>"
    )
    assert (page.h1, page.description, page.anchors) == ("Hand saws", "Fine saws", ["top", "new", "old"])
    assert (page.canonical, page.refresh) == ("https://cdn.test/x/a", (2, "https://cdn.test/x/b"))


def test_a_link_has_its_element_relations_and_fragment():
    page = read(
        "<a href='#a%20b'></a><a href='/x#:~:text=saw' rel='UGC  nofollow'></a><map><area href='#/r#h'></map>"
        "<link rel=next href=/y><img srcset=/i.png#x><p style='background: url(/b)'>"
    )
    assert [(each.element, each.rel, each.fragment) for each in page.sightings] == [
        ("a", (), "a%20b"),
        ("a", ("nofollow", "ugc"), ""),
        ("area", (), "h"),
        ("link", ("next",), ""),
        ("img", (), ""),
        ("p", (), ""),
    ]


def test_addresses_that_are_no_url():
    page = read(
        "<a href='http://'></a><a href='http://'></a><img src='//a b/'><a href='javascript://[x'></a>"
        "<a href=data:,x></a><template><a href='http://'></a></template>"
    )
    assert (page.malformed, links(page)) == (["http://", "//a b/"], set())


@pytest.mark.parametrize(
    ("name", "content", "noindex"),
    [
        ("robots", "max-image-preview: none", False),
        ("robots", "max-snippet:-1 NOINDEX", True),
        ("robots", "unavailable_after: Wed, 03 Dec 2031 13:09:53 GMT, noindex", True),
        ("robots", "otherbot: nofollow, noindex", False),
        ("robots", "otherbot: all, jslinks: none", True),
        ("JSLinks", "noindex", True),
        ("otherbot", "noindex", False),
    ],
)
def test_robots_directives(name, content, noindex):
    assert read(f"<meta name={name} content='{content}'>").noindex is noindex


def test_the_body_of_a_redirect_gives_guesses():
    page = read("<title>Moved</title><a href=/a></a><a href=/b></a>", headers={"location": "/a"}, status=301)
    assert [each.found_by for each in page.sightings] == ["header", "source"]
    assert (page.redirect, page.title, links(page)) == ("https://site.test/a", None, {"/a", "/b"})


def test_the_same_anchor_is_read_anew_where_it_answers_a_question():
    anchor = '<a href="/next">Yes</a>'
    pages = (f"<p>Read on? {anchor}</p>", f"<p>Are you sure? {anchor}</p>")
    found = [extract("http://site.test/", page.encode(), {"content-type": ["text/html"]}) for page in pages]
    assert [bool(each.sightings[0].acts) for each in found] == [False, True]
