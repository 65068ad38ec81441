import json
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.sync_api import expect, sync_playwright

from jslinks.browser.locate import find_chromium
from jslinks.catalogue.site import pages
from jslinks.catalogue.site.app import create_app
from jslinks.catalogue.store import writer
from jslinks.web import Exposure, Protection
from tests.catalogue.documents import URL, definitions, entries, schema, store, wsdl

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"
CORRECTION = {"url": "/api/services/1/category", "json": {"category": "Farming"}}
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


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


@contextmanager
def behind_nginx(upstream, folder):
    """With the documented example, which serves the site under a path."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("needs nginx")
    docs = (Path(__file__).parents[2] / "docs/catalogue.md").read_text()
    location = re.search(r"location /catalogue/ \{.*?\}", docs, re.DOTALL)[0]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    location = location.replace(":8070", f":{upstream.base_url.port}")
    (folder / "nginx.conf").write_text(NGINX.format(port=port, location=location))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None, (folder / "error.log").read_text()
                time.sleep(0.02)
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}/catalogue", timeout=60, trust_env=False
            ) as client:
                yield client
        finally:
            process.kill()
            (folder / "nginx.pid").unlink(missing_ok=True)


@pytest.fixture
def database(any_database):
    return any_database


@pytest.fixture
def site(database, tmp_path):
    """Serves the catalogue: that in SQLite directly, and that in a database server behind a proxy."""

    @contextmanager
    def site(exposure):
        with served(create_app(database, exposure)) as client:
            if database.name.startswith("sqlite"):
                yield client
            else:
                with behind_nginx(client, tmp_path) as proxied:
                    yield proxied

    return site


@pytest.fixture
def client(site):
    with site(Exposure()) as client:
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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := find_chromium()):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        expect.set_options(timeout=30_000)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, client):
    """Its paths are relative, since the site may stand under one."""
    with browser.new_context(base_url=f"{str(client.base_url).rstrip('/')}/") as context:
        yield context.new_page()


def test_a_visit_in_the_browser(filled, page):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(".")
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
        page.goto(f".{path}")
        assert page.locator("img, script, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("h1")).to_have_text(MARKUP)


def test_another_sites_page_cannot_edit(filled, page, client, database):
    other, target = FastAPI(), client.build_request("POST", "/services/1/category").url
    form = f'<form method=post action="{target}"><input name=category value=X>'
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
    assert client.get("/api/filters").json()["status"] == {"changed": 1, "down": 1, "up": 2}
    assert "/api/services" in client.get("/api/openapi.json").json()["paths"]


def test_bad_requests(filled, client):
    statuses = {
        "/services/9": 404,
        "/services/9/types": 404,
        "/services/1/original?version=3": 404,
        "/services/99999999999999999999": 422,
        "/services/1?page=99": 200,
        "/?page=0": 422,
        "/api/services?q=%00": 422,
        "/api/services?per_page=many": 422,
    }
    assert {path: client.get(path).status_code for path in statuses} == statuses
    past_the_end = client.get("/?page=99").text
    assert "There is no page 99" in past_the_end
    assert "No service matches" not in past_the_end


def test_spaces_do_not_remove_a_correction(filled, client):
    client.put(**CORRECTION)
    assert client.post("/services/1/category", data={"category": "  "}).status_code == 422
    assert client.put(CORRECTION["url"], json={"category": " "}).status_code == 422
    assert client.get("/api/services/1").json()["category"] == "Farming"


def test_a_merged_entrys_links_lead_on(database, client):
    for number, name in enumerate(("One", "Two", "Six")):
        store(database, wsdl(name), f"{URL}&{number}")
    store(database, wsdl("Two"), f"{URL}&2")
    store(database, wsdl("One"), f"{URL}&1")
    store(database, wsdl("One"), f"{URL}&2")
    assert (
        client.get("/services/3", follow_redirects=True).url == client.build_request("GET", "/services/1").url
    )
    assert client.get("/api/services/3").json()["id"] == 1
    assert client.get("/services/2/original").text == wsdl("One")


def test_a_search_shows_its_hit_and_opens_on_it(database, client, page):
    store(database, wsdl("Books", [*(f"Invoice_Get{n}" for n in range(250)), "Invoice_GetPdf", "Zap"]))
    page.goto("./?q=invoice_getpdf")
    expect(page.locator(".results .hit")).to_have_text(["Invoice_GetPdf"])
    page.get_by_role("link", name="Books").click()
    expect(page.locator("#operations details[open] summary")).to_have_text(["Invoice_GetPdf"])
    expect(page.locator("#operations details[open] dl")).to_be_in_viewport()
    expect(page.locator(".pager")).to_contain_text("Page 3 of 3")
    shown = [client.get(f"/services/1?{q}").text.count("<details") for q in ("", "page=3", "q=getpd")]
    assert shown == [100, 52, 1]


def test_the_sidebar_follows_the_filters(filled, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("./?status=up")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    sidebar = page.get_by_role("navigation", name="Categories").get_by_role("link")
    expect(sidebar).to_have_text(["All categories 2", "Weather 1", "Uncategorised 1"])
    sidebar.last.click()
    expect(page.get_by_label("Status")).to_have_value("up")
    expect(page.locator("[aria-current]")).to_be_in_viewport(ratio=1)
    page.goto("./?q=loan")
    expect(sidebar).to_have_text(["All categories 1", "Finance 1"])
    page.goto("./?status=changed")
    expect(page.locator(".results li")).to_have_text([re.compile(r"Forecasts\s+Changed \d{4}-")])


def test_every_host_and_type_can_be_reached(database, client, page, monkeypatch):
    monkeypatch.setattr(pages, "MAX_HOSTS_LISTED", 2)
    monkeypatch.setattr(pages, "TYPES_PER_PAGE", 2)
    chain = "".join(
        f'<xs:complexType name="T{n}"><xs:sequence><xs:element name="next" type="tns:T{(n + 1) % 5}"/>'
        "</xs:sequence></xs:complexType>"
        for n in range(5)
    )
    for host in "abcd":
        text = definitions(f"""<types>{schema(chain)}</types><service name="{host}"/>
          <message name="M"><part name="p" type="tns:T0"/></message>
          <portType name="P"><operation name="Op"><input message="tns:M"/></operation></portType>""")
        store(database, text, f"http://{host}.test/")
    assert list(client.get("/api/filters").json()["host"]) == ["a.test", "b.test", "c.test", "d.test"]
    page.goto(".")
    page.get_by_label("Host").fill("D.test ")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="d", exact=True).click()
    expect(page.locator("#types h2")).to_have_text("Types 2 of 5")
    page.get_by_role("link", name="T2").click()
    expect(page.locator("summary")).to_have_text(["T2", "T3"])


def test_a_page_shows_what_the_document_says(database, page):
    state = {"name": "state", "in": "header", "description": "Its **state**.", "schema": {"enum": ["wet"]}}
    choice = {"oneOf": [{"$ref": f"#/components/schemas/{name}"} for name in ("Cup", "Jug")]}
    operation = {
        "description": "One<br />Two",
        "parameters": [state],
        "requestBody": {"content": {"application/json": {"schema": choice}}},
        "responses": {"204": {"description": "Done."}},
    }
    api = {"openapi": "3.1.0", "paths": {"/pots": {"put": operation}}}
    store(database, json.dumps(api | {"components": {"schemas": {"Cup": {}, "Jug": {}}}}))
    bound = (
        '<binding name="B"><operation name="Op"><soap:operation soapAction="urn:op"/></operation></binding>'
    )
    derived = '<xs:complexContent><xs:extension base="tns:Call"/></xs:complexContent>'
    text = definitions(f"""{bound}<message name="M"><part name="p" element="tns:E"/></message>
      <types>{schema(f'<xs:element name="E"><xs:complexType>{derived}</xs:complexType></xs:element>')}</types>
      <portType name="P"><operation name="Op"><input message="tns:M"/></operation></portType>""")
    store(database, text, URL + "&2")
    page.goto("./services/1")
    assert page.locator(".about").inner_text() == "One\nTwo"
    expect(page.locator(".messages li")).to_have_text(
        [
            "state any in header · optional Its state. one of wet",
            "body Cup or Jug optional · application/json",
            "204 no body Done.",
        ]
    )
    page.goto("./services/2")
    expect(page.locator(".messages dd")).to_have_text(
        ["urn:op", "The fields inherited from Call are unknown.", "No message"]
    )


def test_on_loopback_only_its_own_pages_and_names_are_served(filled, client):
    assert client.get("/", headers={"Host": "rebound.test"}).status_code == 403
    assert client.get("/", headers={"Host": "localhost:1", "Sec-Fetch-Site": "cross-site"}).status_code == 200
    for headers in ({"Origin": "http://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.put(**CORRECTION, headers=headers).status_code == 403
    assert client.put(CORRECTION["url"], content=b" " * (2**20 + 1)).status_code == 413
    assert client.put(CORRECTION["url"], json={"category": "x" * 61}).status_code == 422
    assert (
        client.put(**CORRECTION, headers={"Origin": f"http://127.0.0.1:{client.base_url.port}"}).status_code
        == 200
    )


def test_off_loopback_editing_needs_the_token(filled, site):
    with site(Exposure("0.0.0.0")) as client:
        assert "Editing is off" in client.get("/services/1").text
        assert client.put(**CORRECTION, headers={"Authorization": "Bearer"}).status_code == 403
    with site(Exposure("0.0.0.0", "sésame", ["wiki.test"])) as client:
        assert [client.get("/", headers={"Host": h}).status_code for h in ("wiki.test", "x.test")] == [
            200,
            403,
        ]
        assert client.put(**CORRECTION).status_code == 401
        assert client.put(**CORRECTION, auth=("", "wrong")).status_code == 401
        refused = client.post("/services/1/category", data={"category": "X"}, auth=("", "wrong"))
        assert refused.headers["WWW-Authenticate"].startswith("Basic")
        assert "<p>Nothing was saved." in refused.text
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
