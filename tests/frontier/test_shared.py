"""Several `jslinks` processes on one crawl, through a real Redis."""

import random
import signal
import threading
import time
import uuid
from contextlib import closing

import pytest

from jslinks.frontier import Task
from jslinks.frontier.contract import FrontierError, Rules, UnreachableError
from jslinks.frontier.redis.frontier import RedisFrontier
from tests.frontier.redis_server import RedisServer, free_port, wait_until
from tests.frontier.site import Site, lines_with, star, tangle, urls_of, wait


def shared(url, *settings):
    pairs = (f"JSLINKS_REDIS_URL={url}", f"JSLINKS_CRAWL={uuid.uuid4().hex}", *settings)
    return [part for pair in pairs for part in ("-s", pair)]


def joined(url):
    return closing(RedisFrontier(url, uuid.uuid4().hex, Rules(), 30, partitions=4))


def all_keys(server):
    return {key: server.client.type(key) for key in server.client.scan_iter()}


def hold_start_for(server, crawl, workers):
    """Keep the first page back until this many workers have joined."""
    key = f"jslinks:{{{crawl[3].partition('=')[2]}}}:workers"
    wait_until(lambda: server.client.scard(key) == workers)


def test_workers_leave_the_urls_of_a_host_that_stays_down(jslinks, redis_server):
    crawl = shared(redis_server.url, "JSLINKS_OUTAGE_SECONDS=1")
    with Site(star(30), lambda path: 502 if site.hits.total() > 5 else None) as site:
        for worker in [jslinks.start(site.url, *crawl, "-O", f"{n}.json") for n in (1, 2)]:
            assert lines_with("has not answered for 1 s", wait(worker, 1))
        site.on_request = lambda path: None
        jslinks.run(site.url, *crawl, "-O", "3.json")
    assert [record["status"] for record in jslinks.export(*crawl)] == [200] * 30


def test_workers_on_a_cluster_share_hosts_and_outlive_a_kill(jslinks, redis_cluster, tmp_path):
    crawl = shared(redis_cluster[0].url, "JSLINKS_LEASE_SECONDS=3")
    sites = [Site(tangle(15, seed)) for seed in range(24)]
    (tmp_path / "urls.txt").write_text("\n".join(site.url for site in sites))
    try:
        victim = jslinks.start("-a", "url_file=urls.txt", *crawl, "-O", "victim.jsonl")
        random.Random(1).choice(sites).on_request = lambda path: victim.kill() if path == "/5" else None
        wait(victim, -signal.SIGKILL)
        assert jslinks.status(*crawl)["leased"] > 0
        for worker in [jslinks.start("-a", "url_file=urls.txt", *crawl, "-O", f"{n}.json") for n in (1, 2)]:
            wait(worker)
    finally:
        for site in sites:
            site.__exit__()
    records = jslinks.export(*crawl)
    assert urls_of(records) == sorted(url for site in sites for url in site.urls())
    assert not any(record["error"] for record in records)
    own_feeds = urls_of(jslinks.read("1.json") + jslinks.read("2.json") + jslinks.read("victim.jsonl"))
    assert len(own_feeds) == len(set(own_feeds))
    assert sum(any(key.endswith(b":pages") for key in all_keys(node)) for node in redis_cluster) > 1


def test_an_idle_worker_stays_to_the_end_and_a_hosts_concurrency_is_shared(jslinks, redis_server):
    crawl = shared(redis_server.url, "CONCURRENT_REQUESTS_PER_DOMAIN=3", "CONCURRENT_REQUESTS=2")
    statuses = []

    def on_request(path):
        if path == "/":
            hold_start_for(redis_server, crawl, 3)
            statuses.append(jslinks.status(*crawl))
        wait_until(lambda: path == "/" or site.most_at_once >= 3)
        time.sleep(0.03)

    with Site(star(60), on_request) as site:
        for worker in [jslinks.start(site.url, *crawl, "-O", f"{n}.json") for n in range(3)]:
            wait(worker)
    assert (statuses[0]["state"], len(statuses[0]["workers"])) == ("running", 3)
    assert site.most_at_once == 3
    assert urls_of(record for n in range(3) for record in jslinks.read(f"{n}.json")) == site.urls()
    assert jslinks.status(*crawl) == {
        "state": "finished",
        "done": 60,
        "workers": [],
        **dict.fromkeys(["failed", "leased", "waiting", "too_deep"], 0),
    }


