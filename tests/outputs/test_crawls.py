"""The formats as feeds of a real crawl, and `export` and `diff` on its job."""

import csv
import json

import pytest

from jslinks.exporters.drain import drain_to
from tests.frontier.redis_server import RedisServer
from tests.outputs.sample import jslinks, record, refusal
from tests.support import Site, redirect, run

NAMES = ("links.csv", "links.txt", "sitemap.xml", "links.graphml", "report.html")


@pytest.fixture(scope="module")
def site():
    with Site({"/": "<p>Another site"}) as other:
        pages = {
            "/": '<a href="docs">Docs</a> <a href="gone">Gone</a> <a href="private">Private</a> '
            f'<a href="draft">Draft</a> <img src="lost.png"> <a href="{other.url()}">Partner</a>',
            "/docs": redirect("/docs/", 301),
            "/docs/": '<a href="/">Home</a>',
            "/draft": '<meta name="robots" content="noindex">',
            "/robots.txt": "User-agent: *\nDisallow: /private",
        }
        with Site(pages) as own:
            yield own.origin


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawl")
    feeds = (f"-O{name}" for name in (*NAMES, "links.json"))
    jslinks(site, "-a", "check=all", "-s", "JOBDIR=job", *feeds, cwd=folder)
    return folder


def test_a_crawls_csv_has_each_targets_result(site, crawled):
    with (crawled / "links.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["source"] == f"{site}/"]
    assert {row["text"] or row["kind"]: (row["status"], row["result"]) for row in rows} == {
        "Docs": ("301", "redirect"),
        "Gone": ("404", "broken"),
        "Private": ("", "unchecked"),
        "Draft": ("200", "ok"),
        "asset": ("404", "broken"),
        "Partner": ("200", "ok"),
    }


def test_a_crawls_sitemap_has_its_indexable_pages(site, crawled):
    entries = [line for line in (crawled / "sitemap.xml").read_text().splitlines() if "<loc>" in line]
    assert entries == [f"<url><loc>{site}{path}</loc></url>" for path in ("/", "/docs/")]
    assert not list(crawled.glob("sitemap-*"))


@pytest.mark.parametrize("source", ["job", "links.json"])
def test_export_gives_what_the_crawl_wrote(crawled, tmp_path, source):
    jslinks("export", crawled / source, *(f"-O{name}" for name in NAMES), cwd=tmp_path)
    for name in NAMES:
        assert (tmp_path / name).read_bytes() == (crawled / name).read_bytes(), name


def test_diff_reads_a_job(crawled):
    assert jslinks("diff", "links.json", "job", cwd=crawled).stdout == "0 gained, 0 lost, 0 newly broken\n"


def test_export_says_when_a_job_is_unfinished(site, tmp_path):
    early = ("-s", "CLOSESPIDER_ITEMCOUNT=1", "-s", "CONCURRENT_REQUESTS=1")
    jslinks(site, "-s", "JOBDIR=job", *early, "-Oa.json", cwd=tmp_path)
    result = jslinks("export", "job", cwd=tmp_path)
    assert "not finished" in result.stderr
    assert "a.json is not a whole crawl" in jslinks("diff", "a.json", "a.json", cwd=tmp_path).stderr
    assert f"{site}/" in [json.loads(line)["url"] for line in result.stdout.splitlines()]


def test_a_crawl_pipes_its_urls_and_nothing_else(site):
    lines = jslinks(site, "-a", "depth=0", "-O", "-:txt").stdout.splitlines()
    assert (lines[0], len(lines)) == (f"{site}/", 7)


def test_a_second_crawl_adds_to_a_json_array(site, tmp_path):
    for _ in range(2):
        jslinks(site, "-a", "scope=page", "-o", "links.json", cwd=tmp_path)
    assert [page["url"] for page in json.loads((tmp_path / "links.json").read_bytes())].count(f"{site}/") == 2


@pytest.mark.parametrize("options", [(), ("-s", "JOBDIR=job")])
def test_a_crawl_does_not_append_to_a_report(site, tmp_path, options):
    (tmp_path / "report.html").write_text("keep me")
    result = run(site, "-o", "report.html", *options, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert result.returncode and "report.html" in line
    assert (tmp_path / "report.html").read_text() == "keep me"


def test_a_shared_crawl_is_exported_and_drained(site, tmp_path):
    with RedisServer(tmp_path / "redis") as redis:
        shared = ("-s", f"JSLINKS_REDIS_URL={redis.url}", "-s", "JSLINKS_CRAWL=shop")
        jslinks(site, *shared, "-O", "worker.jsonl", cwd=tmp_path)
        expected = sorted((tmp_path / "worker.jsonl").read_text().splitlines())
        assert sorted(jslinks("export", *shared).stdout.splitlines()) == expected

        assert "JSON Lines" in refusal("export", *shared, "--drain", "-O", "all.csv", cwd=tmp_path)
        jslinks("export", *shared, "--drain", "-O", "all.jsonl", cwd=tmp_path)
        assert "only copy" in refusal("export", *shared, "--drain", "-O", "all.jsonl", cwd=tmp_path)
        assert sorted((tmp_path / "all.jsonl").read_text().splitlines()) == expected

        emptied = jslinks("export", *shared)
        assert (emptied.stdout, "drained" in emptied.stderr) == ("", True)


@pytest.mark.parametrize("lost_bytes", [0, 1, 30])
def test_a_killed_drain_goes_on_with_each_page_once(tmp_path, lost_bytes):
    path = tmp_path / "all.jsonl"
    first, second, third = ([record(f"/{batch}{n}") for n in range(2)] for batch in "abc")
    drain_to(path, [first, second])
    path.write_bytes(path.read_bytes()[: -lost_bytes or None])
    drain_to(path, [[], third, second])
    pages = list(map(json.loads, path.read_bytes().splitlines()))
    assert sorted(pages, key=lambda page: page["url"]) == first + second + third
