"""Merges a page's sightings into its links."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args

from jslinks.model.record import FoundBy, Kind, Link
from jslinks.model.sighting import Readable, Sighting

_EVIDENCE: tuple[FoundBy, ...] = get_args(FoundBy)
_PLAIN = frozenset({"markup", "header", "sitemap"})
_KIND_IF_SEEN: tuple[Kind, ...] = ("page", "form", "asset", "api", "other")
# A guess that may be an endpoint must not be requested as a page.
_KIND_IF_GUESSED: tuple[Kind, ...] = ("api", "form", "asset", "page", "other")


class Merged(NamedTuple):
    """A link, with what its sightings say about following it."""

    link: Link
    acts: str
    readable: Readable | None
    doubt: str = ""
    labels: tuple[str, ...] = ()
    """All that its sightings call it. The link's `text` comes first."""
    sent: bool = False
    public: bool = False
    """Anyone gets a real page there, with no credentials."""


def merge(sightings: Iterable[Sighting], is_internal: Callable[[str], bool]) -> list[Merged]:
    """One link for each (method, url, operation): those of plain HTML in its order, then the rest by URL.

    The order in which a browser sights links varies from run to run, and does not show in the result.
    """
    plain: list[Merged] = []
    hidden: list[Merged] = []
    for (url, method, operation), group in _grouped(sightings).items():
        best, found_by = (group[0], [group[0].found_by]) if len(group) == 1 else _combined(group)
        link: Link = {
            "url": url,
            "method": method,
            "kind": best.kind,
            "operation": operation,
            "text": best.text,
            "element": best.element,
            "rel": list(best.rel),
            "fragments": _fragments(group) if best.fragment or len(group) > 1 else [],
            "internal": is_internal(url),
            "nofollow": best.nofollow,
            "found_by": found_by,
            "hidden": found_by[0] not in _PLAIN,
            "guessed": found_by[0] == "source",
            "status": best.status,
            "skipped": None,
            "reason": None,
            "steps": list(best.steps),
        }
        labels = tuple(filter(None, (best.text, *best.hints.split("\n"))))
        merged = Merged(link, best.acts, best.readable, best.doubt, labels, best.sent)
        (hidden if link["hidden"] else plain).append(merged)
    return plain + sorted(hidden, key=_alphabetical)


def _grouped(sightings: Iterable[Sighting]) -> dict[tuple[str, str, str | None], list[Sighting]]:
    groups: dict[tuple[str, str, str | None], list[Sighting]] = {}
    for sighting in sightings:
        groups.setdefault((sighting.url, sighting.method, sighting.operation), []).append(sighting)
    # An endpoint that was read in code is no further call beside those that were seen at it.
    for unnamed in {(url, method, None) for url, method, operation in groups if operation}:
        if unnamed in groups and all(sighting.found_by == "source" for sighting in groups[unnamed]):
            del groups[unnamed]
    return groups


def _fragments(group: list[Sighting]) -> list[str]:
    return sorted({sighting.fragment for sighting in group if sighting.fragment})


def _alphabetical(merged: Merged) -> tuple[str, str, str]:
    return merged.link["url"], merged.link["method"], merged.link["operation"] or ""


def _combined(group: Sequence[Sighting]) -> tuple[Sighting, list[FoundBy]]:
    ranked = sorted(group, key=_rank)
    seen = [sighting for sighting in ranked if sighting.found_by != "source"]
    trusted = seen or ranked
    kinds = {sighting.kind for sighting in trusted}
    kind = next(kind for kind in (_KIND_IF_SEEN if seen else _KIND_IF_GUESSED) if kind in kinds)
    best = Sighting(
        ranked[0].url,
        ranked[0].found_by,
        kind,
        text=next((sighting.text for sighting in ranked if sighting.text), ""),
        nofollow=all(sighting.nofollow for sighting in trusted if sighting.found_by == trusted[0].found_by),
        acts=max(sighting.acts for sighting in trusted),
        doubt=max(sighting.doubt for sighting in trusted),
        hints="\n".join(sorted({label for each in trusted for label in (each.text, each.hints) if label})),
        sent=any(sighting.sent for sighting in trusted),
        readable=next((sighting.readable for sighting in ranked if sighting.readable), None),
        steps=next((sighting.steps for sighting in ranked if sighting.steps), ()),
        element=next((sighting.element for sighting in ranked if sighting.element), None),
        rel=tuple(sorted({value for sighting in trusted for value in sighting.rel})),
        status=min((sighting.status for sighting in ranked if sighting.status is not None), default=None),
    )
    return best, list(dict.fromkeys(sighting.found_by for sighting in ranked))


def _rank(sighting: Sighting) -> tuple[int, int, str]:
    """The strongest evidence first, then the fewest steps. Plain HTML keeps its own order."""
    tie = "" if sighting.found_by in _PLAIN else f"{sighting.steps}{sighting.text}{sighting.element}"
    return _EVIDENCE.index(sighting.found_by), len(sighting.steps), tie
