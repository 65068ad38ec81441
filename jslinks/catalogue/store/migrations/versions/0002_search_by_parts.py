"""A search index for parts of names, counts for combined filters, and the ids of merged entries.

The new tables start empty: `store/upgrade.py` fills them. MySQL commits each statement here on its own,
so each can run again after an interruption.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_OPTIONS: dict[str, Any] = {"mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}


def _create(name: str, *parts: Any, **options: Any) -> None:
    op.drop_table(name, if_exists=True)
    op.create_table(name, *parts, **_OPTIONS, **options)


def upgrade() -> None:
    _create(
        "catalogue_terms",
        sa.Column("entry_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("term", sa.String(40).with_variant(sa.String(40, "C"), "postgresql"), primary_key=True),
        sa.Column("place", sa.SmallInteger(), nullable=False),
        sa.Column("shared", sa.SmallInteger(), nullable=False),
        sa.Column("operation", sa.Integer()),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_catalogue_terms_results", "catalogue_terms", ["place", "term", "entry_id", "shared"])
    _create(
        "catalogue_operation_lists",
        sa.Column("entry_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("names", sa.JSON(), nullable=False),
    )
    _create(
        "catalogue_group_counts",
        sa.Column("host", sa.String(100), primary_key=True),
        sa.Column("labels", sa.String(400), primary_key=True),
        sa.Column("entries", sa.Integer(), nullable=False),
    )
    _create(
        "catalogue_merged",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
    )
    indexes = sa.inspect(op.get_bind()).get_indexes("catalogue_files")
    if "ix_catalogue_files_digest" not in (index["name"] for index in indexes):
        op.create_index("ix_catalogue_files_digest", "catalogue_files", ["digest"])
