"""What every back end does: SQLite, one Redis, and a cluster of three."""

import math
import uuid
from collections import Counter, deque
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jslinks.frontier import FrontierError, Task, host_of
from jslinks.frontier.contract import UNLIMITED_DEPTH, JobProgress, Rules
from jslinks.frontier.redis.frontier import RedisFrontier
from jslinks.frontier.redis.job import RedisJob
from jslinks.frontier.sqlite.frontier import SqliteFrontier
from jslinks.frontier.sqlite.job import SqliteJob
from jslinks.frontier.stored import mark_too_deep
from tests.frontier.redis_server import wait_until

HOUR = 3600


class Crawl:
    """One job, which can be opened again as if its worker had died."""

    def __init__(self, place, starts, **rules):
        self.place, self.name = place, uuid.uuid4().hex
        self.starts, self.rules = starts, Rules(**rules)
        self.frontier = None
        self.reopen()

    def reopen(self, fingerprint="same"):
        self.close()
        if isinstance(self.place, str):
            # Leases lapse at once, but only a new worker's first look reclaims them.
            frontier = RedisFrontier(self.place, self.name, self.rules, lease_seconds=0, partitions=8)
        else:
            frontier = SqliteFrontier(self.place / self.name, self.rules)
        self.frontier = frontier
        if frontier.begin(fingerprint):
            frontier.seed(Task(url) for url in self.starts)
        if isinstance(frontier, RedisFrontier):
            for partition in frontier._partitions_in_use():
                frontier._store.run("lease", partition, 0, 0, "bfs", 1)
            frontier._reclaim_from = math.inf
        return frontier

    def read(self):
        if isinstance(self.place, str):
            return closing(RedisJob.read(self.place, self.name))
        return closing(SqliteJob.read(self.place / self.name))

    def close(self):
        if self.frontier:
            self.frontier.close()


