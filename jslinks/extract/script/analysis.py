"""Runs each analysis over one script."""

import re
from collections.abc import Callable

from jslinks.extract import limits
from jslinks.extract.references import GuessList, Reference
from jslinks.extract.script import chunks, literals, routes, sinks, webpack
from jslinks.extract.script.pruning import pruned, without_tables
from jslinks.extract.script.syntax import Program
from jslinks.extract.script.values import Values

_ANCHORS = (literals.ANCHOR, chunks.ANCHOR, sinks.ANCHOR, routes.ANCHOR)
_CONTEXT = (re.compile(rb"onfirm"), re.compile(rb"baseURL"), webpack.SCRIPT_LOADER)
_WORTH_PRUNING = 100_000
_MENU = 3


def analyse(source: bytes, read_code: Callable[[str], GuessList]) -> GuessList:
    """Paths of the script's router keep the base `router`. `read_code` reads code that a string holds."""
    guesses = GuessList(list(chunks.source_map_references(source)))
    if not any(anchor.search(source) for anchor in _ANCHORS):
        return guesses
    if len(source) > _WORTH_PRUNING:
        source = without_tables(source)
        matches = (match for pattern in (*_ANCHORS, *_CONTEXT) for match in pattern.finditer(source))
        source = pruned(source, sorted(match.start() for match in matches))
    if len(source) > limits.MAX_PARSED_BYTES:
        guesses.limits.append(limits.TOO_LARGE)
        source = source[: limits.MAX_PARSED_BYTES]
    values = Values(Program(source))
    guesses.references += chunks.chunk_references(values)
    table = routes.read_routes(values)
    guesses.references += table.references
    requests = sinks.Sinks(values)
    guesses.references += requests.references()
    guesses.references += _without_tails(
        list(literals.Literals(requests, read_code).references()), table.inner_sections
    )
    if values.work_left < 0:
        guesses.limits.append(limits.TOO_COMPLEX)
    return guesses


def _without_tails(references: list[Reference], inner_sections: set[str]) -> list[Reference]:
    """Drop a menu of partial paths, such as `/logs` where the router has only `/:project/logs`."""
    tails = {
        each
        for each in references
        if each.kind is None and each.href.startswith("/") and each.href.split("/")[1] in inner_sections
    }
    is_menu = len({tail.href.split("/")[1] for tail in tails}) >= _MENU
    return [each for each in references if each not in tails] if is_menu else references
