"""Brings the records of release 0.1.0 to today's shape. Their lack of `anchors` tells their version."""

from typing import Any

from jslinks.model.record import no_controls


def upgrade(item: dict[str, Any]) -> dict[str, Any]:
    """Add, in place, the fields that an older record lacks. Any other item is left as it is."""
    if "anchors" in item or "url" not in item or not isinstance(item.get("links"), list):
        return item
    for name in ("bytes", "seconds", "description", "h1", "forwards_to", "anchors"):
        item.setdefault(name, None)
    item.setdefault("malformed", [])
    item.setdefault("limit_urls", {})
    if counted := item.get("controls"):
        untried = counted.get("found", 0) - counted.get("tried", 0)
        item["controls"] = no_controls() | {"skipped": untried} | counted
    for link in item["links"]:
        for name in ("operation", "element", "status", "reason"):
            link.setdefault(name, None)
        link.setdefault("rel", [])
        link.setdefault("fragments", [])
    return item
