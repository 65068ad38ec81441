"""Links in JSON: replies, data embedded in pages, JSON-LD, manifests and source maps."""

from jslinks.sighting import Sighting


def json_sightings(text: str, reply_url: str, page_url: str | None) -> list[Sighting]:
    return []
