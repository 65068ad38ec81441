"""Version 0.1.0 wrote catalogue-0.1.0.sqlite. It has each kind of document that is now read differently."""

import json
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from scrapy.settings import Settings
from sqlalchemy import MetaData, create_engine, insert, select

from jslinks.catalogue import store as store_package
from jslinks.catalogue.model import File, operation_names, operations_of
from jslinks.catalogue.reading.stored import read_again
from jslinks.catalogue.store import queries, writer
from jslinks.catalogue.store.database import VERSION_TABLE
from jslinks.catalogue.store.opening import open_catalogue
from tests.catalogue.documents import definitions, entries, read, search

HOME = "http://127.0.0.1/"
PARTS = {f"{HOME}parts.json": json.dumps({"Pot": {"properties": {"glaze": {"type": "string"}}}})}


@pytest.fixture
def released(database_url):
    """The URL of a database with that release's tables and rows."""
    source = create_engine(
        f"sqlite:///file:{Path(__file__).with_name('catalogue-0.1.0.sqlite')}?mode=ro&uri=true"
    )
    target = create_engine(database_url.replace("mysql:", "mysql+pymysql:"))
    with source.connect() as old, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", f"{store_package.__path__[0]}/migrations")
        command.upgrade(config, "0001")
        (tables := MetaData()).reflect(old)
        for table in tables.sorted_tables:
            if table.name != VERSION_TABLE:
                new.execute(insert(table), old.execute(select(table)).mappings().all())
            if target.name == "postgresql" and "id" in table.c:
                new.exec_driver_sql(f"SELECT setval('{table.name}_id_seq', max(id)) FROM {table.name}")
    source.dispose()
    target.dispose()
    return database_url


@pytest.fixture
def upgraded(released):
    database = open_catalogue(Settings({"JSLINKS_DATABASE_URL": released}))
    yield database
    database.close()


def refresh(database, path, edit=lambda text: text, imports=PARTS):
    with database.write() as connection:
        first, *others = writer.stored_files(connection, HOME + path).values()
        imports = imports | {file.url: file.body.decode() for file in others}
        return writer.save(connection, read(edit(first.body.decode()), first.url, imports), None)


def histories(database):
    return [[event["kind"] for event in reversed(entry["history"])] for entry in entries(database)]


def test_it_opens_whole(upgraded):
    found = entries(upgraded)
    assert [(each["id"], each["name"], each["category"], each["corrected"]) for each in found] == [
        (1, "Forecasts", "Farming", True),
        (2, "Bank", "Finance", False),
        (3, "Kilns", "Uncategorised", False),
        (4, "Pots", "Uncategorised", False),
        (5, "Twins", "Crafts", True),
        (6, "Invoices", "Payments", False),
        (7, "Twins", "Crafts", True),  # That release did not see how the two differ.
    ]
    assert histories(upgraded)[:2] == [["found", "changed", "changed", "found"], ["found", "down"]]
    assert found[0]["history"][2]["changes"]["removed"] == ["Retired"]
    assert operations_of(found[2])[0]["input"] == []
    assert (operation_names(found[5]), found[5]["problems"]) == (["GET /refunds"], [])
    with upgraded.read() as connection:
        assert b"Retired" in queries.original(connection, 1, found[0]["history"][-1]["id"], 0).body
    assert [each["id"] for each in search(upgraded, "byzip", status="changed")] == [1]
    assert [each["id"] for each in search(upgraded, status="down")] == [2]


@pytest.mark.parametrize("imports", [PARTS, {}], ids=["new imports arrive", "new imports fail"])
def test_its_first_refresh_finds_no_change(upgraded, imports):
    before = histories(upgraded)
    for entry in entries(upgraded):
        for place in entry["locations"] if entry["available"] else ():
            saved = refresh(upgraded, place["url"].removeprefix(HOME), lambda text: text + "\n", imports)
            assert saved.outcome == "unchanged", place
    assert histories(upgraded) == before
    assert ("Pot" in entries(upgraded)[3]["types"]) == bool(imports)


def test_its_first_refresh_finds_what_did_change(upgraded):
    saved = refresh(upgraded, "pots.json", lambda text: text.replace("header", "query"))
    assert saved.changes["altered"] == [
        {"name": "addPot", "details": ["input: studio moved from header to query"]}
    ]


def test_a_migration_that_was_cut_short_runs_again(upgraded, released):
    before = entries(upgraded)
    with upgraded.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '0001'")
        connection.exec_driver_sql("DELETE FROM catalogue_state WHERE name = 'reader_version'")
    open_catalogue(Settings({"JSLINKS_DATABASE_URL": released})).close()
    assert entries(upgraded) == before
    assert len(search(upgraded, "addpot")) == 3


def test_an_import_behind_a_redirect_is_read_again():
    texts = {
        "main.wsdl": '<import location="old/part.wsdl"/><service name="S"/>',
        "old/part.wsdl": '<import location="ports.wsdl"/>',
        "new/ports.wsdl": '<portType name="T"><operation name="Op"/></portType>',
    }
    files = [File(HOME + path, definitions(text).encode()) for path, text in texts.items()]
    description = read_again(files, []).description
    assert (operation_names(description), description["problems"]) == (["Op"], [])
