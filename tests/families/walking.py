"""Takes the families through a site with no server, as a crawl would."""

import asyncio
import json
import random
from dataclasses import dataclass, field

from jslinks.extract import extract
from jslinks.policy.families.admission import Families
from jslinks.policy.families.snapshots import Snapshot, Trail
from tests.support import Hit

HOME = "https://site.test"
GIVE_UP = 3500


@dataclass
class Walk:
    """It stands in for the frontier. URLs are kept without the origin."""

    pages: dict
    visited: set = field(default_factory=set)
    cut: dict = field(default_factory=dict)
    probes: list = field(default_factory=list)
    notes: dict = field(default_factory=dict)
    is_application: bool = False
    """Its pages are large, and gestures make their links with a query."""

    @property
    def requests(self):
        return len(self.visited) + len(self.probes)

    async def unknown(self, urls):
        return [url for url in urls if url.removeprefix(HOME) not in self.visited]

    async def read_notes(self, names):
        return {name: json.loads(self.notes[name]) for name in names if name in self.notes}

    async def change_notes(self, names, change):
        for name, value in change(await self.read_notes(names)).items():
            self.notes[name] = json.dumps(value)
            if value is None:
                del self.notes[name]

    async def probe(self, url, explore=False):
        self.probes.append(url.removeprefix(HOME))
        return self.fetch(url)

    def fetch(self, url):
        hit = Hit("GET", url.removeprefix(HOME), None, b"", 0)
        page = next((self.pages[key] for key in (hit.target, hit.path, "*") if key in self.pages), None)
        if (html := page(hit) if callable(page) else page) is None:
            return None
        found = extract(url, f"<!doctype html>{html}".encode(), {"content-type": ["text/html"]})
        links = {s.url: s.text for s in found.sightings if s.kind == "page" and s.url.startswith(HOME)}
        files = [s.url for s in found.sightings if s.url not in links and s.element != "img"]
        pictures = [s.url for s in found.sightings if s.element == "img"]
        return Snapshot(
            url,
            links,
            files,
            pictures,
            found.title or found.h1 or "",
            lambda: found.text,
            lambda: found.skeleton,
            by_gesture={link for link in links if "?" in link and self.is_application},
            is_large=self.is_application,
        )

    async def run(self, start, seed, whole):
        dice, queue = random.Random(seed), [(HOME + start, None, None)]
        workers = [Families(self, whole) for _ in range(3)]
        self.visited.add(start)
        while queue and len(self.visited) < GIVE_UP:
            url, referrer, trail = queue.pop(0 if seed is None else dice.randrange(len(queue)))
            if (page := self.fetch(url)) is None:
                continue
            page.referrer, page.trail = referrer, Trail.load(trail)
            if seed is not None and dice.random() < 0.02:
                workers[0] = Families(self, whole)
            admission = await workers[0 if seed is None else dice.randrange(3)].admit(page, self.probe)
            self.cut |= {link.removeprefix(HOME): reason for link, reason in admission.cut.items()}
            self.visited |= {link.removeprefix(HOME) for link in admission.trails}
            queue += [(link, url, trail) for link, trail in admission.trails.items()]
        self.cut = {link: reason for link, reason in self.cut.items() if link not in self.visited}


def walk(start, pages, seed=None, whole=None, is_application=False):
    """With a seed, pages finish in a random order, on three workers, one of which keeps starting afresh."""
    result = Walk(pages, is_application=is_application)
    asyncio.run(result.run(start, seed, whole))
    return result


def word(number):
    return "w" + "".join(chr(97 + int(digit)) for digit in str(number))


def labelled(pairs):
    return " ".join(f'<a href="{url}">{label}</a>' for url, label in pairs)
