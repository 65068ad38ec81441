"""A job's SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from jslinks.frontier.contract import FORMAT_VERSION, FrontierError

FILE_NAME = "frontier.sqlite"
LOCK_NAME = "frontier.lock"
CRAWL_NOTE = "crawl "
"""Sets the crawl's notes apart from the frontier's own, in the table that they share."""

WAITING, LEASED, DONE, FAILED, TOO_DEEP, PROBED = range(6)


def _tallied(page: str) -> str:
    """TOO_DEEP is a state only in the tally: the limit may change between runs."""
    limit = "(SELECT CAST(value AS INTEGER) FROM notes WHERE name = 'max_depth')"
    return f"iif({page}.state = {WAITING} AND {page}.depth > {limit}, {TOO_DEEP}, {page}.state)"


RECOUNT = f"INSERT INTO tally SELECT {_tallied('pages')}, count(*) FROM pages GROUP BY 1"

# SQLite 3.34, which RHEL 9 has, needs the column of a conflict named.
_TRIGGERS = f"""
CREATE TRIGGER tally_new AFTER INSERT ON pages BEGIN
    INSERT INTO tally VALUES ({_tallied("new")}, 1) ON CONFLICT (state) DO UPDATE SET pages = pages + 1;
END;
CREATE TRIGGER tally_change AFTER UPDATE OF state, depth ON pages BEGIN
    UPDATE tally SET pages = pages - 1 WHERE state = {_tallied("old")};
    INSERT INTO tally VALUES ({_tallied("new")}, 1) ON CONFLICT (state) DO UPDATE SET pages = pages + 1;
END;
"""

UPGRADE = f"""
BEGIN;
DROP TRIGGER tally_new;
DROP TRIGGER tally_change;
{_TRIGGERS}
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

SCHEMA = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The index on `key` is the visited set. A finished page keeps its edges in place of its task,
-- and is `lowered` while it has a new depth to pass on along them.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    host INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    state INTEGER NOT NULL DEFAULT {WAITING},
    deaths INTEGER NOT NULL DEFAULT 0,
    lowered INTEGER NOT NULL DEFAULT 0,
    task TEXT,
    edges BLOB
);
CREATE INDEX queue ON pages (host, depth) WHERE state = {WAITING};
CREATE INDEX lowered ON pages (depth) WHERE lowered;
CREATE INDEX leases ON pages (state) WHERE state = {LEASED};

-- `due` is when the next download may start. `has_work` is cleared when a look finds none.
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    has_work INTEGER NOT NULL DEFAULT 0,
    started REAL NOT NULL DEFAULT 0,
    paused_until REAL NOT NULL DEFAULT 0,
    due REAL NOT NULL DEFAULT 0,
    delay REAL NOT NULL DEFAULT 0,
    concurrency INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX turns ON hosts (due) WHERE has_work;

CREATE TABLE items (id INTEGER PRIMARY KEY, page INTEGER, data BLOB NOT NULL);

-- Kept by triggers, so that progress never needs a scan of `pages`.
CREATE TABLE tally (state INTEGER PRIMARY KEY, pages INTEGER NOT NULL);
{_TRIGGERS}
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a failure of the disk or the file into one line."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise FrontierError(f"cannot {action}: {error}") from error
