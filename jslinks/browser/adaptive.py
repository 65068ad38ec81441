"""`JSLINKS_RENDER=adaptive`: learns for each family of pages whether the browser adds anything."""

import asyncio
from dataclasses import dataclass, field

from jslinks.browser.rendering import Rendering
from jslinks.model.sighting import Sighting

_QUIET_PAGES = 4
_LONGEST_GAP = 64
_MOST_URLS = 500_000


@dataclass
class _Family:
    quiet: int = 0
    """How many renderings in a row gave no link that the crawl lacked."""
    fruitful: int = 0
    skipped: int = 0
    running: int = 0
    own_links: list[Sighting] | None = None
    """The links to itself, as queries, that each rendering has had. A search form gives every page one."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def proof(self) -> int:
        """How many renderings in a row must give no new link before the family is only sampled."""
        return _QUIET_PAGES + 2 * self.fruitful


class Sampler:
    def __init__(self) -> None:
        self._families: dict[str, _Family] = {}
        self._urls: set[int] = set()

    async def wants(self, name: str, markup_urls: list[str]) -> bool:
        """Whether a page is rendered. If it is, `learn` must follow."""
        if len(self._urls) > _MOST_URLS:
            self._urls.clear()
            self._families = {name: family for name, family in self._families.items() if family.running}
        self._urls.update(map(hash, markup_urls))
        family = self._families.setdefault(name, _Family())
        while family.quiet < family.proof <= family.quiet + family.running:
            await family.ended.wait()
        if family.quiet >= family.proof:
            family.skipped += 1
            if family.skipped < min(2 ** (family.quiet - family.proof + 3), _LONGEST_GAP):
                return False
            family.skipped = 0
        family.running += 1
        return True

    def stand_in(self, name: str, url: str) -> Rendering:
        """What is known of a page that is not rendered."""
        own = self._families[name].own_links or ()
        return Rendering(
            sightings=[
                link._replace(url=url.partition("?")[0] + link.url, found_by="learned") for link in own
            ]
        )

    def learn(self, name: str, url: str, rendering: Rendering | None) -> None:
        family, base = self._families[name], url.partition("?")[0]
        sightings = rendering.sightings if rendering else ()
        seen = (link for link in sightings if link.url.startswith(f"{base}?") and link.found_by != "source")
        own = {link.url.removeprefix(base): link for link in seen}
        if family.own_links is None:
            family.own_links = [link._replace(url=query) for query, link in own.items()]
        family.own_links = [link for link in family.own_links if link.url in own]
        urls = {hash(link.url) for link in sightings} - {hash(base + link.url) for link in family.own_links}
        if rendering and rendering.rendered and urls <= self._urls:
            family.quiet += 1
        else:
            family.quiet, family.fruitful = 0, family.fruitful + 1
        self._urls |= urls
        family.running -= 1
        family.ended.set()
        family.ended = asyncio.Event()
