"""Tasks and items as the stores keep them: JSON, which for items is compressed."""

import json
import os
import socket
import zlib
from collections.abc import Sequence
from typing import Any

from jslinks.encoding import json_bytes
from jslinks.frontier.contract import Task
from jslinks.model.upgrade import upgrade


def worker_name() -> str:
    return f"{socket.gethostname()}, process {os.getpid()}"


def dump_task(task: Task) -> str:
    return json.dumps([task.url, task.referrer, task.hints])


def load_task(text: str | bytes, depth: int) -> Task:
    url, referrer, hints = json.loads(text)
    return Task(url, depth, referrer, hints)


def dump_items(items: Sequence[Any]) -> bytes:
    return zlib.compress(json_bytes(items), level=1)


def load_items(data: bytes, depth: int | None, max_depth: int) -> list[dict[str, Any]]:
    """The items stored together. With a depth they are a page's, and its record is the last."""
    items: list[dict[str, Any]] = json.loads(zlib.decompress(data))
    if depth is not None and "links" in items[-1]:
        set_depth(upgrade(items[-1]), depth, max_depth)
    return items


def mark_too_deep(record: dict[str, Any], found: Sequence[Task], max_depth: int) -> None:
    if too_deep := {task.url for task in found if task.depth > max_depth}:
        too_deep -= {task.url for task in found if task.depth <= max_depth}
        for link in record["links"]:
            if link["skipped"] is None and link["url"] in too_deep:
                link["skipped"] = "depth"


def set_depth(record: dict[str, Any], depth: int, max_depth: int) -> None:
    """Bring a record in line with a path to it that may be shorter than the one it was fetched by."""
    record["depth"] = depth
    if depth < max_depth:
        for link in record["links"]:
            if link["skipped"] == "depth":
                link["skipped"] = link["reason"] = None
