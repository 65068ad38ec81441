"""Tells a page such as `/wiki/Node.js` from a file, by what one of its family answers."""

from collections.abc import Awaitable, Callable, Iterable

from jslinks.model.urls import extension
from jslinks.policy.families.addresses import WORD, Address, address_of, class_of
from jslinks.policy.families.ledger import Ledger

_MOST_SAMPLES = 30
"""So many files in a row, of one site and extension, show that its names can be trusted."""
_FOLDERS = 4
_SHORTEST_NAME = 3


async def pages_among(
    urls: Iterable[str], ledger: Ledger, is_page: Callable[[str], Awaitable[bool]]
) -> set[str]:
    """`is_page` probes a URL. If one of up to three samples is a page, its whole family is followed."""
    families: dict[tuple[str, ...], list[str]] = {}
    for url in urls:
        families.setdefault(_family(address_of(url)), []).append(url)
    pages = set()
    for family, members in families.items():

        async def find(members: list[str] = members, account: str = f"{family[0]} {family[-1]}") -> bool:
            members.sort()
            for url in dict.fromkeys((members[0], members[len(members) // 2], members[-1])):
                if await ledger.spend({account: _MOST_SAMPLES}, 1) and await is_page(url):
                    await ledger.refill([account], _MOST_SAMPLES)
                    return True
            return False

        if await ledger.finding(("file", family), find):
            pages.update(members)
    return pages


def _family(link: Address) -> tuple[str, ...]:
    """Uploads are spread over folders by date or hash, which say nothing of what they are."""
    folders = link.segments[:-1][:_FOLDERS]
    named = (name if class_of(name) == WORD and len(name) >= _SHORTEST_NAME else "" for name in folders)
    return (link.origin, *named, extension(link.url))
