"""Finds an OpenAPI document that has no URL of its own, in the script or page that hands it to a viewer."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import tree_sitter
from selectolax.lexbor import LexborHTMLParser

from jslinks.catalogue.reading.data import Node, as_node
from jslinks.catalogue.reading.openapi import VERSION_KEY, is_openapi, load_openapi, mentions_version
from jslinks.extract.script.syntax import STRINGS, Program, unescape

_version_key = re.compile(VERSION_KEY.encode())
_viewer_option = re.compile(r"spec|content|doc|definition|schema|openapi|swagger|api|ya?ml", re.IGNORECASE)
_CONSTANTS = {"true": True, "!0": True, "false": False, "!1": False}
_MAX_TRIES = 20


def embedded_documents(text: str) -> list[Node]:
    """Text that a page only displays, as a tutorial does, is not looked at."""
    if not mentions_version(text):
        return []
    is_page = text.lstrip().startswith("<")
    scripts = [each.text() for each in LexborHTMLParser(text).css("script")] if is_page else [text]
    found: list[Node] = []
    for script in filter(mentions_version, scripts):
        whole = load_openapi(script)[0] if is_page else None
        with suppress(RecursionError):
            for root in [whole] if whole else _in_script(script, is_page):
                # A viewer's own code has stubs of documents, which list no operation.
                if is_openapi(root) and _lists_operations(root) and root not in found:
                    found.append(root)
    return found


def _lists_operations(root: Node) -> bool:
    return bool(as_node(root.get("info")) and (as_node(root.get("paths")) or as_node(root.get("webhooks"))))


def _in_script(code: str, is_inline: bool) -> Iterator[Node]:
    if code.lstrip().startswith(("{", "[")):
        if not is_inline:
            return  # A data file that quotes a document does not publish it.
        code = f"({code})"
    program = Program(code.encode(errors="replace"))
    for _, token in zip(range(_MAX_TRIES), program.nodes_at(_version_key), strict=False):
        node = token if token.type in STRINGS else program.parent(token)
        if node and node.type in STRINGS and program.key(node) not in ("openapi", "swagger"):
            if _is_handed_on(program, node):
                yield load_openapi(unescape(program.text(node)[1:-1]))[0] or {}
        elif owner := next((each for each in program.ancestors(token, 3) if each.type == "object"), None):
            yield _object(program, owner)


def _is_handed_on(program: Program, string: tree_sitter.Node) -> bool:
    """Whether the text is parsed, or named as a viewer's input is. Otherwise it may be a code sample."""
    parent = program.parent(string)
    if parent and parent.type == "arguments" and (call := program.parent(parent)):
        return program.callee(call).lower().endswith(("parse", "load"))
    names = (program.field(parent, name) for name in ("key", "name", "left"))
    return any(_viewer_option.search(program.text(name)[-40:]) for name in names if name)


def _object(program: Program, node: tree_sitter.Node) -> Node:
    try:
        return as_node(json.loads(program.text(node)))
    except ValueError:
        return as_node(_literal(program, node))


def _literal(program: Program, node: tree_sitter.Node) -> object:
    """What is computed when the script runs is left out."""
    if node.type == "object":
        return {key: _literal(program, value) for key, value in program.properties(node).items()}
    if node.type == "array":
        return [_literal(program, each) for each in program.parts(node)]
    text = program.text(node)
    if node.type in STRINGS:
        return unescape(text[1:-1])
    return text if re.fullmatch(r"-?[\d.]+(?:e-?\d+)?", text) else _CONSTANTS.get(text)
