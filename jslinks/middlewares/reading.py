"""Reads large documents in a thread, so that downloads, leases and the browser's pages go on meanwhile."""

import asyncio

from scrapy import Request
from scrapy.http import Response

from jslinks.crawling.responses import extraction_of
from jslinks.frontier.contract import TASK

_LARGE = 256 * 1024


class ReadingMiddleware:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()  # More threads would only take more memory.

    async def process_response(self, request: Request, response: Response) -> Response:
        if len(response.body) > _LARGE and TASK in request.meta:
            async with self._turn:
                await asyncio.to_thread(extraction_of, response, request)
        return response
