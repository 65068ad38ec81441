"""What a document says about its services, in the shape that the feed, the store and the API share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

Format = Literal["wsdl-1.1", "wsdl-2.0", "openapi-3", "swagger-2"]
FORMAT_NAMES: dict[Format, str] = {
    "wsdl-1.1": "WSDL 1.1",
    "wsdl-2.0": "WSDL 2.0",
    "openapi-3": "OpenAPI 3",
    "swagger-2": "Swagger 2",
}


class Parameter(TypedDict):
    name: str
    type: str
    """A built-in type, or a key of the description's `types`."""
    optional: NotRequired[bool]
    repeated: NotRequired[bool]


class DataType(TypedDict):
    fields: list[Parameter]
    base: NotRequired[str]
    values: NotRequired[list[str]]


class Fault(TypedDict):
    name: str
    parameters: list[Parameter]


class Operation(TypedDict):
    name: str
    documentation: str
    input: list[Parameter] | None
    output: list[Parameter] | None
    """None when there is no such message, as in a one-way operation."""
    faults: list[Fault]
    http: NotRequired[str]
    """OpenAPI's method and path: `GET /pets/{id}`."""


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
