"""Describes a WSDL 1.1 or 2.0 document, together with the documents that it imports."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar

from jslinks.catalogue.model import (
    Binding,
    BoundOperation,
    DataType,
    Description,
    Fault,
    Format,
    Operation,
    Parameter,
    Port,
    PortType,
    Service,
    new_service,
)
from jslinks.catalogue.reading.notes import Notes
from jslinks.catalogue.reading.schema import Schemas
from jslinks.catalogue.reading.xml import (
    Element,
    Index,
    attribute,
    child,
    children,
    documentation,
    local_name,
    split_tag,
)

_wsdl_1 = re.compile(r"https?://schemas\.xmlsoap\.org/wsdl/?")
_wsdl_2 = re.compile(r"https?://www\.w3\.org/(?:ns|200\d/\d\d)/wsdl/?")
_PROTOCOLS = {"soap": "SOAP 1.1", "soap12": "SOAP 1.2", "http": "HTTP"}


def wsdl_format(root: Element) -> Format | None:
    namespace, name = split_tag(root)
    if name not in ("definitions", "description"):
        return None
    if _wsdl_2.fullmatch(namespace):
        return "wsdl-2.0"
    lacks_namespace = not namespace and any(child(root, part) is not None for part in ("portType", "binding"))
    return "wsdl-1.1" if lacks_namespace or _wsdl_1.fullmatch(namespace) else None


def import_locations(root: Element) -> Iterator[str]:
    """The documents and schemas that this one imports or includes, as written."""
    for parent in dict.fromkeys((root, *children(root, "types"), *_schemas_in(root))):
        for element in parent.iterchildren("{*}import", "{*}include", "{*}redefine"):
            if location := (element.get("location") or element.get("schemaLocation") or "").strip():
                yield location


def describe_wsdl(format_: Format, roots: Sequence[Element], notes: Notes) -> Description:
    """The first root is the document's own."""
    reader = _Wsdl2(roots, notes) if format_ == "wsdl-2.0" else _Wsdl1(roots, notes)
    services, port_types, bindings = reader.services(), reader.port_types(), reader.bindings()
    if not services:
        notes.problem("It declares no service, so it has no endpoint.")
    names = [service["name"] for service in services] + [roots[0].get("name", "")]
    names += [port_type["name"] for port_type in port_types]
    return Description(
        format=format_,
        name=next(filter(None, names), ""),
        namespace=roots[0].get("targetNamespace", ""),
        documentation=documentation(roots[0]),
        services=services,
        port_types=port_types,
        bindings=bindings,
        types=reader.schemas.types(),
        problems=notes.problems,
    )


def _schemas_in(root: Element) -> Iterator[Element]:
    if split_tag(root)[1] == "schema":
        yield root
    for parent in (root, *children(root, "types")):
        yield from children(parent, "schema")


def _name(element: Element) -> str:
    return element.get("name", "").strip()


class _Wsdl(ABC):
    """What the two versions share."""

    port_tag: ClassVar[str]
    port_type_tag: ClassVar[str]
    port_type_attribute: ClassVar[str]

    def __init__(self, roots: Sequence[Element], notes: Notes) -> None:
        self.schemas = Schemas((schema for root in roots for schema in _schemas_in(root)), notes)
        self._notes = notes
        self._index = Index()
        self._parts: defaultdict[str, list[Element]] = defaultdict(list)
        for root in roots:
            taken: set[tuple[str, str]] = set()
            for part in root.iterchildren("*"):
                key = split_tag(part)[1], _name(part)
                # A cycle of imports can bring one document in under two URLs.
                if self._index.add(key[0], root.get("targetNamespace", ""), part) or key in taken:
                    taken.add(key)
                    self._parts[key[0]].append(part)
        self._bindings = {binding: self._binding(binding) for binding in self._parts["binding"]}

    def services(self) -> list[Service]:
        return [
            new_service(
                _name(service),
                documentation(service),
                [self._port(port) for port in children(service, self.port_tag)],
            )
            for service in self._parts["service"]
        ]

    def port_types(self) -> list[PortType]:
        return [
            PortType(
                name=_name(port_type),
                documentation=documentation(port_type),
                operations=[self._operation(operation) for operation in children(port_type, "operation")],
            )
            for port_type in self._parts[self.port_type_tag]
        ]

    def bindings(self) -> list[Binding]:
        return list(self._bindings.values())

    def _find(self, kind: str, at: Element, reference: str | None) -> Element | None:
        found = self._index.find(kind, at, reference)
        if found is None and reference:
            self._notes.problem(
                f"The {kind.replace('portType', 'port type')} {local_name(reference)} is not defined."
            )
        return found

    def _port(self, port: Element) -> Port:
        binding = self._find("binding", port, port.get("binding"))
        address = child(port, "address")
        protocol = "" if binding is None else self._bindings[binding]["protocol"]
        if address is None:
            location = port.get("address") or port.findtext("{*}EndpointReference/{*}Address") or ""
        else:
            location, protocol = address.get("location", ""), protocol or _protocol_of(address)
        return Port(
            name=_name(port),
            address=location.strip(),
            binding=local_name(port.get("binding")),
            protocol=protocol,
        )

    def _binding(self, binding: Element) -> Binding:
        port_type = binding.get(self.port_type_attribute)
        self._find(self.port_type_tag, binding, port_type)
        protocol, style = self._protocol_and_style(binding)
        return Binding(
            name=_name(binding),
            port_type=local_name(port_type),
            protocol=protocol,
            style=style,
            operations=[self._bound_operation(operation) for operation in children(binding, "operation")],
        )

    def _operation(self, operation: Element) -> Operation:
        uses = {role: child(operation, role) for role in ("input", "output")}
        messages = {role: self._message(use) for role, use in uses.items() if use is not None}
        faults = self._faults(operation)
        described = Operation(
            name=_name(operation),
            documentation=documentation(operation),
            input=messages["input"]["fields"] if "input" in messages else None,
            output=messages["output"]["fields"] if "output" in messages else None,
            faults=[Fault(name=name, parameters=message["fields"]) for name, message in faults],
        )
        messages.update((f"fault {name}", message) for name, message in faults)
        if unknown := {
            role: bases for role, each in messages.items() if (bases := each.get("unknown_bases"))
        }:
            described["unknown_bases"] = unknown
        return described

    @abstractmethod
    def _protocol_and_style(self, binding: Element) -> tuple[str, str]: ...

    @abstractmethod
    def _bound_operation(self, operation: Element) -> BoundOperation: ...

    @abstractmethod
    def _message(self, use: Element) -> DataType: ...

    @abstractmethod
    def _faults(self, operation: Element) -> list[tuple[str, DataType]]: ...


