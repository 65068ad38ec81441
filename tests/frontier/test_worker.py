"""A worker's leases, through a real Redis."""

import asyncio
import uuid
from types import SimpleNamespace

from scrapy.core.engine import EngineState
from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager

from jslinks.frontier.contract import Rules, Task, blank_record
from jslinks.frontier.worker import Worker


def test_a_lease_that_lapses_as_its_page_ends_is_not_taken_again(redis_server):
    settings = {"JSLINKS_REDIS_URL": redis_server.url, "JSLINKS_CRAWL": uuid.uuid4().hex}
    crawler = SimpleNamespace(
        settings=Settings({**settings, "JSLINKS_LEASE_SECONDS": 1}),
        signals=SignalManager(),
        engine=SimpleNamespace(state=EngineState.RUNNING),
        crawling=True,
    )
    worker, task = Worker(crawler, Rules(), lambda: None), Task("http://example.test/", 0)

    async def lease_again_and_finish():
        assert len((await worker.lease(1)).leases) == 1
        await asyncio.sleep(1.1)
        return await asyncio.gather(worker.lease(1), worker.finish(blank_record(task), []))

    worker.open(lambda: [task])
    offer, is_kept = asyncio.run(lease_again_and_finish())
    assert (offer.leases, worker.held, is_kept) == ([], {}, True)
    assert worker.frontier.is_done()
    worker.channel.close()
    worker.frontier.close()
