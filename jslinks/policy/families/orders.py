"""Finds the links that only sort a list whose rows the crawl reaches anyway."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from jslinks.policy.families.addresses import Address, address_of
from jslinks.policy.families.candidates import Candidate, Relation, candidates_of
from jslinks.policy.families.dates import is_date
from jslinks.policy.families.ledger import Ledger, Probe, UnansweredError
from jslinks.policy.families.snapshots import STRAY_WORDS, Snapshot, words_in

_COLUMNS = re.compile(r"-?\d\d?(?:\W-?\d\d?)*")
_NAME = re.compile(r"[^\W_]+")


async def sort_orders(
    page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger, probe: Probe
) -> list[Candidate]:
    """A list that shows only its first rows, and has no pager, is still sorted by each column once."""
    own = page.address
    views = [each for each in candidates if each.link.parameters and each.link.path == own.path]
    found = _by_several_columns(page, [each.link for each in views])
    # A step sets the next number of a series, and so sorts nothing.
    links = [each.link for each in views if each.url not in found and each.relation is not Relation.STEP]
    for keys, group in _by_keys(own, links).items():
        column = max(keys, key=lambda key: len({link.slots[key] for link in group}))
        if not (headings := _headings(group, column)):
            continue
        find = partial(_sorts, page, headings, column, probe)
        if await ledger.finding(("order", own.path_pattern, column), find):
            with suppress(UnansweredError):
                if _has_pager(page, headings[0], column) or await _is_whole(page, headings, column, probe):
                    found.update(link.url for link in headings)
    return [each for each in views if each.url in found]


def _by_keys(own: Address, links: Sequence[Address]) -> dict[tuple[str, ...], list[Address]]:
    """The links, by the parameters that they set."""
    groups: dict[tuple[str, ...], list[Address]] = {}
    for link in sorted(links, key=lambda link: link.url):
        if keys := tuple(sorted({key for key, _ in link.pairs - own.pairs})):
            groups.setdefault(keys, []).append(link)
    return groups


def _headings(group: Sequence[Address], column: str) -> list[Address]:
    """Those with a twin for another column. A pager's links may spell out the order too, but have none."""
    twins: defaultdict[frozenset[tuple[str, str]], list[Address]] = defaultdict(list)
    for link in group:
        twins[frozenset(pair for pair in link.pairs if pair[0] != column and pair[1].isdecimal())].append(
            link
        )
    return [link for each in twins.values() if len({one.slots[column] for one in each}) > 1 for link in each]


def _samples(headings: Sequence[Address], column: str) -> tuple[Address, Address]:
    """The first and last that name a column. One such as `?o=` only removes the order."""
    named = [link for link in headings if link.slots[column]]
    return named[0], named[-1]


async def _sorts(page: Snapshot, headings: Sequence[Address], column: str, probe: Probe) -> bool:
    """Whether two headings each keep the rows or turn into their reverse, and one of them does sort."""
    labels, sorts = {page.links[link.url] for link in headings if link.url not in page.by_gesture}, False
    for link in _samples(headings, column):
        view = await probe(link.url)
        if view is None or view.title != page.title:
            return False
        # An item's own page may link to its further pages by its name, but lacks the other items.
        has_headings = labels - {page.links[link.url]} <= set(view.links.values())
        if has_headings and _reverse_of(view, page.links[link.url], column):
            sorts = True
        elif _keeps_words(page, view) and _keeps_links(page, view) and _keeps_links(view, page):
            sorts = sorts or _is_reordered(page, view)
        else:
            return False
    return sorts


async def _is_whole(page: Snapshot, headings: Sequence[Address], column: str, probe: Probe) -> bool:
    """Whether the page has all rows of its list. If not, one of two orders pushes some of them out."""

    def keeps_rows(view: Snapshot | None) -> bool:
        # A probe makes no gesture, so only its words can vouch for the rows that need one.
        return (
            view is not None
            and _keeps_links(page, view)
            and (not page.by_gesture or _keeps_words(page, view))
        )

    first, last = _samples(headings, column)
    view = await probe(first.url)
    if not (view and keeps_rows(view)):
        return False
    return keeps_rows(await probe(_reverse_of(view, page.links[first.url], column) or last.url))


def _reverse_of(view: Snapshot, label: str, column: str) -> str | None:
    """A column's heading now leads on with the same column. A filter or a tab leads back, or nowhere."""
    own = view.address
    value = own.slots[column]
    for link in map(address_of, view.links):
        # Whatever its label, a link that only adds or drops a minus sign reverses the order.
        other = link.slots.get(column)
        if link.path == own.path and other and (value == f"-{other}" or other == f"-{value}"):
            return link.url
    again = [address_of(url) for url, text in view.links.items() if label and text.startswith(label)]
    if any(link.path == own.path and link.pairs == own.pairs for link in again):
        return None
    chosen = _NAME.findall(own.slots[column])[:1]
    same = (link for link in again if _NAME.findall(link.slots.get(column, ""))[:1] == chosen)
    return next((link.url for link in same if link.path == own.path), None)


def _keeps_words(page: Snapshot, view: Snapshot) -> bool:
    return (page.counts - view.counts).total() <= STRAY_WORDS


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


def _by_several_columns(page: Snapshot, links: Sequence[Address]) -> set[str]:
    """The URLs that sort a sorted list by several columns, as from `?o=2.1` to `?o=3.2.1`.

    Such a page also links to its own numbers in another order or direction, which no series does.
    """
    own = page.address
    if not (lists := [part for part in own.parameters if _COLUMNS.fullmatch(part.value)]):
        return set()
    views = [link for link in map(address_of, page.links) if link.segments == own.segments]
    keys = {
        key
        for key, value, _, _ in lists
        for other in (link.slots.get(key, "") for link in views)
        if other != value and _columns(other) == _columns(value)
        # A day and a month may change places too, but neither takes a minus sign.
        if not is_date(own) or other.replace("-", "") == value.replace("-", "")
    }
    return {
        link.url
        for link in links
        if any(
            len(_columns(value := link.slots.get(key, ""))) > 1 and value != own.slots[key] for key in keys
        )
    }


def _columns(value: str) -> list[str]:
    return sorted(re.findall(r"\d+", value))
