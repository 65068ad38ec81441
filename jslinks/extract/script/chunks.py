"""The other files of a build: imports, lazy chunks of webpack and Vite, and the source map."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from jslinks.extract.references import Reference, readable_by_name
from jslinks.extract.script.syntax import STRINGS
from jslinks.extract.script.values import Values
from jslinks.extract.script.webpack import chunk_namer, chunk_names
from jslinks.extract.shapes import is_absolute, is_whole

ANCHOR = re.compile(rb"""import\s*[("'`]|from\s*["']|\.(?:m?js|css)["'`?]|\.p\s*=\s*["']""")

_SOURCE_MAP = re.compile(rb"//[#@] sourceMappingURL=([^\s\"'`;]+)[\s;]*\Z")
_BUILT_FILE = re.compile(
    r"(?:\./|[\w@./\[\]()-]+/)[\w@.\[\]-]*[.-](?=[a-z-]*[A-Z\d_])[\w-]{8,}(?:\.chunk)?\.(?:m?js|css)"
)
_LONGEST_NAME = 500


def source_map_references(source: bytes) -> Iterator[Reference]:
    if comment := _SOURCE_MAP.search(source[-2048:]):
        yield Reference(comment[1].decode(errors="replace"), "asset", readable="data", base="map")


def chunk_references(values: Values) -> Iterator[Reference]:
    program = values.program
    public_path = ""
    namers: dict[int, Node] = {}
    for token in program.nodes_at(ANCHOR):
        word, parent = token.type, program.parent(token)
        if word in ("import", "from") and parent:
            statement = program.parent(parent) if parent.type == "import" else parent
            if statement:
                yield from _imported(
                    values, program.field(statement, "source"), *program.arguments(statement)[:1]
                )
        elif word == "." and parent:
            public_path = "".join(values.strings(program.field(program.parent(parent), "right"))[:1])
        elif parent and parent.type in STRINGS and parent.id not in values.used:
            text = program.text(parent)[1:-1] if parent.end_byte - parent.start_byte < _LONGEST_NAME else ""
            if _BUILT_FILE.fullmatch(text) and is_whole(text.replace("[", "")):
                values.used.add(parent.id)
                yield _chunk(text)
            elif namer := chunk_namer(values, parent):
                namers[namer.id] = namer
    for namer in namers.values():
        for name in chunk_names(values, namer):
            yield _chunk(name)._replace(public_path=public_path if is_whole(public_path) else "")


def _imported(values: Values, *specifiers: Node | None) -> Iterator[Reference]:
    """A bare name is a package's, and a path with no extension is left from before the build."""
    for specifier in specifiers:
        for href in values.strings(specifier):
            is_file = href.startswith(("/", "./", "../")) and readable_by_name(href)
            if is_whole(href) and (is_file or is_absolute(href)):
                yield Reference(href, "asset", readable=readable_by_name(href) or "script", base="file")


def _chunk(name: str) -> Reference:
    is_rooted = name.startswith((".", "/")) or is_absolute(name)
    return Reference(name, "asset", readable=readable_by_name(name), base="file" if is_rooted else "bundle")
