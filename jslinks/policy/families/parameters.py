"""Finds the links that lead to a known page again, with a parameter that does not change it.

A theme, a session or a return address is handed on from page to page, and so copies the whole site.
"""

from collections.abc import Iterator, Sequence

from jslinks.policy.families.addresses import OPAQUE, Address, address_of, class_of
from jslinks.policy.families.ledger import Crawl, Ledger, Look
from jslinks.policy.families.moves import leads_back, renewed_slots
from jslinks.policy.families.pages import Page, words_in

_SAMPLES = 2
_MOST_VALUES = 12
"""A parameter with more values than this names something, and is sampled no more."""
_ANY_VALUE = ""


async def copies(
    page: Page, links: Sequence[Address], crawl: Crawl, ledger: Ledger, look: Look
) -> dict[str, str]:
    """The URLs of such links, each with the name of its idle parameter and `=`."""
    groups: dict[tuple[str, str], dict[str, str]] = {}
    for link in links:
        for key, value in _handed_on(link, page.address):
            groups.setdefault((key, value), {})[link.url] = link.without(key)
    found: dict[str, str] = {}
    for (key, value), bare in groups.items():
        new = set(await crawl.unknown(list(bare.values())))
        if value == _ANY_VALUE:
            # The site may never link to the page without it. Then the first link stands for the rest.
            new = await ledger.first_seen(key, new, page.url, most=len(new))
        elif not await crawl.unknown([page.address.without(key)]):
            new = set()  # the page is crawled without it too, and will then link to these without it
        twins = sorted(url for url in bare if bare[url] not in new and url not in found)
        samples = [(url, bare[url]) for url in twins[:: max(len(twins) - 1, 1)][:_SAMPLES]]

        async def find(samples: list[tuple[str, str]] = samples, key: str = key) -> bool:
            if not await ledger.spend({f"{page.address.origin} {key}=": _MOST_VALUES}, 1):
                return False
            for one, other in samples:
                if not _adds_nothing(await look(one), await look(other), page.address):
                    return False
            return True

        question = ("parameter", page.address.origin, page.address.segments[:-1][:1], key, value)
        is_idle = await ledger.finding(question, find) if twins else False
        if is_idle:
            found |= {url: _as_written(address_of(url), key) for url in twins}
    return found


def _handed_on(link: Address, own: Address) -> Iterator[tuple[str, str]]:
    renewed = renewed_slots(link, own)
    for part in link.parameters:
        is_kept = own.slots.get(part.key) == part.value
        if leads_back(part, own) or part.key in renewed:
            yield part.key, _ANY_VALUE
        elif is_kept and link.segments != own.segments:
            yield part.key, OPAQUE if class_of(part.value) == OPAQUE else f"={part.value}"


def _adds_nothing(page: Page | None, bare: Page | None, source: Address) -> bool:
    """The page may show its parameter, and link back to the source."""
    if page is None or bare is None:
        return False
    paths = [{address_of(url).segments for url in each.urls} for each in (page, bare)]
    return paths[0] - {source.segments} <= paths[1] and page.words <= words_in(bare.text())


def _as_written(link: Address, key: str) -> str:
    part = next(part for part in link.parameters if part.key == key)
    return "".join(link.url[part.start : part.end].partition("=")[:2])
