"""URLs that are only written out, in a comment or in a page's text. They are guesses, of the site alone."""

import re
from collections.abc import Iterator

from jslinks.extract.references import Reference
from jslinks.extract.shapes import is_absolute, is_api, is_file, is_page_file, looks_like_url
from jslinks.model.urls import extension

_WORD = re.compile(r"""[^\s"'`<>()\[\]“”«»‘’。，、（）]+""")
_ABSOLUTE = re.compile(rf"https?://{_WORD.pattern}")
_PUNCTUATION = ".,;:!?"
# A comment starts after a blank or a statement. `/**` and `/*!` document a library, with made-up examples.
_LINE_COMMENT = re.compile(r"//(?<![^\s;{}]//)(?![#@])([^\n]{1,300})$", re.MULTILINE)
_BLOCK_COMMENT = re.compile(r"/\*(?<![^\s;{}]/\*)(?![*!#@/])((?:[^*/]|\*(?!/)|/(?!\*))*+)\*/")
_DOCUMENTS = frozenset(["pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "epub", "zip"])
# Comments name the files that a page or a script was built from.
_SOURCES = frozenset(
    ["js", "mjs", "cjs", "css", "map", "json", "txt", "md", "py", "rb", "c", "h", "erb", "twig"]
)
_SOURCE_FOLDER = re.compile(
    r"(?:^|/)(?:src|lib|tests?/unit|views|templates?|includes?|partials|layouts)/", re.I
)


def text_references(text: str) -> Iterator[Reference]:
    """Whole URLs only: a path in a page's text is more often an example than an address."""
    for word in _ABSOLUTE.findall(text):
        if not word.endswith(("...", "…")) and looks_like_url(url := word.rstrip(_PUNCTUATION)):
            yield Reference(url, "api" if is_api(url) else None, home_only=True)


def note_references(note: str) -> Iterator[Reference]:
    """The URLs and paths in the text of one comment."""
    yield from text_references(note)
    for word in _WORD.findall(note) if "/" in note or "." in note else ():
        if "://" not in word and _is_address(path := word.rstrip(_PUNCTUATION)):
            yield Reference(path, "api" if is_api(path) else None, home_only=True)


def comment_references(code: str) -> Iterator[Reference]:
    """The URLs in the comments of a script or a style sheet."""
    for comment in (*_LINE_COMMENT.findall(code), *_BLOCK_COMMENT.findall(code)):
        yield from note_references(comment)


def _is_address(word: str) -> bool:
    if "/" not in word:
        return extension(word) in _DOCUMENTS and is_file(word) and word.count(".") == 1
    if extension(word) in _SOURCES or _SOURCE_FOLDER.search(word) or not looks_like_url(word):
        return False
    if is_absolute(word):
        return True
    if word.startswith(("/", "./", "../")):
        # `/header` and `/.container` mark where an element ends.
        is_nested = re.fullmatch(r"[./]+[\w~%-]{2,}(?:/[\w~%.-]+)+/?(?:\?\S+)?", word)
        return bool(is_nested or (extension(word) and (word[0] == "." or is_file(word.lstrip("/")))))
    first, _, _ = word.partition("/")
    return "." not in first and (
        is_page_file(word) or is_file(word)
    )  # not `example.com/a.html`, `a.png/b.png`
