"""Finds the options that an application writes into its URLs, and that show the same page again.

Each record may have its own `?sort=ascending` and `?refresh=off`, and each of those takes a load of the whole
application. So this is asked only on large pages.
"""

from collections.abc import Awaitable, Callable, Sequence

from jslinks.policy.families.addresses import OPAQUE, Address, address_of, class_of
from jslinks.policy.families.candidates import Candidate, returns_to
from jslinks.policy.families.clocks import is_noise
from jslinks.policy.families.ledger import Ledger, Probe
from jslinks.policy.families.snapshots import STRAY_WORDS, Snapshot, words_in

_SAMPLES = 2


async def idle_views(
    page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger, probe: Probe
) -> list[Candidate]:
    async def are_alike(one: Snapshot | None, view: Snapshot | None, strays: int) -> bool:
        if not (one and view and _adds_no_link(one, view)):
            return False
        return await is_noise(words_in(one.text()) ^ words_in(view.text()), strays, page, ledger, probe)

    async def sets_idle_option(link: Address) -> bool:
        """It has been followed on a page like this, and has changed nothing on two others."""

        async def is_same() -> bool:
            return await are_alike(page, await probe(link.url), 2 * STRAY_WORDS)

        if not (option := _option(link, own)) or await ledger.claim("views", {option: link.url}):
            return False
        return await _samples_agree(option, link.url, is_same, ledger)

    async def hands_on_idle_value(link: Address) -> bool:
        """Its page has been followed with other values, and two such pages were the same with either."""

        async def own_url() -> str:
            return link.url

        async def is_same() -> bool:
            return await are_alike(await probe(str(first)), await probe(link.url), 0)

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


def _adds_no_link(page: Snapshot, view: Snapshot) -> bool:
    """A probe makes no gesture, so the page may have more links than the view."""
    known = [page.address, view.address, *map(address_of, page.urls)]
    paths, names = {link.path for link in known}, {name for link in known for name in link.names}
    links = (link for link in map(address_of, view.links) if not returns_to(link, view.address))
    return all(link.path in paths and link.names <= names for link in links)
