"""Cookies: gates that ask for one, links that switch by one, and a session in a second process."""

import json
from http.cookies import SimpleCookie

import pytest
from scrapy import Request
from scrapy.http import Response

from jslinks.crawling.session.answers import asks_at_gate, known_answers
from jslinks.crawling.session.jar import cookies_set_by, new_jar
from tests.support import Reply, Site, anchors, crawl, redirect
from tests.support.crawling import run

SHOP = {
    "/": "<title>Home</title>Home" + anchors("/tools"),
    "/tools": "<title>Tools</title>Tools" + anchors("/saws", "/files"),
    "/saws": "<title>Saws</title>Saws",
    "/files": "<title>Files</title>Files",
}


def sent(hit):
    return {name: morsel.value for name, morsel in SimpleCookie(hit.headers.get("Cookie", "")).items()}


def sets(value, location="/"):
    return redirect(location, **{"Set-Cookie": f"pass={value}; Path=/"})


def gated(barrier, **others):
    def page(hit):
        if hit.path not in SHOP:
            return None
        if sent(hit).get("pass") in ("yes", "declined"):
            return SHOP[hit.path]
        return barrier(hit) if callable(barrier) else barrier

    return {"*": page, **{f"/{name}": answer for name, answer in others.items()}}


def button(label, value, then="location.reload()"):
    return f"<button onclick=\"document.cookie = 'pass={value}; path=/'; {then}\">{label}</button>"


def to(path):
    return lambda hit: redirect(f"{path}?back={hit.path}")


def records_choice(hit):
    return sets("declined" if b"none" in hit.body else "yes") if hit.method == "POST" else FORM


FORM = """Wir verwenden Cookies. <form method=post action=/consent><input type=hidden name=step value=1>
    <button name=choice value=all>Alle akzeptieren</button><button name=choice value=none>Ablehnen</button>"""
POSTS = """We use cookies. <button onclick="say('all')">Accept</button>
    <button onclick="say('none')">Decline</button><script>
    say = (body) => fetch('/consent', {method: 'POST', body}).then(() => location.reload())</script>"""
GATES = {
    "script": gated("<script>document.cookie = 'pass=yes; path=/'; location.reload()</script>"),
    "challenge": gated(
        Reply("<script>document.cookie = 'pass=yes; path=/'; location.reload()</script>", 403)
    ),
    "redirect to itself": gated(lambda hit: sets("yes", hit.path)),
    "redirect and back": gated(redirect("/stamp"), stamp=sets("yes")),
    "consent page": gated(
        to("/consent"),
        consent="Cookies?" + button("Accept all", "yes", "location = '/'") + button("Reject all", "declined"),
    ),
    "consent form": gated(to("/consent"), consent=records_choice),
    "consent by fetch": gated(POSTS, consent=records_choice),
    "age": gated("Are you 18 or older?" + button("No", "no") + button("Yes, I am", "yes")),
    "age by link": gated(
        "¿Eres mayor de 18 años? <a href=/no>No</a> <a href=/si>Sí</a>", no=sets("no"), si=sets("yes")
    ),
    "age by checkbox": gated(
        "<form method=post action=/age><input type=checkbox name=none required>Over 18<button>Enter",
        age=records_choice,
    ),
    "refresh": gated(
        Reply("<meta http-equiv=refresh content=0>", headers={"Set-Cookie": "pass=yes; Path=/"})
    ),
    "inside menus": gated(
        anchors(*(f"/legal-{n}" for n in "abcdefghij")) + "Cookies?" + button("Reject", "yes")
    ),
    "splash": gated("<a href=# onclick=\"document.cookie = 'pass=yes'; location.reload()\">Come in</a>"),
    "any question": gated("Your country?" + button("Narnia", "no") + button("Oz", "yes")),
    "any question by link": gated("Your country? <a href=/oz>Oz</a>", oz=sets("yes")),
}


@pytest.fixture(scope="module")
def gates():
    """One crawl of them all. Each has an address of its own, as cookies know no ports."""
    sites = {name: Site(pages, f"127.0.1.{n}") for n, (name, pages) in enumerate(GATES.items(), 1)}
    groups = [list(sites.values())[start::2] for start in (0, 1)]
    records = [record for group in groups for record in crawl("\n".join(s.url() for s in group)).records]
    for site in sites.values():
        site.close()
    return sites, {record["url"]: record for record in records}


@pytest.mark.parametrize("name", GATES)
def test_a_gate_is_passed(gates, name):
    sites, records = gates
    paths = list(SHOP)[name == "any question by link" :]  # there the link's record has the home page
    titles = [records.get(sites[name].url(path), {}).get("title") for path in paths]
    assert titles == ["Home", "Tools", "Saws", "Files"][-len(paths) :]


@pytest.mark.parametrize("name", ["consent page", "consent form", "consent by fetch"])
def test_consent_is_declined(gates, name):
    hits = gates[0][name].hits
    assert {sent(hit).get("pass") for hit in hits} == {None, "declined"}
    assert [hit for hit in hits if b"all" in hit.body] == []


def test_a_gate_that_stays_shut_is_named_and_no_other_form_is_sent(serve):
    order = (
        "3 boxes of cookies <form method=post action=/orders/7><button name=do value=1>Accept</button></form>"
    )
    site = serve({"/": order})
    assert crawl(site.url()).pages["/"]["limits"] == ["gate"]
    assert {hit.method for hit in site.hits} == {"GET"}


