"""Finds the options that an application writes into its URLs, and that show the same page again.

Each record may have its own `?sort=ascending` and `?refresh=off`, and each of those takes a load of the whole
application. So this is asked only on large pages.
"""

from collections.abc import Awaitable, Callable, Sequence

from jslinks.policy.families.addresses import OPAQUE, Address, address_of, class_of
from jslinks.policy.families.candidates import Candidate, returns_to
from jslinks.policy.families.ledger import Ledger, Probe
from jslinks.policy.families.snapshots import STRAY_WORDS, Snapshot, words_in

_SAMPLES = 2


async def idle_views(
    page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger, probe: Probe
) -> list[Candidate]:
    async def sets_idle_option(link: Address) -> bool:
        """It has been followed on a page like this, and has changed nothing on two others."""

        async def is_same() -> bool:
            if _is_same(page, view := await probe(link.url), 2 * STRAY_WORDS):
                return True
            return _is_same(page, view, 2 * STRAY_WORDS, figures=False) and await _has_clocks(page, probe)

        if not (option := _option(link, own)) or await ledger.claim("views", {option: link.url}):
            return False
        return await _samples_agree(option, link.url, is_same, ledger)

    async def hands_on_idle_value(link: Address) -> bool:
        """Its page has been followed with other values, and two such pages were the same with either."""

        async def own_url() -> str:
            return link.url

        async def is_same() -> bool:
            return _is_same(await probe(str(first)), await probe(link.url), 0)

        keys = sorted(key for key, _ in link.pairs)
        first = await ledger.finding(("handed on", link.path, keys), own_url)
        return first != link.url and await _samples_agree(
            (link.path_pattern, keys), link.url, is_same, ledger
        )

    own, found = page.address, []
    for candidate in candidates if page.is_large else ():
        link = candidate.link
        if link.path == own.path:
            is_idle = link.url in page.by_gesture and await sets_idle_option(link)
        else:
            is_idle = bool(link.pairs) and link.pairs <= own.pairs and await hands_on_idle_value(link)
        if is_idle:
            found.append(candidate)
    return found


async def _samples_agree(
    kind: object, url: str, is_same: Callable[[], Awaitable[bool]], ledger: Ledger
) -> bool:
    """The first URLs of a kind that ask are its samples. One of those is judged by its own result."""

    async def sample() -> tuple[str, bool]:
        return url, await is_same()

    for number in range(_SAMPLES):
        sampled, was_same = await ledger.finding(("view", kind, number), sample) or ("", False)
        if sampled == url or not was_same:
            return was_same
    return True


def _option(link: Address, own: Address) -> str:
    """What the link sets, and on which kind of page. One opaque string is as good as another."""
    pairs = {(key, OPAQUE if class_of(value) == OPAQUE else value) for key, value in link.pairs - own.pairs}
    return f"{own.template} {sorted(pairs)}" if pairs else ""


async def _has_clocks(page: Snapshot, probe: Probe) -> bool:
    """Whether its figures change by themselves, as the age of a running job does."""
    again = await probe(page.url)
    return again is not None and sum(map(str.isdecimal, page.words ^ again.words)) > STRAY_WORDS


def _is_same(page: Snapshot | None, view: Snapshot | None, stray_words: int, *, figures: bool = True) -> bool:
    """A probe makes no gesture, so the page may have more links than the view."""
    if not (page and view):
        return False
    differing = words_in(page.text()) ^ words_in(view.text())
    if sum(figures or not word.isdecimal() for word in differing) > stray_words:
        return False
    known = [page.address, view.address, *map(address_of, page.urls)]
    paths, names = {link.path for link in known}, {name for link in known for name in link.names}
    links = (link for link in map(address_of, view.links) if not returns_to(link, view.address))
    return all(link.path in paths and link.names <= names for link in links)
