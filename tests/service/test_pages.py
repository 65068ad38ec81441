import json
import socket

import pytest

from tests.service.running import Gate, problem
from tests.support import Reply, crawl, redirect

SCRIPTED = "<title>Shop</title><body><script>document.body.append('ran' + 'é'.repeat(2))</script>"
MENU = """<title>Menu</title><a href="/plain">Plain</a> <a href="https://example.com/">Away</a>
<button id="more">More</button><button id="drop">Save</button><script>
const link = (href) => document.body.append(Object.assign(document.createElement("a"), {href, text: "x"}));
link(["/by", "script"].join("-"));
more.onclick = () => link(["/by", "click"].join("-"));
drop.onclick = () => fetch(["/api", "item"].join("/"), {method: "DELETE"});
</script>"""


def test_every_way_to_send_parameters_gives_the_page_after_its_scripts_ran(service, serve):
    given = {"url": serve({"/": SCRIPTED}).url(), "timeout": 60, "wait": 0.5, "images": 0}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    answers = [
        service.render(**given),
        service.client.post("/render.html", data=given),
        service.client.post("/render.html", json=given),
        service.client.post("/render.html", params=given),
        service.client.post("/render.html", files={name: (None, str(given[name])) for name in given}),
        service.client.post("/render.html", content=json.dumps(given), headers=form),
        service.client.post("/render.html", content=json.dumps(given).encode("utf-8-sig")),
    ]
    assert {(answer.status_code, answer.headers["Content-Type"]) for answer in answers} == {
        (200, "text/html; charset=utf-8")
    }
    assert all("ranéé" in answer.text for answer in answers)


def test_links_gives_the_record_of_a_crawl_and_changes_nothing(service, serve):
    site = serve({"/": MENU})
    record = service.links(site.url()).json()
    assert record == crawl(site.url()).pages["/"] | {"seconds": record["seconds"]}
    assert {link["url"].removeprefix(site.origin): link["skipped"] for link in record["links"]} == {
        "/plain": None,
        "https://example.com/": "scope",
        "/by-script": None,
        "/by-click": None,
        "/api/item": "unsafe",
    }
    assert {hit.method for hit in site.hits} == {"GET"}


def test_nothing_is_pressed_for_html_or_without_explore(service, serve):
    site = serve({"/": MENU})
    assert 'href="/by-click"' not in service.render(site.url()).text
    links = service.links(site.url(), explore=0).json()["links"]
    assert [link["url"] for link in links if "script" in link["found_by"]] == [site.url("/by-script")]
    assert not [link for link in links if "gesture" in link["found_by"]]


def test_wait_lets_late_timers_run(service, serve):
    site = serve({"/": "<body><script>setTimeout(() => document.body.append('la' + 'te'), 8000)</script>"})
    assert "late" not in service.render(site.url()).text
    assert "late" in service.render(site.url(), wait=9).text


def test_images_load_only_when_asked_for(service, serve):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    page = """<img src="/a.svg" onload="document.title = 'wide ' + this.naturalWidth">"""
    site = serve({"/": page, "/a.svg": picture})
    service.render(site.url())
    assert not [hit for hit in site.hits if (hit.method, hit.path) == ("GET", "/a.svg")]
    assert "wide 7" in service.render(site.url(), images=1).text


@pytest.mark.parametrize("script", ["", "<script>0</script>"])
def test_any_encoding_comes_back_as_utf8(service, serve, script):
    page = Reply(f'<meta charset="windows-1251"><p>Привет{script}'.encode("cp1251"), type="text/html")
    assert "Привет".encode() in service.render(serve({"/": page}).url()).content


def test_half_a_surrogate_pair_does_not_fail_the_call(service, serve):
    site = serve({"/": r"<body><script>document.title = 'a\ud800'; document.body.append('b\ud800')</script>"})
    assert service.render(site.url()).status_code == service.links(site.url()).status_code == 200


def test_text_stays_text_and_other_files_are_no_page(service, serve):
    site = serve({"/a.json": '{"a": "<b>"}', "/a.pdf": b"%PDF-1.4\0" * 9000})
    assert service.render(site.url("/a.json")).text == '<pre>{"a": "&lt;b&gt;"}</pre>'
    assert problem(service.render(site.url("/a.pdf"))) == (
        502,
        f"{site.url('/a.pdf')} is not a page, but application/pdf",
    )
    assert service.links(site.url("/a.pdf")).json()["content_type"] == "application/pdf"


def test_redirects_are_followed_with_their_cookies_and_the_fragment(service, serve):
    end = "<body><script>document.body.append(document.cookie, location.hash)</script>"
    site = serve({"/": redirect("/next", **{"Set-Cookie": "a=1"}), "/next": redirect("/end"), "/end": end})
    answer = service.render(site.url("/#tab"))
    assert "a=1#tab" in answer.text
    assert answer.headers["X-Page-Url"] == site.url("/end#tab")
    assert service.links(site.url()).json()["url"] == site.url("/end")


