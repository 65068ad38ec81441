import csv
import json
from io import BytesIO, StringIO

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from jslinks.exporters import sitemap
from jslinks.exporters.csv import CsvExporter
from jslinks.exporters.graphml import GraphmlExporter
from jslinks.exporters.json import JsonExporter
from tests.outputs.sample import MARKUP, SITE, jslinks, link, record, shop, write_feed

SITEMAP = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    write_feed(folder / "feed.json", shop())
    names = (
        "a.csv",
        "a.txt",
        "sitemap.xml",
        "map.xml:sitemap",
        "items.xml",
        "a.graphml",
        "a.jsonl",
        "a.json",
    )
    jslinks("export", "feed.json", *(f"-O{name}" for name in names), cwd=folder)
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def locations(path):
    return [loc.text for loc in etree.parse(path).iter(f"{SITEMAP}loc")]


def exported(exporter_class, items):
    exporter = exporter_class(file := BytesIO())
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def test_json_formats_hold_the_same_records(out):
    assert json.loads((out / "a.json").read_bytes()) == shop()
    assert [json.loads(line) for line in (out / "a.jsonl").read_bytes().splitlines()] == shop()


def test_half_a_surrogate_pair_does_not_lose_the_record():
    [written] = json.loads(exported(JsonExporter, [record("/", title="cut \ud83d")]).decode())
    assert written["title"] == "cut ?"


def test_csv_has_a_row_for_each_link_with_its_evidence(out):
    start, *rows = rows_of(out / "a.csv")
    assert (start["source"], start["url"], start["result"]) == ("", f"{SITE}/", "ok")
    assert (out / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,url,")
    assert len(rows) == sum(len(page["links"]) for page in shop())
    assert rows[0]["text"] == 'Über "uns", 日本'
    saws = next(row for row in rows if row["url"] == f"{SITE}/saws")
    assert (saws["source"], saws["source_title"], saws["hidden"]) == (f"{SITE}/", "Shop", "true")
    assert saws["steps"] == 'hover "Products", then click "Saws"'


@pytest.mark.parametrize(
    ("request_line", "status", "result", "problem", "final_url"),
    [
        ("GET /about", "200", "ok", "", ""),
        ("GET /old", "301", "redirect", "", f"{SITE}/about"),
        ("GET /moved-away", "301", "broken", "HTTP 404", f"{SITE}/nowhere"),
        ("GET /loop", "301", "broken", "endless redirects", ""),
        ("GET /gone", "404", "broken", "HTTP 404", ""),
        ("DELETE /gone", "", "unchecked", "", ""),
        ("GET /members", "", "unchecked", "refused: robots.txt forbids it", ""),
        ("GET https://down.test/", "", "broken", "connection refused", ""),
        ("GET /route", "404", "ok", "", ""),
        ("GET /dead-guess", "404", "dead guess", "HTTP 404", ""),
        ("GET /soft-guess", "200", "dead guess", "the site's not-found page", ""),
    ],
)
def test_csv_gives_the_targets_status(out, request_line, status, result, problem, final_url):
    rows = rows_of(out / "a.csv")
    row = next(row for row in rows if f"{row['method']} {row['url'].removeprefix(SITE)}" == request_line)
    assert (row["status"], row["result"], row["problem"], row["final_url"]) == (
        status,
        result,
        problem,
        final_url,
    )


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("=+-@;,\"'\t\r\n a1\uff1d", max_size=8))
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects(text):
    steps = [{"do": text, "on": text, "text": text, "value": text}]
    page = record("/a", link(f"/{text}", text=text, method=text, steps=steps), title=text)
    for items in ([page], [{"name": text, text: [text]}]):
        content = exported(CsvExporter, items).decode()
        for separator in ",;\t":
            rows = list(csv.reader(StringIO(content, newline=""), delimiter=separator))
            assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for row in rows for cell in row)
        assert len(content.splitlines()) == 2


def test_txt_lists_each_url_once_without_dead_guesses(out):
    lines = (out / "a.txt").read_text().splitlines()
    every = {page["url"] for page in shop()} | {found["url"] for page in shop() for found in page["links"]}
    assert sorted(lines) == sorted(every - {f"{SITE}/dead-guess", f"{SITE}/soft-guess"})


def test_txt_keeps_a_dead_guess_that_a_page_really_links_to(tmp_path):
    pages = [
        record("/", link("/x", "source"), link("/a")),
        record("/x", status=404),
        record("/a", link("/x")),
    ]
    listed = jslinks("export", write_feed(tmp_path / "feed.jsonl", pages), "-O", "-:txt").stdout
    assert listed.split() == [f"{SITE}/", f"{SITE}/a", f"{SITE}/x"]


