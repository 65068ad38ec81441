import json

import pytest

from tests.outputs.sample import SITE, jslinks, link, record, redirect, refusal, shop, write_feed

OLD = [
    record("/", link("/a"), link("/dropped"), link("/was-broken"), link("/via"), link("/guess", "source")),
    record("/a", link("/dropped")),
    record("/was-broken", status=500),
    redirect("/via", "/end"),
    record("/end"),
    record("/guess", status=404),
]
NEW = [
    record(
        "/", link("/a"), link("/was-broken"), link("/via"), link("/a", method="POST"), link("/x", "source")
    ),
    record("/a", status=404),
    record("/was-broken", status=404),
    redirect("/via", "/end"),
    record("/end", status=None, error="timed out"),
    record("/x", status=404),
]


@pytest.fixture
def diff(tmp_path):
    def run(old, new, *options, code=0):
        feeds = write_feed(tmp_path / "old.json", old), write_feed(tmp_path / "new.jsonl", new)
        return jslinks("diff", *feeds, *options, code=code).stdout.replace(SITE, "").splitlines()

    return run


def test_lists_links_gained_lost_and_newly_broken(diff):
    assert diff(OLD, NEW, code=1) == [
        "Gained (1)",
        "+ POST /a  (on /)",
        "Lost (1)",
        "- /dropped  (on / and 1 more)",
        "Newly broken (2)",
        "! /a  (HTTP 404; on /)",
        "! /via  (timed out; on /)",
        "1 gained, 1 lost, 2 newly broken",
    ]


def test_the_order_of_records_is_no_change(diff):
    assert diff(shop(), shop()[::-1]) == ["0 gained, 0 lost, 0 newly broken"]


@pytest.mark.parametrize(("options", "code"), [((), 0), (("--fail-on", "gained"), 1)])
def test_a_gain_fails_only_on_request(diff, options, code):
    assert diff([record("/")], [record("/", link("/a"))], *options, code=code)[-1].startswith("1 gained")


def test_json_lines_for_a_program(diff):
    changes = list(map(json.loads, diff(OLD, NEW, "--json", "--fail-on=none")))
    assert [change["change"] for change in changes] == ["gained", "lost", "broken", "broken"]
    assert changes[1] == {
        "change": "lost",
        "url": "/dropped",
        "method": "GET",
        "page": "/",
        "pages": 2,
        "problem": None,
    }


def test_a_start_url_that_broke_fails(diff):
    assert "! /  (HTTP 503; a start URL)" in diff([record("/")], [record("/", status=503)], code=1)


def test_an_origin_is_mapped_for_a_migration(diff):
    lookalike = link("http://old.test.example/")
    old = [record("http://old.test/", link("http://old.test/a?b"), link("http://old.test/docs/c"), lookalike)]
    new = [record("/", link("/a?b"), link("/manual/c"), lookalike)]
    moves = ("--map", f"HTTP://Old.test:80/={SITE}", "--map", f"http://old.test/docs={SITE}/manual/")
    assert diff(old, new, *moves) == ["0 gained, 0 lost, 0 newly broken"]


def test_a_sites_text_cannot_drive_the_terminal(diff):
    new = [record("/", link("/a")), record("/a", status=None, error="\x1b[2Jx\ny")]
    assert "! /a  ( [2Jx y; on /)" in diff([record("/")], new, code=1)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("a.json missing.json", "cannot read missing.json"),
        ("empty.json a.json", "empty.json holds no records"),
        ("a.json a.json --map old.test=new.test", "--map takes two URLs"),
        ("a.json a.json --fail-on brokn", "not brokn"),
    ],
)
def test_trouble_is_told_from_a_difference(tmp_path, args, message):
    write_feed(tmp_path / "a.json", OLD)
    write_feed(tmp_path / "empty.json", [])
    assert message in refusal("diff", *args.split(), cwd=tmp_path)


def test_crawls_of_two_origins_suggest_a_map(tmp_path):
    old = write_feed(tmp_path / "old.json", [record("/")])
    new = write_feed(tmp_path / "new.json", [{**record("/"), "url": "https://new.test/"}])
    assert f"--map {SITE}=https://new.test" in jslinks("diff", old, new).stderr
    assert not jslinks("diff", old, new, "--map", f"{SITE}=https://new.test").stderr


def test_assets_are_listed_only_when_newly_broken_or_asked_for(diff):
    def build(name, **logo):
        assets = [link(url, kind="asset") for url in (f"/app.{name}.js", "/logo.png")]
        return [
            record("/", *assets, link(f"/data/{name}.json", "script", kind="api", skipped="api")),
            record(f"/app.{name}.js", content_type="text/javascript"),
            record("/logo.png", content_type="image/png", **logo),
        ]

    assert diff(build("1a"), build("2b")) == ["0 gained, 0 lost, 0 newly broken"]
    assert diff(build("1a"), build("2b", status=404), code=1)[1:] == [
        "! /logo.png  (HTTP 404; on /)",
        "0 gained, 0 lost, 1 newly broken",
    ]
    assert diff(build("1a"), build("2b"), "--assets", code=1)[-1] == "2 gained, 2 lost, 0 newly broken"


def test_lists_what_changed_in_pages_and_the_fragments_that_died(diff):
    home = record("/", link("/a", fragments=["kept", "never", "renamed"]), *map(link, ("/b", "/c", "/d")))
    old = [home, record("/a", anchors=["kept", "renamed"]), record("/b"), record("/c"), record("/d")]
    new = [
        home,
        record("/a", anchors=["kept"], canonical=f"{SITE}/a"),
        record("/b", noindex=True),
        record("/c", canonical=f"{SITE}/a"),
        redirect("/d", "/a"),
    ]
    assert diff(old, new, code=1) == [
        "Newly dead fragments (1)",
        "! /a#renamed  (on /)",
        "Newly noindex (1)",
        "~ /b",
        "Changed canonical (1)",
        "~ /c  (was /c, is /a)",
        "Changed status (1)",
        "~ /d  (was 200, is 301)",
        "0 gained, 0 lost, 0 newly broken, 1 newly dead fragments, 1 newly noindex, 1 changed canonical, "
        "1 changed status",
    ]


def test_a_site_that_became_noindex_fails_but_a_staging_sites_canonical_is_no_change(diff):
    live = "https://live.test/"
    old = [{**record("/", canonical=live), "url": live}]
    changes = diff(old, [record("/", canonical=live, noindex=True)], "--map", f"{live}={SITE}", code=1)
    assert changes[:-1] == ["Newly noindex (1)", "~ /"]


def test_calls_to_one_url_are_told_apart_by_their_operation(diff):
    def calls(*names):
        return [record("/", *(link("/graphql", "script", method="POST", operation=name) for name in names))]

    assert "- POST /graphql  (Cart; on /)" in diff(calls("Cart", "Menu"), calls("Menu"), code=1)
    assert diff(calls(None), calls("Cart", "Menu")) == ["0 gained, 0 lost, 0 newly broken"]
