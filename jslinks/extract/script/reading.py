"""Reads a script or a data file once, however many pages hold it."""

import re
from base64 import b64decode
from contextlib import suppress

from jslinks.extract.data import mapped_sources, read_json
from jslinks.extract.memo import memoised
from jslinks.extract.prose import comment_references
from jslinks.extract.references import Findings

_INLINE_SOURCE_MAP = re.compile(rb"sourceMappingURL=data:[^,]{0,60};base64,([\w+/=]++)\s*\Z")


@memoised
def read_script(code: str) -> Findings:
    findings = _read([code.encode(errors="replace")])
    findings.references += comment_references(code)
    return findings


@memoised
def read_data_file(text: str) -> Findings:
    """A file of JSON, which may be a source map."""
    if not (maps := mapped_sources(text)):
        return read_json(text)
    findings = Findings()
    for sources in maps:
        findings.add(_read([source.encode(errors="replace") for source in sources]))
    # What the sources import was bundled too, and is not on the site.
    findings.references = [each for each in findings.references if not each.readable and each.base != "file"]
    return findings


def _read(sources: list[bytes]) -> Findings:
    # A crawl with no script never loads the parser.
    from jslinks.extract.script.analysis import analyse
    from jslinks.extract.script.routing import routed

    findings = Findings()
    for source in sources:
        if inline := _INLINE_SOURCE_MAP.match(source, max(0, source.rfind(b"sourceMappingURL="))):
            with suppress(ValueError):
                findings.references += read_data_file(b64decode(inline[1]).decode()).references
        findings.add(analyse(source, read_script))
    findings.references = list(dict.fromkeys(routed(findings.references, b"\n".join(sources))))
    return findings
