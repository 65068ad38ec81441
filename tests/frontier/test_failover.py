"""A node of a cluster loses its last writes; a Sentinel moves the primary."""

import random
import uuid
from contextlib import ExitStack, closing, suppress

import pytest

from jslinks.frontier import FrontierError, Task
from jslinks.frontier.contract import Rules, UnreachableError
from jslinks.frontier.redis.frontier import RedisFrontier
from tests.frontier.redis_server import RedisServer, wait_until


def worker(url, name):
    return closing(RedisFrontier(url, name, Rules(), lease_seconds=0, partitions=8))


def snapshot(node, name):
    return {key: node.client.dump(key) for key in node.client.scan_iter(f"jslinks:{{{name}[:}}]*")}


def roll_back(node, name, kept):
    """What a replica that was behind holds once it takes over."""
    for key in snapshot(node, name):
        node.client.delete(key)
    for key, value in kept.items():
        node.client.restore(key, 0, value)


@pytest.mark.parametrize("seed", range(12))
def test_a_node_that_loses_its_last_writes_loses_no_page(redis_cluster, seed):
    chance, name = random.Random(seed), f"failover{seed}"
    pages = [f"http://host{chance.randrange(6)}.test/{n}" for n in range(40)]
    links = {page: pages[2 * n + 1 : 2 * n + 3] for n, page in enumerate(pages)}
    node, behind_from = chance.choice(redis_cluster), chance.randrange(25)
    fails_at = behind_from + chance.randint(2, 12)
    with worker(redis_cluster[0].url, name) as frontier:
        frontier.begin("start")
        frontier.seed([Task(pages[0])])
        finished = 0
        while not frontier.is_done():
            for task, _ in frontier.lease(1).leases:
                if finished == behind_from:
                    kept = snapshot(node, name)
                found = [Task(url, task.depth + 1) for url in links[task.url]]
                frontier.finish(task, found, [{"url": task.url}], failed=False)
                finished += 1
                if finished == fails_at:
                    roll_back(node, name, kept)
        assert sorted(record["url"] for record in frontier.records()) == sorted(pages)
    assert not [key for node in redis_cluster for key in snapshot(node, name) if key.endswith(b":sent")]


def test_workers_add_to_a_note_without_losing_each_others_part(redis_server):
    name, seen = uuid.uuid4().hex, []

    def add_one(notes):
        if not seen:
            other.change_notes([], lambda _: {"count": 10})
        seen.append(notes)
        return {"count": notes.get("count", 0) + 1}

    with worker(redis_server.url, name) as one, worker(redis_server.url, name) as other:
        one.change_notes(["count"], add_one)
        assert other.read_notes(["count"]) == {"count": 11}


def test_a_sentinel_leads_to_its_primary_and_then_to_the_next(tmp_path):
    def lease():
        with suppress(UnreachableError):
            return frontier.lease(1).leases

    task, fast = Task("http://a.test/"), ("--repl-diskless-sync-delay", "0")
    with ExitStack() as stack:
        first = stack.enter_context(RedisServer(tmp_path / "first", *fast))
        second = stack.enter_context(RedisServer(tmp_path / "second", *fast))
        second.client.replicaof("127.0.0.1", first.port)
        wait_until(lambda: second.client.info("replication")["master_link_status"] == "up")
        (config := tmp_path / "sentinel.conf").write_text(
            f"sentinel monitor shop 127.0.0.1 {first.port} 1\nsentinel down-after-milliseconds shop 500\n"
        )
        sentinel = stack.enter_context(RedisServer(tmp_path / "sentinel", "--sentinel", config=config))
        with pytest.raises(FrontierError, match=r"Sentinel that watches shop: .*\?primary=NAME"):
            worker(f"{sentinel.url}?primary=other", "crawl")
        frontier = stack.enter_context(worker(f"{sentinel.url}/2", "crawl"))
        frontier.begin("start")
        frontier.seed([task])
        wait_until(lambda: second.client.info("keyspace").get("db2") == first.client.info("keyspace")["db2"])
        wait_until(lambda: sentinel.client.sentinel_slaves("shop"))
        first.kill()
        assert wait_until(lease) == [(task, 0)]
