"""Finds the links that only sort a list whose rows the crawl reaches anyway."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from jslinks.policy.families.addresses import Address, address_of
from jslinks.policy.families.candidates import Candidate, Relation, candidates_of
from jslinks.policy.families.dates import is_date
from jslinks.policy.families.ledger import Ledger, Probe, UnansweredError
from jslinks.policy.families.snapshots import Snapshot, words_in

_COLUMNS = re.compile(r"-?\d\d?(?:\W-?\d\d?)*")
_NAME = re.compile(r"[^\W_]+")
_STRAY_WORDS = 3


async def sort_orders(
    page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger, probe: Probe
) -> list[Candidate]:
    """A list that shows only its first rows, and has no pager, is still sorted by each column once."""
    own, candidates = page.address, [candidate for candidate in candidates if candidate.link.parameters]
    found = _by_several_columns(page, candidates)
    for keys, group in _by_keys(
        own, [candidate for candidate in candidates if candidate not in found]
    ).items():
        column = max(keys, key=lambda key: len({candidate.link.slots[key] for candidate in group}))
        if not (headings := _headings(group, column)):
            continue
        first, last = headings[0].link, headings[-1].link

        async def find(first: Address = first, last: Address = last, column: str = column) -> bool:
            return await _sorts(page, (first, last), column, probe)

        if await ledger.finding(("order", own.path_pattern, column), find):
            with suppress(UnansweredError):
                if _has_pager(page, first, column) or await _is_whole(page, first, last, column, probe):
                    found += headings
    return found


def _by_keys(own: Address, candidates: Sequence[Candidate]) -> dict[tuple[str, ...], list[Candidate]]:
    """The links that change only the query and are no steps of a series, by the parameters that they set."""
    groups: dict[tuple[str, ...], list[Candidate]] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.url):
        link = candidate.link
        if (
            candidate.relation is not Relation.STEP
            and link.path == own.path
            and (changed := link.pairs - own.pairs)
        ):
            groups.setdefault(tuple(sorted({key for key, _ in changed})), []).append(candidate)
    return groups


def _headings(group: Sequence[Candidate], column: str) -> list[Candidate]:
    """Those with a twin for another column. A pager's links may spell out the order too, but have none."""
    twins: defaultdict[frozenset[tuple[str, str]], list[Candidate]] = defaultdict(list)
    for candidate in group:
        numbers = frozenset(
            pair for pair in candidate.link.pairs if pair[0] != column and pair[1].isdecimal()
        )
        twins[numbers].append(candidate)
    return [
        candidate
        for each in twins.values()
        if len({m.link.slots[column] for m in each}) > 1
        for candidate in each
    ]


async def _sorts(page: Snapshot, links: Sequence[Address], column: str, probe: Probe) -> bool:
    """Whether each link keeps the page's words or turns into its own reverse, and one of them does sort."""
    sorts = False
    for link in links:
        view = await probe(link.url)
        if view is None or view.title != page.title:
            return False
        if _reverse_of(view, page.links[link.url], column):
            sorts = True
        elif _keeps_words(page, view) and _keeps_links(page, view) and _keeps_links(view, page):
            sorts = sorts or _is_reordered(page, view)
        else:
            return False
    return sorts


async def _is_whole(page: Snapshot, first: Address, last: Address, column: str, probe: Probe) -> bool:
    """Whether the page has all rows of its list. If not, one of two orders pushes some of them out."""

    def keeps_rows(view: Snapshot | None) -> bool:
        # A probe makes no gesture, so only its words can vouch for the rows that need one.
        return (
            view is not None
            and _keeps_links(page, view)
            and (not page.by_gesture or _keeps_words(page, view))
        )

    view = await probe(first.url)
    if not (view and keeps_rows(view)):
        return False
    return keeps_rows(await probe(_reverse_of(view, page.links[first.url], column) or last.url))


def _reverse_of(view: Snapshot, label: str, column: str) -> str | None:
    """A column's heading now leads on with the same column. A filter or a tab leads back, or nowhere."""
    own = view.address
    again = [address_of(url) for url, text in view.links.items() if label and text.startswith(label)]
    if any(link.path == own.path and link.pairs == own.pairs for link in again):
        return None
    chosen = _NAME.findall(own.slots[column])[:1]
    same = (link for link in again if _NAME.findall(link.slots.get(column, ""))[:1] == chosen)
    return next((link.url for link in same if link.path == own.path), None)


def _keeps_words(page: Snapshot, view: Snapshot) -> bool:
    return (page.counts - view.counts).total() <= _STRAY_WORDS


def _keeps_links(page: Snapshot, view: Snapshot) -> bool:
    """Whether the view has each link of the page, perhaps with other parameters around what it names."""
    links = [view.address, page.address, *map(address_of, view.urls)]
    paths, names = {link.path for link in links}, {text for link in links for _, text in link.tokens}
    lost = map(address_of, page.urls.difference(view.urls, page.by_gesture))
    return all(link.path in paths and all(text in names for _, text in link.tokens) for link in lost)


def _is_reordered(page: Snapshot, view: Snapshot) -> bool:
    """Whether the rows have moved. A menu of choices may move the chosen one, so its words do not count."""
    choices = (label for url, label in page.links.items() if address_of(url).path == view.address.path)
    steady = {word for word, count in page.counts.items() if view.counts[word] == count}
    steady -= words_in(" ".join(choices)) | page.address.names
    before, after = ([word for word in each.wording if word in steady] for each in (page, view))
    return before != after


def _has_pager(page: Snapshot, heading: Address, column: str) -> bool:
    """Some link adds a number to the page's URL. A 0 or 1 may be a switch, unless its label is a number."""
    own = page.address
    if page.trail.hops and any(value.isdecimal() and key not in heading.slots for key, value in own.pairs):
        return True  # the last page may have no link to the others, but a heading leads back to the first
    near = {url: label for url, label in page.links.items() if address_of(url).path.startswith(own.path)}
    return any(
        key != column
        and text.isdecimal()
        and (int(text) > 1 or key in own.slots or near[candidate.url].isdecimal())
        for candidate in candidates_of(own, near)
        if candidate.relation is Relation.STEP
        for key, text in candidate.added
    )


def _by_several_columns(page: Snapshot, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The links that sort a sorted list by several columns, as from `?o=2.1` to `?o=3.2.1`.

    Such a page also links to its own numbers in another order or direction, which no series does.
    """
    own = page.address
    if is_date(own) or not (lists := [part for part in own.parameters if _COLUMNS.fullmatch(part.value)]):
        return []
    views = [link for link in map(address_of, page.links) if link.segments == own.segments]
    keys = {
        key
        for key, value, _, _ in lists
        for other in (link.slots.get(key, "") for link in views)
        if other != value and _columns(other) == _columns(value)
    }
    return [
        candidate
        for candidate in candidates
        if candidate.link.segments == own.segments
        and any(
            len(_columns(value := candidate.link.slots.get(key, ""))) > 1 and value != own.slots[key]
            for key in keys
        )
    ]


def _columns(value: str) -> list[str]:
    return sorted(re.findall(r"\d+", value))
