"""Describes an OpenAPI 3 or Swagger 2 document, in JSON or YAML."""

import json
import re
from collections import deque
from typing import Any
from urllib.parse import unquote

import yaml

from jslinks.catalogue.model import (
    DataType,
    Description,
    Fault,
    Operation,
    Parameter,
    Port,
    PortType,
    new_service,
)
from jslinks.catalogue.reading.notes import Notes

Node = dict[str, Any]

MAX_DEPTH = 200
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_version_key = re.compile(r"""(?:^|")["']?(openapi|swagger)["']?\s*:\s*["']?[23]\.\d""", re.MULTILINE)
_unprintable = re.compile(r"[\x00-\x08\ud800-\udfff]")


def load_openapi(text: str) -> tuple[Node | None, str | None]:
    """The document's root, if it is one; and where it is malformed, if it only begins like one."""
    start = text.lstrip()[:1]
    if start in "<[" or not _version_key.search(text):
        return None, None
    try:
        root = _node(json.loads(text) if start == "{" else _load_yaml(text))
    except json.JSONDecodeError as error:
        problem = f"Malformed JSON at line {error.lineno}: {error.msg}"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"Malformed YAML at line {line}: {error.problem}"
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        problem = f"It cannot be read: {_text(str(error))}"
    else:
        version = _text(root.get("openapi") or root.get("swagger"))
        return (root if version.startswith(("2.", "3.")) and {"info", "paths"} & root.keys() else None), None
    first_key = _version_key.match(text.lstrip("{- \t\r\n"))
    return ({first_key[1]: ""}, problem) if first_key else (None, None)


