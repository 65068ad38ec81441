"""Which URLs may lead to a service description, and which would call an operation."""

import json
import re
from collections.abc import Iterator

from jslinks.catalogue.reading import xml
from jslinks.model.sighting import Sighting
from jslinks.model.urls import extension

API_CATALOG = "/.well-known/api-catalog"
TRY_OUT_CONTROLS = (".swagger-ui .try-out__btn", ".swagger-ui .execute", ".sandbox_header .submit")
"""Swagger UI's buttons that call an operation."""

_candidate = re.compile(
    r"[?&](?:(?:single)?wsdl2?|disco)(?:[=&]|$)"
    r"|^[^?]*(?:\.(?:wsdl2?|(?:vs)?disco|wsil)"
    r"|/(?:wsdl|api-catalog|swagger-(?:config|resources)|api-docs(?:/[\w.-]+)?|openapi|swagger/docs/v\d+)"
    r"|(?:openapi|swagger|api-docs)[^?]*\.(?:json|ya?ml))(?:\?|$)",
    re.IGNORECASE,
)
_endpoint = re.compile(r"https?://[^?#]*?/[^/?#]+\.(?:asmx|svc|jws)(?=[/?;#]|$)", re.IGNORECASE)
_call = re.compile(
    r"^https?://[^/]*+[^?]*(?:\.(?:asmx|svc|jws)/[^?]|/axis2/services/[^/?]+/[^?])"
    r"|^[^?]*(?:\.jws|/services/[^/?]+)\?(?:.*&)?method=",
    re.IGNORECASE,
)
_api_viewer = re.compile(r"swagger-ui|redoc|rapi-?doc", re.IGNORECASE)
_listed_endpoint = re.compile(
    r"(?:Endpoint address|Service EPR)\s*:(?:\s|&nbsp;|<[^<>]*>){0,40}(https?://[^\s<>\"'?]+)", re.IGNORECASE
)
_greeting = re.compile(r"Hi there, this is an AXIS service!")
_DATA_EXTENSIONS = ("xml", "json", "yaml", "yml")
_INDEX_ATTRIBUTES = {
    "discovery": {"contractRef": "ref", "discoveryRef": "ref"},
    "inspection": {"description": "location", "link": "location"},
}
_LINK_RELATIONS = ("service-desc", "service-doc", "api-catalog", "item")


def names_description(url: str) -> bool:
    return _candidate.search(url) is not None


def calls_operation(url: str) -> bool:
    """ASP.NET, WCF and Axis take calls by GET too, and their help pages link to them."""
    return _call.search(url) is not None and not names_description(url)


def candidates(sightings: list[Sighting], page_text: str) -> Iterator[Sighting]:
    """The page's sightings, with those that may be descriptions made pages, so that they are followed."""
    shows_api = _api_viewer.search(page_text) is not None
    for sighting in sightings:
        url = sighting.url
        # A script's other requests are calls to an API, which are not repeated.
        is_data = (shows_api or sighting.found_by == "markup") and extension(url) in _DATA_EXTENSIONS
        if sighting.method == "GET" and (names_description(url) or (is_data and not sighting.readable)):
            yield sighting._replace(kind="page", readable=None)
        else:
            yield sighting
            is_visited = sighting.kind == "page" and sighting.method == "GET" and not calls_operation(url)
            if not is_visited and (behind := description_behind(url)):
                yield Sighting(behind, "source")


def description_behind(url: str, page_text: str = "") -> str | None:
    """`Orders.asmx?wsdl` for any URL of `Orders.asmx`, and the like."""
    if names_description(url):
        return None
    if endpoint := _endpoint.match(url):
        return f"{endpoint[0]}?wsdl"
    return f"{url.partition('?')[0]}?wsdl" if _greeting.search(page_text) else None


def is_index(text: str) -> bool:
    """A DISCO or WSIL document, or an API catalog."""
    return xml.root_name(text) in _INDEX_ATTRIBUTES or _is_linkset(text)


def _is_linkset(text: str) -> bool:
    return text.lstrip().startswith("{") and '"linkset"' in text


def listed_descriptions(text: str) -> list[str]:
    """What a DISCO or WSIL document, an API catalog, or an Axis or CXF listing points to, as written."""
    if (wanted := _INDEX_ATTRIBUTES.get(xml.root_name(text))) and (root := xml.parse(text).root) is not None:
        return [
            reference
            for element in root.iter("*")
            if (name := wanted.get(xml.split_tag(element)[1])) and (reference := element.get(name))
        ]
    if _is_linkset(text):
        return _linkset_targets(text)
    return [f"{endpoint}?wsdl" for endpoint in _listed_endpoint.findall(text)]


def _linkset_targets(text: str) -> list[str]:
    """RFC 9727. A context's `anchor` is the API itself, and is left alone."""
    try:
        return [
            target["href"]
            for context in json.loads(text)["linkset"]
            for relation in _LINK_RELATIONS
            for target in context.get(relation, ())
            if isinstance(target.get("href"), str)
        ]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return []
