"""Alembic runs this, on the connection that `Database` has locked."""

from alembic import context

from jslinks.catalogue.store.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
