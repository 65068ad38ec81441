import sys
from pathlib import Path

import pytest

from benchmarks.harness.measure import Usage
from benchmarks.harness.network import free_port, serving
from benchmarks.harness.oracle import Oracle
from benchmarks.harness.trials import Result, Trial
from benchmarks.harness.truth import Truth
from benchmarks.sites import catch_all
from benchmarks.speed import judge

ORIGIN = "http://127.0.0.1:8000"


@pytest.mark.parametrize(
    ("path", "found", "matches"),
    [
        ("/a b.html", "/a%20b.html#section", True),
        ("/a/", "/a/?filters=x", True),
        ("/a/", "/a/?page=2", False),
        ("/?path=/story/x", "/?path=%2Fstory%2Fx", True),
        ("/#/guide", "/#/guide?filters=x", True),
        ("/#/guide", "/#/other", False),
        ("/#/guide", "/", False),
        ("/#suites/1", "/#suites/1", True),
        ("/#suites/1", "/#suites/2", False),
    ],
)
def test_a_true_link_is_found_under_another_spelling_only(path, found, matches):
    truth = Truth(ORIGIN, [path], ignored=["filters"])
    assert truth.missed([ORIGIN + found]) == ([] if matches else [path])


def test_a_link_is_guessed_only_if_no_page_saw_it():
    def link(path, guessed):
        return {"url": ORIGIN + path, "guessed": guessed}

    records = [
        {"url": "1", "links": [link("/a", True), link("/b", True), link("1/another-port", False)]},
        {"url": "2", "links": [link("/a#top", False)]},
    ]
    links = Truth(ORIGIN, []).internal_links(records)
    assert {url: sighted.guessed for url, sighted in links.items()} == {
        f"{ORIGIN}/a": False,
        f"{ORIGIN}/b": True,
    }


def test_neither_a_catch_all_nor_a_hash_route_makes_a_link_real(tmp_path, monkeypatch):
    (tmp_path / "file.txt").write_text("a file")
    (tmp_path / "index.html").write_text(
        '<!doctype html><a href="/dead">dead</a><script>document.write(`<a href="/${"drawn"}">`)</script>'
    )
    monkeypatch.chdir(tmp_path)
    port = free_port()
    with serving([sys.executable, Path(catch_all.__file__), str(port)], port, tmp_path / "log") as origin:
        real = ["/", "/file.txt", "/known?sort=1", "/#/users/7", "/dead", "/drawn"]
        invented = ["/#/users/x", "/invented", "/known/more"]
        truth = Truth(origin, ["/known"], routes=[r"/#/users/\d+"])
        record = {"url": f"{origin}/", "links": [{"url": origin + path} for path in real + invented]}
        assert Oracle(truth).false_links(truth.internal_links([record])) == [origin + p for p in invented]


def result(*cpus, pages=150):
    return Result(
        150, [Trial(Usage(0, cpu, 1, [], 0, False), 0, pages, None, frozenset(), 0) for cpu in cpus]
    )


def test_targets_use_the_median_and_the_fastest_peer():
    results = {"jslinks": result(9, 10, 50), "playwright": result(40), "crawlee": result(15)}
    assert [(line[2], line[3], line[-1]) for line in judge("render", "site", results)] == [
        ("playwright", "4.00x", True),
        ("crawlee", "1.50x", False),
    ]


def test_a_crawl_that_drops_pages_meets_no_target():
    results = {"jslinks": result(1, pages=149), "playwright": result(100)}
    assert [line[-1] for line in judge("render", "site", results)] == [False, False]
