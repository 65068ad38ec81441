"""Calls from the event loop to a frontier, which run in the order they were made."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from jslinks.frontier.contract import UnreachableError

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_RETRY_SECONDS = 0.5


class Patience:
    """Repeats a call for as long as the store is away, unless it is time to stop."""

    def __init__(self, is_stopping: Callable[[], bool] = lambda: False) -> None:
        self._is_stopping = is_stopping
        self._outage: UnreachableError | None = None

    def call(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        while not (self._outage and self._is_stopping()):
            try:
                result = method(*args, **kwargs)
            except UnreachableError as error:
                if not self._outage:
                    logger.warning("Waiting for Redis to come back (%s)", error)
                self._outage = error
                time.sleep(_RETRY_SECONDS)
            else:
                if self._outage:
                    logger.warning("Redis is back")
                self._outage = None
                return result
        raise self._outage


class Channel:
    """A local frontier answers at once."""

    def call(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        try:
            future.set_result(method(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        pass


class RemoteChannel(Channel):
    """A thread talks to a remote frontier, so that pages in hand go on while it is slow or away."""

    def __init__(self, is_stopping: Callable[[], bool]) -> None:
        self._patience = Patience(is_stopping)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="frontier")

    def call(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._thread.submit(lambda: self._patience.call(method, *args, **kwargs)))

    def close(self) -> None:
        self._thread.shutdown()
