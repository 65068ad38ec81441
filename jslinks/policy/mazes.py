"""Ends folders that have a page for any name, each with links to more names.

Every such page adds, so its content cannot tell it from a real one. When many pages of a folder have brought
new names, two names that cannot be real are asked for there. If the site makes up links for those too, the
folder is a maze, and new names are no longer followed from the pages that are built like the made-up ones.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from jslinks.model.urls import extension, origin
from jslinks.policy.lookalike import says_not_found
from jslinks.policy.shapes import Look, Page, Shape, shape_of

BRANCHING_PAGES = 100

# Letters only, for a router that takes any word.
_NO_SUCH_NAMES = ("jslinksnosuchname", "jslinksnothinghere")
_DEEPEST_FOLDER = 6
_MOST_FOLDERS = 100_000
_DIGITS = re.compile(r"\d+")

Folder = tuple[str, ...]


class _Answer(NamedTuple):
    template: str
    names: dict[str, str]
    """Its links in the folder, by their last segments."""


class Mazes:
    def __init__(self, look: Look, is_followed: Callable[[str], bool]) -> None:
        self._look = look
        self._is_followed = is_followed
        self._branching: Counter[Folder] = Counter()
        self._templates: dict[Folder, asyncio.Task[set[str]]] = {}

    async def trapped(self, page: Page, own: Shape, unseen: Sequence[Shape]) -> set[str]:
        """Those of a page's unseen links that lead on into a maze."""
        if len(self._branching) > _MOST_FOLDERS:
            self._branching = Counter(dict(self._branching.most_common(_MOST_FOLDERS // 10)))
        for folder, links in _new_names_by_folder(own, unseen).items():
            self._branching[folder] += 1
            if self._branching[folder] <= BRANCHING_PAGES:
                continue
            if folder not in self._templates:
                self._templates[folder] = asyncio.create_task(self._made_up_templates(folder, links[0]))
            if (templates := await self._templates[folder]) and page.template() in templates:
                return {link.url for link in links}
        return set()

    async def _made_up_templates(self, folder: Folder, like: Shape) -> set[str]:
        """How the pages are built that the folder makes up; empty if it makes up none."""
        first = await self._ask(folder, like, _NO_SUCH_NAMES[0])
        second = first and await self._ask(folder, like, _NO_SUCH_NAMES[1])
        if not first or not second:
            return set()
        made_up = [url for name, url in second.names.items() if name not in first.names]
        # A page that offers real ones at random soon offers one that the crawl has met.
        if not made_up or any(map(self._is_followed, made_up)):
            return set()
        return {first.template, second.template}

    async def _ask(self, folder: Folder, like: Shape, name: str) -> _Answer | None:
        # Every segment is replaced, since a site may find a real page by any one of them.
        names = [name] * min(len(like.path) - len(folder), _DEEPEST_FOLDER)
        suffix = extension(like.url)
        ending = f".{suffix}" if suffix else "/" * like.url.partition("?")[0].endswith("/")
        page = await self._look("/".join((origin(like.url), *folder[1:], *names)) + ending)
        if page is None or says_not_found(page.text()):
            return None
        links = (link for link in map(shape_of, page.links) if link.path[: len(folder)] == folder)
        return _Answer(page.template(), {link.path[-1].replace(name, ""): link.url for link in links})


def _new_names_by_folder(own: Shape, unseen: Sequence[Shape]) -> dict[Folder, list[Shape]]:
    """Each folder that holds the page, outermost first, with the links to other names in it."""
    folders: dict[Folder, list[Shape]] = {}
    own_name = _DIGITS.sub("", own.path[-1])
    for link in unseen:
        if "#" not in link.url and _DIGITS.sub("", link.path[-1]) not in ("", own_name):
            shared = sum(takewhile(bool, map(eq, link.path[:-1], own.path[:_DEEPEST_FOLDER])))
            for length in range(1, shared + 1):
                folders.setdefault(own.path[:length], []).append(link)
    return folders
