"""Keeps what filters select on, and how many entries each choice of filters has."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, Table, delete, insert, select, update

from jslinks.catalogue.store.tables import MAX_LABEL, group_counts, label_counts, labels

FACETS = ("category", "format", "protocol", "status", "host")
EVERY_ENTRY = "all="
CHANGED = "status=changed"


def label(facet: str, value: str) -> str:
    return f"{facet}={value}"[:MAX_LABEL].rstrip()


def relabel(connection: Connection, entry_id: int, wanted: Mapping[str, str]) -> None:
    """`wanted` has each label, with the key that the entry is sorted by under it."""
    ours = labels.c.entry_id == entry_id
    had = {row.term: row.place for row in connection.execute(select(labels).where(ours))}
    if had == wanted:
        return
    connection.execute(delete(labels).where(ours))
    if wanted:
        rows = [{"entry_id": entry_id, "term": term, "place": place} for term, place in wanted.items()]
        connection.execute(insert(labels), rows)
    for step, terms, others in ((1, wanted, had), (-1, had, wanted)):
        for term in terms.keys() - others.keys():
            _add(connection, label_counts, step, term=term, facet=term.partition("=")[0])
        for host, group in _groups(terms) - _groups(others):
            _add(connection, group_counts, step, host=host, labels=group)


def _groups(terms: Collection[str]) -> set[tuple[str, str]]:
    hosts = {term for term in terms if term.startswith("host=")}
    group = "\n".join(sorted(set(terms) - hosts))
    return {(host, group) for host in ("", *hosts) if terms}


def _add(connection: Connection, table: Table, step: int, **key: str) -> None:
    if not connection.execute(update(table).filter_by(**key).values(entries=table.c.entries + step)).rowcount:
        connection.execute(insert(table), {**key, "entries": step})


def facet_counts(connection: Connection, facet: str, most: int | None = None) -> dict[str, int]:
    """Its values by alphabet, and how many entries have each. `most` keeps only so many of the largest."""
    used = select(label_counts.c.term, label_counts.c.entries).where(
        label_counts.c.facet == facet, label_counts.c.entries > 0
    )
    rows = connection.execute(used.order_by(label_counts.c.entries.desc()).limit(most))
    return {term.partition("=")[2]: size for term, size in sorted(rows, key=lambda row: row.term.lower())}


def category_sizes(connection: Connection, wanted: Collection[str]) -> dict[str, int]:
    """How many entries of each category have all these labels."""
    host = next((term for term in wanted if term.startswith("host=")), "")
    others = set(wanted) - {host}
    groups = select(group_counts.c.labels, group_counts.c.entries).where(group_counts.c.host == host)
    sizes: dict[str, int] = {}
    for group, size in connection.execute(groups):
        if size and others.issubset(terms := group.split("\n")):
            category = next(term for term in terms if term.startswith("category=")).partition("=")[2]
            sizes[category] = sizes.get(category, 0) + size
    return sizes
