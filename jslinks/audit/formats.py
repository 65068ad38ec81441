"""An audit's findings as text, Markdown, JUnit XML and JSON Lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from jslinks.audit.findings import MOST_HOLDERS, Finding, FindingKind, Holder
from jslinks.encoding import json_bytes

HEADINGS = {
    FindingKind.BROKEN: "Broken links",
    FindingKind.FRAGMENT: "Dead fragments",
    FindingKind.REDIRECT: "Redirects",
    FindingKind.HIDDEN: "Hidden links",
    FindingKind.ORPHAN: "Orphan pages",
    FindingKind.INCOMPLETE: "Not fully explored",
}

_HOLDERS_SHOWN = 10
_LONGEST_LABEL = 60
# GitHub drops a job summary of more than 1 MiB.
_MOST_MARKDOWN_BYTES = 900_000
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Audit:
    listed: dict[FindingKind, list[Finding]]
    """The findings of each kind that is to be shown, without the accepted ones."""
    failing: frozenset[FindingKind]
    summary: list[str]
    hidden_origin: str = ""
    """What is left off URLs, where a folder has no address of its own."""

    @property
    def failed(self) -> bool:
        return any(self.listed[kind] for kind in self.failing)

    def shown(self, text: str) -> str:
        return _UNPRINTABLE.sub(
            " ", text.replace(f"{self.hidden_origin}/", "/") if self.hidden_origin else text
        )

    def name(self, finding: Finding) -> str:
        return self.shown(finding.url if finding.method == "GET" else f"{finding.method} {finding.url}")


def text(audit: Audit) -> Iterator[str]:
    for kind, findings in audit.listed.items():
        if findings:
            yield f"{HEADINGS[kind]} ({len(findings):,})"
            for finding in findings:
                yield f"  {audit.name(finding)}  {audit.shown(finding.problem)}"
                yield from (f"      {line}" for line in _holder_lines(audit, finding, _HOLDERS_SHOWN))
            yield ""
    yield from audit.summary


def markdown(audit: Audit) -> Iterator[str]:
    yield f"## Link audit: {'failed' if audit.failed else 'passed'}"
    for line in audit.summary:
        yield f"\n{line}"
    room = _MOST_MARKDOWN_BYTES // (sum(map(bool, audit.listed.values())) or 1)
    for kind, findings in audit.listed.items():
        if findings:
            yield f"\n### {HEADINGS[kind]} ({len(findings):,})\n"
        size = 0
        for count, finding in enumerate(findings):
            entry = "\n".join(_markdown_entry(audit, finding))
            if (size := size + len(entry.encode())) > room:
                yield f"- and {len(findings) - count:,} more"
                break
            yield entry


def junit(audit: Audit) -> Iterator[str]:
    """A suite for each kind. A finding that does not fail the audit is a skipped test."""
    root = Element("testsuites", name="jslinks audit")
    for kind, findings in audit.listed.items():
        fails = kind in audit.failing
        suite = SubElement(root, "testsuite", name=kind, tests=str(len(findings) or 1), errors="0")
        suite.set("failures", str(len(findings) if fails else 0))
        suite.set("skipped", str(0 if fails else len(findings)))
        if not findings:
            SubElement(suite, "testcase", classname=kind, name=f"{HEADINGS[kind]}: none")
        for finding in findings:
            case = SubElement(suite, "testcase", classname=kind, name=audit.name(finding))
            result = SubElement(case, "failure" if fails else "skipped", message=audit.shown(finding.problem))
            result.text = "\n".join(_holder_lines(audit, finding, MOST_HOLDERS))
    for count in ("tests", "failures", "errors"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    indent(root)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield tostring(root, encoding="unicode")


def json_lines(audit: Audit) -> Iterator[str]:
    for kind, findings in audit.listed.items():
        for finding in findings:
            fields = {
                "kind": kind,
                "url": audit.shown(finding.url),
                "method": finding.method,
                "problem": audit.shown(finding.problem),
                "fails": kind in audit.failing,
                "page_count": finding.holder_count,
                "pages": [
                    holder._replace(url=audit.shown(holder.url))._asdict() for holder in finding.holders
                ],
            }
            yield json_bytes(fields).decode()


def _holder_lines(audit: Audit, finding: Finding, most: int) -> Iterator[str]:
    for holder in finding.holders[:most]:
        label = f' as "{_label(holder)}"' if holder.text else ""
        yield audit.shown(f"on {holder.url}{label}{f', after: {holder.steps}' if holder.steps else ''}")
    if finding.holder_count > most:
        yield f"and {finding.holder_count - most:,} more"


def _markdown_entry(audit: Audit, finding: Finding) -> Iterator[str]:
    def code(words: str) -> str:
        """In a code span, a site's text can be no markup, link or @mention."""
        fence = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
        padding = " " if "`" in words else ""
        return f"{fence}{padding}{audit.shown(words)}{padding}{fence}"

    yield f"- {code(audit.name(finding))}: {code(finding.problem)}"
    for holder in finding.holders[:_HOLDERS_SHOWN]:
        label = f" as {code(_label(holder))}" if holder.text else ""
        yield f"  - on {code(holder.url)}{label}{f', after {code(holder.steps)}' if holder.steps else ''}"
    if finding.holder_count > _HOLDERS_SHOWN:
        yield f"  - and {finding.holder_count - _HOLDERS_SHOWN:,} more"


def _label(holder: Holder) -> str:
    return holder.text if len(holder.text) <= _LONGEST_LABEL else f"{holder.text[: _LONGEST_LABEL - 3]}..."