def _protocol_of(extension: Element) -> str:
    return _PROTOCOLS.get(split_tag(extension)[0].rstrip("/").rpartition("/")[2], "")


class _Wsdl1(_Wsdl):
    port_tag, port_type_tag, port_type_attribute = "port", "portType", "type"

    def _protocol_and_style(self, binding: Element) -> tuple[str, str]:
        extension = child(binding, "binding")
        if extension is None:
            return "", ""
        protocol = _protocol_of(extension)
        if not protocol.startswith("SOAP"):
            verb = extension.get("verb", "").upper()
            return (f"HTTP {verb}" if protocol and verb in ("GET", "POST") else protocol), ""
        first = binding.find("{*}operation/{*}operation")
        return protocol, extension.get("style") or (first is not None and first.get("style")) or "document"

    def _bound_operation(self, operation: Element) -> BoundOperation:
        extension = child(operation, "operation")
        action = "" if extension is None else extension.get("soapAction") or extension.get("location", "")
        return BoundOperation(name=_name(operation), action=action)

    def _message(self, use: Element) -> DataType:
        message = self._find("message", use, use.get("message"))
        if message is None or not self._notes.spend(len(message)):
            return DataType(fields=[])
        parts = list(children(message, "part"))
        parameters: list[Parameter] = []
        unknown_bases: list[str] = []
        for part in parts:
            if element := part.get("element"):
                is_wrapper = len(parts) == 1 or _name(part) in ("parameters", "body")
                carried = self.schemas.message(part, element, unwrap=is_wrapper)
                parameters += carried["fields"]
                unknown_bases += carried.get("unknown_bases", ())
            else:
                type_name = self.schemas.type_name(part, part.get("type", "xs:anyType"))
                parameters.append(Parameter(name=_name(part), type=type_name))
        self._notes.spend(0, sum(len(each["name"]) + len(each["type"]) for each in parameters))
        return DataType(fields=parameters, unknown_bases=unknown_bases)

    def _faults(self, operation: Element) -> list[tuple[str, DataType]]:
        return [
            (_name(fault) or local_name(fault.get("message")), self._message(fault))
            for fault in children(operation, "fault")
        ]


class _Wsdl2(_Wsdl):
    """An interface lists its own operations; those that it inherits stand under the interface it extends."""

    port_tag, port_type_tag, port_type_attribute = "endpoint", "interface", "interface"

    def __init__(self, roots: Sequence[Element], notes: Notes) -> None:
        super().__init__(roots, notes)
        self._declared_faults = {
            (owner, _name(fault)): fault
            for interface in self._parts["interface"]
            for fault in children(interface, "fault")
            for owner in (interface, None)
        }

    def _protocol_and_style(self, binding: Element) -> tuple[str, str]:
        kind = binding.get("type", "").rstrip("/").rpartition("/")[2]
        if kind.startswith("soap"):
            return "SOAP 1.1" if attribute(binding, "version") == "1.1" else "SOAP 1.2", ""
        return _PROTOCOLS.get(kind, ""), ""

    def _bound_operation(self, operation: Element) -> BoundOperation:
        action = attribute(operation, "action") or attribute(operation, "location")
        return BoundOperation(name=local_name(operation.get("ref")), action=action)

    def _message(self, use: Element) -> DataType:
        element = use.get("element", "#none")
        if element.startswith("#"):
            return DataType(fields=[] if element == "#none" else [Parameter(name="any", type="anyType")])
        return self.schemas.message(use, element)

    def _faults(self, operation: Element) -> list[tuple[str, DataType]]:
        faults = []
        for use in operation.iterchildren("{*}infault", "{*}outfault"):
            name = local_name(use.get("ref"))
            inherited = self._declared_faults.get((None, name))
            fault = self._declared_faults.get((operation.getparent(), name), inherited)
            if fault is None:
                self._notes.problem(f"The fault {name} is not defined.")
            faults.append((name, DataType(fields=[]) if fault is None else self._message(fault)))
        return faults
