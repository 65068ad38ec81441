"""The report's data: lines of JSON, which crawl.js reads.

A line is a record whose `links` are numbers. A link is spelled out in the `new` of the first record
that has it, and takes the next number; so a menu that is on every page is stored once.
"""

from collections.abc import Iterator
from typing import Any

from jslinks.encoding import json_bytes
from jslinks.exporters.judgement import Result, Ruling
from jslinks.exporters.scratch import CACHED_URLS
from jslinks.exporters.store import RecordStore
from jslinks.model.record import Link

MOST_LINKS = 10_000_000
MOST_SPELLED_OUT = 1_000_000


def data_lines(records: RecordStore) -> Iterator[bytes]:
    """The records nearest to the start, as many as a browser can hold, then a count of the rest."""
    recent: dict[str, int] = {}
    spelled_out = links = left_out = 0
    for record in records:
        if links >= MOST_LINKS or spelled_out >= MOST_SPELLED_OUT:
            left_out += 1
            continue
        if len(recent) > CACHED_URLS:
            recent.clear()
        numbers, new = [], []
        for link in record["links"]:
            # Decoded, because each of orjson's results keeps kilobytes of buffer.
            number = recent.setdefault(json_bytes(link).decode(), spelled_out)
            if number == spelled_out:
                spelled_out += 1
                new.append(_spell_out(link, records.ruling(link, record["url"])))
            numbers.append(number)
        links += len(numbers)
        final_url, end = records.follow(record["url"])
        verdicts = {
            "location": records.outcome(record["url"]).location,
            "finalUrl": final_url,
            "broken": records.is_broken(record["url"]),
            "problem": end.problem,
        }
        yield json_bytes({**record, **verdicts, "links": numbers, "new": new}) + b"\n"
    yield json_bytes({"leftOut": left_out}) + b"\n"


def _spell_out(link: Link, ruling: Ruling) -> list[Any]:
    return [
        link["url"],
        link["method"],
        link["kind"],
        link["text"],
        link["internal"],
        link["hidden"],
        link["guessed"],
        ruling.result is Result.DEAD_GUESS,
        link["skipped"],
        link["found_by"],
        link["steps"],
    ]
