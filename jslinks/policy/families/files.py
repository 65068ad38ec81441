"""Tells a page such as `/wiki/Node.js` from a file, by what one of its family answers."""

from collections.abc import Awaitable, Callable, Iterable

from jslinks.model.urls import extension
from jslinks.policy.families.addresses import WORD, Address, address_of, class_of
from jslinks.policy.families.ledger import Ledger

_SAMPLES = 3
_FOLDERS = 4
_SHORTEST_NAME = 3


async def pages_among(
    urls: Iterable[str], ledger: Ledger, is_page: Callable[[str], Awaitable[bool | None]]
) -> set[str]:
    """`is_page` probes a URL, and gives None if nothing is there."""
    families: dict[tuple[str, ...], list[str]] = {}
    for url in urls:
        families.setdefault(_family(address_of(url)), []).append(url)
    pages = set()
    for family, members in families.items():

        async def find(members: list[str] = members) -> bool:
            for url in sorted(members)[:_SAMPLES]:
                if (answer := await is_page(url)) is not None:
                    return answer
            return False

        if await ledger.finding(("file", family), find):
            pages.update(members)
    return pages


def _family(link: Address) -> tuple[str, ...]:
    """Uploads are spread over folders by date or hash, which say nothing of what they are."""
    folders = link.segments[:-1][:_FOLDERS]
    named = (name if class_of(name) == WORD and len(name) >= _SHORTEST_NAME else "" for name in folders)
    return (link.origin, *named, extension(link.url))
