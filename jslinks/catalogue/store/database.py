"""Connects to the catalogue's database, brings its tables up to date, and lets one writer in at a time."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Table, create_engine, insert, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError, SQLAlchemyError

from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.model import Description
from jslinks.catalogue.store.tables import contents

VERSION_TABLE = "catalogue_version"
_WAIT = 300
_DRIVERS = {
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
_LOCKS = {
    "sqlite": "BEGIN IMMEDIATE",
    "mysql": f"SELECT GET_LOCK('{{name}}', {_WAIT})",
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('jslinks.catalogue'))",
}


class Database:
    def __init__(self, url: str) -> None:
        location = _parse_url(url)
        self.name = location.set(drivername=location.get_backend_name(), query={}).render_as_string()
        """Its URL with no password."""
        # MySQL's locks are the whole server's, and their names are short.
        digest = hashlib.md5(str(location.database).encode(), usedforsecurity=False).hexdigest()
        self._lock_name = f"jslinks.{digest}"
        try:
            if location.get_backend_name() == "sqlite":
                self._engine = create_engine(location, connect_args={"timeout": _WAIT})
            else:
                self._engine = create_engine(location, pool_pre_ping=True, isolation_level="READ COMMITTED")
            self._migrate()
        except ImportError as error:
            package = "'psycopg[binary]'" if "psycopg" in location.drivername else error.name
            raise CatalogueError(f"{self.name} needs a driver: pip install {package}") from error
        except CommandError as error:
            raise CatalogueError(f"{self.name} was written by a newer jslinks: {error}") from error
        except SQLAlchemyError as error:
            raise CatalogueError(f"cannot open the catalogue {self.name}: {_reason(error)}") from error

    def read(self) -> AbstractContextManager[Connection]:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that has the catalogue to itself, whatever other processes and machines write."""
        dialect = self._engine.dialect.name
        try:
            with self._engine.connect() as connection:
                lock = connection.exec_driver_sql(_LOCKS[dialect].format(name=self._lock_name))
                if dialect == "mysql" and not lock.scalar():
                    raise CatalogueError(f"{self.name} stayed locked by another writer for {_WAIT} s")
                try:
                    yield connection
                    connection.commit()
                finally:
                    if dialect == "mysql" and not connection.invalidated:
                        connection.rollback()
                        connection.exec_driver_sql(f"DO RELEASE_LOCK('{self._lock_name}')")
        except DBAPIError as error:
            raise CatalogueError(f"cannot write to the catalogue {self.name}: {_reason(error)}") from error

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        with TemporaryDirectory() as folder, self.write() as connection:
            _copy_scripts(files(__package__) / "migrations", Path(folder))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", folder.replace("%", "%%"))
            command.upgrade(config, "head")
        if self._engine.dialect.name == "sqlite":
            # So that readers never wait. Refused while another process writes; a later start does it.
            with self.read() as connection, suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _copy_scripts(source: Traversable, target: Path) -> None:
    """Alembic needs a real folder, and under Scrapyd this package is a zip file."""
    for each in source.iterdir():
        if each.is_dir():
            (target / each.name).mkdir()
            _copy_scripts(each, target / each.name)
        elif each.name.endswith(".py"):
            (target / each.name).write_bytes(each.read_bytes())


def _parse_url(url: str) -> URL:
    try:
        location = make_url(url) if "://" in url else URL.create("sqlite", database=url)
    except (ArgumentError, ValueError) as error:
        raise CatalogueError("JSLINKS_DATABASE_URL is not like mysql://user:password@host/name") from error
    driver = _DRIVERS.get(location.drivername) or location.drivername.replace("mariadb+", "mysql+")
    location = location.set(drivername=driver)
    if location.get_backend_name() not in _LOCKS:
        raise CatalogueError(f"JSLINKS_DATABASE_URL: {driver} is not sqlite, mysql, mariadb or postgresql")
    if location.database in (None, "", ":memory:"):
        raise CatalogueError("JSLINKS_DATABASE_URL must end with the name of a database or a file")
    return location


def _reason(error: SQLAlchemyError) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]


def insert_row(connection: Connection, table: Table, **values: object) -> int:
    """Returns the new row's id."""
    key = connection.execute(insert(table), values).inserted_primary_key
    assert key is not None
    return int(key[0])


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def put_content(connection: Connection, data: bytes) -> str:
    digest = digest_of(data)
    if connection.scalar(select(contents.c.digest).where(contents.c.digest == digest)) is None:
        connection.execute(insert(contents), {"digest": digest, "data": zlib.compress(data)})
    return digest


def get_content(connection: Connection, digest: str) -> bytes:
    return zlib.decompress(
        connection.execute(select(contents.c.data).where(contents.c.digest == digest)).scalar_one()
    )


def get_description(connection: Connection, digest: str) -> Description:
    description: Description = json.loads(get_content(connection, digest))
    return description
