from playwright.sync_api import sync_playwright

from jslinks.browser.locate import find_chromium
from tests.service.running import problem
from tests.support import redirect, run
from tests.support.network import PUBLIC, in_namespace

TOKEN = {"Authorization": "Bearer s3cret"}


def test_it_does_not_start_off_loopback_without_a_token(tmp_path):
    for option in (("--host", "0.0.0.0"), ("--allow-host", "render.example")):
        done = run("serve", "--port", 0, *option, cwd=tmp_path)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "JSLINKS_TOKEN" in done.stderr


def test_a_token_guards_all_but_health_and_docs_and_private_addresses_are_refused(launch, serve):
    service, site = launch(tabs=1, env={"JSLINKS_TOKEN": "s3cret"}), serve({"/": "Private"})
    get = service.client.get
    for path in ("/render.html", "/links", "/metrics"):
        assert get(path).status_code == 401
        assert get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert get(path, auth=("", "s3cret")).status_code == 401
    assert [get(path).status_code for path in ("/health", "/docs", "/openapi.json")] == [200] * 3
    assert get("/metrics", headers=TOKEN).status_code == 200
    for name in ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        status, detail = problem(get("/links", params={"url": f"http://{name}:{site.port}/"}, headers=TOKEN))
        assert (status, "--allow-private" in detail) == (403, True)
    assert not site.hits


@in_namespace
def test_a_public_page_reaches_no_private_address(serve, launch):
    service = launch(tabs=1)
    inside = serve({"*": "Private"})
    for url in (inside.url(), f"http://inside.example:{inside.port}/"):
        pages = {
            "/robots.txt": redirect(url),
            "/hop": redirect(url),
            "/refresh": f'<meta http-equiv="refresh" content="0; url={url}">',
            "/": f"""<title>Public</title><script src="{url}js"></script><script src="/hop"></script>
                <iframe src="{url}frame"></iframe><img src="{url}img"><link rel=stylesheet href="{url}css">
                <script>fetch("{url}fetch").catch(() => 0); new WebSocket("{url.replace("http", "ws")}ws");
                new Worker("/worker.js")</script>""",
            "/worker.js": f"fetch('{url}worker')",
        }
        site = serve(pages, address=PUBLIC)
        assert "<title>Public</title>" in service.render(site.url(), images=1).text
        for refused in (url, site.url("/hop"), site.url("/refresh")):
            status, detail = problem(service.render(refused))
            assert (status, "--allow-private" in detail) == (403, True)
    assert inside.targets == []


def test_a_rebound_host_name_is_refused(service, serve):
    site = serve()
    answer = service.client.get("/links", params={"url": site.url()}, headers={"Host": "rebound.example"})
    assert (answer.status_code, site.hits) == (403, [])


def test_in_a_real_browser_no_page_can_drive_it_and_the_docs_need_no_network(service, serve):
    target, home = serve({"/": "Target"}), f"http://127.0.0.1:{service.port}"
    call = f"{home}/render.html?url={target.url()}"
    driver = f"""<img src="{call}"><iframe src="{call}"></iframe><iframe name="f"></iframe>
        <form method="post" target="f" action="{call}"></form><script>
        fetch("{call}", {{mode: "no-cors"}}).catch(() => 0); document.forms[0].submit()</script>"""
    site = serve({"/": driver})
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        for url in (
            site.url(),
            site.url().replace("127.0.0.1", "localhost"),
            f"{home}/render.html?url={site.url()}",
        ):
            page.goto(url, wait_until="networkidle")
        assert target.hits == []

        elsewhere = []
        page.route(
            lambda url: not url.startswith(home), lambda route: (elsewhere.append(route), route.abort())
        )
        page.goto(home)
        page.get_by_text("/render.html").first.click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_placeholder("url").fill(target.url())
        page.get_by_role("button", name="Execute").click()
        page.locator(".live-responses-table").get_by_text("Target", exact=True).wait_for()
        assert elsewhere == []