@pytest.mark.parametrize(
    "stub",
    [
        '<meta http-equiv="refresh" content="0; url=/end">',
        '<meta http-equiv="refresh" content="0; url=/end"><script>0</script>',
        "<script>location.replace('/end')</script>",
        "<script>setTimeout(() => location = '/end', 100)</script>",
    ],
)
def test_html_follows_a_page_that_moves_by_itself(service, serve, stub):
    site = serve({"/": stub, "/end": SCRIPTED})
    assert "ranéé" in service.render(site.url()).text
    assert service.links(site.url()).json()["url"] == site.url()


@pytest.mark.parametrize(
    "stub",
    [
        '<meta http-equiv="refresh" content="0">',
        '<meta http-equiv="refresh" content="600; url=/end">',
        '<noscript><meta http-equiv="refresh" content="0; url=/end"></noscript>',
        "<script>location.reload()</script>",
        "<script>location = '/logout'</script>",
    ],
)
def test_html_stays_on_a_page_that_reloads_or_leaves_late_or_for_an_action(service, serve, stub):
    site = serve({"/": f"<title>Stay</title>{stub}"})
    assert "<title>Stay</title>" in service.render(site.url()).text
    assert site.targets == ["/robots.txt", "/"]


def test_a_password_in_the_url_stays_on_its_origin(service, serve):
    other = serve({"/": "Other"})
    site = serve({"/": redirect("/on"), "/on": redirect(other.url())})
    answer = service.render(site.url().replace("//", "//ann:secret@"))
    assert (answer.text, "secret" in str(answer.headers)) == ("Other", False)
    assert {hit.path for hit in site.hits if hit.headers["Authorization"]} == {"/", "/on"}
    assert not any(hit.headers["Authorization"] for hit in other.hits)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "url is missing"),
        ("url=", "not an http or https URL"),
        ("url=file:///nothing", "not an http or https URL"),
        ("url=javascript:void(0)", "not an http or https URL"),
        ("url=SITE&timeout=soon", "timeout: "),
        ("url=SITE&timeout=nan", "timeout: "),
        ("url=SITE&timeout=0", "timeout: "),
        ("url=SITE&timeout=91", "--max-timeout"),
        ("url=SITE&wait=-1", "wait: "),
        ("url=SITE&wait=5&timeout=5", "wait must be less than timeout"),
        ("url=SITE&images=2", "images: "),
        ("url=SITE?a=1&b=2", "unknown parameter 'b'"),
        ("url=SITE" + "a" * 9000, "longer than"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_parameters_get_400(service, serve, query, cause):
    site = serve()
    for path in ("/render.html", "/links"):
        status, detail = problem(service.client.get(f"{path}?{query.replace('SITE', site.url())}"))
        assert status == 400
        assert cause in detail
    assert not site.hits


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (b"{", "application/json"),
        (b"[]", "application/json"),
        (b"[" * 100_000, "application/json"),
        (b'{"url": 3}', "application/json"),
        (rb'{"url": "\ud800"}', "application/json"),
        (rb'{"\ud800": 1, "url": ""}', "application/json"),
        (b"\xff\xfe\xfd", "application/json"),
        (b"x", "multipart/form-data"),
        (b"x", "multipart/form-data; boundary=b"),
    ],
    ids=range(9),
)
def test_bad_bodies_get_400(service, body, kind):
    assert service.client.post("/links", content=body, headers={"Content-Type": kind}).status_code == 400


def test_a_failed_page_gets_502_with_its_cause(service, serve):
    cut = Reply("<p>Half", headers={"Content-Length": 500, "Connection": "close"})
    site = serve({"/loop": redirect("/loop"), "/ftp": redirect("mailto:a@example.com"), "/cut": cut})
    site.pages["/nowhere"] = Reply("Moved", 302)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            f"http://127.0.0.1:{closed.getsockname()[1]}/": "connection refused",
            site.url("/loop"): "redirects in a loop",
            site.url("/ftp"): "not an http or https URL",
            site.url("/cut"): "cut off",
            site.url("/gone"): "HTTP 404",
            site.url("/nowhere"): "HTTP 302",
            site.url().replace("http", "https"): "TLS",
        }
        for url, cause in causes.items():
            status, detail = problem(service.render(url))
            assert (status, cause in detail) == (502, True), detail
    assert service.links(site.url("/gone")).json()["status"] == 404


def test_robots_txt_and_redirects_that_act_are_refused(service, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /secret", "/": redirect("/logout")})
    assert problem(service.render(site.url("/secret"))) == (
        403,
        f"{site.url('/secret')} is refused: robots.txt forbids it",
    )
    assert service.render(site.url()).status_code == 403
    assert site.targets == ["/robots.txt", "/"]


@pytest.mark.parametrize("path", ["/stalls", "/spins", "/waits-for-script"])
def test_a_timeout_gets_504_and_the_next_call_works(service, serve, path):
    gate = Gate()
    pages = {"/spins": "<script>for (;;);</script>", "/waits-for-script": "<script src=/stalls></script><p>A"}
    site = serve({"/": SCRIPTED, "/stalls": gate, **pages})
    status, detail = problem(service.render(site.url(path), timeout=2))
    gate.open()
    assert (status, "timeout" in detail) == (504, True)
    assert "ranéé" in service.render(site.url()).text
