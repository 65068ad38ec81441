"""Links in JavaScript: values that flow into navigations and requests, route tables and lazy chunks."""

from jslinks.extract.memo import memoised
from jslinks.extract.references import Findings


@memoised
def read_script(code: str) -> Findings:
    return _read([code.encode(errors="replace")])


def read_sources(sources: list[str]) -> Findings:
    """The files that a bundle was built from. What they import was bundled too, and is not on the site."""
    findings = _read([source.encode(errors="replace") for source in sources])
    findings.references = [
        reference for reference in findings.references if not reference.readable and reference.base != "file"
    ]
    return findings


def _read(sources: list[bytes]) -> Findings:
    # A crawl with no script never loads the parser.
    from jslinks.extract.script.analysis import analyse
    from jslinks.extract.script.routing import routed

    findings = Findings()
    for source in sources:
        findings.add(analyse(source))
    findings.references = list(dict.fromkeys(routed(findings.references, b"\n".join(sources))))
    return findings