@pytest.mark.parametrize(
    ("setting", "robots"),
    [("DOWNLOAD_DELAY=0.2", ""), ("DOWNLOAD_DELAY=0", "User-agent: *\nCrawl-delay: 0.2")],
)
def test_a_hosts_delay_is_shared(jslinks, redis_server, setting, robots):
    crawl = shared(redis_server.url, setting)
    joined = []

    def on_request(path):
        if path == "/":
            hold_start_for(redis_server, crawl, 2)
            joined.append(time.monotonic())

    with Site(star(13), on_request, robots) as site:
        for worker in [jslinks.start(site.url, *crawl, "-O", f"{n}.json") for n in range(2)]:
            wait(worker)
    # A lower bound, which load can only help: eleven gaps lie between twelve pages.
    assert max(site.times) - joined[0] >= 11 * 0.2


def test_a_page_that_kills_workers_fails_alone(jslinks, redis_server):
    crawl = shared(redis_server.url, "JSLINKS_LEASE_SECONDS=1")

    def on_request(path):
        if path == "/3":
            jslinks.processes[-1].kill()
        time.sleep(0.2)

    with Site(star(6), on_request) as site:
        statuses = [
            wait(jslinks.start(site.url, *crawl, "-O", "own.json"), None).returncode for _ in range(5)
        ]
    assert statuses == [-signal.SIGKILL] * 4 + [0]
    errors = {record["url"]: record["error"] for record in jslinks.export(*crawl)}
    assert errors == dict.fromkeys(site.urls()) | {
        f"{site.url}/3": "the crawler died 4 times while on this page"
    }


@pytest.mark.parametrize("outage", ["restart", "silence"])
def test_a_worker_waits_for_redis(jslinks, tmp_path, outage):
    reached, away = threading.Event(), threading.Event()

    def on_request(path):
        if path == "/20":
            reached.set()
            away.wait(100)

    with (
        RedisServer(tmp_path / "redis", "--appendonly", "yes") as server,
        Site(tangle(90), on_request) as site,
    ):
        crawl = shared(server.url, "JSLINKS_LEASE_SECONDS=2")
        worker = jslinks.start(site.url, *crawl, "-O", "links.json")
        assert reached.wait(100)
        server.kill() if outage == "restart" else server.signal(signal.SIGSTOP)
        away.set()
        assert any("Waiting for Redis" in line for line in worker.stderr)
        server.start() if outage == "restart" else server.signal(signal.SIGCONT)
        wait(worker)
        assert urls_of(jslinks.export(*crawl)) == site.urls()
    assert urls_of(jslinks.read("links.json")) == site.urls()
    assert set(site.hits.values()) == {1}


def test_ctrl_c_ends_a_worker_that_waits_for_redis(jslinks, tmp_path):
    with RedisServer(tmp_path / "redis") as server, Site(tangle(60)) as site:
        site.on_request = lambda path: server.kill() if path == "/20" else None
        worker = jslinks.start(site.url, *shared(server.url), "-O", "links.json")
        assert any("Waiting for Redis" in line for line in worker.stderr)
        worker.send_signal(signal.SIGINT)
        assert len(lines_with("cannot reach Redis", wait(worker, status=1))) == 1
    assert site.url + "/" in urls_of(jslinks.read("links.json"))


def test_a_redis_that_comes_back_empty_is_an_error(jslinks, tmp_path):
    def on_request(path):
        if path == "/20" and site.hits[path] == 1:
            server.kill()
            server.start()

    with RedisServer(tmp_path / "redis") as server, Site(tangle(60), on_request) as site:
        result = jslinks.run(site.url, *shared(server.url, "JSLINKS_LEASE_SECONDS=2"), status=1)
    assert len(lines_with("holds no crawl named", result)) == 1


