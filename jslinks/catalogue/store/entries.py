"""Keeps each entry, and the indexes that find it, in step with its locations."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypedDict
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, insert, select, update

from jslinks.catalogue.categories import UNCATEGORISED, Keywords, Topics, default_keywords, topics_of
from jslinks.catalogue.model import Description, Format, operation_names, prose_of, protocols_of
from jslinks.catalogue.prose import one_line
from jslinks.catalogue.store.database import get_description, insert_row
from jslinks.catalogue.store.labels import CHANGED, EVERY_ENTRY, label, relabel
from jslinks.catalogue.store.tables import (
    MAX_LABEL,
    entries,
    events,
    locations,
    merged,
    operation_lists,
    state,
    terms,
)
from jslinks.catalogue.terms import index_terms
from jslinks.catalogue.words import fold

_CARD_TEXT = 240
_CARD_OPERATIONS = 200


class Card(TypedDict):
    """What a list shows of an entry."""

    name: str
    format: Format
    summary: str
    url: str
    protocols: list[str]
    operation_count: int
    operations: list[str]
    problem_count: int
    available: bool
    changed_at: str | None
    """When a crawl last found a change in it."""


def entry_for(connection: Connection, fingerprint: str, location_id: int | None, entry_id: int | None) -> int:
    """The entry of a location, now in `entry_id`, that serves this description."""
    same = connection.scalar(select(entries.c.id).where(entries.c.fingerprint == fingerprint))
    if entry_id is None or same == entry_id:
        return same or _new_entry(connection, fingerprint)
    old = connection.execute(select(entries).where(entries.c.id == entry_id)).one()
    still_served = connection.scalar(
        select(locations.c.id)
        .where(locations.c.entry_id == entry_id, locations.c.id != location_id, locations.c.error.is_(None))
        .limit(1)
    )
    if still_served:
        return same or _new_entry(connection, fingerprint, old.category if old.corrected else None)
    if same:
        entry_id = _merge(connection, *sorted((entry_id, same)))
    _set(connection, entry_id, fingerprint=fingerprint)
    return entry_id


def _new_entry(connection: Connection, fingerprint: str, correction: str | None = None) -> int:
    values = {
        "fingerprint": fingerprint,
        "category": correction or UNCATEGORISED,
        "corrected": bool(correction),
    }
    return insert_row(connection, entries, **values)


def _merge(connection: Connection, older: int, newer: int) -> int:
    """The older entry stays, since people may have linked to it."""
    correction = connection.scalar(
        select(entries.c.category).where(entries.c.id == newer, entries.c.corrected)
    )
    if correction:
        _set(connection, older, category=correction, corrected=True)
    connection.execute(update(locations).where(locations.c.entry_id == newer).values(entry_id=older))
    connection.execute(update(merged).where(merged.c.entry_id == newer).values(entry_id=older))
    connection.execute(delete(merged).where(merged.c.id == newer))  # An old MySQL gives an id out again.
    connection.execute(insert(merged), {"id": newer, "entry_id": older})
    _index(connection, newer, None)
    relabel(connection, newer, {})
    connection.execute(delete(entries).where(entries.c.id == newer))
    return older


def summarise(connection: Connection, entry_id: int) -> None:
    """Derives the entry from its locations: it shows the first one that is up."""
    entry = connection.execute(select(entries).where(entries.c.id == entry_id)).one_or_none()
    if entry is None:
        return
    places = connection.execute(
        select(locations.c.url, locations.c.error, locations.c.description)
        .where(locations.c.entry_id == entry_id)
        .order_by(locations.c.error.is_not(None), locations.c.id)
    ).all()
    shown = places[0]
    digest, card, topics, category = entry.description, entry.card, entry.topics, entry.category
    is_new = digest is None or (shown.error is None and digest != shown.description)
    if is_new or card is None:
        digest = shown.description if is_new else digest
        description = get_description(connection, digest)
        card, topics = _card(description), topics_of(description)
        _index(connection, entry_id, description)
    if is_new and topics != entry.topics and not entry.corrected:
        category = _guess(connection, topics, entry.category if entry.topics else None)
    changed_at = _last_change(connection, entry_id)
    card = {**card, "url": shown.url, "available": shown.error is None}
    card["changed_at"] = changed_at and changed_at.replace(tzinfo=UTC).isoformat().replace("+00:00", "Z")
    _set(connection, entry_id, description=digest, card=card, topics=topics, category=category)

    wanted = {EVERY_ENTRY, label("category", category), label("format", card["format"])}
    wanted.add(label("status", "up" if card["available"] else "down"))
    if card["problem_count"]:
        wanted.add(label("status", "problems"))
    wanted.update(label("protocol", protocol) for protocol in card["protocols"])
    wanted.update(label("host", urlsplit(place.url).netloc.rpartition("@")[2]) for place in places)
    sort_keys = dict.fromkeys(wanted, card["name"].casefold()[:MAX_LABEL])
    if changed_at:
        sort_keys[CHANGED] = f"{(datetime.max - changed_at).total_seconds():015.0f}"  # The latest first.
    relabel(connection, entry_id, sort_keys)


def _guess(connection: Connection, topics: Topics, earlier: str | None = None) -> str:
    """A new version of an entry keeps the `earlier` guess, unless the keywords now name a category."""
    if earlier is None:
        return keywords(connection).guess(topics, _corrections(connection))
    by_keywords = keywords(connection).guess(topics)
    if by_keywords in (UNCATEGORISED, earlier):
        return earlier
    return earlier if _guess(connection, topics) == earlier else by_keywords


def _last_change(connection: Connection, entry_id: int) -> datetime | None:
    versions = connection.execute(
        select(events.c.at, events.c.details)
        .join_from(events, locations)
        .where(locations.c.entry_id == entry_id, events.c.kind == "changed")
        .order_by(events.c.id.desc())
    ).all()
    return next((version.at for version in versions if any(version.details.values())), None)


def _card(description: Description) -> Card:
    names = operation_names(description)
    summary = one_line(next(iter(prose_of(description)), ""))
    return Card(
        name=description["name"][:_CARD_TEXT],
        format=description["format"],
        summary=summary if len(summary) <= _CARD_TEXT else summary[:_CARD_TEXT].rstrip() + "…",
        url="",
        protocols=protocols_of(description),
        operation_count=len(names),
        operations=[name[:_CARD_TEXT] for name in names[:_CARD_OPERATIONS]],
        problem_count=len(description["problems"]),
        available=True,
        changed_at=None,
    )


def _index(connection: Connection, entry_id: int, description: Description | None) -> None:
    for table in (terms, operation_lists):
        connection.execute(delete(table).where(table.c.entry_id == entry_id))
    if description is None:
        return
    names = [(name[:_CARD_TEXT], fold(name[:_CARD_TEXT])) for name in operation_names(description)]
    connection.execute(insert(operation_lists), {"entry_id": entry_id, "names": names})
    if rows := [{"entry_id": entry_id, **term._asdict()} for term in index_terms(description)]:
        connection.execute(insert(terms), rows)


def correct(connection: Connection, entry_id: int, category: str | None) -> None:
    """None takes a correction back."""
    _set(connection, entry_id, category=category or UNCATEGORISED, corrected=category is not None)
    if category is None:
        guess_again(connection, entry_id)
    else:
        summarise(connection, entry_id)


def guess_again(connection: Connection, entry_id: int) -> None:
    topics = connection.scalar(select(entries.c.topics).where(entries.c.id == entry_id, ~entries.c.corrected))
    if topics is not None:
        _set(connection, entry_id, category=_guess(connection, topics))
        summarise(connection, entry_id)


def use_keywords(connection: Connection, own_text: str | None) -> None:
    """Guesses again where the keywords changed. A user's own keywords stay until others are given."""
    stored = {row.name: row.value for row in connection.execute(select(state))}
    own_text = stored.get("own_keywords") if own_text is None else own_text
    text = own_text or default_keywords()
    if text == stored.get("keywords"):
        return
    values = {"keywords": text, "own_keywords": "" if text == default_keywords() else text}
    connection.execute(delete(state).where(state.c.name.in_(values)))
    connection.execute(insert(state), [{"name": name, "value": value} for name, value in values.items()])
    corrections, guesser = _corrections(connection), _parse_keywords(text)
    guessed = select(entries.c.id, entries.c.topics, entries.c.category).where(~entries.c.corrected)
    for entry in connection.execute(guessed).all():
        if guesser.guess(entry.topics, corrections) != entry.category:
            guess_again(connection, entry.id)


def keywords_text(connection: Connection) -> str:
    return str(connection.scalar(select(state.c.value).where(state.c.name == "keywords")))


def keywords(connection: Connection) -> Keywords:
    return _parse_keywords(keywords_text(connection))


_parse_keywords = lru_cache(maxsize=1)(Keywords)


def _corrections(connection: Connection) -> list[tuple[str, Topics]]:
    corrected = select(entries.c.category, entries.c.topics).where(entries.c.corrected)
    return [(row.category, row.topics or {}) for row in connection.execute(corrected)]


def _set(connection: Connection, entry_id: int, **values: Any) -> None:
    connection.execute(update(entries).where(entries.c.id == entry_id), values)
