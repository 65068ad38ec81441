"""The other files of a build: imports, lazy chunks of webpack and Vite, and the source map."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from jslinks.extract.references import Reference, readable_by_name
from jslinks.extract.script.strings import number
from jslinks.extract.script.syntax import FUNCTIONS, STRINGS
from jslinks.extract.script.values import Values
from jslinks.extract.shapes import HOLE, is_absolute, is_whole

ANCHOR = re.compile(rb"""import\s*[("'`]|from\s*["']|\.(?:m?js|css)["'`?]|\.p\s*=\s*["']""")

_SOURCE_MAP = re.compile(rb"//[#@] sourceMappingURL=([^\s\"'`;]+)[\s;]*\Z")
_BUILT_FILE = re.compile(
    r"(?:\./|[\w@./\[\]()-]+/)[\w@.\[\]-]*[.-](?=[a-z]*[A-Z\d_-])[\w-]{8,}(?:\.chunk)?\.(?:m?js|css)"
)
_CHUNK_ID = re.compile(rb"""[{,]\s*"?([\w~.@-]+)"?\s*:|"?([\w~.@-]+)"?\s*===|===\s*"?([\w~.@-]+)""")
_LOADED_CHUNK = re.compile(rb"""\.e\((?:/\*.*?\*/\s*)?"?([\w~.@-]+)"?\)""")
_NAMES_CHUNKS = re.compile(r"\.(?:u|k|miniCssF)$")


def source_map_references(source: bytes) -> Iterator[Reference]:
    if comment := _SOURCE_MAP.search(source[-2048:]):
        yield Reference(comment[1].decode(errors="replace"), "asset", readable="data", base="file")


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
            text = program.text(parent)[1:-1]
            if len(text) < 500 and _BUILT_FILE.fullmatch(text) and is_whole(text.replace("[", "")):
                values.used.add(parent.id)
                yield _chunk(text)
            elif namer := _chunk_namer(values, parent):
                namers[namer.id] = namer
    for namer in namers.values():
        for name in _chunk_names(values, namer):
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


def _chunk_namer(values: Values, suffix: Node) -> Node | None:
    """The function in webpack's runtime that turns a chunk's id into the name of its file."""
    program = values.program
    function = next((scope for scope in values.scopes.around(suffix) if scope.type in FUNCTIONS), None)
    if function is None:
        return None
    head = program.source[function.start_byte : function.start_byte + 80]
    is_old_style = re.match(rb"function[^{]*\{\s*return \w+\.p\s*\+", head)
    return (
        function
        if is_old_style or _NAMES_CHUNKS.search(program.name(values.scopes.name_of(function)))
        else None
    )


def _chunk_names(values: Values, namer: Node) -> Iterator[str]:
    source = values.program.source
    ids = [b"".join(groups) for groups in _CHUNK_ID.findall(source, namer.start_byte, namer.end_byte)]
    if not ids and b".js" in source[namer.start_byte : namer.end_byte]:
        ids = _LOADED_CHUNK.findall(source)
    for chunk_id in dict.fromkeys(number(raw.decode()).strip(HOLE) or raw.decode() for raw in ids):
        if len(chunk_id) > 1 or chunk_id.isdigit():
            for name in values.result(namer, chunk_id):
                # Before version 5 the name starts with the public path, which is not known here.
                if is_whole(name := name.removeprefix(HOLE)):
                    yield name
