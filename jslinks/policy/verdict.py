"""The guard's verdict: whether a request reads, acts or is in doubt, and on what evidence.

Scrapy, the browser and the service all ask `judge`. docs/safety.md has the rules, and what doubt means.
"""

from jslinks.policy.controls import control_verdict
from jslinks.policy.evidence import Evidence
from jslinks.policy.gets import judge_link, judge_script_get
from jslinks.policy.messages import judge_message
from jslinks.policy.operations import payload_of
from jslinks.policy.signs import READS, Effect, Verdict, acts

__all__ = ["READING_METHODS", "Effect", "Evidence", "Verdict", "judge", "url_acts"]

READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})

_WRITING_METHODS = ("PUT", "PATCH", "DELETE")


def judge(evidence: Evidence) -> Verdict:
    if evidence.method not in READING_METHODS and evidence.method != "POST":
        return acts(f"its method is {evidence.method}")
    if evidence.declared:
        return acts(evidence.declared)
    control = control_verdict(evidence.control) if evidence.control else READS
    if control.effect is Effect.ACTS:
        return control
    if evidence.via == "link":
        if evidence.method == "POST":
            return acts("its method is POST")
        return judge_link(evidence, control)
    payload = payload_of(evidence.url if evidence.via != "socket" else "", evidence.body)
    if "mutation" in payload.graphql:
        return acts("it is a GraphQL mutation")
    if any(key == "_method" and value.upper() in _WRITING_METHODS for key, value in payload.fields):
        return acts("it names a method that writes (_method)")
    if evidence.method in READING_METHODS and evidence.via == "script":
        return judge_script_get(evidence, control, payload)
    return judge_message(evidence, control, payload)


def url_acts(url: str) -> bool:
    """Whether a URL of which nothing else is known acts."""
    return judge(Evidence(url)).effect is Effect.ACTS
