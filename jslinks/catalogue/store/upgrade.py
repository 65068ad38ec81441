"""Reads the stored documents again when the reader has changed, so that a refresh compares like with like."""

import json
import sys

from sqlalchemy import Connection, String, cast, delete, insert, select, update

from jslinks.catalogue.reading.document import READER_VERSION, Reading
from jslinks.catalogue.reading.stored import read_again
from jslinks.catalogue.store.database import get_description, put_content
from jslinks.catalogue.store.entries import entry_for, guess_again, summarise
from jslinks.catalogue.store.tables import entries, group_counts, label_counts, labels, locations, state
from jslinks.catalogue.store.writer import stored_files


def upgrade(connection: Connection) -> None:
    """Ids, categories and history stay as they are. The indexes are built anew."""
    is_version = state.c.name == "reader_version"
    if connection.scalar(select(state.c.value).where(is_version)) == str(READER_VERSION):
        return
    if ids := connection.scalars(select(entries.c.id).order_by(entries.c.id)).all():
        print(f"Upgrading the catalogue: reading its {len(ids):,} services again.", file=sys.stderr)
    for table in (labels, label_counts, group_counts):
        connection.execute(delete(table))
    # So that no entry is merged with one that has yet to be read.
    connection.execute(update(entries).values(fingerprint=cast(entries.c.id, String)))
    for entry_id in ids:
        _upgrade_entry(connection, entry_id)
    connection.execute(delete(state).where(is_version))
    connection.execute(insert(state), {"name": "reader_version", "value": str(READER_VERSION)})


def _upgrade_entry(connection: Connection, entry_id: int) -> None:
    entry = connection.execute(select(entries).where(entries.c.id == entry_id)).one_or_none()
    if entry is None:
        return  # It turned out to be one with an earlier entry.
    # The location that the entry shows comes first, and keeps the entry if the others turn out to differ.
    places = connection.execute(
        select(locations)
        .where(locations.c.entry_id == entry_id)
        .order_by(
            locations.c.error.is_not(None), locations.c.description != entry.description, locations.c.id
        )
    ).all()
    readings: dict[int, Reading] = {}
    digests = {}
    for place in places:
        files = list(stored_files(connection, place.url).values())
        if reading := read_again(files, get_description(connection, place.description)["problems"]):
            readings[place.id] = reading
            digests[place.id] = put_content(connection, json.dumps(reading.description).encode())
            values = {"description": digests[place.id], "malformed": reading.malformed is not None}
            connection.execute(update(locations).where(locations.c.id == place.id), values)
    shown = places[0]
    values = {"description": digests.get(shown.id, entry.description), "card": None}
    if shown.id in readings:
        fingerprint = readings[shown.id].fingerprint
        if not connection.scalar(select(entries.c.id).where(entries.c.fingerprint == fingerprint)):
            values["fingerprint"] = fingerprint
    connection.execute(update(entries).where(entries.c.id == entry_id), values)
    homes = {entry_id}
    for place in places:
        if place.id in readings and (place.error is None or place is shown):
            ours = locations.c.id == place.id
            now_in = connection.scalar(select(locations.c.entry_id).where(ours))
            homes.add(home := entry_for(connection, readings[place.id].fingerprint, place.id, now_in))
            connection.execute(update(locations).where(ours), {"entry_id": home})
    for home in sorted(homes):
        summarise(connection, home)
    if shown.malformed and shown.id in readings and not readings[shown.id].malformed:
        guess_again(connection, entry_id)  # The last guess had nothing to go by.
