import hashlib
import json
import signal
import threading
from base64 import b64encode
from functools import partial
from wsgiref.simple_server import make_server

import httpx
import pytest

from jslinks.browser.locate import find_chromium
from jslinks.catalogue import discovery
from jslinks.crawling.failures import FORBIDDEN
from tests import support
from tests.catalogue.documents import definitions, entries, schema, store, wsdl
from tests.frontier.redis_server import RedisServer
from tests.support import Reply, redirect

STATIC = ("-s", "JSLINKS_RENDER=never")
API = {
    "openapi": "3.0.3",
    "info": {"title": "Pets"},
    "paths": {"/pets": {"get": {"operationId": "listPets"}}},
}


@pytest.fixture
def run(database, tmp_path):
    return partial(support.run, cwd=tmp_path, env={"JSLINKS_DATABASE_URL": database.name})


@pytest.fixture
def crawl(run, tmp_path):
    def crawl(*arguments):
        result = run("crawl", "services", "-O", "feed.json", *arguments)
        assert result.returncode == 0, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        records = json.loads((tmp_path / "feed.json").read_text())
        by_target = {"/" + record["url"].split("/", 3)[3]: record for record in records}
        assert len(by_target) == len(records)
        return by_target

    return crawl


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def test_every_way_to_a_description(serve, crawl, database):
    site = serve()
    home = site.origin
    linked = ["/a?wsdl", "/b?WSDL", "/c?singleWsdl", "/d?wsdl2", "/e.wsdl", "/f.xml", "/download?id=7"]
    indirect = [
        "/G.asmx?WSDL",
        "/H.svc?wsdl",
        "/I.jws?wsdl",
        "/J.asmx?wsdl",
        "/k",
        "/l",
        "/cxf/M?wsdl",
        "/N?wsdl",
    ]
    calls = ["/J.asmx/Pay?sum=1", "/I.jws?method=pay", "/axis2/services/O/pay"]
    site.pages.update({target: wsdl(target, address=f"{home}/endpoint") for target in linked + indirect})
    site.pages.update(
        {
            "/": links(
                *linked, *calls, "/G.asmx", "/H.svc", "/x.disco", "/inspection.wsil", "/cxf", "/N", "/no?wsdl"
            ),
            "/download?id=7": Reply(wsdl(about="天 " * 9000).encode("utf-16"), type="image/png"),
            "/G.asmx": links("G.asmx?WSDL"),
            "/H.svc": Reply(status=400),
            "/x.disco": '<discovery><contractRef ref="k"/></discovery>',
            "/inspection.wsil": '<inspection><service><description location="/l"/></service></inspection>',
            "/cxf": f"<span>Endpoint address:</span> <span>{home}/cxf/M</span>",
            "/N": "<h1>N</h1><p>Hi there, this is an AXIS service!</p>",
            "/no?wsdl": Reply("<error/>", type="text/xml"),
            "/.well-known/api-catalog": json.dumps(
                {"linkset": [{"anchor": f"{home}/pets", "service-desc": [{"href": f"{home}/spec"}]}]}
            ),
            "/spec": Reply(json.dumps(API), type="application/json"),
        }
    )
    records = crawl("-a", f"url={home}", *STATIC)
    assert records.keys() == {*linked, *indirect, "/spec"}
    assert set(site.targets) & {*calls, "/endpoint", "/pets"} == set()
    record = records["/a?wsdl"]
    assert (record["format"], record["problems"], record["found_on"]) == ("wsdl-1.1", [], f"{home}/")
    assert (record["services"][0]["name"], record["services"][0]["endpoints"]) == (
        "/a?wsdl",
        [f"{home}/endpoint"],
    )
    assert records["/spec"]["port_types"][0]["operations"][0]["name"] == "listPets"
    assert len(entries(database)) == len(records)


def test_imports_follow_the_crawls_rules(serve, crawl):
    other = serve({"/x.xsd": schema("")})
    elsewhere = other.origin
    locations = ["moved.xsd", "gone.xsd", "/private/x.xsd", "/denied.xsd", "away.xsd", f"{elsewhere}/x.xsd"]
    site = serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
            "/s?wsdl": definitions("".join(f'<import location="{each}"/>' for each in locations)),
            "/moved.xsd": redirect("/new/moved.xsd"),
            "/away.xsd": redirect(f"{elsewhere}/x.xsd"),
            "/new/moved.xsd": definitions('<import location="t?wsdl"/><import location="/s?wsdl"/>'),
            "/new/t?wsdl": definitions('<portType name="T"><operation name="Op"/></portType>'),
        }
    )
    home = site.origin
    [record] = crawl("-a", f"url={home}/s?wsdl", "-a", "scope=page", "-a", "deny=denied", *STATIC).values()
    assert record["port_types"][0]["operations"][0]["name"] == "Op"
    assert record["problems"] == [
        f"The import {home}/gone.xsd failed: HTTP 404.",
        f"The import {home}/private/x.xsd failed: {FORBIDDEN}.",
        f"The import {home}/denied.xsd failed: it matches deny.",
        f"The import {home}/away.xsd failed: {elsewhere} is outside the crawl's scope.",
        f"The import {elsewhere}/x.xsd failed: {elsewhere} is outside the crawl's scope.",
        "It declares no service, so it has no endpoint.",
    ]
    assert not other.hits


