"""What the pages and the API both take from a request, and do with it."""

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from pydantic import AfterValidator, BaseModel, Field

from jslinks.catalogue.categories import UNCATEGORISED, category_name
from jslinks.catalogue.store import entries, queries
from jslinks.catalogue.store.database import Database
from jslinks.catalogue.store.labels import FACETS, facet_counts
from jslinks.catalogue.store.search import Finder, Results

MAX_ID = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
Text = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


Catalogue = Annotated[Database, Depends(_database)]


class SearchQuery(BaseModel):
    q: Text = ""
    category: Text = ""
    format: Text = ""
    protocol: Text = ""
    status: Text = ""
    host: Annotated[Text, AfterValidator(lambda host: host.strip().lower())] = ""
    page: int = Field(1, ge=1, le=1_000_000)
    per_page: int = Field(25, ge=1, le=500)

    @property
    def filters(self) -> dict[str, str]:
        return {facet: value for facet in FACETS if (value := getattr(self, facet))}

    def run(self, finder: Finder) -> Results:
        return finder.results(self.filters, (self.page - 1) * self.per_page, self.per_page)


def find_entry(database: Database, entry_id: int) -> queries.Entry:
    with database.read() as connection:
        if entry := queries.entry(connection, queries.current_id(connection, entry_id) or 0):
            return entry
    raise _missing(entry_id)


def _missing(entry_id: int) -> HTTPException:
    return HTTPException(404, f"There is no service {entry_id}.")


def category_choices(database: Database) -> list[str]:
    with database.read() as connection:
        names = {*entries.keywords(connection).categories, *facet_counts(connection, "category")}
    return [*sorted(names - {UNCATEGORISED}, key=str.casefold), UNCATEGORISED]


def set_category(database: Database, entry_id: int, text: str | None) -> int:
    """With None, it is guessed again. `finance` means the existing `Finance`. Returns the entry's id."""
    name = None
    if text is not None:
        try:
            name = category_name(text)
        except ValueError as error:
            raise HTTPException(422, f"That cannot be saved: {error}.") from error
        name = {choice.casefold(): choice for choice in category_choices(database)}.get(name.casefold(), name)
    with database.write() as connection:
        if not (current := queries.current_id(connection, entry_id)):
            raise _missing(entry_id)
        entries.correct(connection, current, name)
    return current
