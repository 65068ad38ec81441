"""Finds the links that lead to a known page again, with a parameter that does not change it.

A theme, a session or a return address is handed on from page to page, and so copies the whole site.
"""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from urllib.parse import parse_qsl

from jslinks.policy.families.addresses import OPAQUE, Address, address_of, class_of
from jslinks.policy.families.candidates import leads_back, renewed_slots
from jslinks.policy.families.clocks import is_noise
from jslinks.policy.families.ledger import Crawl, Ledger, Probe
from jslinks.policy.families.snapshots import Snapshot, words_in

_SAMPLES = 2
_MOST_VALUES = 12
"""A parameter with more values than this names something, and is sampled no more."""
_ANY_VALUE = ""


async def copies(
    page: Snapshot, links: Sequence[Address], crawl: Crawl, ledger: Ledger, probe: Probe
) -> dict[str, str]:
    """The URLs of such links, each with the name of its idle parameter and `=`."""
    groups: dict[tuple[str, str], dict[str, str]] = {}
    for link in links:
        for key, value in _handed_on(link, page.address):
            groups.setdefault((key, value), {})[link.url] = link.without(key)
    own, found = page.address, dict[str, str]()

    async def adds_nothing(copy: Snapshot | None, bare: Snapshot | None) -> bool:
        """The copy may show its parameter, and link back to this page."""
        if copy is None or bare is None:
            return False
        paths = [{address_of(url).segments for url in each.urls} for each in (copy, bare)]
        added = copy.words - words_in(bare.text())
        return paths[0] - {own.segments} <= paths[1] and await is_noise(added, 0, page, ledger, probe)

    async def is_idle(purpose: str, key: str, value: str, pairs: Sequence[tuple[str, str]]) -> bool:
        async def find() -> bool:
            if not await ledger.spend({f"{own.origin} {purpose} {key}": _MOST_VALUES}, 1):
                return False
            agreed = 0
            for one, other in pairs:
                # A link that gives no page either way, as a redirect does, says nothing of the others.
                if agreed < _SAMPLES and any(both := (await probe(one), await probe(other))):
                    if not await adds_nothing(*both):
                        return False
                    agreed += 1
            return agreed > 0

        return bool(await ledger.finding((purpose, own.origin, own.segments[:-1][:1], key, value), find))

    for (key, value), bare in groups.items():
        new, plain = set(await crawl.unknown(list(bare.values()))), own.without(key)
        if value == _ANY_VALUE:
            # The site may never link to the page without it. Then the first link stands for the rest.
            new = await ledger.first_seen(key, new, page.url, most=len(new))
        elif new and not await crawl.unknown([plain]):
            # If this page is itself a copy, the original will link to these pages without the parameter.
            new = set() if await is_idle("page", key, value, [(own.url, plain), (plain, own.url)]) else new
        twins = sorted(url for url in bare if bare[url] not in new and url not in found)
        spread = dict.fromkeys([*twins[:1], *twins[-1:], *twins[1 : 1 + _SAMPLES]])
        samples = [(url, bare[url]) for url in spread]
        if twins and await is_idle("links", key, value, samples):
            found |= {url: _as_written(address_of(url), key) for url in twins}
    return found


async def respellings(links: Sequence[Address], ledger: Ledger) -> set[str]:
    """The URLs with the parameters of one that is followed, in another order, repeated or escaped otherwise.

    The other `links` count as followed from now on.
    """
    firsts = {_spelling(link): link.url for link in reversed(links)}
    new = await ledger.claim("spellings", firsts)
    return {link.url for link in links} - {firsts[spelling] for spelling in new}


async def empty_queries(links: Sequence[Address], crawl: Crawl) -> set[str]:
    """The URLs that only add a `?` to one that is known or among `links`."""
    bare = {link.url[:-1] for link in links if link.url.endswith("?") and not link.parameters}
    unknown = set(await crawl.unknown(list(bare))) - {link.url for link in links} if bare else set()
    return {f"{url}?" for url in bare - unknown}


def _spelling(link: Address) -> str:
    """The values of one name keep their order, which may be that of a route's stops."""
    query = link.url.partition("?")[2].partition("#")[0]
    pairs = dict.fromkeys(parse_qsl(query, keep_blank_values=True, errors="surrogateescape"))
    return repr((link.url.replace(query, "", 1), sorted(pairs, key=itemgetter(0))))


def _handed_on(link: Address, own: Address) -> Iterator[tuple[str, str]]:
    renewed = renewed_slots(link, own)
    for part in link.parameters:
        is_kept = own.slots.get(part.key) == part.value
        if leads_back(part, own) or part.key in renewed:
            yield part.key, _ANY_VALUE
        elif is_kept and link.segments != own.segments:
            yield part.key, OPAQUE if class_of(part.value) == OPAQUE else f"={part.value}"


def _as_written(link: Address, key: str) -> str:
    part = next(part for part in link.parameters if part.key == key)
    return "".join(link.url[part.start : part.end].partition("=")[:2])
