"""Where a crawl may connect, and who gets its credentials."""

import base64

import pytest

from tests.support import Reply, anchors, crawl, redirect
from tests.support.certificates import Authority

STAND_IN = {
    "SPIDER_MODULES": "tests.crawl.spiders",
    "TWISTED_DNS_RESOLVER": "tests.crawl.spiders.StandInResolver",
    "RETRY_ENABLED": False,
}
BASIC = base64.b64encode(b"ann:secret-word").decode()


def test_a_public_crawl_reaches_no_private_address(serve):
    inner = serve({"*": "Private"})
    by_name = f"http://inner.test:{inner.port}"
    links = [inner.url("/literal"), f"http://0x7f.1:{inner.port}/hex", f"{by_name}/name", "/hop"]
    home = f'<script src="{by_name}/a.js"></script>' + anchors(*links)
    site = serve({"/": home, "/hop": redirect(f"{by_name}/landed")}, "127.0.0.2")
    settings = {**STAND_IN, "JSLINKS_RENDER": "never"}
    result = crawl(f"http://public.test:{site.port}/", spider="public", check="all", settings=settings)
    assert not inner.hits
    assert result.skipped("/")[inner.url("/literal")] == "private"
    for path in ("/name", "/a.js", "/landed"):
        assert result.pages[by_name + path]["error"].startswith("refused: a private address")


def test_a_start_host_cannot_turn_private(serve):
    inner = serve({"*": "Private"})
    result = crawl(f"http://rebinding.test:{inner.port}/", spider="public", settings=STAND_IN, code=1)
    assert not inner.hits
    assert "a private address" in result.stderr


def test_a_crawl_may_start_on_a_private_name(serve):
    site = serve({"/": anchors("/a"), "/a": "A"})
    result = crawl(f"http://inner.test:{site.port}/", spider="public", settings=STAND_IN)
    assert result.pages["/a"]["status"] == 200


def test_credentials_follow_a_start_url_to_www_and_to_no_other_subdomain(serve):
    site = serve(address="127.0.0.2")
    bare, www, blog = (f"{name}public.test:{site.port}" for name in ("", "www.", "blog."))
    site.pages = {"/": redirect(f"http://{www}/home"), "/home": anchors(f"http://{blog}/post"), "/post": "P"}
    crawl(f"http://{bare}/", spider="public", scope="domain", headers={"X-Key": "1"}, settings=STAND_IN)
    given = {(hit.headers["Host"], hit.headers["X-Key"]) for hit in site.hits}
    assert given == {(bare, "1"), (www, "1"), (blog, None)}


@pytest.mark.parametrize("password_in", ["url", "settings"])
def test_credentials_stay_on_their_origin_and_out_of_every_file(serve, tmp_path, password_in):
    other_port = serve({"*": "Other"})
    pages = {"/": anchors("/hop", "/a"), "/a": "A", "/hop": redirect(other_port.url("/landed"))}
    site = serve({**pages, "/robots.txt": redirect(other_port.url("/rules"))})
    settings = {
        "JOBDIR": tmp_path / "job",
        "HTTPCACHE_ENABLED": True,
        "HTTPCACHE_DIR": tmp_path / "cache",
        "LOG_LEVEL": "DEBUG",
    }
    url = site.url().replace("//", "//ann:secret-word@")
    if password_in == "settings":
        url, settings = site.url(), {**settings, "HTTPAUTH_USER": "ann", "HTTPAUTH_PASS": "secret-word"}
    headers = {"x-key": "secret-key", "cookie": "id=secret-id; b=2"}
    result = crawl(
        url, headers=headers, check="all", settings=settings, env={"TLDEXTRACT_CACHE": str(tmp_path)}
    )

    sent = {(hit.headers["Authorization"], hit.headers["X-Key"], hit.headers["Cookie"]) for hit in site.hits}
    assert sent == {(f"Basic {BASIC}", "secret-key", "id=secret-id; b=2")}
    assert "/landed" in other_port.targets
    files = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    for text in (result.stderr, str(result.records), *files, *(str(hit.headers) for hit in other_port.hits)):
        assert "secret" not in text
        assert BASIC not in text


def test_a_proxy_gets_every_request_and_its_own_password(serve):
    proxy = serve({"/": anchors("/a"), "/a": "A"})
    env = {"http_proxy": proxy.url("").replace("//", "//ann:secret-word@")}
    result = crawl("http://public.test/", spider="public", settings=STAND_IN, env=env)
    assert result.pages["/a"]["status"] == 200
    assert "http://public.test/a" in proxy.targets
    assert {hit.headers["Proxy-Authorization"] for hit in proxy.hits} == {f"Basic {BASIC}"}


def test_certificates_are_verified(serve, tmp_path):
    site = serve({"/": Reply("Home")}, tls=Authority(tmp_path / "root.pem").server())
    assert "certificate is not trusted" in crawl(site.url(), code=1).stderr
    assert not site.hits
    assert crawl(site.url(), settings={"DOWNLOAD_VERIFY_CERTIFICATES": False}).pages["/"]["status"] == 200


def test_public_roots_are_trusted_where_openssl_finds_none(serve, tmp_path):
    site = serve({"/": "Home"}, tls=(authority := Authority(tmp_path / "root.pem")).server())
    env = dict.fromkeys(("SSL_CERT_FILE", "SSL_CERT_DIR"), str(tmp_path / "nothing"))
    result = crawl(
        site.url(),
        spider="roots",
        roots=authority.file,
        settings={"SPIDER_MODULES": "tests.crawl.spiders"},
        env=env,
    )
    assert result.pages["/"]["status"] == 200