def test_draining_empties_redis_and_credentials_never_enter_it(jslinks, tmp_path):
    secrets = ["hunter2", "s3cr3t-token", "c00kie"]
    headers = 'headers={"X-Token": "s3cr3t-token", "Cookie": "id=c00kie"}'
    options = ("--appendonly", "yes", "--rdbcompression", "no")
    with RedisServer(tmp_path / "redis", *options) as server, Site(tangle(120)) as site:
        crawl = shared(server.url)
        worker = jslinks.start(
            site.url.replace("//", "//me:hunter2@"), "-a", headers, *crawl, "-O", "own.json"
        )
        wait_until(lambda: site.hits)
        jslinks.run("export", *crawl, "--drain", "-o", "all.jsonl")
        wait(worker)
        streams = [key for key, kind in all_keys(server).items() if kind == b"stream"]
        assert [server.client.xlen(key) for key in streams] == [0]
    assert urls_of(jslinks.read("all.jsonl")) == site.urls()
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert [secret for secret in secrets if secret.encode() in written] == []


def test_trouble_at_the_start_is_one_line_without_the_password(jslinks, tmp_path):
    with RedisServer(tmp_path / "redis", "--requirepass", "right") as server:
        for url, message in {
            f"redis://:hunter2@127.0.0.1:{free_port()}": "cannot reach Redis at 127.0.0.1",
            f"redis://:hunter2@127.0.0.1:{server.port}": "wants another user name or password",
            "hunter2@127.0.0.1": "must look like redis://",
        }.items():
            result = jslinks.run(
                f"http://127.0.0.1:{free_port()}", *shared(url), "-O", "links.json", status=1
            )
            assert len(lines_with(message, result)) == 1
            assert "hunter2" not in result.stderr


def test_a_page_is_stored_once_when_its_lapsed_lease_is_finished_twice(redis_server):
    name, task = uuid.uuid4().hex, Task("http://a.test/")
    slow, quick = (RedisFrontier(redis_server.url, name, Rules(), 0, partitions=4) for _ in range(2))
    for worker in (slow, quick):
        if worker.begin("start"):
            worker.seed([task])
    assert slow.lease(1).leases == [(task, 0)]
    assert quick.lease(1).leases == [(task, 1)]
    assert quick.finish(task, [], [{"by": "quick"}], failed=False) == 0
    assert slow.finish(task, [], [{"by": "slow"}], failed=False) is None
    assert list(slow.records()) == [{"by": "quick"}]
    assert slow.is_done()
    slow.close()
    quick.close()


def test_a_redis_that_evicts_is_refused(tmp_path):
    with (
        RedisServer(tmp_path, "--maxmemory", "50mb", "--maxmemory-policy", "allkeys-lru") as server,
        joined(server.url) as worker,
    ):
        with pytest.raises(FrontierError, match="noeviction"):
            worker.begin("start")
        server.client.config_set("maxmemory-policy", "volatile-lru")
        assert worker.begin("start")


@pytest.mark.parametrize("query", ["", "?protocol=2"])
def test_a_user_needs_no_dangerous_command(redis_server, query):
    rights = ("on", ">secret", "~jslinks:*", "+@all", "-@dangerous")
    redis_server.client.execute_command("ACL", "SETUSER", "crawler", *rights)
    url, task = redis_server.url.replace("//", "//crawler:secret@") + query, Task("http://a.test/")
    with joined(url) as worker:
        worker.begin("start")
        worker.seed([task])
        assert worker.lease(1).leases == [(task, 0)]


def test_a_primary_that_takes_no_writes_for_now_is_waited_for(tmp_path):
    task = Task("http://a.test/")
    with RedisServer(tmp_path) as server, joined(server.url) as worker:
        worker.begin("start")
        worker.seed([task])
        server.client.config_set("min-replicas-to-write", 1)
        with pytest.raises(UnreachableError):
            worker.lease(1)
        server.client.config_set("min-replicas-to-write", 0)
        server.client.replicaof("127.0.0.1", free_port())
        with pytest.raises(UnreachableError):
            worker.lease(1)
        wait_until(lambda: len(server.client.client_list()) == 1)  # it will look the address up again
        server.client.replicaof("NO", "ONE")
        assert worker.lease(1).leases == [(task, 0)]
