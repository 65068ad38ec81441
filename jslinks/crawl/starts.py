"""Start URLs as people type them, and lists of them as people save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ada_url import URL
from w3lib.encoding import html_to_unicode

from jslinks.errors import InputError
from jslinks.policy.addresses import is_private
from jslinks.policy.follow import MAX_URL_LENGTH
from jslinks.policy.scope import host
from jslinks.urls import normalise

MAX_FILE_BYTES = 256 * 2**20

_WEB = re.compile(r"https?://", re.IGNORECASE)
_BARE = re.compile(
    r"(?://)?(?:[^\s/@:]+:[^\s/@]*@)?(\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?)(:\d+)?(?:[/?#].*)?", re.I
)
_HOST_NAME = re.compile(r"[\w.-]+|\[.+\]")
_LISTED_HOST = re.compile(
    r"(?:[\w-]+\.)+[^\W\d_][\w-]+(?:[:/?#]\S*)?|(?:localhost|\d+(?:\.\d+){3})(?:[:/]\S*)?"
)
_USERINFO = re.compile(r"[^/\s]*@")
_URL_HEADING = re.compile(r"(?:page |start )?(?:urls?|address|links?|loc|website|site|domain)", re.IGNORECASE)


class Start(NamedTuple):
    url: str
    user: tuple[str, str] | None = None
    """The name and password that were written in the URL."""
    fallback: bool = False
    """No scheme was given, so http is tried if https does not answer."""


def parse_start(text: str) -> Start:
    text = text.strip()
    address, fallback = text, False
    if not _WEB.match(text) and (bare := _BARE.fullmatch(text)):
        name, port = bare.groups()
        fallback = not port and not is_private(name.strip("[]"))
        address = ("https://" if fallback or port == ":443" else "http://") + text.removeprefix("//")
    url = normalise(address) if _WEB.match(address) else None
    if url is None or not _HOST_NAME.fullmatch((parsed := URL(address)).hostname) or not host(url).strip("."):
        raise InputError(f"{_USERINFO.sub('', text)[:200]!r} is not an http or https URL")
    if len(url) > MAX_URL_LENGTH:
        raise InputError(f"a start URL is longer than {MAX_URL_LENGTH:,} characters: {url[:80]}...")
    user = (unquote(parsed.username), unquote(parsed.password))
    return Start(url, user if any(user) else None, fallback)


def read_starts(path: str) -> list[Start]:
    """The URLs of a text file, or of the URL column of a CSV file."""
    lines = _read_lines(Path(path).expanduser())
    starts = []
    for number, cell in _url_cells(lines):
        try:
            starts.append(parse_start(cell))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not starts:
        raise InputError(f"{path} holds no URL")
    return starts


def _read_lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read url_file {path}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
    text = html_to_unicode(None, content, auto_detect_fun=lambda _: "utf-8")[1]
    if "\0" in text:
        raise InputError(f"{path} is not a text file; save it as UTF-8 text or CSV")
    return text.splitlines()


def _url_cells(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The first line with a URL shows the separator and the column. What stands above it is headings."""
    rows = [(n, line) for n, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")]
    first = next((index for index, (_, line) in enumerate(rows) if any(map(_is_url, _pieces(line)))), None)
    if first is None:
        return
    heading = rows[first - 1][1] if first else ""
    separator = _separator(rows[first][1], heading)
    names, sample = _split(heading, separator), _split(rows[first][1], separator)
    column = min(
        range(len(sample)),
        key=lambda n: (
            not _is_url(sample[n]),
            not (n < len(names) and _URL_HEADING.fullmatch(names[n])),
            not _WEB.match(sample[n]),
        ),
    )
    for number, line in rows[first:]:
        cells = _split(line, separator)
        cell = cells[column] if column < len(cells) else line
        if "\ufffd" in cell:
            raise InputError(f"line {number} of url_file is not UTF-8; save the file as UTF-8")
        if cell and not _is_url(cell):
            raise InputError(f"line {number} of url_file is not a URL: {_USERINFO.sub('', cell)[:80]!r}")
        if cell:
            yield number, cell


def _is_url(cell: str) -> bool:
    return bool(_WEB.match(cell) or _LISTED_HOST.fullmatch(cell))


def _pieces(line: str) -> list[str]:
    return [piece.strip().strip('"') for piece in re.split(r"[\t;,|]", line)]


def _separator(line: str, heading: str) -> str | None:
    """None for a plain list, whose URLs may hold commas and semicolons."""
    line = line.strip(" ")
    is_one_url = _WEB.match(line) and not re.search(r"[\s\"]|[,;]$", line)
    present = [mark for mark in "\t;,|" if mark in line and (mark in heading or not is_one_url)]
    return max(present, key=lambda mark: (mark == "\t", heading.count(mark), line.count(mark)), default=None)


def _split(line: str, separator: str | None) -> list[str]:
    try:
        return [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator or "\t", skipinitialspace=True))
        ]
    except csv.Error as error:
        raise InputError(f"url_file cannot be read as CSV: {error}") from None
