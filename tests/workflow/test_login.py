"""`jslinks login`, and crawls with the file that it saves."""

import json
import stat

import pytest

from jslinks.errors import InputError
from jslinks.login.state import read_login
from tests.support import Reply, crawl, redirect, run
from tests.workflow.members import ACCOUNT, FORM, PASSWORD, App, Club


def test_a_form_is_filled_and_the_session_serves_a_crawl(serve, tmp_path):
    scripted = (
        "<script>fetch('/api').then(r => r.text()).then(t => document.body.innerHTML = t)</script><body>"
    )
    club = Club(pages=1, extra={"/app": scripted, "/api": "<a href=/hidden>x</a>"})
    site = serve({**club.pages, "/hidden": "Found"})
    saved = tmp_path / "login.json"
    saved.write_text("an old one, which everybody may read")

    done = run("login", site.url(), cwd=tmp_path, env=ACCOUNT)
    assert done.returncode == 0, done.stderr
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert PASSWORD not in saved.read_text()

    job = tmp_path / "job"
    result = crawl(site.url(), login=saved, settings={"JOBDIR": job, "LOG_LEVEL": "DEBUG"})
    assert result.pages["/1"]["title"] == "Members"
    assert result.links("/app")["/hidden"]["found_by"] == ["script"]
    assert "/logout" not in site.targets
    exported = run("export", job, "-O", "-:jsonl", cwd=tmp_path).stdout
    assert "Members" in exported
    files = "".join(path.read_text("latin-1") for path in job.rglob("*") if path.is_file())
    for secret in (PASSWORD, *club.issued):
        assert secret not in done.stdout + done.stderr + result.stderr + exported + files


def test_the_command_that_is_printed_works_where_robots_txt_forbids_the_page(serve, tmp_path):
    site = serve({**Club(pages=1).pages, "/robots.txt": "User-agent: *\nDisallow: /"})
    *_, advice, command = run("login", site.url(), cwd=tmp_path, env=ACCOUNT).stderr.splitlines()
    assert "robots.txt forbids this page" in advice
    assert run(*command.split()[1:], cwd=tmp_path).returncode == 0
    refused = crawl(site.url(), login=tmp_path / "login.json", code=1)
    assert "add -s ROBOTSTXT_OBEY=False" in refused.stderr


def test_a_token_in_local_storage_serves_a_crawl(serve, tmp_path):
    site = serve(App().pages)
    done = run("login", site.url(), "-o", "app.json", cwd=tmp_path, env=ACCOUNT)
    assert done.returncode == 0, done.stderr
    assert {"/", "/#/1", "/#/2"} <= crawl(site.url(), login=tmp_path / "app.json").pages.keys()


def test_a_wrong_password_keeps_the_old_file(serve, tmp_path):
    site = serve(Club().pages)
    (tmp_path / "login.json").write_text("old")
    done = run("login", site.url(), cwd=tmp_path, env={**ACCOUNT, "JSLINKS_PASSWORD": "mistyped"})
    assert done.returncode == 1
    assert (
        done.stderr
        == f"jslinks: the site did not accept JSLINKS_USER and JSLINKS_PASSWORD at {site.url('/login')}\n"
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_no_form_but_a_sign_in_form_is_sent(serve, tmp_path):
    page = """<a href=/login>Log in</a><form method=post><input type=email><button>Subscribe</button></form>
        <form method=post><input name=user>
        <input type=password><input type=password><button>Join</button></form>"""
    site = serve({"/": page})
    done = run("login", site.url(), cwd=tmp_path, env=ACCOUNT)
    assert (done.returncode, {hit.method for hit in site.hits}) == (1, {"GET"})
    assert "shows no sign-in form" in done.stderr


def test_a_secure_cookie_of_a_whole_domain_serves_localhost(serve, tmp_path):
    club = Club(pages=1)
    saved = club.save_login(tmp_path / "login.json", domain=".localhost")
    saved.write_text(saved.read_text().replace("httpOnly", "secure"))
    assert crawl(f"http://localhost:{serve(club.pages).port}/", login=saved).pages["/1"]["title"] == "Members"


def test_the_password_is_not_typed_into_another_site(serve, tmp_path):
    other = serve({"*": FORM}, address="127.0.0.2")
    done = run("login", serve({"/": redirect(other.url())}).url(), cwd=tmp_path, env=ACCOUNT)
    assert done.returncode == 1
    assert f"the form is at {other.origin}" in done.stderr
    assert {hit.method for hit in other.hits} == {"GET"}


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        ((), ACCOUNT, "give one URL"),
        (("-o", "no/such/folder.json"), ACCOUNT, "cannot write no/such/folder.json"),
        (("-o", "a.json"), {"JSLINKS_USER": "ada", "JSLINKS_PASSWORD": ""}, "JSLINKS_PASSWORD is not"),
    ],
)
def test_bad_input_is_refused_before_the_site_is_asked(serve, tmp_path, arguments, env, cause):
    site = serve()
    done = run("login", *[site.url()] * bool(arguments), *arguments, cwd=tmp_path, env=env)
    assert (done.returncode, done.stderr.count("\n"), site.hits) == (2, 1, [])
    assert cause in done.stderr


def test_the_login_goes_to_no_other_port_or_host(serve, tmp_path):
    others = [
        serve({"*": Reply(type="text/javascript")}, address=name) for name in ("127.0.0.1", "127.0.0.2")
    ]
    page = "".join(
        f"""<script src={other.url("/a.js")}></script><a href={other.url("/page")}>x</a>
        <script>fetch("{other.url("/data")}", {{credentials: "include"}})</script>"""
        for other in others
    )
    club = Club(pages=0, extra={"/out": page})
    saved = club.save_login(tmp_path / "login.json")
    state = json.loads(saved.read_text())
    state["cookies"].append({"name": "theirs", "value": "secret", "domain": "127.0.0.2", "path": "/"})
    saved.write_text(json.dumps(state))
    crawl(serve(club.pages).url(), login=saved, check="all")
    for other in others:
        assert {"/a.js", "/page", "/data"} <= set(other.targets)
        assert [hit.target for hit in other.hits if hit.headers["Cookie"]] == []


STATE = json.dumps({"cookies": [{"name": "sid", "value": "s3cret", "domain": ".example.com"}], "origins": []})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_login_file_is_read_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "login.json").write_text(f"\r\n{STATE}\r\n", encoding)
    login = read_login(str(path), ["https://app.example.com/"], True)
    assert [cookie["value"] for cookie in login.cookies_for("https://app.example.com")] == ["s3cret"]
    assert login.cookies_for("https://notexample.com") == []
    assert "s3cret" not in repr(login)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot read"),
        *((text, "not a Playwright storage state") for text in ("", "sid=s3cret", "[]", "{}", "[" * 10**5)),
        (STATE.replace('"s3cret"', "5"), "not a Playwright storage state"),
        (STATE.replace("s3cret", r"s3cret\r\nX: y"), "not a Playwright storage state"),
        (STATE.replace("example.com", "example.org"), "nothing for the start URL; it is for example.org"),
        ('{"cookies": [], "origins": []}', "it is empty"),
        ('{"cookies": [], "jslinks": {"version": 2}}', "another version"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_login_file_is_refused_without_quoting_it(tmp_path, text, cause):
    path = tmp_path / "login.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(InputError, match=cause) as refusal:
        read_login(str(path), ["https://example.com/"], True)
    assert "s3cret" not in str(refusal.value)
