"""Where the browser may connect. Public and intranet addresses exist only inside each test's namespace."""

import json

import pytest
from playwright.sync_api import sync_playwright

from jslinks.browser.egress import Egress
from jslinks.browser.job import Profile
from jslinks.browser.locate import find_chromium
from jslinks.browser.rendering import NoBrowserError
from tests.browser.pages import page, revealed
from tests.browser.sockets import SocketServer
from tests.service.running import Service
from tests.support import Reply, crawl, redirect, run
from tests.support.certificates import Authority
from tests.support.network import INTRANET, PUBLIC, in_namespace
from tests.workflow.test_proxy import proxy  # noqa: F401


def reaching_for(base):
    return f"""<script src="{base}/script.js"></script><link rel="stylesheet" href="{base}/style.css">
        <iframe src="{base}/frame"></iframe><object data="{base}/object"></object>
        <script>fetch('{base}/fetch', {{mode: 'no-cors'}}).catch(() => 0); new EventSource('{base}/events');
        new Worker(URL.createObjectURL(new Blob(["fetch('{base}/worker', {{mode: 'no-cors'}})"])));
        new WebSocket('{base.replace("http", "ws")}/socket'); import('{base}/module.js')</script>"""


def check_public_crawl(serve, tmp_path, **options):
    """The browser's own Local Network Access check is off, so this holds for any version of it."""
    inner, intranet = serve({"*": ""}), serve({"*": ""}, INTRANET)
    authority = Authority(tmp_path / "root.pem")
    cdn = serve({"/widget.js": "show('widget')"}, PUBLIC, authority.server())
    bases = [inner.origin, intranet.origin, f"http://intranet.example:{intranet.port}"]
    with SocketServer(PUBLIC) as echo:
        script = f"new WebSocket('{echo.url}').onopen = () => show('socket'); fetch('/slow')"
        sources = ("/hop.js", "/own.js", f"https://cdn.example:{cdn.port}/widget.js")
        markup = "".join(map(reaching_for, bases)) + "".join(f'<script src="{s}"></script>' for s in sources)
        pages = {
            "/": page(markup + '<iframe src="/framed"></iframe>', script),
            "/framed": reaching_for(bases[2]),
            "/hop.js": redirect(intranet.url("/landed.js")),
            "/own.js": "show('own')",
            "/slow": Reply(delay=0.7),
        }
        env = {
            "SSL_CERT_FILE": str(authority.file),
            "XDG_CACHE_HOME": str(tmp_path),
            **options.pop("env", {}),
        }
        result = crawl(f"http://public.example:{serve(pages, PUBLIC).port}/", depth=0, env=env, **options)
    assert {"own", "widget", "socket"} <= set(revealed(result))
    assert (inner.targets, intranet.targets) == ([], [])


@in_namespace
def test_a_public_page_reaches_no_private_address(serve, tmp_path):
    check_public_crawl(serve, tmp_path, settings={"RETRY_ENABLED": False})


@in_namespace
def test_nor_does_it_through_a_proxy_with_a_password(serve, tmp_path, proxy):  # noqa: F811
    address, log = proxy("ann", "word")
    env = dict.fromkeys(("http_proxy", "https_proxy"), f"http://ann:word@{address}")
    check_public_crawl(
        serve, tmp_path, env={**env, "no_proxy": "127.0.0.1"}, settings={"RETRY_ENABLED": False}
    )
    assert "/own.js" in log.read_text()
    assert INTRANET not in log.read_text()


@in_namespace
def test_a_handler_that_cannot_be_guarded_serves_only_private_crawls(serve):
    handlers = {"http": "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"}
    public, intranet = serve({"/": "Home"}, PUBLIC), serve({"/": "Home"}, INTRANET)
    refused = crawl(public.url(), settings={"DOWNLOAD_HANDLERS": handlers}, code=1)
    assert "AiohttpDownloadHandler cannot be kept from private addresses" in refused.stderr
    assert not public.hits
    assert crawl(intranet.url(), settings={"DOWNLOAD_HANDLERS": handlers}).pages["/"]["status"] == 200


def test_an_old_remote_browser_serves_only_private_pages():
    egress = Egress({}, is_remote=True)
    egress.check(Profile("agent", private=True), "141.0.1")
    egress.check(Profile("agent"), "147.0.1")
    with pytest.raises(NoBrowserError, match="use 147 or later"):
        egress.check(Profile("agent"), "146.0.1")


