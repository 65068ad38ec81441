"""Finds the families that have a page for any name, each with links to more names.

Every such page looks new, so only a name that cannot be real tells it from a large site.
"""

from collections.abc import Sequence

from jslinks.model.urls import extension
from jslinks.policy.families.absence import says_not_found
from jslinks.policy.families.addresses import Address, address_of
from jslinks.policy.families.candidates import Candidate
from jslinks.policy.families.ledger import Crawl, Ledger, Probe
from jslinks.policy.families.snapshots import Snapshot

# Letters only, for a router that takes any word.
_NO_SUCH_NAMES = ("jslinksnosuchname", "jslinksnothinghere")


async def made_up_names(
    page: Snapshot, names: Sequence[Candidate], crawl: Crawl, ledger: Ledger, probe: Probe
) -> list[Candidate]:
    """Of the links to new names, those that the site would make up for any page in this one's place."""
    own, before = page.address, address_of(page.referrer or page.url)
    kin = [
        candidate
        for candidate in names
        if own.segments[:-1][:1] in ((), candidate.link.segments[:1]) and candidate.url not in page.by_gesture
    ]
    if not kin or _renamed(own, before, _NO_SUCH_NAMES[0]) == own.url:
        return []

    async def find() -> tuple[list[str], list[str]] | None:
        answers = []
        for name in _NO_SUCH_NAMES:
            answer = await probe(_renamed(own, before, name))
            if answer is None or says_not_found(answer.text()):
                return None
            if not await crawl.unknown(list(answer.links)):
                return None
            answers.append(answer)
        first, second = answers
        # One title for every unknown name says that there is no such page, in whatever language.
        if first.title == second.title != page.title:
            return None
        echoes = {url.replace(*_NO_SUCH_NAMES) for url in first.links}
        invented = [url for url in second.links if url not in echoes]
        # A page that offers real ones at random soon offers one that the crawl has met.
        if len(await crawl.unknown(invented)) < len(invented):
            return None
        return [first.skeleton(), second.skeleton()], [address_of(url).pattern for url in invented]

    folder = own.segments[: min(page.trail.folders, default=0)]
    skeletons, patterns = await ledger.finding(("maze", folder, own.pattern), find) or ((), ())
    if not patterns or page.skeleton() not in skeletons:
        return []
    return [candidate for candidate in kin if candidate.link.pattern in patterns]


def _renamed(own: Address, before: Address, name: str) -> str:
    """Every part that the page before lacks is replaced, since a site may find a real page by any one."""
    url, known = own.url, {part[:2] for part in before.parts}
    suffix = f".{ending}" if (ending := extension(url)) else ""
    for part in reversed(own.parts):
        written = url[part.start : part.end]
        if part[:2] in known or part.value.isdecimal() or (len(own.segments) > 1 and part == own.parts[0]):
            continue
        if part.key:
            url = f"{url[: part.start]}{written.partition('=')[0]}={name}{url[part.end :]}"
        else:
            url = f"{url[: part.start]}{name}{suffix if written.endswith(suffix) else ''}{url[part.end :]}"
    return url
