"""A scheduler has no public way to see the requests in progress, or to say that one is ready."""

from scrapy import Request
from scrapy.core.engine import ExecutionEngine


def requests_in_progress(engine: ExecutionEngine) -> set[Request]:
    return engine._slot.inprogress if engine._slot else set()


def wake(engine: ExecutionEngine) -> None:
    if engine._slot:
        engine._slot.nextcall.schedule()
