"""The pages. They run no script, and every value goes through Jinja's escaping."""

import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Annotated
from urllib.parse import quote, urlencode, urlsplit

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from jslinks.catalogue.categories import MAX_NAME, UNCATEGORISED
from jslinks.catalogue.model import (
    FORMAT_NAMES,
    DataType,
    Operation,
    operation_names,
    parameters_of,
    prose_of,
)
from jslinks.catalogue.site.requests import (
    MAX_ID,
    Catalogue,
    Id,
    Search,
    Text,
    category_choices,
    find_entry,
    set_category,
)
from jslinks.catalogue.store import queries
from jslinks.catalogue.words import matched, query_terms

OPERATIONS_PER_PAGE = 100
MAX_TYPES_SHOWN = 300
_OPERATIONS_ON_CARD = 4
_VALUE_NAMES = {
    "format": FORMAT_NAMES,
    "status": {"up": "Up", "down": "Down", "problems": "With problems"},
}

router = APIRouter(include_in_schema=False)
_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values), status)


@router.get("/")
def list_page(database: Catalogue, search: Annotated[Search, Query()]) -> Response:
    with database.read() as connection:
        counts = queries.facet_counts(connection)
    if not counts["all"]:
        return render("empty.html", database=database.name.rpartition("/")[2])
    results = search.run(database)
    terms = query_terms(search.q)
    for service in results["services"]:
        service["operations"] = _most_relevant(service["operations"], terms)
    categories = sorted(counts["category"].items(), key=lambda pair: pair[0] == UNCATEGORISED)
    return render("list.html", search=search, counts=counts, categories=categories, **results)


@router.get("/services/{entry_id}")
def service_page(
    request: Request,
    database: Catalogue,
    entry_id: Id,
    q: Text = "",
    page: Annotated[int, Query(ge=1, le=MAX_ID)] = 1,
) -> Response:
    entry = find_entry(database, entry_id)
    terms = query_terms(q)
    every = [(port_type, each) for port_type in entry["port_types"] for each in port_type["operations"]]
    found = [pair for pair in every if not terms or matched(terms, _text_of(pair[1])) == len(terms)]
    shown = found[(page - 1) * OPERATIONS_PER_PAGE : page * OPERATIONS_PER_PAGE]
    return render(
        "service.html",
        entry=entry,
        prose=prose_of(entry),
        ports=[(service, port) for service in entry["services"] for port in service["ports"]],
        bound_names=[] if every else operation_names(entry),
        q=q,
        page=page,
        per_page=OPERATIONS_PER_PAGE,
        operation_count=len(every),
        found_count=len(found),
        operations=shown,
        types=_types_used([operation for _, operation in shown], entry["types"]),
        choices=category_choices(database),
        editable=request.app.state.editable,
    )


@router.post("/services/{entry_id}/category")
def submit_category(database: Catalogue, entry_id: Id, category: Annotated[str, Form()] = "") -> Response:
    set_category(database, entry_id, category)
    return RedirectResponse(f"/services/{entry_id}", 303)


@router.get("/services/{entry_id}/original", include_in_schema=True)
def download(
    database: Catalogue,
    entry_id: Id,
    version: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
    file: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> Response:
    with database.read() as connection:
        original = queries.original(connection, entry_id, version, file)
    if original is None:
        raise HTTPException(404, "There is no such file.")
    # Never shown as XML: a browser would run the scripts that it may hold, on this origin.
    headers = {"Content-Disposition": f'attachment; filename="{_file_name(original.url)}"'}
    return Response(original.body, media_type="application/octet-stream", headers=headers)


@router.get("/style.css")
def style_sheet() -> Response:
    content = files(__package__).joinpath("static/style.css").read_bytes()
    return Response(content, media_type="text/css", headers={"Cache-Control": "max-age=600"})


def _text_of(operation: Operation) -> str:
    return f"{operation['name']} {operation['documentation']} {operation.get('http', '')}"


def _most_relevant(names: list[str], terms: list[str]) -> list[str]:
    if terms:
        names = sorted(names, key=lambda name: -matched(terms, name))
    return names[:_OPERATIONS_ON_CARD]


def _types_used(operations: list[Operation], types: Mapping[str, DataType]) -> dict[str, DataType]:
    used: dict[str, DataType] = {}
    queue = [parameter["type"] for operation in operations for parameter in parameters_of(operation)]
    for name in queue:
        if name in types and name not in used and len(used) < MAX_TYPES_SHOWN:
            used[name] = types[name]
            queue += [field["type"] for field in types[name]["fields"]]
    return dict(sorted(used.items()))


def _file_name(url: str) -> str:
    parts = urlsplit(url)
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", parts.path.rstrip("/").rpartition("/")[2]).strip("._")[-80:]
    query = parts.query.lower()
    suffix = ".xsd" if query.startswith("xsd") else ".wsdl" * ("wsdl" in query)
    if not (suffix or name.lower().endswith((".wsdl", ".xsd", ".xml", ".json", ".yaml", ".yml"))):
        suffix = ".txt"
    return (name or "service") + suffix


def _link(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value and value != 1})
    return f"{path}?{query}" if query else path


def _search_link(search: Search, **changes: object) -> str:
    """This search with some of it changed, from its first page."""
    return _link("/", **{**search.model_dump(exclude_defaults=True), "page": 1, **changes})


_templates.globals.update(link=_link, search_link=_search_link, MAX_NAME=MAX_NAME, VALUE_NAMES=_VALUE_NAMES)
_templates.filters.update(number="{:,}".format, anchor=lambda name: "type-" + quote(name, safe=""))
