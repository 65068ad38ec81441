"""What the pages and the API both take from a request, and do with it."""

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from pydantic import BaseModel, Field

from jslinks.catalogue.categories import UNCATEGORISED, category_name
from jslinks.catalogue.store import entries, queries
from jslinks.catalogue.store.database import Database

MAX_ID = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
Text = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


Catalogue = Annotated[Database, Depends(_database)]


class Search(BaseModel):
    q: Text = ""
    category: Text = ""
    format: Text = ""
    protocol: Text = ""
    status: Text = ""
    host: Text = ""
    page: int = Field(1, ge=1, le=1_000_000)
    per_page: int = Field(25, ge=1, le=500)

    @property
    def filters(self) -> dict[str, str]:
        return {facet: value for facet in queries.FACETS if (value := getattr(self, facet))}

    def run(self, database: Database) -> queries.Results:
        with database.read() as connection:
            return queries.search(
                connection, self.q, self.filters, (self.page - 1) * self.per_page, self.per_page
            )


def find_entry(database: Database, entry_id: int) -> queries.Entry:
    with database.read() as connection:
        if entry := queries.entry(connection, entry_id):
            return entry
    raise HTTPException(404, f"There is no service {entry_id}.")


def category_choices(database: Database) -> list[str]:
    with database.read() as connection:
        names = {*entries.keywords(connection).categories, *queries.facet_counts(connection)["category"]}
    return [*sorted(names - {UNCATEGORISED}, key=str.casefold), UNCATEGORISED]


def set_category(database: Database, entry_id: int, text: str | None) -> None:
    """With no text, the category is guessed again. `finance` means the existing `Finance`."""
    name = None
    if text and text.strip():
        try:
            name = category_name(text)
        except ValueError as error:
            raise HTTPException(422, f"That cannot be saved: {error}.") from error
        name = {choice.casefold(): choice for choice in category_choices(database)}.get(name.casefold(), name)
    find_entry(database, entry_id)
    with database.write() as connection:
        entries.correct(connection, entry_id, name)
