"""The Referer that a browser sends. Some hosts serve a picture only with one, and some only without."""

from scrapy.http import Response, TextResponse

from jslinks.model.record import Link
from jslinks.model.urls import origin, resolve, without_fragment

_WITHHOLDING = frozenset({"no-referrer", "never", "same-origin"})


def referer(page: str, url: str) -> str | None:
    """The default: the page to its own origin, the origin to others, and nothing from https to http."""
    if origin(page) == origin(url):
        return without_fragment(page)
    return None if page.startswith("https:") and url.startswith("http:") else f"{origin(page)}/"


class RefererPolicy:
    """What one page says about telling other sites where their visitor comes from."""

    def __init__(self, response: Response | None) -> None:
        self._withholds_all = False
        self._withheld: set[str | None] = set()
        if response is None:
            return
        policies = (response.headers.get("Referrer-Policy") or b"").decode("latin-1").split(",")
        if isinstance(response, TextResponse) and b"referrer" in response.body:
            policies += response.css("meta[name=referrer]::attr(content)").getall()
            for element in response.css("[referrerpolicy]"):
                attributes = element.attrib
                if attributes["referrerpolicy"].lower() in _WITHHOLDING:
                    self._withheld.add(
                        resolve(attributes.get("src") or attributes.get("href", ""), response.url)
                    )
        self._withholds_all = policies[-1].strip().lower() in _WITHHOLDING

    def withholds(self, link: Link) -> bool:
        return self._withholds_all or "noreferrer" in link["rel"] or link["url"] in self._withheld
