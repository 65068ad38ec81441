"""What the site and the API ask. Each answer reads little more than it shows, however large the catalogue."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal, NotRequired, TypedDict

from sqlalchemy import Connection, Row, Select, Table, exists, func, select

from jslinks.catalogue.changes import Changes
from jslinks.catalogue.model import Description, File
from jslinks.catalogue.store.database import get_content, get_description
from jslinks.catalogue.store.entries import EVERY_ENTRY, Card, label
from jslinks.catalogue.store.tables import (
    VERSION_KINDS,
    entries,
    events,
    files,
    label_counts,
    labels,
    locations,
    terms,
)
from jslinks.catalogue.words import query_terms

FACETS = ("category", "format", "protocol", "status", "host")
MAX_COUNTED = 1000
MAX_HOSTS = 20
MAX_HISTORY = 200
_MAX_TERMS = 16


class Summary(Card):
    id: int
    category: str
    corrected: bool


class Results(TypedDict):
    total: int
    total_is_exact: bool
    """False when there are at least `total` matches, and counting stopped."""
    services: list[Summary]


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
    locations: list[Location]
    history: list[Event]


def facet_counts(connection: Connection) -> dict[str, dict[str, int]]:
    """For each facet, its values and how many entries have each; of hosts, only those with the most."""
    used = select(label_counts).where(label_counts.c.entries > 0)
    hosts = (
        used.where(label_counts.c.facet == "host").order_by(label_counts.c.entries.desc()).limit(MAX_HOSTS)
    )
    others = used.where(label_counts.c.facet.in_(("all", *FACETS[:-1])))
    counts: dict[str, dict[str, int]] = {facet: {} for facet in ("all", *FACETS)}
    for row in sorted(
        [*connection.execute(others), *connection.execute(hosts)], key=lambda r: r.term.lower()
    ):
        counts[row.facet][row.term.partition("=")[2]] = row.entries
    return counts


def search(
    connection: Connection, query: str, filters: Mapping[str, str], offset: int, limit: int
) -> Results:
    """Entries with every word and every filter: best match first, or by name when there are no words."""
    words = query_terms(query)[:_MAX_TERMS]
    if query.strip() and not words:
        return Results(total=0, total_is_exact=True, services=[])
    wanted = [label(facet, value) for facet, value in filters.items() if value] or [EVERY_ENTRY] * (not words)
    sizes = dict.fromkeys(wanted, 0)
    if wanted:
        known = select(label_counts).where(label_counts.c.term.in_(wanted))
        sizes.update((row.term, row.entries) for row in connection.execute(known))
    if len(words) > 1:
        words.sort(key=lambda word: _count(connection, _having([(terms, word)]), MAX_COUNTED))
    conditions = [(terms, word) for word in words] + [
        (labels, t) for t in sorted(sizes, key=sizes.__getitem__)
    ]
    matching = _having(conditions)
    if words or len(sizes) > 1:
        enough = max(MAX_COUNTED, offset + limit + 1)
        total = _count(connection, matching, enough)
        is_exact = total < enough
    else:
        total, is_exact = sum(sizes.values()), True
    first = conditions[0][0]
    ids = connection.scalars(
        matching.order_by(first.c.place, first.c.entry_id).offset(offset).limit(limit)
    ).all()
    cards = select(entries.c.id, entries.c.card, entries.c.category, entries.c.corrected)
    rows = {row.id: row for row in connection.execute(cards.where(entries.c.id.in_(ids)))}
    services = [_summary(rows[entry_id]) for entry_id in ids if entry_id in rows]
    return Results(total=total, total_is_exact=is_exact, services=services)


def _having(conditions: list[tuple[Table, str]]) -> Select[Any]:
    """Walks the index for the first condition, which should be the rarest, and looks up the others."""
    (first, term), *others = conditions
    query = select(first.c.entry_id).where(first.c.term == term)
    for table, term in others:
        other = table.alias()
        query = query.where(exists().where(other.c.entry_id == first.c.entry_id, other.c.term == term))
    return query


def _count(connection: Connection, query: Select[Any], most: int) -> int:
    return connection.scalar(select(func.count()).select_from(query.limit(most).subquery())) or 0


def _summary(row: Row[Any, Any, Any, Any]) -> Summary:
    card: Card = row.card
    return {"id": row.id, **card, "category": row.category, "corrected": row.corrected}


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
        .where(locations.c.entry_id == entry_id)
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
