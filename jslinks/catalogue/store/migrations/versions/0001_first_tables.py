"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0001"
down_revision = None

_MYSQL: dict[str, Any] = {"mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}
_TEXT = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")


def upgrade() -> None:
    op.create_table(
        "catalogue_contents",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.Column("data", sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql"), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
        **_MYSQL,
    )
    op.create_table(
        "catalogue_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(length=64), nullable=False),
        sa.Column("description", sa.String(length=64), nullable=True),
        sa.Column("card", sa.JSON(), nullable=True),
        sa.Column("topics", sa.JSON(), nullable=True),
        sa.Column("category", sa.String(length=100), nullable=False),
        sa.Column("corrected", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("fingerprint"),
        **_MYSQL,
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_catalogue_entries_corrected"), "catalogue_entries", ["corrected"], unique=False)
    op.create_table(
        "catalogue_label_counts",
        sa.Column("term", sa.String(length=100), nullable=False),
        sa.Column("facet", sa.String(length=10), nullable=False),
        sa.Column("entries", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("term"),
        **_MYSQL,
    )
    op.create_index(
        "ix_catalogue_label_counts_largest", "catalogue_label_counts", ["facet", "entries"], unique=False
    )
    op.create_table(
        "catalogue_labels",
        sa.Column("entry_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.String(length=100), nullable=False),
        sa.Column("place", sa.String(length=100), nullable=False),
        sa.PrimaryKeyConstraint("entry_id", "term"),
        **_MYSQL,
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_catalogue_labels_results", "catalogue_labels", ["term", "place", "entry_id"], unique=False
    )
    op.create_table(
        "catalogue_state",
        sa.Column("name", sa.String(length=40), nullable=False),
        sa.Column("value", _TEXT, nullable=False),
        sa.PrimaryKeyConstraint("name"),
        **_MYSQL,
    )
    op.create_table(
        "catalogue_terms",
        sa.Column("entry_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.String(length=40), nullable=False),
        sa.Column("place", sa.SmallInteger(), nullable=False),
        sa.PrimaryKeyConstraint("entry_id", "term"),
        **_MYSQL,
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_catalogue_terms_results", "catalogue_terms", ["term", "place", "entry_id"], unique=False
    )
    op.create_table(
        "catalogue_locations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("url", _TEXT, nullable=False),
        sa.Column("found_on", _TEXT, nullable=True),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("description", sa.String(length=64), nullable=False),
        sa.Column("malformed", sa.Boolean(), nullable=False),
        sa.Column("error", _TEXT, nullable=True),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entry_id"],
            ["catalogue_entries.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
        **_MYSQL,
    )
    op.create_index(
        op.f("ix_catalogue_locations_entry_id"), "catalogue_locations", ["entry_id"], unique=False
    )
    op.create_table(
        "catalogue_events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("location_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("kind", sa.String(length=10), nullable=False),
        sa.Column("details", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["location_id"],
            ["catalogue_locations.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        **_MYSQL,
    )
    op.create_index(
        op.f("ix_catalogue_events_location_id"), "catalogue_events", ["location_id"], unique=False
    )
    op.create_table(
        "catalogue_files",
        sa.Column("event_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("url", _TEXT, nullable=False),
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.Column("etag", _TEXT, nullable=True),
        sa.Column("last_modified", _TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["digest"],
            ["catalogue_contents.digest"],
        ),
        sa.ForeignKeyConstraint(
            ["event_id"],
            ["catalogue_events.id"],
        ),
        sa.PrimaryKeyConstraint("event_id", "position"),
        **_MYSQL,
    )
