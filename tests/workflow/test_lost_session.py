"""A session that ends is told from a page that its user may not see."""

import pytest

from tests.support import Reply, crawl, redirect
from tests.workflow.members import TURN_AWAY, App, Club


def answered(result):
    return {path: record["title"] for path, record in result.pages.items() if record["status"]}


@pytest.mark.parametrize("turn_away", TURN_AWAY)
def test_a_lost_session_stops_the_crawl(serve, tmp_path, turn_away):
    club = Club(turn_away, lasts=3)
    result = crawl(serve(club.pages).url(), login=club.save_login(tmp_path / "login.json"), code=1)
    assert "jslinks: the session was lost" in result.stderr.splitlines()[-1]
    assert answered(result) == dict.fromkeys(("/", "/1", "/2"), "Members")
    assert result.pages["/3"]["error"] == "refused: the session was lost"


def test_a_new_login_finishes_the_job(serve, tmp_path):
    club = Club(lasts=4)
    site, saved, job = (
        serve(club.pages),
        club.save_login(tmp_path / "login.json"),
        {"JOBDIR": tmp_path / "job"},
    )
    first = crawl(site.url(), login=saved, settings=job, code=1)
    assert "the same command goes on" in first.stderr
    stale = crawl(site.url(), login=saved, settings=job, code=1)
    assert "the login is not accepted" in stale.stderr
    assert stale.records[:-1] == first.records[:-1]

    last = crawl(site.url(), login=club.save_login(saved), settings=job)
    assert len(last.records) == len(club.paths)
    assert answered(last) == dict.fromkeys(club.paths, "Members")


def test_an_expired_login_files_nothing(serve, tmp_path):
    club = Club()
    saved = club.save_login(tmp_path / "login.json")
    club.tokens.clear()
    result = crawl(serve(club.pages).url(), login=saved, code=1)
    assert "jslinks: the login is not accepted" in result.stderr
    assert answered(result) == {}


@pytest.mark.parametrize("when_refused", ["ask()", "location = '/signin'"])
def test_an_application_loses_its_token(serve, tmp_path, when_refused):
    app = App(when_refused, last_route=1)
    site = serve(app.pages)
    saved = app.save_login(tmp_path / "login.json", site.origin)
    result = crawl(site.url(), login=saved, deny="signin", code=1)
    assert "the session was lost" in result.stderr
    assert answered(result).keys() == {"/", "/#/1"}


def test_pages_that_only_look_like_a_lost_session(serve, tmp_path):
    extra = {
        "/staff": redirect("/login?next=/staff"),
        "/forbidden": Reply("No", 403),
        "/basic": Reply("Who?", 401),
        "/moved": redirect("/about"),
        "/password": "<form><input type=password><input type=password></form>",
        "/identity": "<title>Confirm</title><form><input type=password></form>",
        "/help": "<a href=/blog/login>Log in to the blog</a>",
    }
    club = Club(extra=extra)
    result = crawl(serve(club.pages).url(), login=club.save_login(tmp_path / "login.json"))
    assert answered(result).keys() == {*club.paths, *extra, "/about", "/blog/login"}
    assert result.skipped("/staff") == {"/login?next=/staff": "login"}
    assert "Pages that redirect to sign in: 1." in result.stderr


@pytest.mark.parametrize(
    ("last_route", "cause"), [(1, "the session was lost"), (-1, "the login is not accepted")]
)
def test_an_application_is_refused_its_data_and_says_nothing(serve, tmp_path, last_route, cause):
    app = App("", last_route)
    site = serve(app.pages)
    result = crawl(site.url(), login=app.save_login(tmp_path / "login.json", site.origin), code=1)
    assert cause in result.stderr
    assert "is refused its data (HTTP 401)" in result.stderr
