"""Scrapy's feed exporter, with the hooks that it lacks."""

import asyncio
from collections.abc import Collection
from typing import Any

from scrapy import Spider
from scrapy.extensions.feedexport import FeedExporter, FeedSlot


class HookedFeedExporter(FeedExporter):
    """A slot is one file of a feed. A subclass overrides the public methods."""

    _slots_initialized = False  # Scrapy sets it only if the feeds are opened

    def prepare_slot(self, slot: FeedSlot) -> None:
        """Called before anything is written to it."""

    def refuse_slot(self, slot: FeedSlot) -> None:
        """Called when its file exists and may not be replaced. Nothing is written to it."""

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        await super()._close_slot(slot, spider)

    async def export(self, item: Any, spider: Spider) -> None:
        await super()._export_item(item, spider)

    async def wait_for_full_batches(self) -> None:
        await asyncio.gather(*self._pending_close_tasks)

    def placeholders(self, spider: Spider, options: dict[str, Any]) -> Collection[str]:
        """The names that a feed's URI may hold."""
        return self._get_uri_params(spider, options["uri_params"])

    def _start_new_batch(self, *args: Any, **kwargs: Any) -> FeedSlot:
        self.prepare_slot(slot := super()._start_new_batch(*args, **kwargs))
        return slot

    def _skip(self, slot: FeedSlot) -> None:
        slot._skipped = True
        self.refuse_slot(slot)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        await self.close_slot(slot, spider)

    async def _export_item(self, item: Any, spider: Spider) -> None:
        await self.export(item, spider)
