"""Moves a shared crawl's records from Redis to a JSON Lines file as they come."""

import mmap
import os
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from jslinks.encoding import json_bytes
from jslinks.exporters import ExportError
from jslinks.exporters.appending import check_appendable
from jslinks.exporters.base import has_links
from jslinks.exporters.scratch import Numbering
from jslinks.exporters.sources import feed_items


def drain_to(path: Path, batches: Iterable[Sequence[dict[str, Any]]]) -> int:
    """Return how many items were added. Asking for a batch deletes the one before it from Redis.

    So the last batch of a drain that was killed comes again, and what the file has of it is skipped.
    """
    check_appendable(path, "jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    added = 0
    try:
        with FileLock(f"{path}.lock", blocking=False), path.open("ab") as file, Numbering() as earlier:
            _drop_unfinished_line(path)
            for item in feed_items(str(path)):
                earlier.add(_identity(item))
            resumed = earlier.count > 0
            for batch in batches:
                new = [item for item in batch if not resumed or _identity(item) not in earlier]
                file.writelines(json_bytes(item) + b"\n" for item in new)
                file.flush()
                os.fsync(file.fileno())
                added += len(new)
    except Timeout:
        raise ExportError(f"another drain is writing {path}") from None
    return added


def _identity(item: dict[str, Any]) -> str:
    """By content, as the file may hold the same URL from an earlier crawl. Depth can still fall."""
    fields = {**item, "depth": None} if has_links(item) else item
    return blake2b(json_bytes(fields), digest_size=16).hexdigest()


def _drop_unfinished_line(path: Path) -> None:
    if path.stat().st_size:
        with path.open("r+b") as file:
            with mmap.mmap(file.fileno(), 0) as content:
                end = content.rfind(b"\n") + 1
                last = content[end:]
            try:
                orjson.loads(last)
            except orjson.JSONDecodeError:
                file.truncate(end)
            else:
                file.seek(0, os.SEEK_END)
                file.write(b"\n")
