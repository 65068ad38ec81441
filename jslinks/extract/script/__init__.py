"""Links in JavaScript."""

from jslinks.extract.references import Findings


def read_script(code: str) -> Findings:
    return Findings()


def read_sources(sources: list[str]) -> Findings:
    return Findings()