@in_namespace
def test_a_plain_http_intranet_site_runs_its_scripts(serve, tmp_path):
    document = {"openapi": "3.0.0", "info": {"title": "Stock", "version": "1"}, "paths": {}}
    site = serve(
        {
            "/": page('<script src="/app.js"></script>'),
            "/app.js": "fetch('/name').then((answer) => answer.text()).then(show)",
            "/name": "openapi.json",
            "/found/openapi.json": json.dumps(document),
        },
        INTRANET,
    )
    by_name = f"http://intranet.example:{site.port}/"
    assert "openapi.json" in revealed(crawl(site.url(), depth=0))
    assert run("crawl", "services", "-a", f"url={by_name}", "-O", "found.json", cwd=tmp_path).returncode == 0
    assert "Stock" in (tmp_path / "found.json").read_text()
    with Service("--allow-private", cwd=tmp_path, tabs=1) as service:
        assert 'href="/found/openapi.json"' in service.render(by_name).text
    (tmp_path / "plain.py").write_text(
        "import scrapy\nfrom jslinks.callbacks import links_of\n"
        f"class Plain(scrapy.Spider):\n name = 'plain'\n start_urls = [{by_name!r}]\n"
        " def parse(self, response): yield {'links': links_of(response)}"
    )
    run(
        "runspider", "plain.py", "-s", 'ADDONS={"jslinks.addon.Addon": 500}', "-O", "plain.json", cwd=tmp_path
    )
    assert "/found/openapi.json" in (tmp_path / "plain.json").read_text()


@pytest.mark.parametrize("verify", [True, False])
def test_the_browser_trusts_the_certificates_that_scrapy_does(serve, tmp_path, verify):
    ours, theirs = Authority(tmp_path / "ours.pem"), Authority(tmp_path / "theirs.pem")
    stranger = serve({"/widget.js": "show('stranger')"}, tls=theirs.server())
    markup = page(f'<script src="{stranger.url("/widget.js")}"></script><script src="/app.js"></script>')
    site = serve({"/": markup, "/app.js": "show('own')"}, tls=ours.server())
    env = {"SSL_CERT_FILE": str(ours.file), "XDG_CACHE_HOME": str(tmp_path)}
    settings = {"DOWNLOAD_VERIFY_CERTIFICATES": verify, "RETRY_ENABLED": False}
    result = crawl(site.url(), deny="/found/", env=env, settings=settings)
    assert set(revealed(result)) == ({"own"} if verify else {"own", "stranger"})
    assert bool(stranger.hits) is not verify


@in_namespace
def test_a_proxy_gets_the_browsers_requests_and_trackers_get_none(serve):
    scripts = ["http://cdn.example/menu.js", "http://www.google-analytics.com/analytics.js"]
    markup = page("".join(f'<script src="{url}"></script>' for url in scripts))

    def answer(hit):
        if "Proxy-Authorization" not in hit.headers:
            return Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="proxy"'})
        return {"/": markup, "/menu.js": "show('menu')"}.get(hit.path)

    mock = serve({"*": answer})
    env = {"http_proxy": mock.url("").replace("//", "//ann:word@")}
    result = crawl("http://public.example/", deny="/found/", env=env)
    assert "menu" in revealed(result)
    assert scripts[1] in result.links()
    assert [hit.target for hit in mock.hits if "analytics" in hit.target] == []


@in_namespace
def test_the_browser_goes_round_the_proxy_for_the_hosts_that_scrapy_does(serve):
    for address, name in ((PUBLIC, "public.example"), (INTRANET, "intranet.example")):
        cdn = serve({"/menu.js": "show('menu')"}, PUBLIC)
        mock = serve({"/": page(f'<script src="http://cdn.example:{cdn.port}/menu.js"></script>')}, address)
        env = {"http_proxy": mock.origin, "NO_PROXY": ".cdn.example, 10.0.0.7,"}
        assert "menu" in revealed(crawl(f"http://{name}/", depth=0, env=env))


@in_namespace
def test_a_remote_browser_reaches_no_private_address_or_is_refused(serve, tmp_path):
    with sync_playwright() as playwright:
        profile, flags = tmp_path / "profile", ["--remote-debugging-port=0"]
        playwright.chromium.launch_persistent_context(profile, executable_path=find_chromium(), args=flags)
        port = (profile / "DevToolsActivePort").read_text().split()[0]
        settings = {"PLAYWRIGHT_CDP_URL": f"http://127.0.0.1:{port}", "DOWNLOAD_VERIFY_CERTIFICATES": False}
        check_public_crawl(serve, tmp_path, settings={**settings, "RETRY_ENABLED": False})
        env = {"http_proxy": serve({"/": page()}).origin, "no_proxy": "127.0.0.1"}
        assert "behind a proxy" in crawl("http://public.example/", settings=settings, env=env, code=1).stderr
