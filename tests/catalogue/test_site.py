import socket
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.sync_api import expect, sync_playwright

from jslinks.browser.locate import find_chromium
from jslinks.catalogue.site.app import create_app
from jslinks.catalogue.store import writer
from jslinks.web import Exposure, Protection
from tests.catalogue.documents import URL, entries, store, wsdl

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"
CORRECTION = {"url": "/api/services/1/category", "json": {"category": "Farming"}}


@contextmanager
def served(app):
    """On loopback, whatever exposure the application was told of."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60, trust_env=False
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def client(database):
    with served(create_app(database, Exposure())) as client:
        yield client


@pytest.fixture
def filled(database):
    store(database, wsdl(operations=["GetWeatherByZip", "Retired"]))
    store(database, wsdl(operations=["GetWeatherByZip", "GetPollen"], zip_type="int"))
    store(database, wsdl("Bank", ["GetLoan"]), "http://127.0.0.1/bank.wsdl")
    hostile = wsdl(MARKUP, ["Run" * 60], MARKUP, "javascript:alert(1)")
    store(database, hostile, f"http://127.0.0.1/{MARKUP}", found_on="javascript:alert(1)")
    with database.write() as connection:
        writer.mark_down(connection, "http://127.0.0.1/bank.wsdl", "HTTP 503")


@pytest.fixture
def page(client):
    if not (chromium := find_chromium()):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        expect.set_options(timeout=30_000)
        yield browser.new_page(base_url=str(client.base_url))
        browser.close()


def test_a_visit_in_the_browser(filled, page):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto("/")
    expect(page.get_by_role("navigation", name="Categories")).to_contain_text("Weather 1")
    page.get_by_label("Status").select_option("down")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".results h2")).to_have_text(["Bank"])

    page.get_by_label("Search services").fill("weather")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="search without filters").click()
    expect(page.locator(".results h2")).to_have_text(["Forecasts"])
    page.get_by_role("link", name="Forecasts").click()
    expect(page.locator("#endpoints")).to_contain_text("http://127.0.0.1/soap")
    expect(page.locator("#operations summary")).to_have_text(["GetWeatherByZip", "GetPollen"])
    expect(page.locator("#history .changes li")).to_have_text(
        [
            "Added GetPollen",
            "Removed Retired",
            "Altered GetWeatherByZip input: zip changed from string to int",
        ]
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this version").last.click()
    assert download.value.suggested_filename == "weather.wsdl"
    assert download.value.path().read_text() == wsdl(operations=["GetWeatherByZip", "Retired"])

    page.get_by_label("Category").fill("农业")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#category")).to_contain_text("Corrected to 农业")
    page.get_by_role("button", name="Guess again").click()
    expect(page.locator("#category")).to_contain_text("Weather is a guess")
    assert complaints == []


def test_text_stays_text_and_fits_a_phone(filled, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in ("/", f"/?q={MARKUP}&host={MARKUP}", f"/services/1?q={MARKUP}", "/services/2", "/services/3"):
        page.goto(path)
        assert page.locator("img, script, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("h1")).to_have_text(MARKUP)


def test_another_sites_page_cannot_edit(filled, page, client, database):
    other = FastAPI()
    form = f'<form method=post action="{client.base_url}/services/1/category"><input name=category value=X>'
    other.get("/")(lambda: HTMLResponse(form))
    with served(other) as elsewhere:
        page.goto(str(elsewhere.base_url))
        page.locator("input").press("Enter")
        expect(page.locator("body")).to_contain_text("other sites' pages are refused")
    assert entries(database)[0]["category"] == "Weather"


def test_an_empty_catalogue_says_how_to_fill_it(client):
    assert "jslinks crawl services -a url=" in client.get("/").text
    assert client.get("/api/services").json()["services"] == []


def test_api(filled, client):
    found = client.get("/api/services", params={"q": "weather"}).json()
    assert (found["total"], found["services"][0]["name"]) == (1, "Forecasts")
    second = client.get("/api/services", params={"per_page": 2, "page": 2}).json()
    assert (second["total"], [each["name"] for each in second["services"]]) == (3, ["Forecasts"])
    service = client.get("/api/services/1").json()
    assert (service["locations"][0]["url"], service["history"][0]["changes"]["added"]) == (URL, ["GetPollen"])
    assert (
        client.put("/api/services/1/category", json={"category": " finance "}).json()["category"] == "Finance"
    )
    assert {"name": "Finance", "count": 2} in client.get("/api/categories").json()
    assert client.get("/api/filters").json()["status"] == {"down": 1, "up": 2}
    assert "/api/services" in client.get("/api/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/services/9", 404),
        ("/services/1/original?version=3", 404),
        ("/services/99999999999999999999", 422),
        ("/?page=0", 422),
        ("/?page=99", 200),
        ("/api/services?q=%00", 422),
        ("/api/services?per_page=many", 422),
    ],
)
def test_bad_requests(filled, client, path, status):
    assert client.get(path).status_code == status


def test_a_large_service_is_paged_and_searched(database, client):
    store(database, wsdl(operations=[*(f"Step{n}" for n in range(150)), "FindNeedle"]))
    assert [client.get(f"/services/1?{q}").text.count("<details") for q in ("", "page=2", "q=needle")] == [
        100,
        51,
        1,
    ]


def test_on_loopback_only_its_own_pages_and_names_are_served(filled, client):
    assert client.get("/", headers={"Host": "rebound.test"}).status_code == 403
    assert client.get("/", headers={"Host": "localhost:1", "Sec-Fetch-Site": "cross-site"}).status_code == 200
    for headers in ({"Origin": "http://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.put(**CORRECTION, headers=headers).status_code == 403
    assert client.put(CORRECTION["url"], content=b" " * (2**20 + 1)).status_code == 413
    assert client.put(CORRECTION["url"], json={"category": "x" * 61}).status_code == 422
    assert client.put(**CORRECTION, headers={"Origin": str(client.base_url)}).status_code == 200


def test_off_loopback_editing_needs_the_token(filled, database):
    with served(create_app(database, Exposure("0.0.0.0"))) as client:
        assert "Editing is off" in client.get("/services/1").text
        assert client.put(**CORRECTION, headers={"Authorization": "Bearer"}).status_code == 403
    with served(create_app(database, Exposure("0.0.0.0", "sésame", ["wiki.test"]))) as client:
        assert [client.get("/", headers={"Host": h}).status_code for h in ("wiki.test", "x.test")] == [
            200,
            403,
        ]
        assert client.put(**CORRECTION).status_code == 401
        assert client.put(**CORRECTION, auth=("", "wrong")).status_code == 401
        assert (
            client.put(**CORRECTION, auth=("", "sésame"), headers={"Origin": "http://x.test"}).status_code
            == 403
        )
        assert client.put(**CORRECTION, auth=("anyone", "sésame")).status_code == 200
        assert (
            client.put(**CORRECTION, headers={"Authorization": "Bearer sésame".encode()}).status_code == 200
        )


def test_reads_are_protected_too_unless_made_public():
    app = FastAPI()
    app.get("/")(lambda: "ok")
    app.add_middleware(Protection, exposure=Exposure(token="t"))
    token = {"Authorization": "Bearer t"}
    with served(app) as client:
        tries = ({}, token, token | {"Sec-Fetch-Site": "cross-site"})
        assert [client.get("/", headers=headers).status_code for headers in tries] == [401, 200, 403]
