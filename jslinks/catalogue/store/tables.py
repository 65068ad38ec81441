"""The catalogue's tables. A change here needs a new revision in migrations/versions."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    String,
    Table,
    Text,
)
from sqlalchemy.dialects.mysql import LONGBLOB, LONGTEXT

MAX_LABEL = 100
VERSION_KINDS = ("found", "changed")
COPY = "copy"

metadata = MetaData()
_digest = String(64)
_text = Text().with_variant(LONGTEXT(), "mysql")


def _table(name: str, *parts: Any, **options: Any) -> Table:
    # MySQL's default collation would take `a`, `A` and `á` for one key.
    options |= {"mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}
    return Table(f"catalogue_{name}", metadata, *parts, **options)


# Original files and parsed descriptions, compressed, each once.
contents = _table(
    "contents",
    Column("digest", _digest, primary_key=True),
    Column("data", LargeBinary().with_variant(LONGBLOB(), "mysql"), nullable=False),
)

# One for each distinct description. All but the id and a user's category follow from its locations.
entries = _table(
    "entries",
    Column("id", Integer, primary_key=True),
    Column("fingerprint", _digest, nullable=False, unique=True),
    Column("description", _digest),
    Column("card", JSON),
    Column("topics", JSON),
    Column("category", String(MAX_LABEL), nullable=False),
    Column("corrected", Boolean, nullable=False, index=True),
    sqlite_autoincrement=True,
)

# Where the links to an entry lead, after it turned out to be one with an older entry.
merged = _table(
    "merged",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("entry_id", Integer, nullable=False),
)

# A URL that serves, or last served, an entry's document. History is kept by location, so it needs no
# rewriting when two entries turn out to be one, or when one URL of an entry changes and another does not.
locations = _table(
    "locations",
    Column("id", Integer, primary_key=True),
    Column("key", _digest, nullable=False, unique=True),
    Column("url", _text, nullable=False),
    Column("found_on", _text),
    Column("entry_id", ForeignKey(entries.c.id), nullable=False, index=True),
    Column("description", _digest, nullable=False),
    Column("malformed", Boolean, nullable=False),
    Column("error", _text),
    Column("checked_at", DateTime, nullable=False),
)

# A location's history: `found` and `changed` are versions, with files; `down` and `up` are not.
# A `copy` holds the latest files of the version before it, when only their comments or layout differ.
events = _table(
    "events",
    Column("id", Integer, primary_key=True),
    Column("location_id", ForeignKey(locations.c.id), nullable=False, index=True),
    Column("at", DateTime, nullable=False),
    Column("kind", String(10), nullable=False),
    Column("details", JSON),
)

# A version's document, at position 0, and its imports.
files = _table(
    "files",
    Column("event_id", ForeignKey(events.c.id), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("url", _text, nullable=False),
    Column("digest", ForeignKey(contents.c.digest), nullable=False, index=True),
    Column("etag", _text),
    Column("last_modified", _text),
)

# A row for each `terms.Term`. Like `labels`, it is indexed in the order of results, so a page needs no sort.
terms = _table(
    "terms",
    Column("entry_id", Integer, primary_key=True, autoincrement=False),
    Column("term", String(40).with_variant(String(40, "C"), "postgresql"), primary_key=True),
    Column("place", SmallInteger, nullable=False),
    Column("shared", SmallInteger, nullable=False),
    Column("operation", Integer),
    Index("ix_catalogue_terms_results", "place", "term", "entry_id", "shared"),
    sqlite_with_rowid=False,
)

# Each operation's name, as written and folded, to show which ones a search found.
operation_lists = _table(
    "operation_lists",
    Column("entry_id", Integer, primary_key=True, autoincrement=False),
    Column("names", JSON, nullable=False),
)

# What filters select on, as `facet=value`. Here the place is the key that a list is sorted by.
labels = _table(
    "labels",
    Column("entry_id", Integer, primary_key=True, autoincrement=False),
    Column("term", String(MAX_LABEL), primary_key=True),
    Column("place", String(MAX_LABEL), nullable=False),
    Index("ix_catalogue_labels_results", "term", "place", "entry_id"),
    sqlite_with_rowid=False,
)

label_counts = _table(
    "label_counts",
    Column("term", String(MAX_LABEL), primary_key=True),
    Column("facet", String(10), nullable=False),
    Column("entries", Integer, nullable=False),
    Index("ix_catalogue_label_counts_largest", "facet", "entries"),
)

# How many entries have exactly these labels, hosts apart: for each host's label, and under "" for all hosts.
group_counts = _table(
    "group_counts",
    Column("host", String(MAX_LABEL), primary_key=True),
    Column("labels", String(400), primary_key=True),
    Column("entries", Integer, nullable=False),
)

state = _table(
    "state",
    Column("name", String(40), primary_key=True),
    Column("value", _text, nullable=False),
)
