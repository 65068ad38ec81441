"""The names of lazy chunks, from the functions of webpack's runtime that work them out."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from jslinks.extract.script.strings import number
from jslinks.extract.script.syntax import FUNCTIONS, Program
from jslinks.extract.script.values import Values
from jslinks.extract.shapes import HOLE, is_whole

SCRIPT_LOADER = re.compile(rb"\.p\s*\+\s*[\w$]+\.u\(")

_CHUNK_ID = re.compile(rb"""[{,]\s*"?([\w~.@-]+)"?\s*:|"?([\w~.@-]+)"?\s*===|===\s*"?([\w~.@-]+)""")
_LOADED_CHUNK = re.compile(rb"""\.e\((?:/\*.*?\*/\s*)?"?([\w~.@-]+)"?\)""")
_NAMES_CHUNKS = re.compile(r"\.(?:u|k|miniCssF)$")
_MATCHES_ID = re.compile(r"\((!?)/\^(.*)\$/\.test\([\w$]+\)\)")
_EQUALS_ID = re.compile(r"""\((\d+|"[^"]+") ?([!=])= ?[\w$]+\)""")
_STYLED_CHUNKS = re.compile(
    rb"\.f\.(?:miniCss|css)\s*=[^;]{0,300}?\{((?:\s*\"?[\w~.@-]+\"?\s*:\s*1\s*,?)+)\}"
)
_PATTERN_PART = re.compile(r"\[[^\]]*\]|\\?.")
_MOST_CHUNKS = 10_000


def chunk_namer(values: Values, suffix: Node) -> Node | None:
    """The function around a file's suffix, if it turns a chunk's id into the name of its file."""
    program = values.program
    function = next((scope for scope in values.scopes.around(suffix) if scope.type in FUNCTIONS), None)
    if function is None:
        return None
    head = program.source[function.start_byte : function.start_byte + 80]
    is_old_style = re.match(rb"function[^{]*\{\s*return \w+\.p\s*\+", head)
    is_namer = is_old_style or _NAMES_CHUNKS.search(program.name(values.scopes.name_of(function)))
    return function if is_namer else None


def chunk_names(values: Values, namer: Node) -> Iterator[str]:
    """Every chunk has a name for a script and for a style sheet, but only some have the file."""
    source = values.program.source
    ids = [b"".join(groups) for groups in _CHUNK_ID.findall(source, namer.start_byte, namer.end_byte)]
    chunks: Iterator[str]
    if b".js" in source[namer.start_byte : namer.end_byte]:
        chunks = filter(_has_script(values.program), _distinct(ids or _LOADED_CHUNK.findall(source)))
    elif styled := _STYLED_CHUNKS.search(source):
        chunks = _distinct(re.findall(rb'([\w~.@-]+)"?\s*:', styled[1]))
    else:
        chunks = _distinct(ids)
    for chunk_id in chunks:
        for name in values.result(namer, chunk_id):
            # Before version 5 the name starts with the public path, which is not known here.
            if is_whole(name := name.removeprefix(HOLE)):
                yield name


def _distinct(written: list[bytes]) -> Iterator[str]:
    ids = dict.fromkeys(number(raw.decode()).strip(HOLE) or raw.decode() for raw in written)
    return (chunk_id for chunk_id in ids if len(chunk_id) > 1 or chunk_id.isdigit())


def _has_script(program: Program) -> Callable[[str], bool]:
    """The test that the runtime makes before it loads a chunk. One of shared modules has no file."""
    loader = next(program.nodes_at(SCRIPT_LOADER), None)
    for branch in program.ancestors(loader, 8) if loader else ():
        choice = program.parent(branch)
        if choice and choice.type == "if_statement":
            condition = program.text(program.field(choice, "condition"))
            if matches := _MATCHES_ID.fullmatch(condition):
                ids, is_negated = _spelled_out(matches[2]), bool(matches[1])
            elif equals := _EQUALS_ID.fullmatch(condition):
                ids, is_negated = {equals[1].strip('"')}, equals[2] == "!"
            else:
                break
            are_loaded = is_negated == (branch.type == "else_clause")
            return lambda chunk_id: not ids or (chunk_id in ids) == are_loaded
    return lambda _: True


def _spelled_out(pattern: str) -> set[str]:
    """What a pattern of groups and classes matches, or nothing if that is too much.

    A site's pattern is never run, since matching can take exponential time.
    """
    outer: list[tuple[set[str], set[str]]] = []
    finished: set[str] = set()
    current = {""}
    for part in _PATTERN_PART.findall(pattern[:_MOST_CHUNKS]):
        if part == "(":
            outer.append((finished, current))
            finished, current = set(), {""}
        elif part == "|":
            finished |= current
            current = {""}
        else:
            endings = set(part[1:-1].replace("\\", "")) if len(part) > 2 else {part[-1]}
            if part == ")" and outer:
                endings = finished | current
                finished, current = outer.pop()
            if len(finished) + len(current) * len(endings) > _MOST_CHUNKS // 4:
                return set()
            current = {start + ending for start in current for ending in endings}
    return finished | current
