import os
import shutil
import signal
import socket
import subprocess

import httpx
import pytest

from tests.service.running import PATIENCE, Gate, alive, until
from tests.support import run
from tests.support.crawling import ROOT

PAGE = "<script>fetch('/held').then((reply) => reply.text()).then((text) => document.title = text)</script>"
NGINX = """daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    include example.conf;
}"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def renderers(service):
    return [process for process in alive(service.descendants) if "--type=renderer" in str(process.cmdline())]


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM), (os.killpg, signal.SIGINT)],
    ids=["SIGTERM", "SIGTERM to the group", "Ctrl-C"],
)
def test_a_signal_finishes_the_calls_and_leaves_no_process(launch, serve, callers, send, number):
    gate = Gate("Finished")
    service, site = launch("--allow-private", tabs=1), serve({"/": PAGE, "/held": gate})
    assert renderers(service), "the browser starts before the first call"
    answers = [callers.submit(service.render, site.url(), timeout=90) for _ in range(2)]
    until(lambda: gate.arrivals and service.load == (1, 1))
    processes = service.descendants
    send(service.process.pid, number)
    until(lambda: not listens(service.port))
    gate.open()
    assert all("<title>Finished</title>" in answer.result().text for answer in answers)
    assert service.process.wait(PATIENCE) == 0
    until(lambda: not alive(processes))


def test_a_dead_browser_is_replaced(launch, serve):
    service, site = launch("--allow-private", tabs=1), serve({"/": PAGE, "/held": "Again"})
    for process in service.descendants:
        process.kill()
    assert "<title>Again</title>" in service.render(site.url()).text


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["-s", 'PLAYWRIGHT_LAUNCH_OPTIONS={"executable_path": "missing"}'], 1, "no Chromium found"),
        (["-s", "JSLINKS_TABS=none"], 2, "JSLINKS_TABS must be a number"),
        (["--queue", "-1"], 2, "--queue"),
    ],
)
def test_a_failed_start_is_one_line(tmp_path, options, code, cause):
    done = run("serve", "--port", 0, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1), done.stderr
    assert cause in done.stderr


def test_a_port_in_use_is_one_line(service, tmp_path):
    done = run("serve", "--port", service.port, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"cannot listen on 127.0.0.1:{service.port}" in done.stderr


@pytest.fixture
def balancer(tmp_path):
    """`balancer(ports)` runs nginx with the documented example, and gives a client for it."""
    executable = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("no nginx")
    started = []

    def start(ports):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        example = (ROOT / "docs/service.nginx.conf").read_text()
        for documented, used in zip((8050, 8051, 8052), (port, *ports), strict=True):
            example = example.replace(f":{documented}", f":{used}")
        (tmp_path / "example.conf").write_text(example)
        (tmp_path / "nginx.conf").write_text(NGINX)
        started.append(subprocess.Popen([executable, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]))
        until(lambda: listens(port))
        return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False)

    yield start
    for process in started:
        process.terminate()
        process.wait()


def test_behind_nginx_no_call_is_lost_when_an_instance_is_killed(service, launch, serve, balancer, callers):
    gate = Gate("Served")
    doomed, site = launch("--allow-private"), serve({"/": PAGE, "/held": gate})
    given = {"url": site.url(), "timeout": 90}
    with balancer([service.port, doomed.port]) as client:

        def call(number):
            if number % 2:
                return client.post("/render.html", json=given)
            return client.get("/render.html", params=given)

        answers = [callers.submit(call, number) for number in range(6)]
        until(lambda: len(gate.arrivals) == 4 and doomed.load == service.load == (2, 1))
        processes = doomed.descendants
        doomed.process.kill()
        gate.open()
        answers += [callers.submit(call, number) for number in range(2)]
        assert ["<title>Served</title>" in answer.result().text for answer in answers] == [True] * 8
        assert client.get("/render.html", params={"url": site.url("/gone")}).status_code == 502
    assert site.targets.count("/gone") == 1
    until(lambda: not alive(processes))
