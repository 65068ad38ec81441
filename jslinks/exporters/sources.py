"""Reads the items of a feed or a job, one at a time."""

import codecs
import gzip
import io
import logging
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import product
from operator import itemgetter
from pathlib import Path
from types import NoneType
from typing import Any

import ijson
import orjson
from scrapy.settings import BaseSettings

from jslinks.exporters import ExportError
from jslinks.exporters.base import has_links
from jslinks.frontier.jobs import open_job
from jslinks.frontier.stopped import stop_record
from jslinks.model.upgrade import upgrade

logger = logging.getLogger(__name__)

Item = dict[str, Any]

_RECORD_TYPES = {
    "url": (str,),
    "status": (int, NoneType),
    "content_type": (str, NoneType),
    "depth": (int,),
    "title": (str, NoneType),
    "canonical": (str, NoneType),
    "error": (str, NoneType),
    "limits": (list,),
    "controls": (dict,),
}
_LINK_TYPES: dict[str, tuple[type, ...]] = {
    "url": (str,),
    "method": (str,),
    "kind": (str,),
    "text": (str,),
    "internal": (bool,),
    "nofollow": (bool,),
    "found_by": (list,),
    "hidden": (bool,),
    "guessed": (bool,),
    "skipped": (str, NoneType),
    "steps": (list,),
}
_STEP_TYPES = {"do": (str,), "on": (str,), "text": (str,)}
_LINK_SHAPES = frozenset(product(*_LINK_TYPES.values()))
_link_values = itemgetter(*_LINK_TYPES)


def read_items(source: str | None, settings: BaseSettings) -> Iterator[Item]:
    """From a feed file, `-` for standard input, a job's folder, or else the job that the settings name."""
    if source is None or Path(source).is_dir():
        return _job_items(source, settings)
    if source.startswith(("redis://", "rediss://")):
        raise ExportError("name a shared crawl with -s JSLINKS_REDIS_URL=... -s JSLINKS_CRAWL=NAME")
    return feed_items(source)


def _job_items(folder: str | None, settings: BaseSettings) -> Iterator[Item]:
    with closing(open_job(settings, folder)) as job:
        finished, pages = job.is_done(), job.progress().done
        for item in job.records():
            pages -= has_links(item)
            yield item
        if not finished and (record := stop_record(job, "the job is not finished")):
            yield dict(record)
    if not finished:
        logger.warning("The crawl is not finished: these are the records so far.")
    if pages > 0:
        logger.warning("The job no longer holds %d of its records: they were drained or dropped.", pages)


def feed_items(source: str) -> Iterator[Item]:
    name = "standard input" if source == "-" else source
    count = 0
    try:
        with _open(source) as file:
            for count, item in enumerate(_values(file, name), 1):
                if fault := _fault(item):
                    raise ExportError(f"{name} is not a jslinks feed: in item {count}, {fault}")
                yield upgrade(item)
    except (ijson.JSONError, UnicodeError) as error:
        raise ExportError(f"{name} is cut short or is not valid JSON after item {count}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise ExportError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _open(source: str) -> io.BufferedReader | gzip.GzipFile:
    if source == "-":
        return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    return gzip.open(source) if source.endswith(".gz") else Path(source).open("rb")


def _values(file: io.BufferedReader | gzip.GzipFile, name: str) -> Iterator[Any]:
    if file.peek(3).startswith(codecs.BOM_UTF8):
        file.read(3)
    while file.peek(1)[:1].isspace():
        file.read(1)
    start = file.peek(2)[:2]
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise ExportError(f"{name} is UTF-16: save it as UTF-8")
    if start.startswith(b"["):
        yield from ijson.items(file, "item", use_float=True, multiple_values=True)
    elif start[:1] in (b"{", b""):
        for number, line in enumerate(file, 1):
            try:
                if not line.isspace():
                    yield orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise ExportError(f"{name}, line {number}, is cut short or is not JSON Lines") from error
    else:
        raise ExportError(f"{name} is neither JSON nor JSON Lines")


def _fault(item: Any) -> str | None:
    if not isinstance(item, dict):
        return "the value is not an object"
    if not has_links(item):
        return None
    if field := _bad_field(item, {name: types for name, types in _RECORD_TYPES.items() if name in item}):
        return f'"{field}" has the wrong type'
    for link in item["links"]:
        try:
            sound = tuple(map(type, _link_values(link))) in _LINK_SHAPES
        except (KeyError, TypeError):
            sound = False
        if not sound:
            return f'a link has no valid "{_bad_field(link, _LINK_TYPES)}"'
        for way in link["found_by"]:
            if not isinstance(way, str):
                return 'a link has no valid "found_by"'
        for step in link["steps"]:
            if field := _bad_field(step, _STEP_TYPES):
                return f'a step has no valid "{field}"'
    return None


def _bad_field(value: Any, types: Mapping[str, tuple[type, ...]]) -> str | None:
    fields = value if isinstance(value, dict) else {}
    return next((name for name in types if type(fields.get(name, ...)) not in types[name]), None)