def _load_yaml(text: str) -> object:
    """Every scalar stays a string, so that `1.10` and `on` are read as written."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):  # The loader recurses in C, where nothing stops it.
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    return yaml.load(text, yaml.CBaseLoader)


def describe_openapi(root: Node, notes: Notes) -> Description:
    reader = _OpenApi(root, notes)
    info = _node(root.get("info"))
    name = _text(info.get("title"))
    return Description(
        format="openapi-3" if "openapi" in root else "swagger-2",
        name=name,
        namespace="",
        documentation="",
        services=[new_service(name, _text(info.get("description") or info.get("summary")), reader.ports())],
        port_types=[PortType(name=name, documentation="", operations=reader.operations())],
        bindings=[],
        types=reader.types(),
        problems=notes.problems,
    )


def _node(value: object) -> Node:
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(value: object) -> str:
    return " ".join(_unprintable.sub("", str(value)).split()) if isinstance(value, str | int | float) else ""


def _is_true(value: object) -> bool:
    return value in (True, "true", "True", "TRUE")


class _OpenApi:
    def __init__(self, root: Node, notes: Notes) -> None:
        self._root = root
        self._notes = notes
        self._named: set[str] = set()
        self._undescribed: deque[tuple[str, Node]] = deque()

    def ports(self) -> list[Port]:
        root = self._root
        if "openapi" in root:
            servers = [
                (
                    self._text(server.get("description")),
                    _fill_in(self._text(server.get("url")), _node(server.get("variables"))),
                )
                for server in map(_node, _items(root.get("servers")))
            ]
        elif host := self._text(root.get("host")):
            schemes = dict.fromkeys(
                f"{self._text(scheme)}:" for scheme in _items(root.get("schemes"))[:4]
            ) or [""]
            servers = [("", f"{scheme}//{host}{self._text(root.get('basePath'))}") for scheme in schemes]
        else:
            servers = [("", self._text(root.get("basePath")))]
        return [
            Port(name=name, address=url or "/", binding="", protocol="REST")
            for name, url in servers or [("", "")]
        ]

    def operations(self) -> list[Operation]:
        operations = []
        for path, reference in _node(self._root.get("paths")).items():
            item = self._resolve(reference)
            for method in _METHODS:
                if isinstance(item.get(method), dict) and not path.startswith("x-") and self._notes.spend():
                    operations.append(
                        self._operation(f"{method.upper()} {self._text(path)}", item, item[method])
                    )
        return operations

    def types(self) -> dict[str, DataType]:
        types = {}
        while self._undescribed:
            name, schema = self._undescribed.popleft()
            types[name] = data_type = DataType(fields=self._fields(schema, name))
            if not data_type["fields"] and (base := self._text(schema.get("type"))):
                data_type["base"] = base
            if values := [self._text(value) for value in self._each(schema.get("enum"))]:
                data_type["values"] = values
        return dict(sorted(types.items()))

    def _each(self, value: object) -> list[Any]:
        return _items(value) if self._notes.spend(len(_items(value))) else []

    def _text(self, value: object) -> str:
        """One long string may be referred to from many places."""
        return _text(value) if self._notes.spend(1, len(value) if isinstance(value, str) else 0) else ""

    def _operation(self, http: str, path_item: Node, operation: Node) -> Operation:
        declared = self._each(path_item.get("parameters")) + self._each(operation.get("parameters"))
        name = self._text(operation.get("operationId")) or http
        parameters = {
            (self._text(each.get("name")), self._text(each.get("in"))): each
            for each in map(self._resolve, declared)
        }
        inputs = [
            self._parameter(key[0], _schema_of(each) or each, _is_true(each.get("required")), name)
            for key, each in parameters.items()
        ]
        if body := self._resolve(operation.get("requestBody")):
            inputs.append(self._parameter("body", _schema_of(body), _is_true(body.get("required")), name))
        outputs: list[Parameter] = []
        faults = []
        responses = _node(operation.get("responses"))
        for status, response in responses.items() if self._notes.spend(len(responses)) else ():
            schema = _schema_of(self._resolve(response))
            carried = [self._parameter(self._text(status), schema, True, name)] if schema else []
            if status.startswith(("4", "5")) or (status == "default" and len(responses) > 1):
                faults.append(Fault(name=self._text(status), parameters=carried))
            else:
                outputs += carried
        prose = " ".join(
            filter(None, (self._text(operation.get("summary")), self._text(operation.get("description"))))
        )
        return Operation(
            name=name, documentation=prose, input=inputs, output=outputs, faults=faults, http=http
        )

    def _parameter(self, name: str, schema: Node, required: bool, owner: str) -> Parameter:
        repeated = schema.get("type") == "array"
        schema = _node(schema.get("items")) if repeated else schema
        parameter = Parameter(name=name, type=self._type_name(schema, f"{owner}.{name}"[-200:]))
        if not required:
            parameter["optional"] = True
        if repeated:
            parameter["repeated"] = True
        return parameter

    def _type_name(self, schema: Node, label: str) -> str:
        choices = _items(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"))[:3]
        if len(real := [each for each in map(_node, choices) if each.get("type") != "null"]) == 1:
            schema = real[0]
        if reference := self._text(schema.get("$ref")):
            label = unquote(reference.rpartition("/")[2])
        elif not ("properties" in schema or "allOf" in schema):
            kinds = _items(schema.get("type"))[:7] or [schema.get("type")]
            return " or ".join(filter(None, map(self._text, kinds))) or "any"
        if label not in self._named and (definition := self._resolve(schema)):
            self._named.add(label)
            self._undescribed.append((label, definition))
        return label

    def _fields(self, schema: Node, owner: str) -> list[Parameter]:
        if schema.get("type") == "array":
            return [self._parameter("item", schema, True, owner)]
        fields = []
        entered = set()
        stack = [schema]
        while stack and self._notes.spend():
            part = self._resolve(stack.pop())
            if id(part) not in entered:
                entered.add(id(part))
                stack += reversed(self._each(part.get("allOf")))
                required = set(map(self._text, self._each(part.get("required"))))
                for name, each in _node(part.get("properties")).items():
                    fields.append(self._parameter(self._text(name), _node(each), name in required, owner))
        return fields

    def _resolve(self, value: object) -> Node:
        node = _node(value)
        for _ in range(16):
            if not (reference := self._text(node.get("$ref"))):
                return node
            file, _hash, pointer = reference.partition("#")
            if file:
                self._notes.problem(f"References to the file {file} are not followed.")
                return {}
            target: object = self._root
            for key in unquote(pointer).split("/")[1:]:
                key = key.replace("~1", "/").replace("~0", "~")
                if isinstance(target, list) and re.fullmatch(r"[0-9]{1,9}", key) and int(key) < len(target):
                    target = target[int(key)]
                else:
                    target = _node(target).get(key)
            if target is None:
                self._notes.problem(f"The reference {reference} is not defined.")
            node = _node(target)
        return {}


def _schema_of(holder: Node) -> Node:
    media = next(iter(_node(holder.get("content")).values()), holder)
    return _node(_node(media).get("schema"))


def _fill_in(url: str, variables: Node) -> str:
    def default(match: re.Match[str]) -> str:
        value = _node(variables.get(match[1])).get("default")
        return _text(value[:200] if isinstance(value, str) else value) or match[0]

    return re.sub(r"\{(\w+)\}", default, url[:2000])
