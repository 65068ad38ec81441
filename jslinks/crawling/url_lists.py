"""Finds the URLs in a list as people save it: one on each line, or a column of a spreadsheet's CSV export."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from jslinks.errors import InputError, read_file

MAX_FILE_BYTES = 256 * 2**20

_SCHEME = re.compile(r"\w+://")
# A crawl's own list of URLs holds such links: mailto:, tel:, ws://, an app's own scheme.
_NO_PAGE = re.compile(r"(?!h\w{2,5}:|localhost:)[a-z][a-z\d+-]+:\S")
_BARE_URL = re.compile(
    r"(?:[\w-]+\.)+[^\W\d_][\w-]+(?:[:/?#]\S*)?|(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])(?:[:/]\S*)?"
)
_URL_HEADING = re.compile(r"(?:page |start )?(?:urls?|address|links?|loc|website|site|domain)", re.IGNORECASE)
_SEPARATORS = "\t;,|"
_COMMENT = re.compile(r'^\s*#.*| # [^"]*$')


class Listing(NamedTuple):
    """What a kind of list holds."""

    role: str
    """What an error calls the file."""
    is_url: Callable[[str], bool]
    is_passed_over: Callable[[str], bool]


START_URLS = Listing(
    "url_file",
    lambda cell: bool(_SCHEME.match(cell) or _BARE_URL.fullmatch(cell)),
    lambda cell: bool(_NO_PAGE.match(cell)),
)


def listed_urls(path: str, listing: Listing = START_URLS) -> Iterator[tuple[int, str]]:
    """Each URL as it is written, with the number of its line."""
    lines, is_url = _read_lines(path, listing.role), listing.is_url
    # The first line with a URL shows the separator. What stands above it is titles and headings.
    first = next((n for n, line in enumerate(lines) if _holds_url(line, is_url)), None)
    if first is None:
        return
    separator = _separator(lines[first], lines[:first], is_url)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    column: int | None = None
    names: list[str] = []
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if rows.line_num <= first or not any(cells):
                names = cells if any(cells) else names
                continue
            column = _url_column(cells, names, is_url) if column is None else column
            cell = cells[column] if column < len(cells) else cells[0]
            if "\ufffd" in cell:
                raise InputError(f"{path}, line {rows.line_num}: not UTF-8; save the file as UTF-8")
            if not cell or listing.is_passed_over(cell):
                continue
            if not is_url(cell):
                raise InputError(f"{path}, line {rows.line_num}: no URL where the lines above have one")
            yield rows.line_num, cell
    except csv.Error as error:
        raise InputError(f"{path}, line {rows.line_num}: {error}") from None


def _read_lines(path: str, role: str) -> list[str]:
    """Without their comments."""
    content = read_file("/dev/stdin" if path == "-" else path, role, MAX_FILE_BYTES)
    text = html_to_unicode("text/plain; charset=utf-8", content)[1]
    if "\0" in text:
        raise InputError(f"{path} is not a text file; save it as UTF-8 text or CSV")
    return [_COMMENT.sub("", line) for line in text.splitlines()]


def _holds_url(line: str, is_url: Callable[[str], bool]) -> bool:
    return any(is_url(piece.strip().strip('"')) for piece in re.split(f"[{_SEPARATORS}]", line))


def _separator(line: str, above: list[str], is_url: Callable[[str], bool]) -> str:
    """A tab for a plain list, whose URLs may hold commas and semicolons."""
    heading = next((text for text in reversed(above) if text.strip()), "")
    is_one_url = is_url(line.strip()) and not re.search(r"[\s\"]|[,;]$|/[,;]|^[^/]*[,;]", line.strip())
    present = [mark for mark in _SEPARATORS if mark in line and (mark in heading or not is_one_url)]
    return max(present, key=lambda mark: (heading.count(mark), mark == "\t", line.count(mark)), default="\t")


def _url_column(cells: list[str], names: list[str], is_url: Callable[[str], bool]) -> int:
    def unlikeliness(column: int) -> tuple[bool, ...]:
        is_named = column < len(names) and _URL_HEADING.fullmatch(names[column])
        return not is_url(cells[column]), not is_named, not _SCHEME.match(cells[column])

    return min(range(len(cells)), key=unlikeliness)
