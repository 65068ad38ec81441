"""What a document says about its services, in the shape that the feed, the store and the API share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

Format = Literal["wsdl-1.1", "wsdl-2.0", "openapi-3", "swagger-2"]
FORMAT_NAMES: dict[Format, str] = {
    "wsdl-1.1": "WSDL 1.1",
    "wsdl-2.0": "WSDL 2.0",
    "openapi-3": "OpenAPI 3",
    "swagger-2": "Swagger 2",
}
MAP_OF = "map of "
NO_BODY = "none"
"""The type of a response that carries nothing."""


class Parameter(TypedDict):
    name: str
    type: str
    """A built-in type, or a key of the description's `types`; also `Pet[]`, `map of Pet`, `Cat or Dog`."""
    optional: NotRequired[bool]
    repeated: NotRequired[bool]
    one_of: NotRequired[list[str]]
    """The alternatives that `type` names."""
    place: NotRequired[str]
    """Where an OpenAPI input goes: `path`, `query`, `header`, `cookie`, `formData` or `body`."""
    format: NotRequired[str]
    values: NotRequired[list[str]]
    default: NotRequired[str]
    media_types: NotRequired[list[str]]
    deprecated: NotRequired[bool]
    documentation: NotRequired[str]


class DataType(TypedDict):
    fields: list[Parameter]
    base: NotRequired[str]
    values: NotRequired[list[str]]
    one_of: NotRequired[list[str]]
    unknown_bases: NotRequired[list[str]]
    """Types and groups that it takes further fields from, and whose definitions are missing."""
    documentation: NotRequired[str]


class Fault(TypedDict):
    name: str
    parameters: list[Parameter]
    documentation: NotRequired[str]


class Operation(TypedDict):
    name: str
    documentation: str
    input: list[Parameter] | None
    output: list[Parameter] | None
    """None when there is no such message, as in a one-way operation."""
    faults: list[Fault]
    http: NotRequired[str]
    """OpenAPI's method and path: `GET /pets/{id}`."""
    endpoints: NotRequired[list[str]]
    """Its own, which stand in place of the service's."""
    webhook: NotRequired[bool]
    """The service makes this call, and the client answers it."""
    callbacks: NotRequired[list[str]]
    deprecated: NotRequired[bool]
    unknown_bases: NotRequired[dict[str, list[str]]]
    """As in a type, for each message that has some: `input`, `output` or `fault NAME`."""


class PortType(TypedDict):
    name: str
    documentation: str
    operations: list[Operation]


class BoundOperation(TypedDict):
    name: str
    action: str


class Binding(TypedDict):
    name: str
    port_type: str
    protocol: str
    style: str
    operations: list[BoundOperation]


class Port(TypedDict):
    name: str
    address: str
    binding: str
    protocol: str
    template: NotRequired[str]
    """The address as written, before its variables got their defaults."""
    variables: NotRequired[list[Parameter]]


class Service(TypedDict):
    name: str
    documentation: str
    endpoints: list[str]
    ports: list[Port]


class Description(TypedDict):
    format: Format
    name: str
    namespace: str
    documentation: str
    services: list[Service]
    port_types: list[PortType]
    bindings: list[Binding]
    types: dict[str, DataType]
    problems: list[str]


@dataclass(frozen=True, slots=True)
class File:
    """A document or one of its imports, as its server sent it."""

    url: str
    body: bytes
    etag: str | None = None
    last_modified: str | None = None


def new_service(name: str, documentation: str, ports: list[Port]) -> Service:
    endpoints = list(dict.fromkeys(port["address"] for port in ports if port["address"]))
    return Service(name=name, documentation=documentation, endpoints=endpoints, ports=ports)


def operations_of(description: Description) -> list[Operation]:
    return [operation for port_type in description["port_types"] for operation in port_type["operations"]]


def operation_names(description: Description) -> list[str]:
    """Each name once. Bindings still name the operations of a port type whose import failed."""
    names = [operation["name"] for operation in operations_of(description)]
    names += [bound["name"] for binding in description["bindings"] for bound in binding["operations"]]
    return list(dict.fromkeys(names))


def parameters_of(operation: Operation) -> Iterator[Parameter]:
    yield from operation["input"] or ()
    yield from operation["output"] or ()
    for fault in operation["faults"]:
        yield from fault["parameters"]


def element_type(expression: str) -> str:
    """`Pet`, for `Pet[]` or `map of Pet`."""
    while (inner := expression.removeprefix(MAP_OF).removesuffix("[]")) != expression:
        expression = inner
    return expression


def types_in(parameters: Iterable[Parameter]) -> list[str]:
    return [element_type(name) for each in parameters for name in each.get("one_of", [each["type"]])]


def types_held(data_type: DataType) -> list[str]:
    """The types that this one is made of."""
    others = [data_type.get("base", ""), *data_type.get("one_of", ())]
    return [*types_in(data_type["fields"]), *map(element_type, filter(None, others))]


def actions_of(description: Description) -> dict[str, list[str]]:
    """Each operation's SOAP actions, and its locations in HTTP bindings."""
    actions: dict[str, list[str]] = {}
    for binding in description["bindings"]:
        for operation in binding["operations"]:
            known = actions.setdefault(operation["name"], [])
            if operation["action"] not in known:
                known.append(operation["action"])
    return actions


def protocols_of(description: Description) -> list[str]:
    protocols = {binding["protocol"] for binding in description["bindings"]}
    protocols.update(port["protocol"] for service in description["services"] for port in service["ports"])
    return sorted(protocols - {""})


def prose_of(description: Description) -> list[str]:
    """The documentation of the whole, most telling first; not that of single operations."""
    texts = [service["documentation"] for service in description["services"]]
    texts.append(description["documentation"])
    texts += [port_type["documentation"] for port_type in description["port_types"]]
    return list(dict.fromkeys(filter(None, texts)))
