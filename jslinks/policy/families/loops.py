"""Finds the relative links of a page that its server gives for any path: `/a/b/`, `/a/b/b/`, `/a/b/c/b/`."""

from collections.abc import Sequence
from contextlib import suppress

from jslinks.policy.families.addresses import Address
from jslinks.policy.families.candidates import Candidate
from jslinks.policy.families.ledger import Ledger, Probe, UnansweredError
from jslinks.policy.families.snapshots import Snapshot, words_in

_FAR_FOLDERS = 30


async def links_of_a_copy(
    page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger, probe: Probe
) -> list[Candidate]:
    """If the page is the one before it again, in a loop, the links that only its place makes new."""
    loops = (each.link for each in candidates if each.link.segments[:1] == page.address.segments[:1])
    link = next(filter(_with_more_folders, loops), None)
    if link and page.referrer and await is_loop(link, ledger, probe):
        with suppress(UnansweredError):
            if (original := await probe(page.referrer)) and _has_same_words(page, original):
                return [candidate for candidate in candidates if candidate.url not in original.links]
    return []


async def is_loop(link: Address, ledger: Ledger, probe: Probe) -> bool:
    """Whether a link repeats a folder, and the site gives the same page however often that is repeated."""
    if not (far_url := _with_more_folders(link)):
        return False

    async def find() -> bool:
        far = await probe(far_url)
        near = await probe(link.url) if far else None
        return far is not None and near is not None and _has_same_words(near, far)

    return bool(await ledger.finding(("loop", link.origin, link.segments[0]), find))


def _with_more_folders(link: Address) -> str | None:
    """The URL with many more of the folders that it repeats. None if it repeats none."""
    starts: dict[str, int] = {}
    for key, name, start, _ in link.parts:
        if not key and not name.isdecimal() and (first := starts.setdefault(name, start)) != start:
            return link.url[:start] + link.url[first:start] * _FAR_FOLDERS + link.url[start:]
    return None


def _has_same_words(one: Snapshot, other: Snapshot) -> bool:
    """Each may show its own URL."""
    return one.words <= words_in(other.text()) and other.words <= words_in(one.text())
