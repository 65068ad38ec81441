"""Answers the calls for pages."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import Any
from urllib.parse import quote

from scrapy.exceptions import CloseSpider
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from jslinks.crawling.visit import Visit
from jslinks.service.call import ServiceCall, html_of, record_of
from jslinks.service.errors import CallError, Unavailable
from jslinks.service.metrics import Metrics
from jslinks.service.orders import LinksOrder, PageOrder
from jslinks.service.queue import Queue
from jslinks.service.spider import ServiceSpider

HUNG_UP = 499  # as nginx logs it

_RETRY_SECONDS = 2
_LONGEST_HEADER = 2000
# A rendered page that is opened in a browser has this server's origin, so nothing in it may run or load.
_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Endpoints:
    def __init__(
        self, spider: ServiceSpider, queue: Queue, max_timeout: float, give_up: Callable[[str], None]
    ) -> None:
        """`give_up` is told why, when the browser has died and no other will start."""
        self.queue = queue
        self.metrics = Metrics(queue)
        self._spider, self.max_timeout, self._give_up = spider, max_timeout, give_up

    async def render_html(self, request: Request) -> Response:
        """The page after its scripts ran, as UTF-8."""
        return await self._answer(request, PageOrder, _html_response)

    async def links(self, request: Request) -> Response:
        """The page's record, as a crawl writes it: its links, each with its evidence."""
        return await self._answer(request, LinksOrder, _record_response)

    async def _answer(
        self, request: Request, kind: type[PageOrder], present: Callable[[Visit], Response]
    ) -> Response:
        started = monotonic()
        try:
            order = await kind.read(request, self.max_timeout)
            response = present(await _while_connected(request, self._visit(order)))
        except ClientDisconnect:
            response = Response(status_code=HUNG_UP)
        except CallError as error:
            response = _error_response(error)
        self.metrics.count(request.url.path, response.status_code, monotonic() - started)
        response.headers.update(_HEADERS)
        return response

    async def _visit(self, order: PageOrder) -> Visit:
        call = ServiceCall(self._spider, order)
        try:
            async with self.queue.turn(order.timeout) as deadline:
                return await call.visit(deadline)
        except CloseSpider as error:
            self._give_up(error.reason)
            raise Unavailable(error.reason) from None


async def _while_connected(request: Request, work: Coroutine[Any, Any, Visit]) -> Visit:
    """Once the body has been read, the only message left to receive is that the caller has gone."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


def _html_response(visit: Visit) -> Response:
    headers = {"X-Page-Status": str(visit.record["status"])}
    # Proxies refuse an answer whose headers pass a few kilobytes.
    if len(url := quote(visit.task.url, safe="%/:?#[]@!$&'()*+,;=")) <= _LONGEST_HEADER:
        headers["X-Page-Url"] = url
    if limits := visit.record["limits"]:
        headers["X-Page-Limits"] = ", ".join(limits)
    return HTMLResponse(_utf8(html_of(visit)), headers=headers)


def _record_response(visit: Visit) -> Response:
    return Response(_utf8(json.dumps(record_of(visit), ensure_ascii=False)), media_type="application/json")


def _error_response(error: CallError) -> Response:
    headers = {"Retry-After": str(_RETRY_SECONDS)} if isinstance(error, Unavailable) else None
    return JSONResponse({"detail": _utf8(str(error)).decode()}, error.status, headers)


def _utf8(text: str) -> bytes:
    """A script can put half a surrogate pair in a page."""
    return text.encode(errors="replace")
