"""Turns the JSON schemas of an OpenAPI document into parameters and types."""

import json
from collections import deque
from pathlib import PurePosixPath

from jslinks.catalogue.model import MAP_OF, DataType, Parameter
from jslinks.catalogue.reading.data import Node, as_list, as_node, as_text, is_true
from jslinks.catalogue.reading.references import References, steps_of

_MAX_NESTING = 8
_COLLECTIONS = ("schemas", "definitions", "$defs")
_PLUMBING = {"components", "paths", "properties", "items", "schema", "content", "responses", *_COLLECTIONS}
_SHAPES = {"$ref", "type", "properties", "items", "allOf", "oneOf", "anyOf", "enum", "const"}
"""A schema with none of these only annotates or constrains another."""


class JsonSchemas:
    def __init__(self, references: References) -> None:
        self._references = references
        self._labels: dict[tuple[int, str], str] = {}
        self._undescribed: deque[tuple[str, Node]] = deque()

    def parameter(self, name: str, schemas: list[Node], owner: str, required: bool) -> Parameter:
        """`schemas` are alternatives, as the media types of one body are."""
        label = f"{owner}.{name}"
        layers = self._layers(schemas[0]) if len(schemas) == 1 else []
        repeated = bool(layers) and _is_array(layers[-1])
        if repeated:
            schemas = [as_node(layers[-1].get("items"))]
            layers += self._layers(schemas[0])
        choices = self._alternatives(layers[-1]) if layers else schemas
        values = self._values(layers[-1]) if layers else []
        if choices and not values:
            names = list(dict.fromkeys(self._expression(each, label) for each in choices))
        else:
            plain = layers[-1] if layers else {}
            names = [self._plain_type(plain) if values else self._expression(plain, label)]
        parameter = Parameter(name=name, type=" or ".join(names))
        if not required:
            parameter["optional"] = True
        if repeated:
            parameter["repeated"] = True
        if len(names) > 1:
            parameter["one_of"] = names
        if values:
            parameter["values"] = values
        for layer in reversed(layers):
            self.annotate(parameter, layer)
        return parameter

    def annotate(self, parameter: Parameter, node: Node) -> None:
        if format_ := self._references.text(node.get("format")):
            parameter["format"] = format_
        if node.get("default") is not None and (default := self._value(node["default"])):
            parameter["default"] = default
        if is_true(node.get("deprecated")):
            parameter["deprecated"] = True
        if documentation := self._references.prose(node.get("description")):
            parameter["documentation"] = documentation

    def types(self) -> dict[str, DataType]:
        """Every type that the parameters so far lead to."""
        types = {}
        while self._undescribed:
            label, schema = self._undescribed.popleft()
            types[label] = self._describe(schema, label)
        return dict(sorted(types.items()))

    def _layers(self, schema: Node) -> list[Node]:
        """The schema, then what it only wraps: a lone `allOf` part, or a choice of one type and null."""
        layers = [schema]
        while len(layers) < _MAX_NESTING and not _properties(schema):
            if isinstance(reference := schema.get("$ref"), str):
                target = None if _is_named(reference) else self._references.target(reference)
                inner = [] if target is None or _has_fields(target) else [target]
            else:
                inner = [*self._shaped(schema.get("allOf")), *self._choices(schema)]
            if len(inner) != 1:
                break
            layers.append(schema := inner[0])
        return layers

    def _shaped(self, schemas: object) -> list[Node]:
        parts = map(as_node, self._references.each(schemas))
        return [part for part in parts if not _SHAPES.isdisjoint(part) and part.get("type") != "null"]

    def _choices(self, schema: Node) -> list[Node]:
        return [*self._shaped(schema.get("oneOf")), *self._shaped(schema.get("anyOf"))]

    def _alternatives(self, schema: Node) -> list[Node]:
        """Its choices, if it is nothing but a choice."""
        return [] if "$ref" in schema or _has_fields(schema) else self._choices(schema)

    def _expression(self, schema: Node, label: str, depth: int = 0) -> str:
        """The type in a few words. One that needs more gets a name, and is described under it."""
        schema = self._layers(schema)[-1]
        if isinstance(reference := schema.get("$ref"), str):
            target, name = self._references.target(reference), _name_in(reference)
            return name if target is None else self._label(target, name, shared=True)
        if depth > _MAX_NESTING or _has_fields(schema) or self._choices(schema) or self._values(schema):
            return self._label(schema, label, shared=False)
        if _is_array(schema):
            return self._expression(as_node(schema.get("items")), label, depth + 1) + "[]"
        if entries := _entries(schema):
            return MAP_OF + self._expression(entries, label, depth + 1)
        return self._plain_type(schema)

    def _plain_type(self, schema: Node) -> str:
        kinds = as_list(schema.get("type"))[:7] or [schema.get("type")]
        if kinds == [None]:
            kinds = [each.get("type") for each in self._choices(schema)]
        return " or ".join(dict.fromkeys(filter(None, map(self._references.text, kinds)))) or "any"

    def _label(self, schema: Node, name: str, shared: bool) -> str:
        """A schema written in place is named after each of its users, even if YAML aliases share it."""
        key = id(schema), "" if shared else name
        if key not in self._labels:
            if not self._references.notes.spend():
                return "any"
            self._labels[key] = self._references.notes.type_label(name)
            self._undescribed.append((self._labels[key], schema))
        return self._labels[key]

    def _values(self, schema: Node) -> list[str]:
        """Its `enum` or `const`, or those of its choices if each is a constant."""
        if "$ref" in schema or _has_fields(schema):
            return []
        if "const" in schema:
            return [self._value(schema["const"])]
        choices = self._choices(schema)
        if choices and all("const" in each for each in choices):
            return [self._value(each["const"]) for each in choices]
        return [self._value(each) for each in self._references.each(schema.get("enum"))]

    def _value(self, value: object) -> str:
        if isinstance(value, list | dict):
            members = self._references.each(value) or self._references.members(value).values()
            is_flat = not any(isinstance(each, list | dict) for each in members)
            return self._references.text(json.dumps(value, ensure_ascii=False)) if is_flat else "…"
        return "null" if value is None else self._references.text(value)

    def _describe(self, schema: Node, label: str) -> DataType:
        data_type = DataType(fields=[])
        parts = self._parts(schema, data_type)
        required = {
            name for part in parts for name in map(as_text, self._references.each(part.get("required")))
        }
        properties: dict[str, Node] = {}
        for part in parts:
            for key, each in self._references.members(_properties(part)).items():
                # A derived type may declare a field again, only to describe it.
                if key not in properties or not _SHAPES.isdisjoint(as_node(each)):
                    properties[key] = as_node(each)
            if values := self._values(part):
                data_type["values"] = values
            elif choices := [self._expression(each, f"{label}.choice") for each in self._choices(part)]:
                data_type["one_of"] = list(dict.fromkeys([*data_type.get("one_of", ()), *choices]))
            if _is_array(part):
                data_type["fields"] = [self.parameter("item", [_bare_array(part)], label, True)]
        for key, each in properties.items():
            name = self._references.text(key)
            data_type["fields"].append(self.parameter(name, [each], label, name in required))
        if not (data_type["fields"] or "one_of" in data_type) and (base := self._base(parts, label)):
            data_type["base"] = base
        if documentation := self._references.prose(schema.get("description")):
            data_type["documentation"] = documentation
        return data_type

    def _base(self, parts: list[Node], label: str) -> str:
        for part in reversed(parts):
            if entries := _entries(part):
                return MAP_OF + self._expression(entries, f"{label}.value")
            if (kind := self._plain_type(part)) != "any":
                return kind
        return ""

    def _parts(self, schema: Node, into: DataType) -> list[Node]:
        """All that the schema inherits, and then itself. Notes the bases that are missing."""
        parts: list[Node] = []
        entered = set()
        stack = [(schema, False)]
        while stack and self._references.notes.spend():
            part, is_expanded = stack.pop()
            if is_expanded:
                parts.append(part)
            elif id(part) not in entered:
                entered.add(id(part))
                stack.append((part, True))
                stack += [
                    (as_node(each), False) for each in reversed(self._references.each(part.get("allOf")))
                ]
                if isinstance(reference := part.get("$ref"), str):
                    if (target := self._references.target(reference)) is None:
                        into.setdefault("unknown_bases", []).append(_name_in(reference))
                    else:
                        stack.append((target, False))
        return parts


