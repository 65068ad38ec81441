"""Reads a script or a data file once, however many pages hold it."""

import re
from base64 import b64decode
from contextlib import suppress

from jslinks.extract.data import mapped_sources, read_json
from jslinks.extract.memo import memoised
from jslinks.extract.prose import comment_references
from jslinks.extract.references import GuessList

_INLINE_SOURCE_MAP = re.compile(rb"sourceMappingURL=data:[^,]{0,60};base64,([\w+/=]++)\s*\Z")


@memoised
def read_script(code: str) -> GuessList:
    guesses = _read([code.encode(errors="replace")])
    guesses.references += comment_references(code)
    return guesses


@memoised
def read_data_file(text: str) -> GuessList:
    """A file of JSON, which may be a source map."""
    if not (maps := mapped_sources(text)):
        return read_json(text)
    guesses = GuessList()
    for sources in maps:
        guesses.add(_read([source.encode(errors="replace") for source in sources]))
    # What the sources import was bundled too, and is not on the site.
    guesses.references = [each for each in guesses.references if not each.readable and each.base != "file"]
    return guesses


def _read(sources: list[bytes]) -> GuessList:
    # A crawl with no script never loads the parser.
    from jslinks.extract.script.analysis import analyse
    from jslinks.extract.script.routing import routed

    guesses = GuessList()
    for source in sources:
        if inline := _INLINE_SOURCE_MAP.match(source, max(0, source.rfind(b"sourceMappingURL="))):
            with suppress(ValueError):
                guesses.references += read_data_file(b64decode(inline[1]).decode()).references
        guesses.add(analyse(source, read_script))
    guesses.references = list(dict.fromkeys(routed(guesses.references, b"\n".join(sources))))
    return guesses
