import pytest
from scrapy.settings import Settings

from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.store.entries import correct
from jslinks.catalogue.store.opening import open_catalogue
from tests.catalogue.documents import URL, entries, store, wsdl


def categories(database):
    return [entry["category"] for entry in entries(database)]


def reopen(database, **settings):
    open_catalogue(Settings({"JSLINKS_DATABASE_URL": database.name, **settings})).close()


@pytest.mark.parametrize(
    ("name", "operations", "category"),
    [
        ("GlobalWeather", ["GetCities"], "Weather"),
        ("Service1", ["GetWeatherByZip"], "Weather"),
        ("Converter", ["ListCurrencies", "GetExchangeRate"], "Finance"),
        ("航班时刻", ["查询"], "Travel"),
        ("Service1", ["Ping", "DoWork"], "Uncategorised"),
        ("Service1", ["Login", "Frobnicate", "Twiddle", "Spin", "Wobble"], "Uncategorised"),
        ("WeatherBank", ["Run"], "Uncategorised"),
    ],
)
def test_guesses(database, name, operations, category):
    store(database, wsdl(name, operations))
    assert categories(database) == [category]


def test_a_correction_sticks_and_informs_later_guesses(database):
    store(database, wsdl("HiveMonitor", ["CountBees", "WeighHoney"]))
    with database.write() as connection:
        correct(connection, entries(database)[0]["id"], "Farming")
    store(database, wsdl("HiveMonitor", ["CountBees", "WeighHoney", "GetWeather", "GetForecast"]))
    store(database, wsdl("HiveRegistry", ["ListBees", "SellHoney"]), URL + "&2")
    store(database, wsdl("Forecasts"), URL + "&3")
    store(database, wsdl("Widgets", ["Spin"]), URL + "&4")
    assert categories(database) == ["Farming", "Farming", "Weather", "Uncategorised"]


def test_an_edited_keyword_file_guesses_again_and_is_remembered(database, tmp_path):
    store(database, wsdl("HiveMonitor", ["CountBees"]))
    store(database, wsdl(), URL + "&2")
    store(database, wsdl("HiveShop", ["SellWax"]), URL + "&3")
    with database.write() as connection:
        correct(connection, entries(database)[2]["id"], "Mine")
    file = tmp_path / "keywords.txt"
    file.write_bytes("# Ours\r\n\r\n养蜂\uff1a wasp;\r\n  HIVES\r\n".encode("utf-16"))
    reopen(database, JSLINKS_CATEGORIES=str(file))
    reopen(database)
    assert categories(database) == ["养蜂", "Uncategorised", "Mine"]


@pytest.mark.parametrize(("content", "cause"), [("Bees: hive\nwasp\n", "line 2"), (None, "No such file")])
def test_a_bad_keyword_file_names_the_cause(database, tmp_path, content, cause):
    file = tmp_path / "keywords.txt"
    if content:
        file.write_text(content)
    with pytest.raises(CatalogueError, match=cause):
        reopen(database, JSLINKS_CATEGORIES=str(file))


def test_a_correction_moves_no_service_that_is_there_and_no_stranger(database):
    store(database, wsdl("SayHello", ["Hi"]))
    store(database, wsdl("HelloWorld", ["SayHi"]), URL + "&2")
    with database.write() as connection:
        correct(connection, entries(database)[0]["id"], "Examples")
    store(database, wsdl("HelloWorld", ["SayHi"]), URL + "&2")
    store(database, wsdl("HelloWorld", ["SayHi", "Wave"]), URL + "&2")
    store(database, wsdl("Query", ["SayHello", "GetApprovers"]), URL + "&3")
    store(database, wsdl("SayHello2", ["Hi"]), URL + "&4")
    assert categories(database) == ["Examples", "Uncategorised", "Uncategorised", "Examples"]
