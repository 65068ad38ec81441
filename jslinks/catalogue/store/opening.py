"""Opens the catalogue that the settings name."""

import logging
import os

from scrapy.settings import BaseSettings

from jslinks.catalogue.categories import read_keywords
from jslinks.catalogue.store.database import Database
from jslinks.catalogue.store.entries import use_keywords
from jslinks.catalogue.store.upgrade import upgrade

DEFAULT_FILE = "jslinks-catalogue.db"


def setting(settings: BaseSettings, name: str) -> str | None:
    """The environment is a place for these too, since a command line shows passwords to other users."""
    return settings.get(name) or os.environ.get(name) or None


def open_catalogue(settings: BaseSettings) -> Database:
    """Raises CatalogueError."""
    keywords_file = setting(settings, "JSLINKS_CATEGORIES")
    own_keywords = read_keywords(keywords_file) if keywords_file else None
    logging.getLogger("alembic").setLevel(logging.WARNING)
    database = Database(setting(settings, "JSLINKS_DATABASE_URL") or DEFAULT_FILE)
    with database.write() as connection:
        upgrade(connection)
        use_keywords(connection, own_keywords)
    return database
