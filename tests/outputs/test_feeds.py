"""Scrapy's feed options: storages, compression, batches and encodings."""

import asyncio
import csv
import gzip
import json
import threading
from importlib.util import find_spec
from pathlib import Path

import aioftp
import pytest

from tests.outputs.sample import jslinks, link, record, refusal, write_feed
from tests.support import Site, anchors

LABEL = "Größe 日本 😀"


@pytest.fixture(scope="module")
def site():
    pages = {
        "/": f'<a href="/a">{LABEL}</a><!-- /dead/guess.html -->',
        "/a": anchors("/gone", "/b#no"),
        "/b": anchors("/"),
    }
    with Site(pages) as served:
        yield served


@pytest.fixture
def ftp(tmp_path):
    """The address of a server that keeps its files in `tmp_path/ftp`."""
    (tmp_path / "ftp").mkdir()
    server = aioftp.Server([aioftp.User("owner", "hush-1", base_path=tmp_path / "ftp")])
    loop = asyncio.new_event_loop()
    loop.run_until_complete(server.start("127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield f"127.0.0.1:{server.server_port}"
    asyncio.run_coroutine_threadsafe(server.close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def rows(*paths, encoding="utf-8-sig"):
    return [row for path in paths for row in csv.DictReader(path.read_text(encoding).splitlines())]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        pytest.param(
            "-O s3://bucket/links.json -s AWS_ENDPOINT_URL=SITE",
            "missing boto3",
            marks=pytest.mark.skipif(bool(find_spec("boto3")), reason="boto3 is installed"),
        ),
        ("-O fpt://owner:hush-1@127.0.0.1/links.json", "fpt"),
        ("-O ftp://owner:hush-1@127.0.0.1/a.csv -s FEED_EXPORT_BATCH_ITEM_COUNT=2", "batch_id"),
        ("-O %(batch_id)d.html -s FEED_EXPORT_BATCH_ITEM_COUNT=2", "cannot be cut into batches"),
        ("-O %(tiem)s.json", "%(tiem)s"),
        ('-s FEEDS={"a.json":{"format":"jsn"}}', "jsn"),
        ("-O a.csv -s FEED_EXPORT_ENCODING=klingon", "klingon"),
    ],
)
def test_a_feed_that_cannot_be_written_is_refused_before_the_crawl(serve, tmp_path, options, cause):
    site = serve({"/": "Home"})
    line = refusal(site.url(), *options.replace("SITE", site.origin).split(), cwd=tmp_path)
    assert cause in line and "hush" not in line
    assert not site.hits


def test_a_feed_that_may_not_replace_a_file_fails_the_crawl(site, tmp_path):
    (tmp_path / "a.json").write_text("mine")
    done = jslinks(site.url(), "-s", 'FEEDS={"a.json": {"mode": "create"}}', cwd=tmp_path, code=1)
    assert ("exists" in done.stderr, (tmp_path / "a.json").read_text()) == (True, "mine")


def test_a_sitemap_is_one_over_ftp_and_under_gzip(site, ftp, tmp_path):
    packed = {"format": "xml", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    names = ("sitemap.xml", "sitemap.xml.gz", f"ftp://owner:hush-1@{ftp}/sitemap.xml", "links.jsonl.gz")
    feeds = ("-s", f"FEEDS={json.dumps({'own-sitemap.z': packed})}", *(f"-O{name}" for name in names))
    jslinks(site.url(), *feeds, "-s", f"FEED_TEMPDIR={tmp_path}", cwd=tmp_path)
    jslinks("export", "links.jsonl.gz", "-O", "later-sitemap.xml.gz", cwd=tmp_path)
    plain = (tmp_path / "sitemap.xml").read_bytes()
    assert plain.count(b"<loc>") == 3
    assert (tmp_path / "ftp/sitemap.xml").read_bytes() == plain
    for name in ("sitemap.xml.gz", "own-sitemap.z", "later-sitemap.xml.gz"):
        assert gzip.decompress((tmp_path / name).read_bytes()) == plain
    assert not list(tmp_path.glob("feed-*"))


def test_an_upload_that_fails_loses_nothing(site, ftp, tmp_path):
    feed = ("-O", f"ftp://owner:wrong-1@{ftp}/links.json", "-s", f"FEED_TEMPDIR={tmp_path}")
    said = jslinks(site.url(), *feed, cwd=tmp_path, code=1).stderr
    kept = Path(said.partition("is kept as ")[2].split()[0])
    assert site.url("/b") in [page["url"] for page in json.loads(kept.read_bytes())]
    assert "wrong-1" not in said and "Traceback" not in said and "Results:" not in said


@pytest.mark.parametrize("options", [(), ("-s", "JOBDIR=job")])
def test_batches_are_judged_as_one_crawl(site, tmp_path, options):
    names = (
        "links-%(batch_id)d.csv",
        "pages-%(batch_id)d.csv:pages",
        "%(batch_id)d.txt",
        "%(batch_id)d.jsonl",
    )
    batched = (*(f"-O{name}" for name in names), "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=1")
    jslinks(site.url(), *batched, *options, cwd=tmp_path)
    jslinks("export", *tmp_path.glob("*.jsonl"), "-Olinks.csv", "-Opages.csv:pages", cwd=tmp_path)
    for table in ("links", "pages"):
        parts = rows(*tmp_path.glob(f"{table}-*.csv"))
        assert sorted(parts, key=str) == sorted(rows(tmp_path / f"{table}.csv"), key=str)
        assert [row["url"] for row in parts if row["result"] == "broken"] == [site.url("/gone")]
    assert not any("guess" in path.read_text() for path in tmp_path.glob("*.txt"))


def test_a_crawl_writes_in_the_chosen_encoding(site, tmp_path):
    feeds = ("-Oa.csv", "-Oa.json", "-Oa.jsonl", "-Oa.txt", "-s", "FEED_EXPORT_ENCODING=UTF-16")
    jslinks(site.url(), *feeds, cwd=tmp_path)
    assert rows(tmp_path / "a.csv", encoding="utf-16")[1]["text"] == LABEL
    assert json.loads((tmp_path / "a.json").read_text("utf-16"))[0]["links"][0]["text"] == LABEL
    assert all(map(json.loads, (tmp_path / "a.jsonl").read_text("utf-16").splitlines()))
    assert (tmp_path / "a.txt").read_text("utf-16").split()[0] == site.url()
    assert "cannot append" in refusal(site.url(), "-o", "a.txt", cwd=tmp_path)


def test_an_encoding_that_lacks_characters_loses_none(tmp_path):
    write_feed(tmp_path / "in.json", [record("/", link("/a", text=LABEL))])
    windows = ("export", "in.json", "-s", "FEED_EXPORT_ENCODING=windows-1252")
    for _ in range(2):
        jslinks(*windows, "-oa.csv", "-oa.json", cwd=tmp_path)
    assert rows(tmp_path / "a.csv", encoding="cp1252")[3]["text"] == "Größe &#26085;&#26412; &#128512;"
    assert json.loads((tmp_path / "a.json").read_text("ascii"))[1]["links"][0]["text"] == LABEL
    jslinks("export", "in.json", "-Ob.csv", cwd=tmp_path)
    assert "it is UTF-8" in refusal(*windows, "-ob.csv", cwd=tmp_path)
