"""Follows `$ref`s through an OpenAPI document and its other files, with a bound on the work."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from ada_url import join_url

from jslinks.catalogue.reading.data import Node, as_list, as_node, as_prose, as_text
from jslinks.catalogue.reading.notes import Notes

_MAX_HOPS = 16
_index = re.compile(r"[0-9]{1,9}")


def join(base_url: str, reference: str) -> str | None:
    try:
        return join_url(base_url, reference)
    except ValueError:
        return None


def make_absolute(content: object, url: str, base_url: str) -> None:
    """Rewrites the references of an imported file, so that they mean the same wherever they are met."""
    stack, seen = [content], set()
    while stack:
        value = stack.pop()
        if not isinstance(value, dict | list) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, dict) and isinstance(reference := value.get("$ref"), str):
            file, _, pointer = reference.strip().partition("#")
            value["$ref"] = f"{(join(base_url, file) or file) if file else url}#{pointer}"
        stack += value.values() if isinstance(value, dict) else value


def steps_of(reference: str) -> list[str]:
    pointer = unquote(reference.partition("#")[2])
    return [
        step.replace("~1", "/").replace("~0", "~") for step in pointer.removeprefix("/").split("/") if pointer
    ]


class References:
    """One long string or list may be referred to from many places, so each use is counted."""

    def __init__(self, files: Mapping[str, object], base_url: str, notes: Notes) -> None:
        """`files` has each file's content by URL, and the document's own at `base_url`."""
        self._files = files
        self._base_url = base_url
        self._targets: dict[str, Node | None] = {}
        self.notes = notes
        self.root = as_node(files[base_url])
        self.missing: dict[str, None] = {}
        """The URLs of files that references have led to, and that were not given."""

    def text(self, value: object) -> str:
        return as_text(value) if self._spend_on(value) else ""

    def prose(self, value: object) -> str:
        return as_prose(value) if self._spend_on(value) else ""

    def _spend_on(self, value: object) -> bool:
        return value is not None and self.notes.spend(0, 8 + len(value) if isinstance(value, str) else 8)

    def each(self, value: object) -> list[Any]:
        return as_list(value) if self.notes.spend(len(as_list(value))) else []

    def members(self, value: object) -> Node:
        return as_node(value) if self.notes.spend(len(as_node(value))) else {}

    def resolve(self, value: object) -> Node | None:
        """The node at the end of any chain of references; None if the chain is broken."""
        node: Node | None = as_node(value)
        for _ in range(_MAX_HOPS):
            if node is None or not isinstance(reference := node.get("$ref"), str):
                return node
            node = self.target(reference)
        self.notes.problem(f"The reference {as_text(reference)} leads only to further references.")
        return None

    def merged(self, value: object) -> Node:
        """What a node refers to, overridden by what stands beside its reference."""
        node = as_node(value)
        return {**self.members(self.resolve(node)), **self.members(node)} if "$ref" in node else node

    def target(self, reference: str) -> Node | None:
        if reference not in self._targets:
            self._targets[reference] = self._look_up(reference.strip())
        return self._targets[reference]

    def _look_up(self, reference: str) -> Node | None:
        file = reference.partition("#")[0]
        url = (join(self._base_url, file) or as_text(file)) if file else self._base_url
        if url not in self._files:
            self.missing[url] = None
            return None
        target = self._files[url]
        for step in steps_of(reference):
            if isinstance(target, list) and _index.fullmatch(step) and int(step) < len(target):
                target = target[int(step)]
            else:
                target = as_node(target).get(step)
        if target is None:
            self.notes.problem(f"The reference {as_text(reference)} is not defined.")
            return None
        return as_node(target)
