"""Keeps each entry, and the indexes that find it, in step with its locations."""

from functools import lru_cache
from typing import Any, TypedDict
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, insert, select, update

from jslinks.catalogue.categories import UNCATEGORISED, Keywords, Topics, default_keywords, topics_of
from jslinks.catalogue.model import Description, Format, operation_names, prose_of, protocols_of
from jslinks.catalogue.store.database import get_description, insert_row
from jslinks.catalogue.store.tables import MAX_LABEL, entries, label_counts, labels, locations, state, terms
from jslinks.catalogue.words import index_terms

EVERY_ENTRY = "all="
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


def label(facet: str, value: str) -> str:
    return f"{facet}={value}"[:MAX_LABEL].rstrip()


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
    connection.execute(delete(terms).where(terms.c.entry_id == newer))
    _relabel(connection, newer, set(), "")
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
    digest, card, topics = entry.description, entry.card, entry.topics
    if digest is None or (shown.error is None and digest != shown.description):
        digest = shown.description
        description = get_description(connection, digest)
        card, topics = _card(description), topics_of(description)
        connection.execute(delete(terms).where(terms.c.entry_id == entry_id))
        rows = [{"entry_id": entry_id, "term": t, "place": p} for t, p in index_terms(description).items()]
        if rows:
            connection.execute(insert(terms), rows)
    card = {**card, "url": shown.url, "available": shown.error is None}
    category = entry.category
    if not entry.corrected:
        category = keywords(connection).guess(topics, _corrections(connection))
    _set(connection, entry_id, description=digest, card=card, topics=topics, category=category)

    wanted = {EVERY_ENTRY, label("category", category), label("format", card["format"])}
    wanted.add(label("status", "up" if card["available"] else "down"))
    if card["problem_count"]:
        wanted.add(label("status", "problems"))
    wanted.update(label("protocol", protocol) for protocol in card["protocols"])
    wanted.update(label("host", urlsplit(place.url).netloc.rpartition("@")[2]) for place in places)
    _relabel(connection, entry_id, wanted, card["name"].casefold()[:MAX_LABEL])


def _card(description: Description) -> Card:
    names = operation_names(description)
    summary = next(iter(prose_of(description)), "")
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
    )


def _relabel(connection: Connection, entry_id: int, wanted: set[str], name: str) -> None:
    ours = labels.c.entry_id == entry_id
    had = {row.term: row.place for row in connection.execute(select(labels).where(ours))}
    if had == dict.fromkeys(wanted, name):
        return
    connection.execute(delete(labels).where(ours))
    if wanted:
        connection.execute(insert(labels), [{"entry_id": entry_id, "term": t, "place": name} for t in wanted])
    known = connection.scalars(select(label_counts.c.term).where(label_counts.c.term.in_(wanted)))
    if new := wanted - set(known):
        rows = [{"term": term, "facet": term.partition("=")[0], "entries": 0} for term in new]
        connection.execute(insert(label_counts), rows)
    for step, changed in ((1, wanted - had.keys()), (-1, had.keys() - wanted)):
        if changed:
            connection.execute(
                update(label_counts)
                .where(label_counts.c.term.in_(changed))
                .values(entries=label_counts.c.entries + step)
            )


def correct(connection: Connection, entry_id: int, category: str | None) -> None:
    """None takes a correction back."""
    _set(connection, entry_id, category=category or UNCATEGORISED, corrected=category is not None)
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
            summarise(connection, entry.id)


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
