import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jslinks.exporters import ExportError
from jslinks.exporters.json import JsonExporter
from jslinks.exporters.sources import feed_items
from tests.outputs.sample import SITE, jslinks, link, record, refusal, shop, write_feed
from tests.support import start

PAGES = [record("/", link("/é")), record("/é")]
LINES = "".join(json.dumps(page, ensure_ascii=False) + "\n" for page in PAGES)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.json", b"\xef\xbb\xbf" + json.dumps(PAGES).encode()),
        ("pretty.json", ("\r\n" + json.dumps(PAGES, indent=2).replace("\n", "\r\n")).encode()),
        ("appended.json", (json.dumps(PAGES[:1]) + json.dumps(PAGES[1:])).encode()),
        ("blank.jsonl", ("\ufeff\n" + LINES.replace("\n", "\r\n\r\n")).encode()),
        ("lines.json", LINES.rstrip().encode()),
        ("feed.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_feeds_are_read_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert list(feed_items(str(tmp_path / name))) == PAGES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES.encode()[:-20], "line 2, is cut short"),
        (json.dumps(PAGES).encode()[:-20], "cut short or is not valid JSON"),
        (LINES.encode("utf-16"), "UTF-16"),
        (b"source,url\n", "neither JSON nor JSON Lines"),
        (b"[1]", "item 1, the value is not an object"),
        (b'[{"url": 1, "links": []}]', '"url" has the wrong type'),
        (b'[{"url": "", "links": ["a"]}]', 'a link has no valid "url"'),
        (json.dumps([record("/", link("/", steps=[{}]))]).encode(), 'a step has no valid "do"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_feed_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "feed").write_bytes(content)
    with pytest.raises(ExportError, match=message):
        list(feed_items(str(tmp_path / "feed")))


def test_standard_input_to_standard_output():
    command = [sys.executable, "-m", "jslinks", "export", "-"]
    lines = subprocess.check_output(command, input=json.dumps(PAGES).encode()).splitlines()
    assert list(map(json.loads, lines)) == PAGES


def test_a_reader_that_stops_early_causes_no_error(tmp_path):
    feed = write_feed(tmp_path / "feed.jsonl", [record("/", *(link(f"/{n}") for n in range(20_000)))])
    with start("export", feed, "-O", "-:txt", cwd=tmp_path) as process:
        assert process.stdout.readline() == f"{SITE}/\n"
        process.stdout.close()
        assert process.stderr.read() == ""


def test_appending_keeps_each_file_valid(tmp_path):
    outputs = ["-oa.json", "-oa.jsonl", "-oa.csv", "-oa.txt"]
    later = [record("/", link("/é"), link("/new"))]
    for pages in (PAGES, [], later):
        jslinks("export", write_feed(tmp_path / "feed.json", pages), *outputs, cwd=tmp_path)
    assert json.loads((tmp_path / "a.json").read_bytes()) == PAGES + later
    assert list(feed_items(str(tmp_path / "a.jsonl"))) == PAGES + later
    assert (tmp_path / "a.txt").read_text().split() == [f"{SITE}/", f"{SITE}/é", f"{SITE}/new"]
    rows = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[1] for row in rows] == [
        "url",
        *(SITE + path for path in ("/", "/é", "/", "/é", "/new")),
    ]


def test_appending_follows_the_columns_that_a_csv_has(tmp_path):
    (tmp_path / "a.csv").write_text("notes,url\nmine,x")
    jslinks("export", write_feed(tmp_path / "feed.json", PAGES), "-o", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == ["notes,url", "mine,x", f",{SITE}/", f",{SITE}/é"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.dictionaries(st.just("a"), st.text("]}[ ")), max_size=2), max_size=4), st.booleans()
)
def test_a_json_array_takes_any_runs_even_when_one_is_cut_back(tmp_path_factory, runs, cut_back):
    path = tmp_path_factory.mktemp("runs") / "a.json"
    path.write_text("[]")
    for items in runs:
        size = path.stat().st_size
        for _ in range(1 + cut_back):
            with path.open("ab") as file:
                file.truncate(size)
                exporter = JsonExporter(file)
                exporter.start_exporting()
                for item in items:
                    exporter.export_item(item)
                exporter.finish_exporting()
    assert json.loads(path.read_bytes()) == [item for items in runs for item in items]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("feed.json -o old.html", "cannot append to old.html"),
        ("feed.json -o cut.json", "not a whole JSON array"),
        ("feed.json -o old.html:jsonl", "not JSON Lines"),
        ("feed.json -o old.html:csv", "other columns"),
        ("feed.json -O feed.json", "is the source"),
        ("feed.json -O a.pdf", "no known format"),
        ("feed.json -O old.html/a.csv", "cannot write"),
        ("feed.json old.html", "name it with -O FILE"),
        ("cut.json -O old.html -O new.csv", "cut.json is cut short"),
        ("missing.json -O old.html", "cannot read missing.json"),
        ("others.json -O old.html", "no records of links"),
        (". -O old.html", "there is no job"),
        ("-O old.html", "name a job"),
        ("feed.json --drain -o a.jsonl", "for a shared crawl"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(tmp_path, args, message):
    write_feed(tmp_path / "feed.json", shop())
    write_feed(tmp_path / "others.json", [{"name": "a service"}])
    (tmp_path / "cut.json").write_text(json.dumps(shop())[:-50])
    (tmp_path / "old.html").write_text("<p>keep me")
    before = contents(tmp_path)
    assert message in refusal("export", *args.split(), cwd=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["export", "diff"])
def test_help_has_an_example(name):
    assert f"Example: jslinks {name}" in " ".join(jslinks(name, "--help").stdout.split())


def test_the_feeds_of_several_workers_are_judged_together(tmp_path):
    write_feed(tmp_path / "first.json", shop()[:1])
    write_feed(tmp_path / "second.jsonl", shop()[1:])
    write_feed(tmp_path / "whole.json", shop())
    jslinks("export", "first.json", "second.jsonl", "-O", "parts.csv", cwd=tmp_path)
    jslinks("export", "whole.json", "-O", "whole.csv", cwd=tmp_path)
    assert (tmp_path / "parts.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_the_url_list_and_the_table_of_pages_say_that_a_crawl_stopped(tmp_path):
    stop = record("/a", status=None, limits=["stopped"], error="refused: the crawl stopped early (Ctrl-C)")
    feed = write_feed(tmp_path / "feed.jsonl", [record("/", link("/a")), stop])
    jslinks("export", feed, "-O", "urls.txt", "-O", "pages.csv:pages", cwd=tmp_path)
    assert (tmp_path / "urls.txt").read_text().endswith("/a\n# The crawl stopped early (Ctrl-C).\n")
    assert (tmp_path / "pages.csv").read_text().splitlines()[-1].startswith(f"{SITE}/a,,stopped,")
