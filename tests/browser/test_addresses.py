"""Where the browser may connect. Every server is on loopback: stand-ins class one address as public."""

import pytest

from jslinks.browser.launch import proxy_bypass
from tests.browser.pages import page, revealed
from tests.browser.sockets import SocketServer
from tests.crawl.spiders import PUBLIC
from tests.crawl.test_access import STAND_IN
from tests.support import Reply, crawl, redirect


def reaching_for(base):
    return f"""<script src="{base}/script.js"></script><link rel="stylesheet" href="{base}/style.css">
        <iframe src="{base}/frame"></iframe><object data="{base}/object"></object>
        <script>fetch('{base}/fetch', {{mode: 'no-cors'}}); new EventSource('{base}/events');
        import('{base}/module.js');
        new Worker(URL.createObjectURL(new Blob(["fetch('{base}/worker', {{mode: 'no-cors'}})"])))</script>"""


def test_a_public_page_reaches_no_private_address(serve):
    inner, site = serve({"*": ""}), serve(address=PUBLIC)
    by_name = f"http://intranet.test:{inner.port}"
    with SocketServer() as sockets:
        addresses = [sockets.url, sockets.url.replace("127.0.0.1", "intranet.test")]
        site.pages = {
            "/": page(
                reaching_for(inner.origin)
                + reaching_for(by_name)
                + '<script src="/hop.js"></script><script src="/own.js"></script>'
                + '<iframe src="/framed"></iframe>',
                f"for (const url of {addresses}) new WebSocket(url).onopen = (e) => e.target.send('in');"
                "fetch('/slow')",
            ),
            "/framed": reaching_for(by_name),
            "/hop.js": redirect(by_name + "/landed.js"),
            "/own.js": "show('own')",
            "/slow": Reply(delay=1),
        }
        flags = [
            f"--host-resolver-rules=MAP public.test {PUBLIC},MAP intranet.test 127.0.0.1",
            f"--ip-address-space-overrides={PUBLIC}:{site.port}=public",
        ]
        settings = {**STAND_IN, "PLAYWRIGHT_LAUNCH_OPTIONS": {"args": flags}}
        result = crawl(f"http://public.test:{site.port}/", spider="public", deny="/found/", settings=settings)
    assert "own" in revealed(result)
    assert (inner.targets, sockets.messages) == ([], [])


@pytest.mark.parametrize("verify", [True, False])
def test_the_browser_verifies_certificates_as_scrapy_does(serve, self_signed, verify):
    cdn = serve({"/widget.js": "show('widget')"}, tls=self_signed)
    site = serve({"/": page(f'<script src="{cdn.url("/widget.js")}"></script>')})
    result = crawl(
        site.url(), deny="/found/", settings={} if verify else {"DOWNLOAD_VERIFY_CERTIFICATES": False}
    )
    assert result.pages["/"]["rendered"]
    assert ("widget" in revealed(result)) is not verify
    assert bool(cdn.hits) is not verify


def test_a_proxy_gets_the_browsers_requests_and_trackers_get_none(serve):
    scripts = ["http://cdn.public.test/menu.js", "http://www.google-analytics.com/analytics.js"]
    markup = page("".join(f'<script src="{url}"></script>' for url in scripts))

    def answer(hit):
        if "Proxy-Authorization" not in hit.headers:
            return Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="proxy"'})
        return {"/": markup, "/menu.js": "show('menu')"}.get(hit.path)

    proxy = serve({"*": answer})
    env = {"http_proxy": proxy.url("").replace("//", "//ann:word@")}
    result = crawl("http://public.test/", spider="public", deny="/found/", settings=STAND_IN, env=env)
    assert "menu" in revealed(result)
    assert scripts[1] in result.links()
    assert [hit.target for hit in proxy.hits if "analytics" in hit.target] == []


def test_the_browser_goes_round_the_proxy_for_the_hosts_that_scrapy_does(monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("NO_PROXY", ".example.com, 10.0.0.7,")
    assert proxy_bypass().split(";") == ["<-loopback>", "example.com", "10.0.0.7", "*.example.com"]
