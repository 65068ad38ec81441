"""What a crawl tells the catalogue: this URL serves this document, or this URL is down."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from jslinks.catalogue.changes import Changes, compare
from jslinks.catalogue.model import Description, File
from jslinks.catalogue.reading.document import Reading
from jslinks.catalogue.reading.stored import lacks_imports, read_again, same_content
from jslinks.catalogue.store.database import digest_of, get_content, get_description, insert_row, put_content
from jslinks.catalogue.store.entries import entry_for, summarise
from jslinks.catalogue.store.tables import COPY, VERSION_KINDS, contents, events, files, locations

Outcome = Literal["found", "changed", "unchanged", "down"]


class Saved(NamedTuple):
    outcome: Outcome
    description: Description
    """Of a document that is down, the last one known, with the reason as its first problem."""
    found_on: str | None
    changes: Changes | None = None


def known_urls(connection: Connection) -> list[str]:
    return list(connection.scalars(select(locations.c.url).order_by(locations.c.id)))


def stored_files(connection: Connection, url: str) -> dict[str, File]:
    """The last version of the document at this URL, and its imports, by URL."""
    location = _location(connection, url)
    rows = _last_files(connection, location.id) if location else ()
    return {file.url: file for file in _load(connection, rows)}


def save(connection: Connection, reading: Reading, found_on: str | None) -> Saved:
    url = reading.files[0].url
    old = _location(connection, url)
    if old and reading.malformed and not old.malformed:
        # Most often a cut-off response: its missing operations were not removed.
        return mark_down(connection, url, reading.malformed)
    entry_id = entry_for(connection, reading.fingerprint, old and old.id, old and old.entry_id)
    values = {
        "entry_id": entry_id,
        "description": put_content(connection, json.dumps(reading.description).encode()),
        "found_on": (old and old.found_on) or found_on,
        "malformed": reading.malformed is not None,
        "error": None,
        "checked_at": _now(),
    }
    if old is None:
        location_id = insert_row(connection, locations, key=_key(url), url=url, **values)
        _replace_files(connection, _add_event(connection, location_id, "found"), reading.files)
        saved = Saved("found", reading.description, found_on)
    else:
        connection.execute(update(locations).where(locations.c.id == old.id), values)
        saved = _record_visit(connection, old, reading)
        if old.entry_id != entry_id:
            summarise(connection, old.entry_id)
    summarise(connection, entry_id)
    return saved


def mark_down(connection: Connection, url: str, reason: str) -> Saved:
    location = _location(connection, url)
    assert location is not None
    values = {"error": reason, "checked_at": _now()}
    connection.execute(update(locations).where(locations.c.id == location.id), values)
    if location.error is None:
        _add_event(connection, location.id, "down", reason)
        summarise(connection, location.entry_id)
    description = get_description(connection, location.description)
    description["problems"].insert(0, f"It is down: {reason}.")
    return Saved("down", description, location.found_on)


def _record_visit(connection: Connection, old: Row[Any], reading: Reading) -> Saved:
    if old.error is not None:
        _add_event(connection, old.id, "up")
    last = _last_files(connection, old.id)
    if [(row.url, row.digest) for row in last] == [(f.url, digest_of(f.body)) for f in reading.files]:
        _replace_files(connection, last[0].event_id, reading.files)  # Their validators may be new.
        return Saved("unchanged", reading.description, old.found_on)
    before, old_files = get_description(connection, old.description), _load(connection, last)
    if lacks_imports(before) and (completed := read_again(old_files, before["problems"], reading.files[1:])):
        # An upgrade found imports that no crawl had asked for. Getting them is no change in the service.
        before, old_files = completed.description, completed.files
        _replace_files(connection, last[0].event_id, old_files)
        if old_files == reading.files:
            return Saved("unchanged", reading.description, old.found_on)
    changes = compare(before, reading.description)
    has_changed = any(changes.values())
    if has_changed or not same_content(old_files, reading.files):
        event_id = _add_event(connection, old.id, "changed", changes)
    elif connection.scalar(select(events.c.kind).where(events.c.id == last[0].event_id)) == COPY:
        event_id = last[0].event_id
    else:
        event_id = _add_event(connection, old.id, COPY)
    _replace_files(connection, event_id, reading.files)
    if has_changed:
        return Saved("changed", reading.description, old.found_on, changes)
    return Saved("unchanged", reading.description, old.found_on)


def _location(connection: Connection, url: str) -> Row[Any] | None:
    return connection.execute(select(locations).where(locations.c.key == _key(url))).one_or_none()


def _last_files(connection: Connection, location_id: int) -> Sequence[Row[Any]]:
    last = select(func.max(events.c.id)).where(
        events.c.location_id == location_id, events.c.kind.in_((*VERSION_KINDS, COPY))
    )
    query = select(files).where(files.c.event_id == last.scalar_subquery()).order_by(files.c.position)
    return connection.execute(query).all()


def _load(connection: Connection, rows: Sequence[Row[Any]]) -> list[File]:
    return [File(row.url, get_content(connection, row.digest), row.etag, row.last_modified) for row in rows]


def _replace_files(connection: Connection, event_id: int, version: list[File]) -> None:
    ours = files.c.event_id == event_id
    replaced = set(connection.scalars(select(files.c.digest).where(ours)))
    connection.execute(delete(files).where(ours))
    rows = [
        {
            "event_id": event_id,
            "position": position,
            "url": file.url,
            "digest": put_content(connection, file.body),
            "etag": file.etag,
            "last_modified": file.last_modified,
        }
        for position, file in enumerate(version)
    ]
    connection.execute(insert(files), rows)
    for digest in replaced - {row["digest"] for row in rows}:
        if not connection.scalar(select(files.c.digest).where(files.c.digest == digest).limit(1)):
            connection.execute(delete(contents).where(contents.c.digest == digest))


def _add_event(connection: Connection, location_id: int, kind: str, details: object = None) -> int:
    return insert_row(connection, events, location_id=location_id, at=_now(), kind=kind, details=details)


def _key(url: str) -> str:
    """URLs are too long for MySQL to index."""
    return digest_of(url.encode())


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
