"""Sorts a crawl's findings into those that are listed, counted and accepted."""

from collections import Counter
from collections.abc import Collection

from jslinks.audit.accepted import Accepted
from jslinks.audit.findings import Finding, FindingKind, survey
from jslinks.audit.formats import Audit
from jslinks.exporters.store import RecordStore

_ALWAYS_LISTED = (FindingKind.BROKEN, FindingKind.FRAGMENT)
_WHY_UNCHECKED = {
    "": "forbidden by robots.txt or turned away",
    "unsafe": "that may change the site",
    "trap": "in families that were cut",
    "asset": "assets, as the crawl had no -a check",
    "scope": "on other sites (see --external)",
}


def review(
    records: RecordStore,
    accepted: Accepted,
    *,
    failing: Collection[FindingKind],
    shown: Collection[FindingKind],
    external: bool,
    hidden_origin: str,
) -> Audit:
    found: dict[FindingKind, list[Finding]] = {kind: [] for kind in FindingKind}
    listed = {kind: found[kind] for kind in FindingKind if kind in (*_ALWAYS_LISTED, *failing, *shown)}
    left_out: Counter[str] = Counter()
    broken = 0
    findings, unchecked = survey(records)
    for finding in findings:
        broken += finding.kind is FindingKind.BROKEN
        # A page's scripts and styles are fetched from any site, whether or not that was asked for.
        if finding.external and not external:
            left_out["broken on other sites (see --external)"] += finding.kind is FindingKind.BROKEN
        elif accepted.covers(finding.url, finding.external):
            left_out["accepted by --ignore"] += finding.kind in listed
        else:
            found[finding.kind].append(finding)
    left_out["broken behind the listed redirects"] = max(0, records.broken_count - broken)

    verdict = "Failed" if any(found[kind] for kind in failing) else "Passed"
    summary = [f"{verdict}: {', '.join(f'{len(found[kind]):,} {kind}' for kind in listed)}."]
    others = [kind for kind in FindingKind if found[kind] and kind not in listed]
    notes = [f"{count:,} {what}" for what, count in left_out.items() if count]
    if others:
        notes.append(f"{', '.join(f'{len(found[kind]):,} {kind}' for kind in others)} (see --show all)")
    if notes:
        summary.append(f"Not listed: {'; '.join(notes)}.")
    if notes := [
        f"{unchecked[reason]:,} {why}" for reason, why in _WHY_UNCHECKED.items() if unchecked[reason]
    ]:
        summary.append(f"Links not checked: {'; '.join(notes)}.")
    return Audit(listed, frozenset(failing), summary, hidden_origin)
