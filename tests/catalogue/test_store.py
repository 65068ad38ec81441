import subprocess
import sys
import tempfile
from collections import Counter

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.settings import Settings
from sqlalchemy import select

from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.store import queries, writer
from jslinks.catalogue.store.database import VERSION_TABLE, Database
from jslinks.catalogue.store.entries import correct
from jslinks.catalogue.store.labels import facet_counts
from jslinks.catalogue.store.opening import open_catalogue
from jslinks.catalogue.store.search import Finder
from jslinks.catalogue.store.tables import contents, metadata
from tests.catalogue.documents import URL, entries, search, store, wsdl

MIRROR = "http://127.0.0.1/copy.wsdl"


def kinds(entry):
    return [event["kind"] for event in reversed(entry["history"])]


def original(database, entry, version=None):
    with database.read() as connection:
        return queries.original(connection, entry["id"], version, 0).body


def test_migrations_give_the_tables_that_the_code_uses(any_database):
    with any_database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_chinese_text_and_a_3_mb_document(any_database):
    names = ["获取天气预报", *(f"Operation{n}" for n in range(1500))]
    text = wsdl("气象服务", names, about="中国城市的天气 𠮷 🌦", extra=f"<!--{'数据' * 450_000}-->")
    assert len(text.encode()) > 3_000_000
    store(any_database, text, found_on="http://127.0.0.1/目录")
    [entry] = entries(any_database)
    assert (entry["name"], entry["category"]) == ("气象服务", "Weather")
    assert entry["services"][0]["documentation"] == "中国城市的天气 𠮷 🌦"
    assert entry["locations"][0]["found_on"] == "http://127.0.0.1/目录"
    assert original(any_database, entry) == text.encode()
    for query, hits in {"天气": 1, "城市的天气": 1, "𠮷": 1, "预": 1, "天空": 0, "operation 1499": 1}.items():
        assert len(search(any_database, query)) == hits, query


def test_one_document_is_one_entry_and_namesakes_are_not(any_database):
    store(any_database, wsdl())
    store(any_database, wsdl().replace("\n", "\r\n").encode("utf-16"), MIRROR)
    store(any_database, wsdl(address="http://127.0.0.1/other"), URL.upper().replace("HTTP", "http"))
    store(any_database, wsdl(operations=["Other"]), URL + "&v=2")
    assert [len(entry["locations"]) for entry in entries(any_database)] == [2, 1, 1]


def test_every_version_is_kept_with_what_changed(any_database):
    first, second = wsdl(operations=["Stays", "Goes"]), wsdl(operations=["Stays", "Comes"], zip_type="int")
    outcomes = [store(any_database, text).outcome for text in (first, first, second, second)]
    assert outcomes == ["found", "unchanged", "changed", "unchanged"]
    [entry] = entries(any_database)
    newer, older = entry["history"]
    assert newer["changes"] == {
        "added": ["Comes"],
        "removed": ["Goes"],
        "altered": [{"name": "Stays", "details": ["input: zip changed from string to int"]}],
        "other": [],
    }
    assert original(any_database, entry, older["id"]) == first.encode()
    assert original(any_database, entry) == second.encode()
    assert (len(search(any_database, "comes")), len(search(any_database, "goes"))) == (1, 0)


def test_a_new_comment_is_no_change_and_only_its_latest_copy_is_kept(any_database):
    first, *later = (wsdl(extra=f"<!-- 12:0{minute} -->") for minute in range(4))
    store(any_database, first)
    assert {store(any_database, text).outcome for text in later} == {"unchanged"}
    [entry] = entries(any_database)
    assert (kinds(entry), entry["changed_at"]) == (["found"], None)
    assert original(any_database, entry) == later[-1].encode()
    assert original(any_database, entry, entry["history"][0]["id"]) == first.encode()
    with any_database.read() as connection:
        assert len(connection.execute(select(contents)).all()) == 3  # Those two, and the description.


def test_a_service_that_is_down_is_marked_and_comes_back(any_database):
    store(any_database, wsdl())
    for _ in range(2):
        with any_database.write() as connection:
            writer.mark_down(connection, URL, "HTTP 503")
    [entry] = entries(any_database)
    assert not entry["available"]
    assert entry["port_types"][0]["operations"][0]["name"] == "GetWeatherByZip"
    assert (len(search(any_database, status="down")), len(search(any_database, status="up"))) == (1, 0)
    store(any_database, wsdl())
    assert kinds(entries(any_database)[0]) == ["found", "down", "up"]


