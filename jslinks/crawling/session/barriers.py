"""What a response shows a visitor, as far as that tells a gate from the page behind it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.http import Response

from jslinks.browser.rendering import META_KEY, Rendering
from jslinks.crawling.responses import extraction_of
from jslinks.crawling.session.answers import AnswerOption, asks_at_gate, known_answers
from jslinks.crawling.session.cookies import page_cookies
from jslinks.login.signs import address
from jslinks.model.sighting import Sighting
from jslinks.policy.commands import kind_of_command

_REFUSALS = (401, 403, 451)
_MOST_LINKS_OF_A_GATE = 8


class Arrival:
    """What a visitor finds at a URL. It is a barrier if it refuses, redirects, or has few links."""

    def __init__(self, request: Request, response: Response, is_internal: Callable[[str], bool]) -> None:
        self.request, self.response, self.url = request, response, request.url
        self.extraction = extraction_of(response, request)
        self.rendering: Rendering = request.meta.get(META_KEY) or Rendering()
        self._is_internal = is_internal

    @cached_property
    def has_few_links(self) -> bool:
        seen = set()
        for url in self._page_urls():
            seen.add(url)
            if len(seen) > _MOST_LINKS_OF_A_GATE:
                return False
        return self.extraction.is_html

    @cached_property
    def links(self) -> set[str]:
        """The site's other pages that it leads to."""
        return set(self._page_urls())

    @cached_property
    def target(self) -> str | None:
        """Where it sends its visitor."""
        refresh = self.extraction.refresh
        moves_to = self.rendering.moved_to or (refresh.url if refresh else None)
        return self.extraction.redirect or (moves_to if moves_to and self.has_few_links else None)

    @property
    def is_refusal(self) -> bool:
        return self.response.status in _REFUSALS

    @property
    def is_plain_redirect(self) -> bool:
        """It sets nothing and names no command, so asking for it again can do no harm."""
        is_command = page_cookies(self.request).changed or kind_of_command(self.url)
        return self.target is not None and not is_command

    @property
    def may_reload(self) -> bool:
        refreshes = b"Refresh" in self.response.headers or b"refresh" in self.response.body.lower()
        return self.extraction.scripted or refreshes

    @property
    def is_page(self) -> bool:
        return self.response.status == 200 and not self.target

    @property
    def is_barrier(self) -> bool:
        is_challenge = self.rendering.rendered and self.response.status in (202, 429, 503)
        return bool(self.target) or self.is_refusal or ((self.is_page or is_challenge) and self.has_few_links)

    @cached_property
    def text(self) -> str:
        return f"{self.extraction.title} {self.rendering.text or self.extraction.text}"

    @cached_property
    def key(self) -> str:
        """The same for the URLs that meet the same barrier."""
        if self.target:
            return f"to {address(self.target)}"
        return f"HTTP {self.response.status}" if self.is_refusal else f"text {hash(self.text)}"

    @property
    def sends_along_own_address(self) -> bool:
        """Whether it redirects with its own address in the query, as to `/consent?back=/page`."""
        path, query = urlsplit(self.url).path, unquote(unquote(urlsplit(self.target or "").query))
        return any(f"{before}{path}" in query for before in ("=", urlsplit(self.url).netloc))

    @cached_property
    def asks(self) -> bool:
        """Whether it asks about cookies or the visitor's age."""
        asks_password = self.extraction.asks_password or self.rendering.asks_password
        may_answer = self.rendering.rendered or self.extraction.scripted or self.has_form or self.answers()
        return bool(may_answer) and not asks_password and asks_at_gate(self.text)

    @property
    def has_form(self) -> bool:
        return b"<form" in self.response.body or b"<FORM" in self.response.body

    def clear_cache(self) -> None:
        """Call this after rendering, which changes the page's links and text."""
        for name in ("has_few_links", "links", "target", "text", "asks"):
            vars(self).pop(name, None)

    def answers(self) -> list[AnswerOption]:
        links = ((link.text, link.url) for link in self.extraction.sightings if link.element == "a")
        return known_answers(self.rendering.answers if self.rendering.rendered else links)

    def is_opened_by(self, after: "Arrival", *, was_asked_for: bool) -> bool:
        """Whether `after`, the same URL with more cookies, is what lay behind this barrier.

        Unless the barrier asked for those cookies, they may only have changed its language or its view.
        """
        if not after.is_page:
            return was_asked_for and after.target is not None and after.key != self.key
        if not self.is_page:
            return True
        gained, lost = after.links - self.links, self.links - after.links
        if was_asked_for:
            return bool(gained) or (not self.links - lost and after.key != self.key)
        return len(gained) > len(lost) or (bool(gained) and lost == self.links)

    def _page_urls(self) -> Iterator[str]:
        own = address(self.url)
        sightings: Iterator[Sighting] = chain(self.extraction.sightings, self.rendering.sightings)
        for link in sightings:
            is_shown = link.kind == "page" and link.found_by != "source"
            if is_shown and self._is_internal(link.url) and address(link.url) != own:
                yield link.url