def _is_array(schema: Node) -> bool:
    kinds = schema.get("type")
    return "$ref" not in schema and (
        kinds == "array" or "array" in as_list(kinds)[:7] or (kinds is None and "items" in schema)
    )


def _may_be_object(schema: Node) -> bool:
    """A declared type decides: `properties` beside `type: string` say nothing."""
    return schema.get("type") not in ("string", "integer", "number", "boolean", "array")


def _properties(schema: Node) -> Node:
    return as_node(schema.get("properties")) if _may_be_object(schema) else {}


def _entries(schema: Node) -> Node:
    """The schema of a map's values."""
    entries = as_node(schema.get("additionalProperties"))
    return entries if _may_be_object(schema) and not _SHAPES.isdisjoint(entries) else {}


def _bare_array(schema: Node) -> Node:
    return {"type": "array", "items": schema.get("items")}


def _has_fields(schema: Node) -> bool:
    parts = as_list(schema.get("allOf"))[:100]
    return bool(_properties(schema)) or any(not _SHAPES.isdisjoint(as_node(part)) for part in parts)


def _is_named(reference: str) -> bool:
    """Whether it leads to a declared type, and not into the middle of one."""
    steps = steps_of(reference)
    return len(steps) < 2 or steps[-2] in _COLLECTIONS


def _name_in(reference: str) -> str:
    steps = steps_of(reference)
    if not steps:
        return as_text(PurePosixPath(reference.partition("#")[0].partition("?")[0]).stem) or "document"
    telling = steps[-1:] if _is_named(reference) else [step for step in steps if step not in _PLUMBING]
    return as_text(".".join(telling or steps))
