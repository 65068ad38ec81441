"""Runs each analysis over one script."""

import re

from jslinks.extract import limits
from jslinks.extract.references import Findings
from jslinks.extract.script import chunks, literals, routes, sinks, webpack
from jslinks.extract.script.pruning import pruned, without_tables
from jslinks.extract.script.syntax import Program
from jslinks.extract.script.values import Values

_ANCHORS = (literals.ANCHOR, chunks.ANCHOR, sinks.ANCHOR, routes.ANCHOR)
_CONTEXT = (re.compile(rb"onfirm"), re.compile(rb"baseURL"), webpack.SCRIPT_LOADER)
_WORTH_PRUNING = 100_000


def analyse(source: bytes) -> Findings:
    """Paths of the script's router are left with the base `router`."""
    findings = Findings(list(chunks.source_map_references(source)))
    if not any(anchor.search(source) for anchor in _ANCHORS):
        return findings
    if len(source) > _WORTH_PRUNING:
        source = without_tables(source)
        matches = (match for pattern in (*_ANCHORS, *_CONTEXT) for match in pattern.finditer(source))
        source = pruned(source, sorted(match.start() for match in matches))
    if len(source) > limits.MAX_PARSED_BYTES:
        findings.limits.append(limits.TOO_LARGE)
        source = source[: limits.MAX_PARSED_BYTES]
    values = Values(Program(source))
    findings.references += chunks.chunk_references(values)
    findings.references += routes.route_references(values)
    requests = sinks.Sinks(values)
    findings.references += requests.references()
    findings.references += literals.Literals(requests).references()
    if values.work_left < 0:
        findings.limits.append(limits.TOO_COMPLEX)
    return findings