def test_refresh(serve, crawl, database):
    def split(name):
        return definitions(f'<import location="{name}.part"/><service name="{name}"/>')

    def part(operation):
        return definitions(f'<portType name="T"><operation name="{operation}"/></portType>')

    documents = {f"/{name}": wsdl(name) for name in ("same", "changed", "gone", "replaced", "moved")}
    documents |= {"/split": split("split"), "/flaky": split("flaky")}
    pages = {"/": links(*documents), **documents, "/split.part": part("Old"), "/flaky.part": part("Old")}
    not_modified = set()

    def answer(hit):
        if not isinstance(page := pages.get(hit.target), str):
            return page
        etag = f'"{hashlib.sha1(page.encode()).hexdigest()}"'
        if hit.headers["If-None-Match"] != etag:
            return Reply(page, headers={"ETag": etag})
        not_modified.add(hit.target)
        return Reply(status=304)

    site = serve({"*": answer})
    crawl("-a", f"url={site.origin}", *STATIC)

    del pages["/gone"], pages["/flaky.part"]
    pages["/changed"], pages["/split.part"] = wsdl("changed", zip_type="int"), part("New")
    pages["/replaced"] = links("/maintenance")
    pages["/moved"], pages["/new"] = redirect("/new"), wsdl("moved")
    site.hits.clear()
    records = crawl("-a", "refresh=true")
    assert {target: record["outcome"] for target, record in records.items()} == {
        **dict.fromkeys(("/same", "/moved", "/flaky"), "unchanged"),
        **dict.fromkeys(("/changed", "/split"), "changed"),
        **dict.fromkeys(("/gone", "/replaced"), "down"),
    }
    assert not_modified == {"/same", "/split", "/flaky"}
    assert set(site.targets).isdisjoint({"/", "/maintenance"})
    assert records["/split"]["changes"] == {"added": ["New"], "removed": ["Old"], "altered": [], "other": []}
    assert records["/flaky"]["problems"][0].endswith("HTTP 404; its last copy is used.")
    assert sorted(entry["name"] for entry in entries(database) if not entry["available"]) == [
        "gone",
        "replaced",
    ]


def test_a_resumed_job_gives_each_document_once(serve, crawl):
    documents = {f"/{n}?wsdl": wsdl(f"S{n}") for n in range(30)}
    job = ("-a", f"url={serve({'/': links(*documents), **documents}).origin}", "-s", "JOBDIR=job", *STATIC)
    assert len(crawl(*job, "-s", "CLOSESPIDER_PAGECOUNT=5", "-s", "CONCURRENT_REQUESTS=2")) < 30
    assert crawl(*job).keys() == documents.keys()


def test_shared_workers_store_each_document_once(serve, database, tmp_path):
    documents = {f"/{n}?wsdl": Reply(wsdl(f"S{n}"), delay=0.2) for n in range(12)}
    site = serve({"/": links(*documents), **documents})
    with RedisServer(tmp_path / "redis") as redis:
        shared = ("-s", f"JSLINKS_REDIS_URL={redis.url}", "-s", "JSLINKS_CRAWL=portal")
        command = ("crawl", "services", "-a", f"url={site.origin}", "-s", "CONCURRENT_REQUESTS=1", *shared)
        env = {"JSLINKS_DATABASE_URL": database.name}
        for worker in [support.start(*command, cwd=tmp_path, env=env) for _ in range(2)]:
            log = worker.communicate(timeout=180)[1]
            assert worker.returncode == 0, log
        exported = support.run("export", *shared, cwd=tmp_path).stdout.splitlines()
    assert len(entries(database)) == len(documents)
    assert sorted(json.loads(line)["url"] for line in exported) == sorted(map(site.url, documents))


def soap_server(zip_type):
    from spyne import Application, ServiceBase, Unicode, rpc
    from spyne.protocol.soap import Soap11
    from spyne.server.wsgi import WsgiApplication

    class Weather(ServiceBase):
        @rpc(zip_type, _returns=Unicode)
        def GetWeatherByZip(self, zip):
            raise AssertionError("an operation was called")

    return WsgiApplication(Application([Weather], "urn:weather", in_protocol=Soap11(), out_protocol=Soap11()))


