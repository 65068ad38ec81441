import socket

import pytest

from tests.service.running import PATIENCE, Gate, problem, until

PAGE = "<script>document.title = 'do' + 'ne'</script>"


def test_100_callers_wait_and_the_next_gets_503(service, serve, callers):
    gate = Gate("Served")
    site = serve({"/": gate})
    answers = [callers.submit(service.render, site.url(), timeout=90) for _ in range(102)]
    until(lambda: service.load == (2, 100))
    refused = service.render(site.url())
    metrics = service.client.get("/metrics").text
    gate.open()
    assert problem(refused) == (503, "all 2 tabs are busy, and the queue of 100 is full")
    assert refused.headers["Retry-After"].isdecimal()
    assert "jslinks_calls_waiting 100.0" in metrics
    assert 'jslinks_calls_total{endpoint="/render.html",status="503"} 1.0' in metrics
    assert {answer.result().text for answer in answers} == {"Served"}
    assert service.load == (0, 0)


def test_a_caller_leaves_the_queue_by_its_timeout_or_by_hanging_up(service, serve):
    gate = Gate()
    site = serve({"/": gate})
    with service.dial(site.url()), service.dial(site.url()):
        until(lambda: len(gate.arrivals) == 2)
        with service.dial(site.url("/never")):
            until(lambda: service.load == (2, 1))
        until(lambda: service.load == (2, 0))
        status, detail = problem(service.render(site.url("/never"), timeout=0.2))
    gate.open()
    assert (status, detail) == (504, "the timeout of 0.2 seconds passed while waiting for a free tab")
    assert "/never" not in site.targets


@pytest.mark.parametrize("script", ["", "for (;;);"], ids=["waits", "spins"])
def test_a_caller_that_hangs_up_frees_its_tab(service, serve, script):
    gate = Gate()
    site = serve({"/": PAGE, "/busy": f"<script>fetch('/held'); {script}</script>", "/held": gate})
    with service.dial(site.url("/busy")), service.dial(site.url("/busy")):
        until(lambda: len(gate.arrivals) == 2)
    # The tabs would otherwise be held for longer than this timeout.
    answer = service.render(site.url(), timeout=20)
    gate.open()
    assert "<title>done</title>" in answer.text


def test_a_caller_that_hangs_up_ends_its_download(service):
    with socket.create_server(("127.0.0.1", 0)) as site:
        site.settimeout(PATIENCE)
        with service.dial(f"http://127.0.0.1:{site.getsockname()[1]}/"):
            with site.accept()[0] as robots:
                robots.recv(9999)
                robots.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
            download = site.accept()[0]
            assert download.recv(9999).startswith(b"GET / ")
        with download, pytest.raises(ConnectionError):
            download.settimeout(PATIENCE)
            if not download.recv(1):
                raise ConnectionAbortedError


def test_hanging_up_during_robots_txt_does_not_block_the_host(service, serve):
    gate = Gate("User-agent: *\nDisallow: /secret")
    site = serve({"/": PAGE, "/robots.txt": gate})
    with service.dial(site.url()):
        until(lambda: gate.arrivals)
    until(lambda: service.load == (0, 0))
    gate.open()
    assert [service.render(site.url(path)).status_code for path in ("/", "/secret")] == [200, 403]


def test_the_docs_page_offers_a_timeout_that_is_allowed(launch):
    service = launch("--max-timeout", "12")
    for path in ("/links", "/render.html"):
        methods = service.client.get("/openapi.json").json()["paths"][path]
        [in_query] = [each["schema"] for each in methods["get"]["parameters"] if each["name"] == "timeout"]
        in_body = methods["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
        assert (in_query["default"], in_body["timeout"]["default"], in_query["maximum"]) == (12, 12, 12)
