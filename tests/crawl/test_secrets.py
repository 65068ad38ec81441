"""A site that puts the session's secrets in its URLs and pages."""

import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jslinks.crawling.session.secrets import Secrets
from jslinks.login.state import Login
from jslinks.policy.access import Access
from tests.support import Reply, anchors, crawl, redirect
from tests.support.crawling import run

HOME = "http://a.test"
SESSION, RENEWED, TOKEN = "8F3A61C07D2E94B5A1C6", "0B1C2D3E4F5A6B7C8D9E", "tk7Hq/2Zx9Lw+4Rb8Nc3V="
KEY, FORGERY, NONCE = "k9d8c7b6a5f4e3d2c1b0", "c5e1a7d3b9f20486", "51c07be2a4"


def secrets_of(storage=(), cookies=()):
    cookies = [{"name": name, "value": value} for name, value in dict(cookies).items()]
    return Secrets(Access({HOME}), Login(cookies, {HOME: dict(storage)}), {})


def test_no_output_holds_a_secret_and_those_pages_are_crawled(serve, tmp_path):
    def page(hit):
        return f"""<title>{"x" * 190} {hit.target}</title><h1>{SESSION} {KEY}</h1>
            <meta name=description content="{hit.target}"><link rel=canonical href="{hit.target}">
            <a href="http://[{SESSION}">broken</a><a href="/inner{hit.path[:4]}">{TOKEN}</a>"""

    other = serve({"*": "Other"}, "127.0.0.2")
    home = f"""<form method=post><input type=hidden name=csrf value={FORGERY}></form>
        <a href="/account;jsessionid={SESSION}">Account</a> <a href="/old?s={SESSION}">Old</a>
        <a href="/flag?t={FORGERY}">Flag</a> <a href="/pin?post=3&_wpnonce={NONCE}">Pin</a>
        <a href="{other.url(f"/share?s={SESSION}")}">Share</a>
        <a href="/leak?s=~redacted.JSESSIONID~">Leak</a>
        <button onclick="location = '/report?jwt=' + encodeURIComponent(token)">Report</button><script>
        const token = JSON.parse(localStorage.auth).access_token;
        fetch('/rpc?key={KEY}', {{method: 'POST', body: '{{"method": "get{SESSION}"}}'}})</script>"""
    site = serve(
        {
            "/": home,
            f"/account;jsessionid={SESSION}": page,
            f"/report?jwt={quote(TOKEN, safe='')}": page,
            f"/old?s={SESSION}": redirect(f"/new?s={RENEWED}", **{"Set-Cookie": f"JSESSIONID={RENEWED}"}),
            f"/new?s={RENEWED}": page,
            "/rpc": Reply(status=500),
        }
    )
    state = {
        "cookies": [{"name": "JSESSIONID", "value": SESSION, "domain": "127.0.0.1", "httpOnly": True}],
        "origins": [
            {
                "origin": site.origin,
                "localStorage": [{"name": "auth", "value": json.dumps({"access_token": TOKEN})}],
            }
        ],
    }
    (login := tmp_path / "login.json").write_text(json.dumps(state))
    (out := tmp_path / "out").mkdir()
    # The old session stays good for its own URLs, whichever is fetched first.
    for path in ("/account;jsessionid=", "/old?s="):
        site.pages[path + RENEWED] = site.pages[path + SESSION]
    arguments = [f"login={login}", "check=all", "content=html", f"headers={json.dumps({'X-Api-Key': KEY})}"]
    settings = ["JOBDIR=job", "LOG_FILE=crawl.log", "LOG_LEVEL=DEBUG", "RETRY_TIMES=0"]
    options = [
        part
        for flag, values in (("-a", arguments), ("-s", settings))
        for value in values
        for part in (flag, value)
    ]
    done = run(site.url(), *options, "-O", "a.json", "-O", "a.csv", "-O", "a.graphml", cwd=out)

    written = {path.name: path.read_bytes().decode("latin-1") for path in out.rglob("*.*")}
    written |= {"stderr": done.stderr, "export": run("export", "job", cwd=out).stdout}
    for secret in (SESSION[:12], RENEWED[:12], TOKEN[:5], KEY, FORGERY, NONCE):
        assert [name for name, text in written.items() if secret in text] == [], secret
    assert {"/inner/acc", "/inner/rep", "/inner/new"} <= set(site.targets)
    statuses = {record["url"]: record["status"] for record in json.loads(written["a.json"])}
    assert statuses[site.url("/account;jsessionid=~redacted.JSESSIONID~")] == 200
    leaks = [hit.target for hit in (*other.hits, *site.hits) if hit.path in ("/share", "/leak")]
    assert len(leaks) == 2
    assert not [target for target in leaks if SESSION in target or RENEWED in target]


def test_the_token_of_one_pages_form_is_hidden_in_the_links_of_the_next(serve):
    form = f"<form method=post><input type=hidden name=_token value={FORGERY}></form>"
    site = serve({"/": form + anchors("/next"), "/next": anchors(f"/quit?_token={FORGERY}")})
    result = crawl(site.url(), headers={"Cookie": f"sid={SESSION}"})
    assert [link["url"] for link in result.pages["/next"]["links"]] == [
        site.url("/quit?_token=~redacted.csrf~")
    ]


def test_a_renewed_session_cookie_goes_to_no_other_host_or_port(serve):
    def anywhere(hit):
        return Reply(anchors(*others), headers={"Set-Cookie": f"sid={RENEWED}; Domain=shop.test"})

    proxy, others = serve({"*": anywhere}), ("http://forum.shop.test/a", "http://shop.test:81/a", "/next")
    proxy.pages["*"] = lambda hit: anywhere(hit) if hit.target == "http://shop.test/" else "Page"
    env = {"http_proxy": proxy.origin}
    crawl("http://shop.test/", check="all", headers={"Cookie": f"sid={SESSION}"}, env=env)
    cookies = {hit.target: hit.headers["Cookie"] for hit in proxy.hits}
    assert [cookies[url] for url in (*others[:2], "http://shop.test/next")] == [None, None, f"sid={RENEWED}"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lang", "en-GB"),
        ("last_product", "blue-saw-12345"),
        ("workspace", "3f2b8c1e-9a4d-4e7b-8c6f-1a2b3c4d5e6f"),
        ("session_start", "2024-05-01T10:00"),
        ("auth_redirect", "/account/orders"),
        ("token_type", "access_token"),
        ("author", "ada-lovelace"),
    ],
)
def test_what_names_a_page_is_no_secret(name, value):
    assert not secrets_of(storage={name: value}, cookies={name: value})


@given(
    st.text("abcXYZ019+/=_-.|:", min_size=8, max_size=60),
    st.sampled_from([str, lambda text: quote(text, safe="")]),
)
def test_a_secret_comes_back_as_it_was_spelled_and_only_at_home(rest, spell):
    secrets = secrets_of(cookies={"sid": (value := f"a1B2{rest}")})
    hidden = secrets.hide_in_url(url := f"{HOME}/page?s={spell(value)}&n=1")
    assert "a1B2" not in hidden
    assert secrets.reveal(hidden) == url
    assert "a1B2" not in secrets.reveal(hidden.replace(HOME, "http://b.test"))
