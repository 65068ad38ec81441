"""Feed exporters, the judgement of links, and the readers behind `jslinks export` and `jslinks diff`."""

FEED_EXPORTERS = {
    "json": "jslinks.exporters.json.JsonExporter",
    "jsonl": "jslinks.exporters.json.JsonLinesExporter",
    "jsonlines": "jslinks.exporters.json.JsonLinesExporter",
    "jl": "jslinks.exporters.json.JsonLinesExporter",
    "ndjson": "jslinks.exporters.json.JsonLinesExporter",
    "csv": "jslinks.exporters.csv.CsvExporter",
    "pages": "jslinks.exporters.csv.PagesExporter",
    "txt": "jslinks.exporters.txt.TxtExporter",
    "sitemap": "jslinks.exporters.sitemap.SitemapExporter",
    "xml": "jslinks.exporters.sitemap.XmlExporter",
    "graphml": "jslinks.exporters.graphml.GraphmlExporter",
    "html": "jslinks.exporters.report.ReportExporter",
    "htm": "jslinks.exporters.report.ReportExporter",
}

LINK_FORMATS = frozenset({"pages", "sitemap", "graphml", "html", "htm"})
"""The formats that can hold a crawl's records and no other kind of item."""


class ExportError(Exception):
    """A source cannot be read, or an output cannot be written. The message is one line, for the user."""