def test_a_session_accepts_nothing_in_its_users_name(serve):
    site = serve(gated("Cookies? <form method=post action=/consent><button>Accept</button></form>"))
    crawl(site.url(), headers={"Cookie": "sid=7"})
    assert {hit.method for hit in site.hits} == {"GET"}


def test_no_link_switches_the_pages_after_it(serve):
    switches = {
        "/lang": sets("de"),
        "/lite": Reply("Lite view is on", headers={"Set-Cookie": "pass=lite"}),
        "/?view=m": "<script>document.cookie = 'pass=m'</script>",
        "/signed": sets("eyJsYW5nIjoiZGUifQ9a8b7c6d5e"),
    }
    chain = {f"/{n}": Reply(f"Page {n}" + anchors(f"/{n + 1}", *switches), delay=0.3) for n in range(8)}
    site = serve({"/": anchors(*switches, "/0"), **switches, **chain})
    crawl(site.url())
    assert {hit.headers["Cookie"] for hit in site.hits if hit.path in chain} == {None}


def test_a_choice_that_the_server_would_store_is_made_outside_the_session(serve):
    home = Reply(anchors("/language/de", "/page?lang=de", "/page"), headers={"Set-Cookie": "sid=7"})
    site = serve({"/": home, "/language/de": redirect("/"), "/page": "Page"})
    crawl(site.url())
    cookies = {
        (hit.target, hit.headers["Cookie"]) for hit in site.hits if hit.path in ("/language/de", "/page")
    }
    assert cookies == {("/language/de", None), ("/page?lang=de", None), ("/page", "sid=7")}


def test_a_plain_pages_cookie_holds_for_the_pages_after_it(serve):
    shop = Reply(anchors("/stock"), headers={"Set-Cookie": "store=berlin"})
    site = serve({"/": anchors("/shop"), "/shop": shop, "/stock": lambda hit: f"<title>{sent(hit)['store']}"})
    assert crawl(site.url()).pages["/stock"]["title"] == "berlin"


def test_a_resumed_job_gets_its_cookies_again_and_stores_none(serve, tmp_path):
    def inner(hit):
        number = int(hit.path[1])
        if sent(hit).keys() != {"sessionid", "zone", "pass"}:
            return Reply("No", 403)
        return f"Page {number}" + anchors(f"/{number + 1};s={secret}") * (number < 9)

    secret = "f3a9c1e07b5d2486"
    home = "<script>document.cookie = 'zone=north'</script>" + anchors("/enter")
    site = serve(
        {"/": Reply(home, headers={"Set-Cookie": f"sessionid={secret}"}), "/enter": sets("yes", "/1")}
    )
    site.pages |= {f"/{n}{end}": inner for n in range(10) for end in ("", f";s={secret}")}
    command = (site.url(), "-s", "JOBDIR=job", "-O", "feed.json")
    run(*command, "-s", "CLOSESPIDER_ITEMCOUNT=4", cwd=tmp_path)
    assert json.loads((tmp_path / "feed.json").read_text())[-1]["limits"] == ["stopped"]
    run(*command, cwd=tmp_path)
    statuses = [record["status"] for record in json.loads((tmp_path / "feed.json").read_text())]
    assert sorted(statuses) == [200] * 10 + [302]
    assert not [path for path in tmp_path.rglob("*.*") if secret.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("setter", "attributes", "gets", "lacks"),
    [
        ("http://shop.test", "", "http://shop.test:81", "http://forum.shop.test"),
        ("http://shop.test", "Domain=shop.test", "http://forum.shop.test", "http://myshop.test"),
        ("http://localhost:8000", "Domain=localhost", "http://localhost:8000", "http://a.localhost"),
        ("http://intranet", "Domain=.intranet", "http://intranet", "http://a.intranet"),
        ("http://10.1.2.3", "Domain=10.1.2.3", "http://10.1.2.3", "http://10.1.2.4"),
        ("http://localhost", "Secure", "http://localhost", "http://127.0.0.1"),
        ("https://shop.test", "Secure", "https://shop.test", "http://shop.test"),
        ("http://a.co.uk", "Domain=co.uk", None, "http://a.co.uk"),
        ("http://a.test", "Domain=b.test", None, "http://b.test"),
    ],
)
def test_a_cookie_goes_where_a_browser_sends_it(setter, attributes, gets, lacks):
    def header(url):
        jar.add_cookie_header(request := Request(f"{url}/"))
        return request.headers.get("Cookie")

    jar, response = new_jar(), Response(f"{setter}/", headers={"Set-Cookie": f"a=1; {attributes}"})
    for cookie in cookies_set_by(response, Request(response.url), jar):
        jar.set_cookie(cookie)
    assert (header(gets) if gets else b"a=1", header(lacks)) == (b"a=1", None)


def test_answers_are_whole_labels_and_declining_comes_first():
    labels = [
        "Accept all cookies",
        "Accept the offer",
        "Settings",
        "No",
        "Tout refuser",
        "すべて拒否",
        "Reject post",
    ]
    answers = known_answers((label, "") for label in labels)
    assert [answer.label for answer in answers] == ["Tout refuser", "すべて拒否", "Accept all cookies"]
    assert [asks_at_gate(text) for text in ("Sind Sie über 18 Jahre alt?", "Delete 18 items?")] == [
        True,
        False,
    ]
