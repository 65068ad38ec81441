"""The report's data: lines of JSON, which crawl.js reads.

A line is a record whose `links` are numbers. A link is spelled out in the `new` of the first record
that has it, and takes the next number; so a menu that is on every page is stored once. The last line
is about the crawl as a whole.
"""

from collections.abc import Iterator
from typing import Any

from jslinks.encoding import json_bytes
from jslinks.exporters.limits import describe_limits
from jslinks.exporters.pages import Pages
from jslinks.exporters.scratch import CACHED_URLS
from jslinks.exporters.store import RecordStore, links_of
from jslinks.model.record import Link, Record
from jslinks.policy.families.cuts import CutFamilies
from jslinks.policy.follow import explain

MOST_LINKS = 10_000_000
MOST_SPELLED_OUT = 1_000_000

_SHOWN_FIELDS = ("url", "status", "content_type", "depth", "referrer", "title", "complete", "controls")


def data_lines(records: RecordStore) -> Iterator[bytes]:
    """The records nearest to the start, as many as a browser can hold, then a count of the rest."""
    pages, cuts = Pages(records), CutFamilies()
    recent: dict[tuple[str, bool, bool], int] = {}
    spelled_out = links = left_out = 0
    for record in records:
        cuts.add(record)
        if links >= MOST_LINKS or spelled_out >= MOST_SPELLED_OUT:
            left_out += 1
            continue
        if len(recent) > CACHED_URLS:
            recent.clear()
        line = _describe(record, records, pages)
        # Reading a path in robots.txt or another text file takes no JavaScript.
        is_text = record["content_type"] == "text/plain"
        numbers, new = [], []
        for link in links_of(record):
            # Decoded, because each of orjson's results keeps kilobytes of buffer.
            key = (json_bytes(link).decode(), link["url"] == line["location"], is_text)
            number = recent.setdefault(key, spelled_out)
            if number == spelled_out:
                spelled_out += 1
                new.append(_spell_out(link, record, records, link["hidden"] and not is_text))
            numbers.append(number)
        links += len(numbers)
        yield json_bytes({**line, "links": numbers, "new": new}) + b"\n"
    families = [cut._asdict() for cut in cuts]
    yield json_bytes({"leftOut": left_out, "stopped": records.stopped, "cuts": families}) + b"\n"


def _describe(record: Record, records: RecordStore, pages: Pages) -> dict[str, Any]:
    url = record["url"]
    final_url, end = records.follow(url)
    is_page = pages.is_page(record)
    place = pages.place(url)
    return {name: value for name, value in record.items() if name in _SHOWN_FIELDS} | {
        "location": records.outcome(url).location,
        "finalUrl": final_url,
        "broken": records.is_broken(url),
        "problem": end.problem,
        "shortfalls": describe_limits(record),
        "isPage": is_page,
        "isIndexed": not record["noindex"] and record["canonical"] in (None, url),
        "clickDepth": place.click_depth,
        "orphan": is_page and place.orphan,
    }


def _spell_out(link: Link, source: Record, records: RecordStore, hidden: bool) -> list[Any]:
    ruling = records.ruling(link, source["url"])
    explain(link)  # a feed of 0.1.0 has no reasons
    return [
        link["url"],
        link["method"],
        link["operation"],
        link["kind"],
        link["internal"],
        link["text"],
        hidden,
        link["guessed"],
        "shortlink" in link["rel"],
        link["skipped"],
        link["reason"],
        link["found_by"],
        link["steps"],
        ruling.result,
        ruling.status,
        ruling.problem,
        records.dead_fragments(link),
    ]
