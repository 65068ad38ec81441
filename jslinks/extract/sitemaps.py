"""Lists of URLs that a site publishes: sitemaps, feeds and robots.txt."""

import re
from collections.abc import Iterator
from html import escape
from html.entities import html5
from io import BytesIO

from lxml import etree

from jslinks.extract import limits
from jslinks.extract.extraction import Extraction
from jslinks.extract.prose import note_references
from jslinks.extract.references import guessed
from jslinks.extract.shapes import is_absolute, is_whole
from jslinks.model.sighting import Sighting
from jslinks.model.urls import Resolver, kind_of

_URL_TEXT = frozenset(["loc", "link", "comments", "url", "uri", "icon", "logo", "guid", "commentRss"])
_URL_ATTRIBUTES = ("href", "url", "{http://www.w3.org/1999/xlink}href")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# Sitemaps written from templates often leave the ampersands of a query bare, or use HTML's entities.
_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#x?[\da-fA-F]+;|amp;)(\w+;)?", re.DOTALL)
_ROBOTS_LINE = re.compile(r"^[ \t]*(sitemap|allow|disallow)[ \t]*:[ \t]*([^\s#]+)", re.I | re.M)


def read_xml(text: str, url: str, result: Extraction) -> None:
    """Streams the elements, so that memory does not grow with the file."""
    resolvers = [Resolver(url)]
    events = etree.iterparse(
        BytesIO(_well_formed(text).encode()),
        encoding="utf-8",
        events=("start", "end", "comment"),
        recover=True,
        resolve_entities=False,
        no_network=True,
    )
    try:
        for event, element in events:
            if event == "comment":
                notes = note_references(element.text or "")
                result.sightings += guessed(notes, resolvers[-1], resolvers[-1])
                continue
            if event == "start":
                base = element.get(_XML_BASE)
                resolvers.append(Resolver(resolvers[-1](base) or url) if base else resolvers[-1])
                continue
            result.sightings += _element_sightings(element, resolvers.pop())
            element.clear()
            if len(result.sightings) > limits.MAX_LINKS:
                return
    except etree.XMLSyntaxError:
        result.limit(limits.DAMAGED)
    for error in events.error_log.filter_from_fatals():
        result.limit(limits.TOO_DEEP if "depth" in error.message else limits.DAMAGED)


def _well_formed(text: str) -> str:
    own_entities = {f"&{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", text)}

    def repair(match: re.Match[str]) -> str:
        is_sound = match[1] or match[0] in own_entities
        return match[0] if is_sound else escape(html5.get(match[2] or "", match[0]))

    return _AMPERSAND.sub(repair, text.lstrip())


def _element_sightings(element: etree._Element, resolve: Resolver) -> Iterator[Sighting]:
    name = _local_name(element)
    hrefs = [element.get(attribute) for attribute in _URL_ATTRIBUTES] if element.attrib else []
    if (name in _URL_TEXT or name.endswith("_loc")) and element.get("isPermaLink") != "false":
        text = (element.text or "").strip()
        if name in ("loc", "link") or is_absolute(text):
            hrefs.append(text)
    for href in hrefs:
        if not href or not (url := resolve(href)):
            continue
        parent = _local_name(element.getparent())
        is_next_feed = parent in ("feed", "channel") and element.get("rel") in ("next", "prev-archive")
        if parent == "sitemap" or is_next_feed:
            yield Sighting(url, "sitemap", "asset", readable="data")
        elif parent == "image" or name in ("enclosure", "icon", "logo") or element.get("rel") == "self":
            yield Sighting(url, "sitemap", "page" if name == "link" and parent == "image" else "asset")
        else:
            yield Sighting(url, "sitemap", kind_of(url))


def _local_name(element: etree._Element | None) -> str:
    return "" if element is None else str(element.tag).rpartition("}")[2]


def is_robots_file(text: str) -> bool:
    """Told by its lines, since /robots.txt may redirect to any name."""
    return _ROBOTS_LINE.search(text.replace("\r", "\n")) is not None


def robots_sightings(text: str, url: str) -> Iterator[Sighting]:
    """A rule names a prefix, so only one that reads as a whole path is offered, and as a guess."""
    resolve = Resolver(url)
    for field, value in _ROBOTS_LINE.findall(text.replace("\r", "\n")):
        if field.lower() == "sitemap":
            if target := resolve(value):
                yield Sighting(target, "sitemap", "asset", readable="data")
            continue
        path = value.removesuffix("$")
        if re.fullmatch(r"/.*[^\W_]/?", path) and is_whole(path) and (target := resolve(path)):
            yield Sighting(target, "source", kind_of(target))


def url_list_sightings(text: str, url: str) -> Iterator[Sighting]:
    """A sitemap in plain text: one absolute URL on each line."""
    resolve = Resolver(url)
    for line in map(str.strip, text.splitlines()):
        if line.lower().startswith(("http://", "https://")) and (target := resolve(line)):
            yield Sighting(target, "sitemap", kind_of(target))
