"""Loads JSON and YAML as dicts, lists and scalars, and takes values out of them whatever their shape."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import ruamel.yaml
import yaml

Node = dict[str, Any]

MAX_DEPTH = 200
MAX_VALUES = 20_000_000
_NULLS = ("", "~", "null", "Null", "NULL")
_unprintable = re.compile(r"[\x00-\x08\ud800-\udfff]")
# YAML 1.2 allows these in quoted text. Both parsers refuse them, or take them for line breaks.
_controls = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Unreadable(Exception):
    """The message is a sentence that says where the text is malformed."""


def load(text: str) -> object:
    """A YAML scalar stays a string, so that `1.10` and `on` are read as written."""
    try:
        return json.loads(text) if re.match(r'\s*\{\s*"', text) else _load_yaml(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"Malformed JSON at line {error.lineno}: {error.msg}") from error
    except ruamel.yaml.error.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unreadable(f"Malformed YAML at line {line}: {error.problem}") from error
    except (ruamel.yaml.error.YAMLError, AssertionError, ValueError, RecursionError) as error:
        raise Unreadable(f"It cannot be read: {as_text(str(error))}") from error


def _load_yaml(text: str) -> object:
    text = _controls.sub(" ", text)
    try:
        return _compose(yaml.parse(text, yaml.CBaseLoader))
    except yaml.YAMLError:
        # libyaml is ten times as fast, but knows only YAML 1.1 and refuses a tab that starts block text.
        return _compose(ruamel.yaml.YAML(typ="base", pure=True).parse(text))


@dataclass(slots=True)
class _Collection:
    anchor: str | None = None
    values_before: int = 0
    items: list[Any] = field(default_factory=list)


def _compose(events: Iterable[Any]) -> object:
    """The first document. The libraries' own loaders recurse without a limit, and refuse a reused anchor."""
    anchors: dict[str, tuple[object, int]] = {}
    stack = [_Collection()]
    values = 0
    for event in events:
        kind = type(event).__name__
        value: object
        if kind == "ScalarEvent":
            value = None if event.value in _NULLS and not event.style else event.value
            anchor, size = event.anchor, 1
            values += 1
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            stack.append(_Collection(event.anchor, values))
            if event.anchor:
                anchors[event.anchor] = {}, 1  # What an alias inside it gets, so that no value holds itself.
            if len(stack) > MAX_DEPTH:
                raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
            continue
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            done = stack.pop()
            value = _mapping(done.items) if kind == "MappingEndEvent" else done.items
            values += 1
            anchor, size = done.anchor, values - done.values_before
        elif kind == "AliasEvent":
            if event.anchor not in anchors:
                raise ValueError(
                    f"the alias {event.anchor} at line {event.start_mark.line + 1} has no anchor"
                )
            anchor, (value, size) = None, anchors[event.anchor]
            if (values := values + size) > MAX_VALUES:
                raise ValueError(f"its aliases expand to more than {MAX_VALUES:,} values")
        else:
            continue
        if len(stack) == 1:
            return value
        if anchor:
            anchors[anchor] = value, size
        stack[-1].items.append(value)
    return None


def _mapping(items: list[Any]) -> Node:
    own: Node = {}
    merged: Node = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key == "<<":
            for source in as_list(value) or [value]:
                merged.update({name: each for name, each in as_node(source).items() if name not in merged})
        else:
            own[key if isinstance(key, str) else "null"] = value
    return merged | own if merged else own


def as_node(value: object) -> Node:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_prose(value: object) -> str:
    """Line breaks stay, since Markdown needs them."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        return ""
    return "\n".join(line.rstrip() for line in _unprintable.sub("", str(value)).strip().splitlines())


def as_text(value: object) -> str:
    """On one line."""
    return " ".join(as_prose(value).split())


def is_true(value: object) -> bool:
    return value in (True, "true", "True", "TRUE")
