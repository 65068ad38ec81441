"""The JSON API. docs/catalogue.md explains each field."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel
from pydantic_core import to_json

from jslinks.catalogue.site.requests import Catalogue, Id, SearchQuery, find_entry, set_category
from jslinks.catalogue.store.labels import FACETS, facet_counts
from jslinks.catalogue.store.search import Finder

router = APIRouter(prefix="/api")


class Correction(BaseModel):
    category: str | None


@router.get("/services")
def search_services(database: Catalogue, search: Annotated[SearchQuery, Query()]) -> Response:
    """Services with every word of `q` and every filter."""
    with database.read() as connection:
        results = search.run(Finder(connection, search.q))
    return _json({"page": search.page, "per_page": search.per_page, **results})


@router.get("/services/{entry_id}")
def get_service(database: Catalogue, entry_id: Id) -> Response:
    """A service with its endpoints, operations, types, locations and history."""
    return _json(find_entry(database, entry_id))


@router.put("/services/{entry_id}/category")
def correct_category(database: Catalogue, entry_id: Id, correction: Correction) -> Response:
    """Corrects a service's category; null takes the correction back."""
    set_category(database, entry_id, correction.category)
    entry = find_entry(database, entry_id)
    return _json({"id": entry["id"], "category": entry["category"], "corrected": entry["corrected"]})


@router.get("/categories")
def list_categories(database: Catalogue) -> Response:
    """Each category that has services, with their number."""
    with database.read() as connection:
        counts = facet_counts(connection, "category")
    return _json([{"name": name, "count": count} for name, count in counts.items()])


@router.get("/filters")
def list_filters(database: Catalogue) -> Response:
    """The values that each filter takes, with the number of services for each."""
    with database.read() as connection:
        return _json({facet: facet_counts(connection, facet) for facet in FACETS})


def _json(content: object) -> Response:
    return Response(to_json(content), media_type="application/json")
