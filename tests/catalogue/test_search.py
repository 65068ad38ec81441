import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.settings import Settings

from jslinks.catalogue.store import search as store_search
from jslinks.catalogue.store.opening import open_catalogue
from jslinks.catalogue.store.search import Finder
from tests.catalogue.documents import URL, search, store, wsdl

LONG = "DescribeReservedInstancesOfferingsInEveryRegion"


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("weather", ["WeatherStation", "Forecasts", "Farm"]),
        ("WEATH", ["WeatherStation", "Forecasts", "Farm"]),
        ("GetWeatherByZip", ["Forecasts"]),
        ("getweatherbyzip", ["Forecasts"]),
        ("zips weather", ["Forecasts"]),
        ("WeatherZip", ["Forecasts"]),
        ("GetWeatherByCo", []),
        ("GetWeatherS", []),
        ("currency", ["Farm"]),
        ("meteo", ["Météo"]),
        ("ПОГОД", ["Météo"]),
        ("मौसम", ["Météo"]),
        ("อากาศ", ["Météo"]),
        ("날씨", ["Météo"]),
        ("طقس", ["Météo"]),
        ("%", []),
        ("weather' OR 1=1 --", []),
    ],
)
def test_search(database, query, names):
    store(database, wsdl("Farm", ["list_currencies"], "Needs good weather."), URL + "&1")
    store(database, wsdl(), URL + "&2")
    store(database, wsdl("WeatherStation", ["Read"]), URL + "&3")
    store(
        database,
        wsdl("Météo", ["Lire"], "Прогноз погоды. आज का मौसम। พยากรณ์อากาศวันนี้ 오늘날씨는 طَقس"),
        URL + "&4",
    )
    assert [service["name"] for service in search(database, query)] == names


def test_filters_combine_with_each_other_and_with_words(any_database):
    store(any_database, wsdl("Rain forecast"), "http://a.test/1")
    store(any_database, wsdl("Bank", ["GetLoan"]), "http://a.test/2")
    store(any_database, wsdl("Snow forecast"), "http://b.test/3")

    def names(*query, **filters):
        return [service["name"] for service in search(any_database, *query, **filters)]

    assert names() == ["Bank", "Rain forecast", "Snow forecast"]
    assert names(host="a.test", category="Weather") == ["Rain forecast"]
    assert names("get forecast", host="b.test", protocol="SOAP 1.1") == ["Snow forecast"]
    assert names(format="wsdl-2.0") == []


def test_any_part_of_a_name_in_any_case(any_database):
    names = ["GetLastTradePrice", "GetWeatherByZip", "renew_API_key", "Logout", LONG, "GrößeÄndern"]
    for number, name in enumerate(names):
        store(any_database, wsdl(f"S{number}", ["Ping", name]), f"{URL}&{number}")
    parts = ["tradeprice GetLastTr radepri", "byzip BYZ", "apikey ApiKeys api-key", "LogOut log_out"]
    parts += [f"{LONG} {LONG[3:].upper()}", "grosseand ßeän"]
    for name, queries in zip(names, parts, strict=True):
        for query in queries.split():
            assert [each["matches"] for each in search(any_database, query)] == [[name]], query
    assert search(any_database, LONG.lower() + "x") == []


@settings(max_examples=15)
@given(st.lists(st.lists(st.text("abAB_", min_size=1, max_size=7), max_size=4), min_size=1, max_size=4))
def test_a_search_finds_each_entry_with_the_text_once(services):
    with tempfile.TemporaryDirectory() as folder:
        database = open_catalogue(Settings({"JSLINKS_DATABASE_URL": f"{folder}/catalogue.db"}))
        for number, names in enumerate(services):
            store(database, wsdl(str(number), names), f"{URL}&{number}")
        folded = [" ".join(names).replace("_", "").lower() for names in services]
        for query in ("a", "b", "ab", "ba", "aa", "aba", "bba", "abab", "ab ba"):
            expected = [str(n) for n, text in enumerate(folded) if all(w in text for w in query.split())]
            assert sorted(each["name"] for each in search(database, query)) == expected
        database.close()


def test_whole_words_come_before_beginnings_and_insides(database):
    for name in ("Prepay", "Payments", "PayRoll"):
        store(database, wsdl(name), f"{URL}&{name}")
    assert [each["name"] for each in search(database, "pay")] == ["PayRoll", "Payments", "Prepay"]


def test_pages_go_on_where_counting_stops(any_database, monkeypatch):
    monkeypatch.setattr(store_search, "MAX_COUNTED", 3)
    for number in range(7):
        store(any_database, wsdl(f"Rain{number}", ["GetRain", "GetRainfall"]), f"http://h{number}.test/")
    with any_database.read() as connection:
        finder = Finder(connection, "rain")
        pages = [finder.results({}, offset, 2) for offset in range(0, 8, 2)]
        assert finder.categories({}) == {"Weather": None}
        assert finder.categories({"host": "h5.test"}) == {"Weather": 1}
    assert [each["name"] for page in pages for each in page["services"]] == [f"Rain{n}" for n in range(7)]
    assert [(page["total"], page["total_is_exact"]) for page in pages[::3]] == [(3, False), (7, True)]
