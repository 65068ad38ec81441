"""The pages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from math import ceil
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from jslinks.catalogue.categories import UNCATEGORISED
from jslinks.catalogue.model import (
    DataType,
    Operation,
    PortType,
    actions_of,
    operation_names,
    parameters_of,
    prose_of,
    types_held,
    types_in,
)
from jslinks.catalogue.site.render import link, render
from jslinks.catalogue.site.requests import (
    MAX_ID,
    Catalogue,
    Id,
    SearchQuery,
    Text,
    category_choices,
    find_entry,
    set_category,
)
from jslinks.catalogue.store import queries
from jslinks.catalogue.store.labels import facet_counts
from jslinks.catalogue.store.search import Finder, Summary
from jslinks.catalogue.terms import MAX_QUERY_WORDS, operation_has, query_words, words_apart
from jslinks.catalogue.words import fold

OPERATIONS_PER_PAGE = 100
TYPES_PER_PAGE = 300
MAX_HOSTS_LISTED = 200

Page = Annotated[int, Query(ge=1, le=MAX_ID)]

router = APIRouter(include_in_schema=False)


@router.get("/")
def list_page(request: Request, database: Catalogue, search: Annotated[SearchQuery, Query()]) -> Response:
    with database.read() as connection:
        choices = {facet: list(facet_counts(connection, facet)) for facet in ("format", "protocol", "status")}
        if not choices["format"]:
            return render(request, "empty.html", database=database.name.rpartition("/")[2])
        choices["host"] = list(facet_counts(connection, "host", MAX_HOSTS_LISTED + 1))
        finder = Finder(connection, search.q)
        results, sizes = search.run(finder), dict(finder.categories(search.filters))
    is_counted = None not in sizes.values()
    if search.category:
        sizes.setdefault(search.category, 0 if is_counted else None)
    return render(
        request,
        "list.html",
        search=search,
        kept=search.model_dump(exclude_defaults=True, exclude={"page"}),
        choices=choices,
        lists_every_host=len(choices["host"]) <= MAX_HOSTS_LISTED,
        categories=sorted(sizes.items(), key=lambda pair: (pair[0] == UNCATEGORISED, pair[0].casefold())),
        in_all_categories=sum(filter(None, sizes.values())) if is_counted else None,
        pages=ceil(results["total"] / search.per_page),
        opens_on={each["id"]: _opens_on(each, finder.words) for each in results["services"]},
        **results,
    )


def _opens_on(service: Summary, words: list[str]) -> str | None:
    """The operation that was searched for, unless the service's own name is what matched."""
    name = fold(service["name"])
    return None if all(word in name for word in words) else next(iter(service["matches"]), None)


@router.get("/services/{entry_id}")
def service_page(
    request: Request, database: Catalogue, entry_id: Id, q: Text = "", page: Page = 1, operation: Text = ""
) -> Response:
    entry = find_entry(database, entry_id)
    if entry["id"] != entry_id:
        moved = link(request, f"/services/{entry['id']}", q=q, page=page, operation=operation)
        return RedirectResponse(moved, 301)
    every = [(port_type, each) for port_type in entry["port_types"] for each in port_type["operations"]]
    found = _matching(every, q)
    chosen = None
    if operation and (position := _position([each["name"] for _, each in found], operation)) is not None:
        page, chosen = position // OPERATIONS_PER_PAGE + 1, found[position][1]
    pages = ceil(len(found) / OPERATIONS_PER_PAGE)
    page = max(1, min(page, pages))
    shown = found[(page - 1) * OPERATIONS_PER_PAGE : page * OPERATIONS_PER_PAGE]
    return render(
        request,
        "service.html",
        entry=entry,
        prose=prose_of(entry),
        ports=[(service, port) for service in entry["services"] for port in service["ports"]],
        bound_names=[] if every else operation_names(entry),
        actions=actions_of(entry),
        q=q,
        page=page,
        pages=pages,
        chosen=chosen,
        operation_count=len(every),
        found_count=len(found),
        operations=shown,
        types=_types_used((each for _, each in shown), entry["types"]),
        choices=category_choices(database),
        editable=request.app.state.editable,
    )


@router.get("/services/{entry_id}/types")
def types_page(
    request: Request, database: Catalogue, entry_id: Id, page: Page = 1, name: Text = ""
) -> Response:
    entry = find_entry(database, entry_id)
    names = sorted(entry["types"])
    if name in entry["types"]:
        page = names.index(name) // TYPES_PER_PAGE + 1
    pages = ceil(len(names) / TYPES_PER_PAGE)
    page = max(1, min(page, pages))
    types = {
        each: entry["types"][each] for each in names[(page - 1) * TYPES_PER_PAGE : page * TYPES_PER_PAGE]
    }
    return render(request, "all_types.html", entry=entry, types=types, page=page, pages=pages)


@router.post("/services/{entry_id}/category")
def submit_category(
    request: Request,
    database: Catalogue,
    entry_id: Id,
    category: Annotated[str, Form()] = "",
    guess: Annotated[bool, Form()] = False,
) -> Response:
    entry_id = set_category(database, entry_id, None if guess else category)
    return RedirectResponse(link(request, f"/services/{entry_id}") + "#category", 303)


@router.get("/services/{entry_id}/original", include_in_schema=True)
def download(
    database: Catalogue,
    entry_id: Id,
    version: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
    file: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> Response:
    with database.read() as connection:
        original = queries.original(connection, queries.current_id(connection, entry_id) or 0, version, file)
    if original is None:
        raise HTTPException(404, "There is no such file.")
    # Never shown as XML: a browser would run the scripts that it may hold, on this origin.
    headers = {"Content-Disposition": f'attachment; filename="{_file_name(original.url)}"'}
    return Response(original.body, media_type="application/octet-stream", headers=headers)


@router.get("/style.css")
def style_sheet() -> Response:
    content = files(__package__).joinpath("static/style.css").read_bytes()
    return Response(content, media_type="text/css", headers={"Cache-Control": "max-age=600"})


def _matching(operations: list[tuple[PortType, Operation]], query: str) -> list[tuple[PortType, Operation]]:
    def having(words: list[str]) -> list[tuple[PortType, Operation]]:
        return [pair for pair in operations if words and all(operation_has(pair[1], each) for each in words)]

    for text in query.split()[:MAX_QUERY_WORDS]:
        if words := query_words(text):
            operations = having(words) or having(words_apart(text))
    return operations


def _position(names: Sequence[str], name: str) -> int | None:
    """A list of results has only the start of a very long name."""
    if name in names:
        return names.index(name)
    return next((at for at, each in enumerate(names) if each.startswith(name)), None)


def _types_used(operations: Iterable[Operation], types: Mapping[str, DataType]) -> dict[str, DataType]:
    """A page of them, the nearest first."""
    used: dict[str, DataType] = {}
    queue = [name for operation in operations for name in types_in(parameters_of(operation))]
    for name in queue:
        if name in types and name not in used and len(used) < TYPES_PER_PAGE:
            used[name] = types[name]
            queue += types_held(types[name])
    return dict(sorted(used.items()))


def _file_name(url: str) -> str:
    parts = urlsplit(url)
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", parts.path.rstrip("/").rpartition("/")[2]).strip("._")[-80:]
    name, query = name or "service", parts.query.lower()
    if query.startswith("xsd"):
        return f"{name}.xsd"
    if "wsdl" in query:
        return f"{name}.wsdl"
    return (
        name if name.lower().endswith((".wsdl", ".xsd", ".xml", ".json", ".yaml", ".yml")) else f"{name}.txt"
    )
