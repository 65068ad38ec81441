"""What the site and the API ask about one entry."""

from datetime import UTC, datetime
from typing import Literal, NotRequired, TypedDict

from sqlalchemy import Connection, select

from jslinks.catalogue.changes import Changes
from jslinks.catalogue.model import Description, File
from jslinks.catalogue.store.database import get_content, get_description
from jslinks.catalogue.store.tables import COPY, VERSION_KINDS, entries, events, files, locations, merged

MAX_HISTORY = 200


class Location(TypedDict):
    url: str
    found_on: str | None
    available: bool
    error: str | None
    checked_at: datetime


class Event(TypedDict):
    id: int
    at: datetime
    kind: Literal["found", "changed", "down", "up"]
    url: str
    reason: NotRequired[str]
    changes: NotRequired[Changes]
    files: NotRequired[list[str]]
    """A version's document and imports."""


class Entry(Description):
    id: int
    url: str
    category: str
    corrected: bool
    available: bool
    changed_at: str | None
    locations: list[Location]
    history: list[Event]


def current_id(connection: Connection, entry_id: int) -> int | None:
    """The id itself, or that of the entry that this one was merged into."""
    same: int | None = connection.scalar(select(entries.c.id).where(entries.c.id == entry_id))
    return same or connection.scalar(select(merged.c.entry_id).where(merged.c.id == entry_id))


def entry(connection: Connection, entry_id: int) -> Entry | None:
    row = connection.execute(select(entries).where(entries.c.id == entry_id)).one_or_none()
    if row is None:
        return None
    places = select(locations).where(locations.c.entry_id == entry_id).order_by(locations.c.id)
    return {
        "id": row.id,
        "url": row.card["url"],
        "category": row.category,
        "corrected": row.corrected,
        "available": row.card["available"],
        "changed_at": row.card["changed_at"],
        **get_description(connection, row.description),
        "locations": [
            Location(
                url=place.url,
                found_on=place.found_on,
                available=place.error is None,
                error=place.error,
                checked_at=place.checked_at.replace(tzinfo=UTC),
            )
            for place in connection.execute(places)
        ],
        "history": _history(connection, entry_id),
    }


def _history(connection: Connection, entry_id: int) -> list[Event]:
    """Newest first. Versions are limited apart, so that a server that is often down does not hide them."""
    latest = (
        select(events, locations.c.url)
        .join_from(events, locations)
        .where(locations.c.entry_id == entry_id, events.c.kind != COPY)
        .order_by(events.c.id.desc())
        .limit(MAX_HISTORY)
    )
    is_version = events.c.kind.in_(VERSION_KINDS)
    rows = [row for kind in (is_version, ~is_version) for row in connection.execute(latest.where(kind))]
    history = {}
    for row in sorted(rows, key=lambda row: -row.id):
        history[row.id] = event = Event(id=row.id, at=row.at.replace(tzinfo=UTC), kind=row.kind, url=row.url)
        if row.kind == "down":
            event["reason"] = row.details
        elif row.kind == "changed":
            event["changes"] = row.details
    versions = select(files.c.event_id, files.c.url).where(files.c.event_id.in_(history))
    for file in connection.execute(versions.order_by(files.c.event_id, files.c.position)):
        history[file.event_id].setdefault("files", []).append(file.url)
    return list(history.values())


def original(connection: Connection, entry_id: int, version: int | None, position: int) -> File | None:
    """A file of the version with that event id, or of the one that the entry shows."""
    query = (
        select(files.c.url, files.c.digest)
        .select_from(files.join(events).join(locations).join(entries))
        .where(entries.c.id == entry_id, files.c.position == position)
        .order_by(locations.c.description != entries.c.description, locations.c.id, events.c.id.desc())
    )
    if version is not None:
        query = query.where(events.c.id == version)
    row = connection.execute(query.limit(1)).one_or_none()
    return row and File(row.url, get_content(connection, row.digest))