@pytest.mark.parametrize("name", ["sitemap.xml", "map.xml"])
def test_sitemap_lists_only_the_sites_indexable_pages(out, name):
    paths = ["/", "/about", "/good-guess", "/saws", "/saws/a%7Cb?x=1&y='2'"]
    assert locations(out / name) == [SITE + path for path in paths]
    assert not list(out.glob("*other*"))


def test_another_xml_file_gets_scrapys_xml(out):
    assert (out / "items.xml").read_text().count("<item>") == len(shop())


def test_sitemap_splits_past_50000_urls(tmp_path):
    pages = [record(f"/{number}") for number in range(50_001)]
    jslinks("export", write_feed(tmp_path / "feed.jsonl", pages), "-O", tmp_path / "sitemap.xml")
    assert etree.parse(tmp_path / "sitemap.xml").getroot().tag == f"{SITEMAP}sitemapindex"
    assert locations(tmp_path / "sitemap.xml") == [f"{SITE}/sitemap-1.xml", f"{SITE}/sitemap-2.xml"]
    first, second = locations(tmp_path / "sitemap-1.xml"), locations(tmp_path / "sitemap-2.xml")
    assert (len(first), {*first, *second}) == (50_000, {page["url"] for page in pages})


def test_sitemap_splits_by_size_too(tmp_path, monkeypatch):
    monkeypatch.setattr(sitemap, "MOST_BYTES", 100)
    monkeypatch.chdir(tmp_path)
    assert b"<sitemapindex" in exported(sitemap.SitemapExporter, [record(f"/{n}") for n in range(3)])
    assert [len(locations(tmp_path / f"sitemap-{n}.xml")) for n in (1, 2)] == [2, 1]


def test_each_origin_gets_its_own_sitemap(tmp_path):
    pages = [record("https://a.shop.test/"), record("/"), record("/" + "x" * 2048)]
    result = jslinks("export", write_feed(tmp_path / "feed.jsonl", pages), "-O", tmp_path / "sitemap.xml")
    assert locations(tmp_path / "sitemap.xml") == [f"{SITE}/"]
    assert locations(tmp_path / "sitemap-https-a.shop.test.xml") == ["https://a.shop.test/"]
    assert "sitemap-https-a.shop.test.xml" in result.stderr


def test_graphml_is_the_link_graph(out):
    graph = networkx.read_graphml(out / "a.graphml", force_multigraph=True)
    url = dict(graph.nodes(data="url"))
    edges = {
        (url[source], url[target], data["method"]): data for source, target, data in graph.edges(data=True)
    }
    assert edges.keys() == {(page["url"], to["url"], to["method"]) for page in shop() for to in page["links"]}
    assert edges[f"{SITE}/", f"{SITE}/saws", "GET"]["hidden"] is True
    nodes = {data["url"]: data for _, data in graph.nodes(data=True)}
    assert len(nodes) == len(graph) == (out / "a.graphml").read_text().count("<node ")
    assert (nodes[f"{SITE}/gone"]["status"], nodes[f"{SITE}/gone"]["broken"]) == (404, True)
    assert nodes[f"{SITE}/logout"]["crawled"] is False
    assert nodes[f"{SITE}/draft"]["title"] == MARKUP.replace("\x0b", "\ufffd")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text())
def test_any_text_gives_well_formed_xml(text):
    pages = [record("/", link(f"/{text}", text=text), title=text), record(f"/x{text}")]
    assert len(etree.fromstring(exported(GraphmlExporter, pages)).findall(".//{*}edge")) == 1
    assert etree.fromstring(exported(sitemap.SitemapExporter, pages)).tag == f"{SITEMAP}urlset"


def test_items_that_are_not_records_get_a_row_each(tmp_path):
    services = [{"url": "https://a.test/?wsdl", "name": "=1+1"}, {"url": "https://b.test/", "tags": ["x"]}]
    write_feed(tmp_path / "feed.json", services)
    jslinks("export", "feed.json", "-O", "a.csv", "-O", "a.txt", cwd=tmp_path)
    assert rows_of(tmp_path / "a.csv") == [
        {"url": "https://a.test/?wsdl", "name": "'=1+1", "tags": ""},
        {"url": "https://b.test/", "name": "", "tags": '["x"]'},
    ]
    assert (tmp_path / "a.txt").read_text().split() == [service["url"] for service in services]


def test_csv_columns_can_be_chosen(out):
    result = jslinks("export", out / "feed.json", "-O", "-:csv", "-s", "FEED_EXPORT_FIELDS=url,status")
    assert result.stdout.splitlines()[:2] == ["url,status", f"{SITE}/,200"]
