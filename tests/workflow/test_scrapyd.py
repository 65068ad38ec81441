"""A real Scrapyd, with the manual's scrapyd.conf, which can import jslinks only from the egg."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from tests.frontier.redis_server import RedisServer, free_port, wait_until
from tests.support import Reply
from tests.support.crawling import PATIENCE, ROOT
from tests.workflow.environments import HIDDEN_MENU, bare_environment, call, copy_project, plain_variables

pytest.importorskip("scrapyd_client")
pytestmark = pytest.mark.xdist_group("scrapyd")


class Scrapyd:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        (conf,) = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/scrapyd.md").read_text(), re.DOTALL)
        (folder / "scrapyd.conf").write_text(f"{conf}http_port = {self.port}\n")
        python = bare_environment(folder / "environment")
        self.process = subprocess.Popen(
            [python, "-m", "scrapyd", "--logfile", "scrapyd.log"], cwd=folder, env=plain_variables()
        )

    def ask(self, what, fields=None):
        data = fields and urlencode({"project": "jslinks", **fields}, doseq=True).encode()
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.port}/{what}", data) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def is_up(self):
        assert self.process.poll() is None
        with suppress(OSError):
            return self.ask("daemonstatus.json")

    def schedule(self, spider="links", **fields):
        return self.ask("schedule.json", {"spider": spider, **fields})["jobid"]

    def finish(self, job, spider="links"):
        wait_until(lambda: self.ask(f"status.json?job={job}")["currstate"] == "finished", PATIENCE)
        log = (self.folder / f"logs/jslinks/{spider}/{job}.log").read_text()
        assert "Traceback" not in log, log
        feed = self.folder / f"items/jslinks/{spider}/{job}.jl"
        return [json.loads(line) for line in feed.read_text().splitlines()] if feed.exists() else []

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@pytest.fixture(scope="module")
def scrapyd(tmp_path_factory):
    server = Scrapyd(tmp_path_factory.mktemp("scrapyd"))
    try:
        checkout = copy_project(tmp_path_factory.mktemp("checkout"))
        cfg = checkout / "scrapy.cfg"
        cfg.write_text(cfg.read_text().replace("localhost:6800", f"127.0.0.1:{server.port}"))
        wait_until(server.is_up)
        deployed = call(sys.executable, "-m", "scrapyd_client.deploy", cwd=checkout)
        assert json.loads(deployed.stdout)["status"] == "ok", deployed.stdout
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


def test_a_job_gives_a_whole_feed(scrapyd, serve, tmp_path):
    site = serve({**HIDDEN_MENU, "/hidden": "<title>Hidden</title><a href=/deep>x</a>"})
    job = scrapyd.schedule(url=site.url(), depth="1", setting=["USER_AGENT=scheduled", "JSLINKS_TABS=1"])
    records = scrapyd.finish(job)
    assert [record["title"] for record in records] == ["Home", "Hidden"]
    assert records[0]["links"][0]["found_by"] == ["gesture"]
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"scheduled"}


def test_the_egg_carries_the_catalogue(scrapyd, serve, tmp_path):
    description = {"openapi": "3.0.0", "info": {"title": "Pets", "version": "1"}, "paths": {}}
    site = serve({"/": "<a href=/openapi.json>API</a>", "/openapi.json": json.dumps(description)})
    database = f"JSLINKS_DATABASE_URL=sqlite:///{tmp_path}/catalogue.db"
    items = scrapyd.finish(scrapyd.schedule("services", url=site.url(), setting=database), "services")
    assert "Pets" in json.dumps(items)


def test_cancelling_leaves_no_process(scrapyd, serve):
    site = serve({"/": "<script>fetch('/slow')</script>", "/slow": Reply(delay=60)})
    job = scrapyd.schedule(url=site.url())
    wait_until(lambda: "/slow" in site.targets, PATIENCE)
    processes = scrapyd.descendants()
    assert any("chrom" in process.name() for process in processes)
    assert scrapyd.ask("cancel.json", {"job": job})["prevstate"] == "running"
    scrapyd.finish(job)
    wait_until(lambda: not any(map(is_alive, processes)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_jobs_share_a_crawl_through_redis(scrapyd, serve, tmp_path):
    paths = [f"/{number}" for number in range(40)]
    agents = ("first", "second")

    def page(hit):
        # The pages are slow until both jobs are at work, so that neither can finish alone.
        both = {earlier.headers["User-Agent"] for earlier in site.hits if earlier.path in paths} == {*agents}
        return Reply("<title>Page</title>", delay=0 if both else 3)

    site = serve({"/": "".join(f"<a href={path}>x</a>" for path in paths), **dict.fromkeys(paths, page)})
    with RedisServer(tmp_path / "redis") as redis:
        shared = [f"JSLINKS_REDIS_URL={redis.url}", "JSLINKS_CRAWL=both", "CONCURRENT_REQUESTS=2"]
        jobs = [scrapyd.schedule(url=site.url(), setting=[*shared, f"USER_AGENT={name}"]) for name in agents]
        feeds = [scrapyd.finish(job) for job in jobs]
    assert all(feeds)
    assert sorted(record["url"] for feed in feeds for record in feed) == sorted(map(site.url, ["/", *paths]))
