"""The link graph, for Gephi, yEd, Cytoscape or NetworkX."""

from collections.abc import Iterator
from functools import lru_cache
from shutil import copyfileobj
from tempfile import TemporaryFile

from jslinks.exporters.base import WholeCrawlExporter, xml_comment, xml_text
from jslinks.exporters.scratch import Numbering
from jslinks.model.record import Link, Record

KEYS = {
    "node": {
        "label": "string",
        "url": "string",
        "crawled": "boolean",
        "status": "int",
        "broken": "boolean",
        "content_type": "string",
        "depth": "int",
        "title": "string",
    },
    "edge": {
        "method": "string",
        "kind": "string",
        "operation": "string",
        "text": "string",
        "found_by": "string",
        "internal": "boolean",
        "nofollow": "boolean",
        "hidden": "boolean",
        "guessed": "boolean",
        "skipped": "string",
    },
}


class GraphmlExporter(WholeCrawlExporter):
    def write(self) -> None:
        self.file.write("".join(_head(self.records.stopped)).encode())
        # Some readers want all nodes before the first edge.
        with Numbering() as nodes, TemporaryFile() as edges:
            for record in self.records:
                source = nodes.number(record["url"])
                self.file.write(_node(source, record["url"], self._describe(record)))
                lines = []
                for link in record["links"]:
                    url = link["url"]
                    if nodes.add(url) and url not in self.records:
                        self.file.write(_node(nodes.count, url, _data("crawled", False)))
                    lines.append(
                        f'<edge source="n{source}" target="n{nodes.number(url)}">{_evidence(link)}</edge>\n'
                    )
                edges.write("".join(lines).encode())
            edges.seek(0)
            copyfileobj(edges, self.file)
        self.file.write(b"</graph>\n</graphml>\n")

    def _describe(self, record: Record) -> str:
        return (
            _data("crawled", True)
            + _data("status", record["status"])
            + _data("broken", self.records.is_broken(record["url"]))
            + _data("content_type", record["content_type"])
            + _data("depth", record["depth"])
            + _data("title", record["title"])
        )


def _head(notice: str | None) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield xml_comment(notice)
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, keys in KEYS.items():
        for name, kind in keys.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'


def _node(number: int, url: str, data: str) -> bytes:
    text = xml_text(url)
    names = f'<data key="label">{text}</data><data key="url">{text}</data>'
    return f'<node id="n{number}">{names}{data}</node>\n'.encode()


def _evidence(link: Link) -> str:
    return _data("text", link["text"]) + _common_evidence(
        link["method"],
        link["kind"],
        link["operation"],
        " ".join(link["found_by"]),
        link["internal"],
        link["nofollow"],
        link["hidden"],
        link["guessed"],
        link["skipped"],
    )


@lru_cache(1000)
def _common_evidence(*values: str | bool | None) -> str:
    keys = (key for key in KEYS["edge"] if key != "text")
    return "".join(_data(key, value) for key, value in zip(keys, values, strict=True))


def _data(key: str, value: str | int | None) -> str:
    if value is None or value == "":
        return ""
    text = xml_text(value) if isinstance(value, str) else str(value).lower()
    return f'<data key="{key}">{text}</data>'
