"""What suggests that a page was served to someone who is not signed in."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response, TextResponse

from jslinks.browser.failures import REFUSALS
from jslinks.browser.rendering import META_KEY, Rendering
from jslinks.crawling.responses import extraction_of
from jslinks.extract.headers import REDIRECTS
from jslinks.model.sighting import Sighting
from jslinks.model.urls import origin

_SIGN_IN = r"(?:log|sign)[-_ ]?(?:in|on)|anmelden|connexion|iniciar[-_ ]sesi[oó]n"
SIGN_IN_WORDS = re.compile(rf"\b(?:{_SIGN_IN})\b", re.IGNORECASE)
_SIGN_IN_PATH = re.compile(rf"(?:^|/)(?:\w+[-_])?(?:{_SIGN_IN}|sessions?/new)(?:\.\w+)?/?$", re.IGNORECASE)
_PROVIDER = re.compile(rf"{_SIGN_IN}|auth|sso|saml|client_id=", re.IGNORECASE)
_SIGN_OUT = re.compile(r"(?:log|sign)[-_ ]?(?:out|off)|abmelden|d[eé]connexion|cerrar[-_ ]sesi[oó]n", re.I)
_QUERY = re.compile(r"[?;][^#]*")

_MOST_LINKS_BESIDE_A_FORM = 10
_MOST_TEXT_OF_A_STUB = 200


class Sign(NamedTuple):
    words: str
    """What the page does, for the user. Two pages that were turned away alike have the same words."""
    plain: bool = False
    """It asks to sign in. Any other sign counts only on a page that used not to show it."""


def address(url: str) -> str:
    """The URL without the query that says where to return to."""
    return _QUERY.sub("", url)


def names_sign_in(url: str) -> bool:
    parts = urlsplit(address(url))
    return bool(_SIGN_IN_PATH.search(parts.path) or _SIGN_IN_PATH.search(parts.fragment))


def redirect_of(response: Response, request: Request) -> str | None:
    if response.status not in REDIRECTS or b"Location" not in response.headers:
        return None
    return next((sighting.url for sighting in extraction_of(response, request).sightings), None)


def offers_sign_out(response: Response, request: Request) -> bool:
    return any(_SIGN_OUT.search(f"{link.url} {link.text}") for link in _shown(response, request))


def sign_of(response: Response, request: Request) -> Sign | None:
    return _sign_of_page(response, request) or _sign_of_requests(response, request)


def _sign_of_requests(response: Response, request: Request) -> Sign | None:
    """The sign that a page loaded, but was refused its data.

    The sign is plain for a 401 on a page that shows no link except to sign out.
    """
    statuses = [status for status in _rendering(request).failed_requests.values() if status in REFUSALS]
    if not statuses or response.status != 200:
        return None
    pages = (link for link in _shown(response, request) if link.kind == "page")
    is_bare = all(_SIGN_OUT.search(f"{link.url} {link.text}") for link in pages)
    return Sign(f"is refused its data (HTTP {min(statuses)})", plain=is_bare and min(statuses) == 401)


def _sign_of_page(response: Response, request: Request) -> Sign | None:
    if response.status in REFUSALS:
        return Sign(f"answers HTTP {response.status}", plain=response.status == 401)
    if target := redirect_of(response, request):
        if address(target).rstrip("/") == address(request.url).rstrip("/"):
            return None
        to_provider = origin(target) != origin(request.url) and _PROVIDER.search(target) is not None
        return Sign(f"redirects to {address(target)}", plain=to_provider)
    if response.status != 200 or offers_sign_out(response, request):
        return None
    if _is_sign_in_form(response, request):
        return Sign("shows a sign-in form", plain=True)
    ways_in = [link for link in _shown(response, request) if link.kind == "page" and names_sign_in(link.url)]
    rendering = _rendering(request)
    if rendering.rendered and len(rendering.text) < _MOST_TEXT_OF_A_STUB:
        for link in ways_in:
            if link.found_by == "script" and not link.text:
                return Sign(f"sends the browser to {address(link.url)}", plain=True)
    return Sign("offers to sign in") if ways_in else None


def _is_sign_in_form(response: Response, request: Request) -> bool:
    """Pages that set a password have password fields too, and some sites hide one in every page."""
    extraction, rendering = extraction_of(response, request), _rendering(request)
    if not (rendering.asks_password if rendering.rendered else extraction.asks_password):
        return False
    if isinstance(response, TextResponse):
        fields = response.css("input[type=password]")
        if len(fields) > 1 and not names_sign_in(request.url) and len(fields.xpath("ancestor::form")) == 1:
            return False
    pages = {link.url for link in _shown(response, request) if link.kind == "page"}
    heading = f"{rendering.title or extraction.title} {rendering.text[:_MOST_TEXT_OF_A_STUB]}"
    return len(pages) <= _MOST_LINKS_BESIDE_A_FORM or SIGN_IN_WORDS.search(heading) is not None


def _shown(response: Response, request: Request) -> list[Sighting]:
    """The links that show without a gesture, since a reference page is only loaded, not explored."""
    sightings = extraction_of(response, request).sightings + _rendering(request).sightings
    return [sighting for sighting in sightings if sighting.found_by in ("markup", "script")]


def _rendering(request: Request) -> Rendering:
    return request.meta.get(META_KEY) or Rendering()
