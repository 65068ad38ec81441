"""HTTP Basic and proxies hold for Scrapy and for the browser, through a real proxy."""

import json
import shutil
import socket
import ssl
import subprocess
from base64 import b64encode

import pytest

from tests.frontier.redis_server import free_port, wait_until
from tests.support import Reply, crawl, run
from tests.workflow.members import ACCOUNT, Club

# Tinyproxy adds this header to what it passes on.
VIA = "X-Tinyproxy"
PAGES = {
    "/": "<body><script src=/app.js></script>",
    "/app.js": "fetch('/menu').then(r => r.text()).then(t => document.body.innerHTML = t)",
    "/menu": "<a href=/hidden>x</a>",
    "/hidden": "Found",
}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxy(tmp_path):
    """`proxy(user, password)` starts Tinyproxy, and gives its address and its log."""
    if not shutil.which("tinyproxy"):
        pytest.skip("tinyproxy is not installed")
    processes = []

    def start(*login):
        port, conf, log = free_port(), tmp_path / "tinyproxy.conf", tmp_path / "tinyproxy.log"
        lines = [f"Port {port}", "Listen 127.0.0.1", "XTinyproxy Yes", f'LogFile "{log}"', "LogLevel Connect"]
        conf.write_text("\n".join([*lines, *[f"BasicAuth {' '.join(login)}"] * bool(login), ""]))
        processes.append(subprocess.Popen(["tinyproxy", "-d", "-c", conf]))
        wait_until(lambda: is_listening(port))
        return f"127.0.0.1:{port}", log

    yield start
    for process in processes:
        process.kill()
        process.wait()


def behind_basic(pages):
    expected = f"Basic {b64encode(b'ada:s1te-pw').decode()}"
    challenge = Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="site"'})
    return {
        path: lambda hit, page=page: page if hit.headers["Authorization"] == expected else challenge
        for path, page in pages.items()
    }


@pytest.mark.parametrize("login", [(), ("pat", "pr0xy-pw")])
def test_basic_through_a_proxy(serve, proxy, login):
    address, _ = proxy(*login)
    site = serve(behind_basic(PAGES))
    result = crawl(
        site.url().replace("//", "//ada:s1te-pw@"),
        env={"http_proxy": f"http://{':'.join(login)}{'@' * bool(login)}{address}"},
        settings={"LOG_LEVEL": "DEBUG"},
    )
    assert site.url("/hidden") in [record["url"] for record in result.records if record["status"] == 200]
    assert [
        hit.target for hit in site.hits if not hit.headers[VIA] or hit.headers["Proxy-Authorization"]
    ] == []
    for secret in ("s1te-pw", "pr0xy-pw", b64encode(b"ada:s1te-pw").decode()):
        assert secret not in result.stderr + json.dumps(result.records)


def test_https_through_a_proxy_with_a_password(serve, proxy, tmp_path):
    address, log = proxy("pat", "pr0xy-pw")
    pem = tmp_path / "site.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -days 1"
    subprocess.run([*making.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    site = serve(behind_basic(PAGES), tls=tls)
    settings = {"DOWNLOAD_VERIFY_CERTIFICATES": False, "HTTPAUTH_USER": "ada", "HTTPAUTH_PASS": "s1te-pw"}
    result = crawl(site.url(), env={"https_proxy": f"http://pat:pr0xy-pw@{address}"}, settings=settings)
    assert result.links("/")["/hidden"]["found_by"] == ["script"]
    # Scrapy and Chromium each open tunnels, and a refused one is not logged as established.
    assert log.read_text().count("Established connection") >= 2
    assert not any(hit.headers["Proxy-Authorization"] for hit in site.hits)


def test_a_proxy_that_refuses_the_password_fails_the_crawl(serve, proxy):
    address, _ = proxy("pat", "pr0xy-pw")
    site = serve(PAGES)
    result = crawl(site.url(), env={"http_proxy": f"http://pat:mistyped@{address}"}, code=1)
    assert site.hits == []
    assert "mistyped" not in result.stderr


def test_signing_in_through_a_proxy(serve, proxy, tmp_path):
    address, _ = proxy("pat", "pr0xy-pw")
    site = serve(Club().pages)
    done = run(
        "login", site.url(), cwd=tmp_path, env={**ACCOUNT, "http_proxy": f"http://pat:pr0xy-pw@{address}"}
    )
    assert done.returncode == 0, done.stderr
    assert all(hit.headers[VIA] for hit in site.hits)
