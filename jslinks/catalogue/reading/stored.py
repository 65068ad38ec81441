"""Reads and compares the stored files of a version, with no network."""

from collections.abc import Sequence

from jslinks.catalogue.model import Description, File
from jslinks.catalogue.reading import xml
from jslinks.catalogue.reading.data import Unreadable, load
from jslinks.catalogue.reading.document import Reading, import_failure, recognise
from jslinks.catalogue.reading.embedded import embedded_documents
from jslinks.catalogue.reading.openapi import load_openapi

_NOT_YET = "it will be fetched at the next refresh"


def lacks_imports(description: Description) -> bool:
    """Whether `read_again` met imports that were never asked for."""
    return any(problem.endswith(f"{_NOT_YET}.") for problem in description["problems"])


def read_again(files: Sequence[File], problems: Sequence[str], spare: Sequence[File] = ()) -> Reading | None:
    """`problems` are those of the first reading. `spare` files stand in for imports that were never got."""
    if (document := recognise(files[0])) is None:
        return None
    unused, spares = {file.url: file for file in files[1:]}, {file.url: file for file in spare}
    while urls := document.take_imports():
        for url in urls:
            start = import_failure(url)
            reason = next((each[len(start) : -1] for each in problems if each.startswith(start)), _NOT_YET)
            file = unused.pop(url, None)
            if reason == _NOT_YET:
                file = file or _moved(url, unused) or spares.pop(url, None) or _moved(url, spares)
                if refusal := document.add_import(file) if file else reason:
                    document.fail_import(url, refusal)
            else:
                if file:  # Its last copy stood in for it.
                    document.add_import(file)
                document.fail_import(url, reason)
    return document.read()


def _moved(url: str, unused: dict[str, File]) -> File | None:
    """Where a redirect led is not stored. An import relative to that place keeps its file name."""
    name = url.rpartition("/")[2]
    match = next((stored for stored in unused if stored.rpartition("/")[2] == name), None)
    return unused.pop(match) if match else None


def same_content(old: Sequence[File], new: Sequence[File]) -> bool:
    """Whether two versions differ at most in comments, layout and encoding."""
    return len(old) == len(new) and all(
        ours.body == theirs.body or _content(ours) == _content(theirs)
        for ours, theirs in zip(old, new, strict=True)
    )


def _content(file: File) -> object:
    text = xml.decode(file.body)
    if xml.root_name(text) in ("definitions", "description", "schema"):
        root, error = xml.parse(text)
        return text if root is None or error else xml.canonical(root)
    if load_openapi(text)[0] is None and (documents := embedded_documents(text)):
        return documents
    try:
        return load(text)
    except Unreadable:
        return text