@pytest.fixture(params=["sqlite", "redis", "cluster"])
def place(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path
    if request.param == "redis":
        return request.getfixturevalue("redis_server").url
    return request.getfixturevalue("redis_cluster")[0].url


@pytest.fixture
def new_crawl(place):
    crawls = []

    def make(starts, **rules):
        crawls.append(Crawl(place, starts, **rules))
        return crawls[-1]

    yield make
    for crawl in crawls:
        crawl.close()


def urls(offer):
    return [lease.task.url for lease in offer.leases]


def finish(frontier, task, found=(), max_depth=UNLIMITED_DEPTH):
    record = {"url": task.url, "depth": task.depth, "links": [{"url": t.url, "skipped": None} for t in found]}
    mark_too_deep(record, found, max_depth)
    return frontier.finish(task, found, [record], failed=False)


def least_depths(graph, starts, max_depth):
    depths, paths = {}, deque((url, 0) for url in starts)
    while paths:
        url, depth = paths.popleft()
        if depth <= max_depth and depth < depths.get(url, math.inf):
            depths[url] = depth
            paths.extend((child, depth + hops) for child, hops in graph[url].items())
    return depths


@st.composite
def graphs(draw):
    """A chain with shortcuts, so that pages are often found first by a long path. 0 hops is a redirect."""
    pages = [f"http://host{draw(st.integers(0, 3))}.test/#/{n}" for n in range(draw(st.integers(1, 18)))]
    links = st.dictionaries(st.sampled_from(pages), st.sampled_from([1, 1, 1, 0]), max_size=3)
    return {page: dict.fromkeys(pages[n + 1 : n + 2], 1) | draw(links) for n, page in enumerate(pages)}


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
@given(
    graph=graphs(),
    order=st.sampled_from(["bfs", "dfs"]),
    max_depth=st.sampled_from([0, 1, 2, 3, 5, UNLIMITED_DEPTH]),
    concurrency=st.integers(1, 4),
    chance=st.randoms(use_true_random=True),
)
def test_any_interleaving_gives_each_page_once_at_its_least_depth(
    place, graph, order, max_depth, concurrency, chance
):
    starts = list(graph)[:1]
    expected = least_depths(graph, starts, max_depth)
    with closing(Crawl(place, starts, order=order, max_depth=max_depth, concurrency=concurrency)) as crawl:
        frontier, held, downloading, finished = crawl.frontier, [], set(), set()
        while not frontier.is_done():
            [action] = chance.choices(["lease", "download", "finish", "release", "die"], [12, 8, 6, 1, 0.5])
            if action == "lease":
                for task, _ in frontier.lease(chance.randint(1, 4)).leases:
                    assert task.url not in finished | {other.url for other in held}
                    held.append(task)
                    downloading.add(task.url)
                assert max(Counter(map(host_of, downloading)).values(), default=0) <= concurrency
            elif action == "die":
                frontier, held, downloading = crawl.reopen(), [], set()
            elif held:
                task = chance.choice(held)
                downloading.discard(task.url)
                if action == "download":
                    frontier.free_slot(task.url)
                    continue
                held.remove(task)
                if action == "release":
                    frontier.release(task.url)
                    continue
                found = [Task(url, task.depth + hops, task.url) for url, hops in graph[task.url].items()]
                assert expected[task.url] <= finish(frontier, task, found, max_depth) <= task.depth
                finished.add(task.url)
        with crawl.read() as job:
            records = list(job.records())
            assert job.is_done()
            too_deep = {url for page in expected for url in graph[page]} - expected.keys()
            assert job.progress() == JobProgress(0, 0, len(expected), 0, len(too_deep))
    assert sorted((record["url"], record["depth"]) for record in records) == sorted(expected.items())
    for record in records:
        for link in record["links"]:
            past_limit = record["depth"] + graph[record["url"]][link["url"]] > max_depth
            assert link["skipped"] == ("depth" if past_limit else None)


def test_a_shortcut_queues_what_the_depth_limit_had_skipped(new_crawl):
    start, slow, a, b, c, d = (f"http://{name}.test/" for name in ("start", "slow", "a", "b", "c", "d"))
    frontier = new_crawl([start], max_depth=4).frontier
    finish(frontier, frontier.lease(1).leases[0].task, [Task(slow, 1), Task(a, 1)])
    assert sorted(urls(frontier.lease(9))) == [a, slow]
    for depth, (page, child) in enumerate([(a, b), (b, c), (c, d)], start=1):
        finish(frontier, Task(page, depth), [Task(child, depth + 1)])
        assert urls(frontier.lease(9)) == [child]
    finish(frontier, Task(d, 4), [Task("http://last.test/", 5)])
    assert frontier.lease(9).leases == []

    finish(frontier, Task(slow, 1), [Task(c, 2)])

    assert wait_until(lambda: frontier.lease(9).leases) == [(Task("http://last.test/", 4), 0)]


@pytest.mark.parametrize(("order", "expected"), [("bfs", "0 a b a1 b1"), ("dfs", "0 b b1 a a1")])
def test_order(new_crawl, order, expected):
    children = {"0": ["a", "b"], "a": ["a1"], "b": ["b1"]}
    frontier, seen = new_crawl(["http://a.test/0"], order=order).frontier, []
    while leases := frontier.lease(1).leases:
        task = leases[0].task
        seen.append(task.url.rpartition("/")[2])
        finish(
            frontier, task, [Task(f"http://a.test/{n}", task.depth + 1) for n in children.get(seen[-1], [])]
        )
    assert seen == expected.split()


def test_ranks_order_the_tasks_of_one_depth(new_crawl):
    frontier = new_crawl([]).frontier
    tasks = {"a": (1, 12), "b": (2, 0), "c": (1, 2), "d": (1, 0), "e": (1, 2), "f": (0, 3), "g": (1, 0)}
    for name, (depth, rank) in tasks.items():
        frontier.add([Task(f"http://a.test/{name}", depth, hints={"rank": str(rank)} if rank else {})])
    assert "".join(lease.task.url[-1] for lease in frontier.lease(7).leases) == "fdgceab"


def test_a_task_comes_back_as_it_went_in(new_crawl):
    frontier = new_crawl([]).frontier
    task = Task("http://[::1]:81/é?wsdl#!/\ud800", 7, "http://a.test/\0", {"via": 'a "b"\n'})
    frontier.add([task, Task(task.url, 8)])
    assert frontier.lease(9).leases == [(task, 0)]


def test_hosts_take_turns_and_a_full_one_holds_up_no_other(new_crawl):
    pages = [f"http://{host}.test/{n}" for host in ("slow", "quick") for n in range(20)]
    frontier = new_crawl(pages, concurrency=2).frontier
    assert Counter(map(host_of, urls(frontier.lease(30)))) == {"slow.test": 2, "quick.test": 2}
    for n in range(18):
        frontier.free_slot(f"http://quick.test/{n}")
        assert urls(frontier.lease(30)) == [f"http://quick.test/{n + 2}"]


def test_a_delay_spaces_leases_and_retries(new_crawl):
    frontier = new_crawl(["http://a.test/1", "http://a.test/2", "http://b.test/1"], delay=HOUR).frontier
    assert sorted(urls(frontier.lease(9))) == ["http://a.test/1", "http://b.test/1"]
    assert frontier.take_slot("http://a.test/1") > HOUR / 2
    offer = frontier.lease(9)
    assert offer.leases == []
    assert offer.wait > 0
    assert not frontier.is_done()


def test_a_hosts_own_pace_applies_at_once_and_can_be_lifted(new_crawl):
    frontier = new_crawl([f"http://a.test/{n}" for n in range(9)], concurrency=1).frontier
    assert len(frontier.lease(9).leases) == 1
    frontier.pace("a.test", HOUR, 3)
    assert frontier.lease(9).leases == []
    frontier.pace("a.test", 0, 3)
    assert len(frontier.lease(9).leases) == 2


def test_a_pause_outlives_its_worker_and_a_shorter_one(new_crawl):
    crawl = new_crawl(["http://a.test/", "http://b.test/"])
    crawl.frontier.pause("a.test", HOUR)
    crawl.frontier.pause("a.test", 0)
    crawl.frontier.pace("a.test", 0, 0)
    assert urls(crawl.reopen().lease(9)) == ["http://b.test/"]


def test_a_paused_host_still_has_waiting_tasks(new_crawl):
    frontier = new_crawl(["http://a.test/", "http://b.test/"]).frontier
    frontier.pause("a.test", HOUR)
    assert (sorted(frontier.waiting_hosts(9)), len(frontier.waiting_hosts(1))) == (["a.test", "b.test"], 1)
    frontier.lease(9)
    assert frontier.waiting_hosts(9) == ["a.test"]


def test_a_pause_ends(new_crawl):
    frontier = new_crawl(["http://a.test/"]).frontier
    frontier.pause("a.test", 0.05)
    assert wait_until(lambda: urls(frontier.lease(1))) == ["http://a.test/"]


def test_a_retry_waits_for_a_slot(new_crawl):
    frontier = new_crawl(["http://a.test/1", "http://a.test/2"], concurrency=1).frontier
    frontier.lease(9)
    frontier.free_slot("http://a.test/1")
    frontier.lease(9)
    assert frontier.take_slot("http://a.test/1") > 0
    frontier.free_slot("http://a.test/2")
    assert frontier.take_slot("http://a.test/1") == 0
    assert frontier.take_slot("http://a.test/2") > 0


def test_deaths_are_counted_and_releases_are_not(new_crawl):
    crawl = new_crawl(["http://a.test/"])
    for deaths in range(3):
        assert crawl.frontier.lease(1).leases[0].deaths == deaths
        crawl.frontier.release("http://a.test/")
        assert crawl.frontier.lease(1).leases[0].deaths == deaths
        crawl.reopen()


def test_items_are_stored_with_their_page_or_alone(new_crawl):
    crawl = new_crawl(["http://a.test/"])
    [(task, _)] = crawl.frontier.lease(1).leases
    items = [{"format": "wsdl"}, {"url": task.url, "depth": 0, "anchors": [], "links": []}]
    crawl.frontier.finish(task, [], items, failed=True)
    crawl.frontier.store([{"price": 3}])
    with crawl.read() as job:
        assert sorted(job.records(), key=repr) == sorted([*items, {"price": 3}], key=repr)
        assert job.progress().failed == 1


def test_other_start_urls_are_refused(new_crawl):
    with pytest.raises(FrontierError, match="has other start URLs"):
        new_crawl(["http://a.test/"]).reopen(fingerprint="other")


def test_notes_outlive_their_worker(new_crawl):
    crawl = new_crawl(["http://a.test/"])
    crawl.frontier.change_notes([], lambda _: {"a [*] 1": [1], "a [*] é": 0, "a x": 2, "start": 3})
    frontier = crawl.reopen()
    frontier.change_notes(["start", "none"], lambda notes: {"start": None, "read": notes})
    with crawl.read() as job:
        assert job.read_notes(["read", "start"]) == {"read": {"start": 3}}
        assert job.list_notes("a [*]") == {"a [*] 1": [1], "a [*] é": 0}


def test_it_tells_which_urls_it_was_never_given_and_names_one_that_is_left(new_crawl):
    a, b, c, d = (f"http://{name}.test/" for name in "abcd")
    frontier = new_crawl([a, c]).reopen()
    assert frontier.unknown([d, a, b, c, d]) == [d, b]
    [(task, _)] = frontier.lease(1).leases
    finish(frontier, task)
    assert frontier.next_task() == Task(c if task.url == a else a)


def test_a_probe_goes_before_the_start_urls_and_is_not_counted(place):
    with closing(Crawl(place, [f"http://a.test/{n}" for n in range(5)])) as crawl:
        frontier, probe = crawl.frontier, Task("http://a.test/#jslinks-probe-load", hints={"probe": "load"})
        frontier.add([probe])
        assert frontier.lease(1).leases[0].task == probe
        frontier.finish(probe, [], [], failed=False)
        assert frontier.progress() == JobProgress(waiting=5, leased=0, done=0, failed=0, too_deep=0)