def test_a_cut_off_response_removes_no_operation(database):
    store(database, wsdl())
    assert store(database, wsdl()[:500]).outcome == "down"
    [entry] = entries(database)
    assert "Malformed XML at line" in entry["locations"][0]["error"]
    assert len(entry["port_types"][0]["operations"]) == 1


def test_two_urls_that_change_in_turn_end_as_the_entry_that_they_were(any_database):
    for url in (URL, MIRROR):
        store(any_database, wsdl(), url)
    [before] = entries(any_database)
    with any_database.write() as connection:
        correct(connection, before["id"], "Farming")
    store(any_database, wsdl(operations=["New"]), URL)
    assert [entry["category"] for entry in entries(any_database)] == ["Farming", "Farming"]
    store(any_database, wsdl(operations=["New"]), MIRROR)
    [after] = entries(any_database)
    assert (after["id"], after["category"]) == (before["id"], "Farming")
    assert kinds(after) == ["found", "found", "changed", "changed"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([None, "One", "Two", "Six"])), max_size=12))
def test_entries_follow_their_locations_in_any_order(visits):
    with tempfile.TemporaryDirectory() as folder:
        database = open_catalogue(Settings({"JSLINKS_DATABASE_URL": f"{folder}/catalogue.db"}))
        serving = {}
        for host, name in visits:
            url = f"http://{host}.test/?wsdl"
            if name:
                store(database, wsdl(name), url)
            elif url in serving:
                with database.write() as connection:
                    writer.mark_down(connection, url, "HTTP 404")
            if name or url in serving:
                serving[url] = name
        found = entries(database)
        shown = {p["url"]: e["name"] if p["available"] else None for e in found for p in e["locations"]}
        assert shown == serving
        assert len({entry["name"] for entry in found}) == len(found)
        with database.read() as connection:
            counts = facet_counts(connection, "status")
            totals = {
                each: Finder(connection, "").results({"status": each}, 0, 1)["total"] for each in counts
            }
        expected = Counter("up" if entry["available"] else "down" for entry in found)
        assert counts == totals == expected + Counter("changed" for entry in found if entry["changed_at"])
        assert all(len(search(database, entry["name"])) == 1 for entry in found)
        database.close()


WRITER = """
import sys
from scrapy.settings import Settings
from jslinks.catalogue.store.opening import open_catalogue
from tests.catalogue.documents import store, wsdl
print(flush=True)
input()
database = open_catalogue(Settings({"JSLINKS_DATABASE_URL": sys.argv[1]}))
for n in range(15):
    store(database, wsdl(f"Shared{n}"), f"http://shared.test/{n}")
    store(database, wsdl(f"Shared{n}"), f"http://{sys.argv[2]}.test/{n}")
"""


def test_several_processes_create_and_fill_one_catalogue(database_url, pytestconfig):
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "cwd": pytestconfig.rootpath,
        "bufsize": 0,
    }
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, database_url, n], **options) for n in "abc"]
    for process in writers:
        process.stdout.readline()
    for process in writers:
        process.stdin.write(b"\n")
    for process in writers:
        process.communicate()
    assert [process.returncode for process in writers] == [0, 0, 0]
    database = Database(database_url)
    assert [kinds(entry) for entry in entries(database)] == [["found"] * 4] * 15
    database.close()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("oracle://user:secret@127.0.0.1/db", "is not sqlite, mysql"),
        ("mysql://user:secret@127.0.0.1:port/db", "is not like"),
        ("mysql://user:secret@127.0.0.1", "name of a database"),
        ("sqlite:///{folder}/missing/catalogue.db", "unable to open"),
        ("{folder}/notes.txt", "not a database"),
    ],
)
def test_a_bad_database_gives_one_line_without_the_password(url, cause, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 20)
    with pytest.raises(CatalogueError, match=cause) as raised:
        Database(url.format(folder=tmp_path))
    assert "secret" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_newer_catalogue_is_refused(database):
    with database.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(CatalogueError, match="newer jslinks"):
        Database(database.name)