@pytest.mark.skipif(not find_chromium(), reason="needs Chromium")
@pytest.mark.filterwarnings("ignore:::spyne", "ignore::ImportWarning")
def test_a_live_soap_server_behind_a_click(serve, crawl, database):
    pytest.importorskip("spyne", reason="spyne does not load on Python 3.12 or later")
    from spyne import Integer, Unicode

    soap = make_server("127.0.0.1", 0, soap_server(Unicode))
    threading.Thread(target=soap.serve_forever, daemon=True).start()
    address = b64encode(f"http://127.0.0.1:{soap.server_port}/weather?wsdl".encode()).decode()
    page = f"""<button onclick="location.href = atob('{address}')">Weather</button>
      <button onclick="fetch('/Orders.asmx/Pay')">Go</button>
      <div class="swagger-ui"><button class="execute" onclick="fetch('/pets')">Run</button></div>"""
    portal = serve({"/": page})
    with soap:
        assert crawl("-a", f"url={portal.origin}", "-a", "scope=domain").keys() == {"/weather?wsdl"}
        soap.set_app(soap_server(Integer))
        crawl("-a", "refresh=true")
        soap.shutdown()
    [entry] = entries(database)
    assert entry["history"][0]["changes"]["altered"] == [
        {
            "name": "GetWeatherByZip",
            "details": ["input: zip changed from optional string to optional integer"],
        }
    ]
    assert "/Orders.asmx?wsdl" in portal.targets
    assert {"/pets", "/Orders.asmx/Pay"}.isdisjoint(portal.targets)


@pytest.mark.skipif(not find_chromium(), reason="needs Chromium")
def test_documents_inside_viewers_are_read_and_not_called(serve, crawl):
    site = serve()

    def start(name):
        paths = {f"/api/{name}/list": {"get": {"operationId": name}}}
        document = API | {"servers": [{"url": f"{site.origin}/api/{name}"}], "paths": paths}
        return f"window.options = {json.dumps({'swaggerDoc': document})};"

    site.pages["/"] = links("/inline", "/outside", "/loaded")
    site.pages["/inline"] = f"<div id=swagger-ui></div><script>{start('cats')}</script>"
    site.pages["/outside"] = "<div id=swagger-ui></div><script src=/init.js></script>"
    site.pages["/init.js"] = Reply(start("dogs"), type="text/javascript")
    site.pages["/loaded"] = "<div id=swagger-ui></div><script>fetch('/openapi.json')</script>"
    site.pages["/openapi.json"] = Reply(
        start("fish").partition('"swaggerDoc": ')[2][:-2], type="application/json"
    )
    assert crawl("-a", f"url={site.origin}").keys() == {"/inline", "/init.js", "/openapi.json"}
    assert [target for target in site.targets if target.startswith("/api/")] == []


@pytest.mark.skipif(not find_chromium(), reason="needs Chromium")
def test_the_demo_shows_a_filled_catalogue(tmp_path):
    with support.start("catalogue", "--demo", "--port=0", cwd=tmp_path) as process:
        try:
            url = process.stdout.readline().split()[-1]
            services = httpx.get(f"{url}api/services", timeout=60, trust_env=False).json()["services"]
        finally:
            process.send_signal(signal.SIGINT)
    assert [(each["name"], each["category"], each["problem_count"]) for each in services] == [
        ("Inventory", "Commerce", 0),
        ("Parcels", "Shipping", 0),
        ("Payments", "Payments", 0),
        ("SiteConditions", "Weather", 0),
    ]
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])


def test_a_refresh_keeps_credentials_from_other_hosts(run, serve, database):
    ours, theirs = serve({"/s": wsdl("Ours")}), serve({"/s": wsdl("Theirs")})
    for site in (ours, theirs):
        store(database, wsdl(), site.url("/s"))
    refresh = ("crawl", "services", "-a", "refresh=true", "-a", 'headers={"X-Key": "secret"}')
    assert "name theirs with -a url" in run(*refresh).stderr
    assert run(*refresh, "-a", f"url={ours.origin}").returncode == 0
    assert ([hit.headers["X-Key"] for hit in ours.hits if hit.path == "/s"], theirs.hits) == (["secret"], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("crawl", "services", "-a", "refresh=true"), "nothing to refresh"),
        (("crawl", "services", "-a", "refresh=true", "-O", "x.graphml"), "a format for links"),
        (("catalogue", "--port", "99999"), "cannot listen"),
    ],
)
def test_bad_input_gives_one_line(run, arguments, cause):
    result = run(*arguments)
    assert result.returncode != 0
    [line] = result.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("path", "is_description", "is_call"),
    [
        ("/Orders.svc?wsdl=wsdl0", True, False),
        ("/Orders.svc/basic?singleWsdl", True, False),
        ("/soap.php?service=a&WSDL", True, False),
        ("/v3/api-docs", True, False),
        ("/swagger/v1/swagger.json", True, False),
        ("/openapi.yaml?v=2", True, False),
        ("/Orders.asmx?op=Pay", False, False),
        ("/services/consulting/prices", False, False),
        ("/blog/what-is-wsdl", False, False),
        ("/Orders.svc/orders/7", False, True),
        ("/axis/services/Orders?id=7&method=pay", False, True),
    ],
)
def test_urls(path, is_description, is_call):
    url = f"http://127.0.0.1{path}"
    assert (discovery.names_description(url), discovery.calls_operation(url)) == (is_description, is_call)


def test_a_host_named_like_an_endpoint_is_none():
    url = "http://orders.default.svc/docs"
    assert (discovery.description_behind(url), discovery.calls_operation(url)) == (None, False)
