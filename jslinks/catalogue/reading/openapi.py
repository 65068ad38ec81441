"""Describes an OpenAPI 3 or Swagger 2 document."""

import re
from collections.abc import Iterator

from jslinks.catalogue.model import (
    NO_BODY,
    Description,
    Fault,
    Operation,
    Parameter,
    Port,
    PortType,
    new_service,
)
from jslinks.catalogue.reading.data import Node, Unreadable, as_list, as_node, as_text, is_true, load
from jslinks.catalogue.reading.json_schema import JsonSchemas
from jslinks.catalogue.reading.references import References

VERSION_KEY = r"""\b(openapi|swagger)\\?["']?\s*:\s*\\?["'`]?[23]\.\d"""
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_version_key = re.compile(VERSION_KEY)
_variable = re.compile(r"\{([^{}]+)\}")
_MAX_ADDRESS = 2000


def load_openapi(text: str) -> tuple[Node | None, str | None]:
    """The document's root, if it is one; and where it is malformed, if it only begins like one."""
    if text.lstrip()[:1] in "<[" or not mentions_version(text):
        return None, None
    try:
        root = as_node(load(text))
    except Unreadable as error:
        first_key = _version_key.match(text.lstrip("{- \t\r\n\"'"))
        return ({first_key[1]: ""}, str(error)) if first_key else (None, None)
    return root if is_openapi(root) else None, None


def mentions_version(text: str) -> bool:
    return ("openapi" in text or "swagger" in text) and _version_key.search(text) is not None


def is_openapi(root: Node) -> bool:
    version = as_text(root.get("openapi") or root.get("swagger"))
    return version.startswith(("2.", "3.")) and not root.keys().isdisjoint(("info", "paths"))


def describe_openapi(references: References) -> Description:
    reader, root = _OpenApi(references), references.root
    info = references.merged(root.get("info"))
    name = references.text(info.get("title"))
    paths = {path: item for path, item in references.merged(root.get("paths")).items() if path[:2] != "x-"}
    port_types = [PortType(name=name, documentation="", operations=reader.operations(paths))]
    if webhooks := reader.operations(references.merged(root.get("webhooks"))):
        for webhook in webhooks:
            webhook["webhook"] = True
        port_types.append(PortType(name="Webhooks", documentation="", operations=webhooks))
    about = references.prose(info.get("description") or info.get("summary"))
    return Description(
        format="openapi-3" if "openapi" in root else "swagger-2",
        name=name,
        namespace="",
        documentation="",
        services=[new_service(name, about, reader.ports)],
        port_types=port_types,
        bindings=[],
        types=reader.schemas.types(),
        problems=references.notes.problems,
    )


