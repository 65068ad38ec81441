"""Static hosts know no routes. Their error page can pass the address to the application, which then shows it.

It does so in the query or fragment of the application's URL, or through the tab's storage.
"""

from urllib.parse import unquote, urlsplit

from scrapy.http import Response, TextResponse

from jslinks.browser.rendering import Rendering
from jslinks.model.urls import normalise, origin


def hand_over_target(url: str, error_page: Response, rendering: Rendering) -> str | None:
    """Where the error page of `url` redirects to, if it passes `url` on in the address or in storage."""
    refresh = error_page.meta_refresh if isinstance(error_page, TextResponse) else None
    target = rendering.moved_to or (refresh and normalise(refresh.url))
    if not target or target == url or origin(target) != origin(url):
        return None
    return target if _carries(target, url) or b"Storage" in error_page.body else None


def shown_at(url: str, target: str) -> str:
    """The address at which to load the application.

    If the error page passed `url` on through storage, that is wiped by now, so the application is loaded at
    `url` itself.
    """
    return target if _carries(target, url) else url


def took_over(url: str, target: str, rendering: Rendering) -> bool:
    """Whether the application took the address for a route, and not, say, for words to search for."""
    is_restored = any(sighting.url == url for sighting in rendering.sightings)
    return rendering.rendered and (is_restored or "#" in target or not _carries(target, url))


def _carries(target: str, url: str) -> bool:
    name = unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
    parts = urlsplit(target)
    return name in unquote(f"{parts.query} {parts.fragment}")
