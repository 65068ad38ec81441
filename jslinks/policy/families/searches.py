"""Finds the links that stack filters in one search parameter, as in `?q=is:open label:bug`."""

from collections.abc import Sequence

from jslinks.policy.families.candidates import Candidate
from jslinks.policy.families.ledger import Ledger
from jslinks.policy.families.snapshots import Snapshot


async def stacked_searches(
    page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger
) -> list[Candidate]:
    return [*_stacked_by_gestures(page, candidates), *await _added_again(page, candidates, ledger)]


def _stacked_by_gestures(page: Snapshot, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each has several clauses in one parameter, and shares one of them with a shorter link."""
    found, met = [], set[tuple[str, str]]()
    made = (each for each in candidates if each.url in page.by_gesture)
    for candidate in sorted(made, key=lambda each: (len(each.url), each.url)):
        for _, value in candidate.link.pairs:
            clauses = {(candidate.link.path, clause) for clause in _clauses(value)}
            if len(clauses) > 1 and not met.isdisjoint(clauses):
                found.append(candidate)
            met |= clauses
    return found


async def _added_again(page: Snapshot, candidates: Sequence[Candidate], ledger: Ledger) -> list[Candidate]:
    """Each adds a clause to the page's own search, which has it already or has got it on another page."""
    found = []
    for key, value in page.address.pairs:
        for candidate in candidates if (own := _clauses(value)) else ():
            clauses = _clauses(candidate.link.slots.get(key, ""))
            if len(clauses) > len(own) and set(clauses) >= set(own):
                added = {f"{candidate.link.path} {clause}": candidate.url for clause in {*clauses} - {*own}}
                if not await ledger.claim("clauses", added):
                    found.append(candidate)
    return found


def _clauses(value: str) -> list[str]:
    return [piece for piece in value.replace("+", " ").split() if "=" in piece or ":" in piece]
