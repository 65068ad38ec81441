"""`JSLINKS_RENDER=adaptive`: learns for each page template whether the browser adds anything."""

import asyncio
from dataclasses import dataclass, field

from jslinks.browser.rendering import Rendering

_QUIET_PAGES = 4
_LONGEST_GAP = 64
_MOST_URLS = 500_000


@dataclass
class _Template:
    quiet: int = 0
    """How many renderings in a row gave no link that the crawl lacked."""
    fruitful: int = 0
    skipped: int = 0
    running: int = 0
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def proof(self) -> int:
        """How many quiet renderings it takes to trust the template."""
        return _QUIET_PAGES + 2 * self.fruitful


class Sampler:
    def __init__(self) -> None:
        self._templates: dict[str, _Template] = {}
        self._urls: set[int] = set()

    async def wants(self, name: str, markup_urls: list[str]) -> bool:
        """Whether a page is rendered. If it is, `learn` must follow."""
        if len(self._urls) > _MOST_URLS:
            self._urls.clear()
            self._templates = {
                name: template for name, template in self._templates.items() if template.running
            }
        self._urls.update(map(hash, markup_urls))
        template = self._templates.setdefault(name, _Template())
        while template.quiet < template.proof <= template.quiet + template.running:
            await template.ended.wait()
        if template.quiet >= template.proof:
            template.skipped += 1
            if template.skipped < min(2 ** (template.quiet - template.proof + 3), _LONGEST_GAP):
                return False
            template.skipped = 0
        template.running += 1
        return True

    def learn(self, name: str, rendering: Rendering | None) -> None:
        template = self._templates[name]
        urls = {hash(sighting.url) for sighting in rendering.sightings} if rendering else set()
        if rendering and rendering.rendered and urls <= self._urls:
            template.quiet += 1
        else:
            template.quiet, template.fruitful = 0, template.fruitful + 1
        self._urls |= urls
        template.running -= 1
        template.ended.set()
        template.ended = asyncio.Event()