class _OpenApi:
    def __init__(self, references: References) -> None:
        self._references = references
        self._text = references.text
        self.schemas = JsonSchemas(references)
        root = references.root
        declared = self._servers(root) if "openapi" in root else self._swagger_hosts(root)
        self.ports = declared or [_port("", "/")]
        """Grows by the servers of single paths and operations, as these are read."""
        self._addresses = {port["address"] for port in self.ports}

    def _swagger_hosts(self, root: Node) -> list[Port]:
        base_path = self._text(root.get("basePath"))
        if not (host := self._text(root.get("host"))):
            return [_port("", base_path)]
        schemes = dict.fromkeys(f"{self._text(scheme)}:" for scheme in as_list(root.get("schemes"))[:4])
        return [_port("", f"{scheme}//{host}{base_path}") for scheme in schemes or [""]]

    def _servers(self, holder: Node) -> list[Port]:
        return [
            self._server(self._references.merged(each))
            for each in self._references.each(holder.get("servers"))
        ]

    def _server(self, server: Node) -> Port:
        template = self._text(server.get("url"))[:_MAX_ADDRESS]
        variables = [
            self.schemas.parameter(self._text(name), [{"type": "string", **as_node(each)}], "server", True)
            for name, each in self._references.members(server.get("variables")).items()
        ]
        defaults = {each["name"]: each.get("default", "")[:200] for each in variables}
        address = _variable.sub(lambda match: defaults.get(match[1]) or match[0], template)
        port = _port(self._text(server.get("description")), self._text(address))
        if variables:
            port["template"], port["variables"] = template, variables
        return port

    def operations(self, paths: Node) -> list[Operation]:
        return [self._operation(*each) for each in self._calls(paths)]

    def _calls(self, paths: Node) -> Iterator[tuple[str, Node, Node]]:
        """Each operation's method and path, its path item, and the operation."""
        for path, value in self._references.members(paths).items():
            item = self._references.merged(value)
            methods = {method.upper(): item.get(method) for method in _METHODS}
            for method, operation in (
                methods | self._references.members(item.get("additionalOperations"))
            ).items():
                if isinstance(operation, dict) and self._references.notes.spend():
                    yield self._text(f"{method} {path}"), item, self._references.merged(operation)

    def _operation(self, http: str, path_item: Node, operation: Node) -> Operation:
        name = self._text(operation.get("operationId")) or http
        outputs, faults = self._responses(operation, name)
        texts = [self._references.prose(operation.get(key)) for key in ("summary", "description")]
        if not any(texts):
            texts = [self._references.prose(path_item.get(key)) for key in ("summary", "description")]
        described = Operation(
            name=name,
            documentation="\n\n".join(dict.fromkeys(filter(None, texts))),
            input=self._inputs(path_item, operation, name),
            output=outputs,
            faults=faults,
            http=http,
        )
        if ports := self._servers(operation) or self._servers(path_item):
            described["endpoints"] = [port["address"] for port in ports]
            self._add_ports(ports)
        callbacks = map(
            self._references.merged, self._references.members(operation.get("callbacks")).values()
        )
        if calls := [call for callback in callbacks for call, _, _ in self._calls(callback)]:
            described["callbacks"] = calls
        if is_true(operation.get("deprecated")):
            described["deprecated"] = True
        return described

    def _add_ports(self, ports: list[Port]) -> None:
        for port in ports:
            if port["address"] not in self._addresses:
                self._addresses.add(port["address"])
                port["name"] = f"{port['name']} (some operations)" if port["name"] else "Some operations"
                self.ports.append(port)

    def _inputs(self, path_item: Node, operation: Node, owner: str) -> list[Parameter]:
        declared = [
            each
            for holder in (path_item, operation)
            for each in self._references.each(holder.get("parameters"))
        ]
        by_key = {
            (self._text(each.get("name")) or _referred_name(each), self._text(each.get("in"))): each
            for each in map(self._references.merged, declared)
        }
        inputs = []
        for (name, place), each in by_key.items():
            required = place == "path" or is_true(each.get("required"))
            inputs.append(parameter := self._carried(name, each, owner, required))
            if place:
                parameter["place"] = place
        if body := self._references.merged(operation.get("requestBody")):
            inputs.append(parameter := self._carried("body", body, owner, is_true(body.get("required"))))
            parameter["place"] = "body"
        return inputs

    def _responses(self, operation: Node, owner: str) -> tuple[list[Parameter], list[Fault]]:
        outputs, faults = [], []
        declared = self._references.members(self._references.merged(operation.get("responses")))
        responses = {status: each for status, each in declared.items() if not status.startswith(("x-", "$"))}
        for status, value in responses.items():
            response = self._references.merged(value)
            carried = self._carried(self._text(status), response, owner, True)
            has_body = bool(response.get("content")) or "schema" in response or carried["type"] == ""
            if status.startswith(("4", "5")) or (status == "default" and len(responses) > 1):
                faults.append(fault := Fault(name=carried["name"], parameters=[carried] if has_body else []))
                if documentation := carried.pop("documentation", None):
                    fault["documentation"] = documentation
            else:
                carried["type"] = carried["type"] if has_body else NO_BODY
                outputs.append(carried)
        return outputs, faults

    def _carried(self, name: str, holder: Node, owner: str, required: bool) -> Parameter:
        """What a parameter, a request body or a response holds."""
        content = self._references.members(holder.get("content"))
        media = map(self._references.merged, content.values())
        schemas: list[Node] = []
        for schema in [as_node(each.get("schema")) for each in media][:20] or [as_node(holder.get("schema"))]:
            if schema and schema not in schemas:
                schemas.append(schema)
        # A Swagger 2 parameter is its own schema.
        own: Node = {key: holder[key] for key in ("type", "items", "enum") if key in holder}
        parameter = self.schemas.parameter(name, schemas or [own], owner, required)
        self.schemas.annotate(parameter, holder)
        if content:
            parameter["media_types"] = [self._text(media_type) for media_type in content]
        if "$ref" in holder and self._references.resolve(holder) is None:
            parameter["type"] = ""
        return parameter


def _referred_name(parameter: Node) -> str:
    """All that is known of a parameter whose definition is missing."""
    return as_text(parameter.get("$ref")).rpartition("/")[2]


def _port(name: str, address: str) -> Port:
    return Port(name=name, address=address or "/", binding="", protocol="REST")
