"""The requests that one page makes: the evidence for each, the guard's decision, and how it ended."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from jslinks.browser.job import Job
from jslinks.browser.rendering import Rendering
from jslinks.model.sighting import Sighting
from jslinks.model.urls import normalise, origin, without_fragment
from jslinks.policy.access import DENIED
from jslinks.policy.controls import Cues, View, view_of
from jslinks.policy.operations import Payload, payload_of
from jslinks.policy.signs import READS, acts, gravest
from jslinks.policy.verdict import READING_METHODS, Effect, Evidence, Verdict, judge

HELD = "held"

_MOST_CALLS = 5000
_MOST_PER_ADDRESS = 20
_UNDER_AN_ORDER = acts("it was made by a control that acts")
_UNSEEN_BODY = Verdict(Effect.DOUBT, "this browser does not show what it carries")


@dataclass(slots=True)
class Call:
    verdict: Verdict
    sent: bool = False
    status: int | None = None


class Calls:
    """All the requests of one page, through its reloads."""

    def __init__(self, job: Job, allow_writes: Sequence[re.Pattern[str]]) -> None:
        self._job, self._allow_writes = job, allow_writes
        self._announced: dict[tuple[str, str], deque[tuple[Evidence, str]]] = defaultdict(deque)
        self._at_load: dict[str, list[Payload]] = defaultdict(list)
        self._usual_keys: dict[str, set[str]] = defaultdict(set)
        self._calls: dict[tuple[str, str], dict[str | None, Call]] = defaultdict(dict)
        self._held: dict[tuple[str, str, str], Verdict] = {}
        """The requests that a change to a field has caused, by method, URL and body."""
        self._navigations: dict[str, Verdict] = {}
        self._replaying = False

    def replay(self) -> None:
        """A page that is loaded again, to replay gestures, repeats only the POSTs of its first load."""
        self._replaying = True
        self._announced.clear()

    def hear(self, announcement: str, *, loading: bool, holding: bool) -> str:
        """Answer the agent, which tells of a request before it leaves (js/cues.js)."""
        told = json.loads(announcement)
        url, via = told["url"], told["via"]
        evidence = self._evidence(url, told["method"], told.get("body") or "", loading)._replace(
            via=via,
            control=Cues.of(told["control"]) if told.get("control") else None,
            entered=[Cues.of(field) for field in told.get("entered", ())],
            carries_draft=told.get("draft", False),
            editors=told.get("editors", ()),
            filled=told.get("filled", ()),
        )
        link = normalise(told.get("link") or url) or url
        send = False
        if via == "link":
            self._note_navigation(evidence, link)
        elif via != "script":
            send = self._decide(evidence, link, holding).sent  # the network guard cannot see or tell these
        if via == "script" or (via == "form" and send):
            self._announced[evidence.method, without_fragment(url)].append((evidence, link))
        return json.dumps({"send": send, "operation": _payload(evidence).operation or ""})

    def decide(
        self, url: str, method: str, body: str | None, *, loading: bool, holding: bool, meant: str
    ) -> Call:
        """Decide on a request at the network. `meant` is the method that its headers may name.

        `body` is None where the browser does not show it.
        """
        evidence, link = self._evidence(url, method, body or "", loading), normalise(url) or url
        if told := self._announced.get((method, url)):
            # A request that the page aborted was announced, and never came.
            alike = [each for each in told if each[0].body == body] if body is not None else [told[0]]
            announced, link = (alike or told)[-1]
            told.remove((announced, link))
            evidence = announced if body is None else announced._replace(body=body)
        return self._decide(evidence, link, holding, meant, _UNSEEN_BODY if body is None else READS)

    def announced_body(self, url: str, method: str) -> str | None:
        """The body that the agent has told of, for the next such request."""
        told = self._announced.get((method, url))
        return told[0][0].body if told else None

    def refuse(self, url: str, method: str, reason: str) -> None:
        """Note a request that is never sent, whatever it says."""
        told = self._announced.get((method, url))
        evidence, link = told.popleft() if told else (Evidence(url), normalise(url) or url)
        self._note(method, link, _payload(evidence).operation, Call(acts(reason)))

    def hold(self, url: str, method: str, reason: str) -> None:
        """Note a request that may only read, and that this browser cannot send safely."""
        self._note(method, normalise(url) or url, None, Call(Verdict(Effect.DOUBT, reason)))

    def annotate(self, rendering: Rendering) -> None:
        """Give each sighting of a request its outcome, and the page its limit."""
        named = {(each.method, each.url, each.operation) for each in rendering.sightings}
        rendering.sightings = [new for each in rendering.sightings for new in self._annotated(each, named)]
        doubtful = [
            url
            for (_, url), calls in self._calls.items()
            if any(call.verdict.effect is Effect.DOUBT for call in calls.values())
        ]
        if doubtful and HELD not in rendering.limits:
            rendering.limits.append(HELD)
            rendering.limit_urls[HELD] = sorted(set(doubtful))

    def _annotated(self, sighting: Sighting, named: set[tuple[str, str, str | None]]) -> Iterator[Sighting]:
        method, url = sighting.method, sighting.url
        calls = self._calls.get((method, url), {}) if sighting.found_by != "source" else {}
        if sighting.operation in calls:
            own = {sighting.operation: calls[sighting.operation]}
        elif sighting.operation:  # it was learned from another page, or never reached the network
            own = {}
        else:  # the agent could not read the body, or did not see the request
            own = {name: call for name, call in calls.items() if (method, url, name) not in named}
        for operation, call in own.items():
            reason = "" if call.sent else sighting.acts or call.verdict.reason
            yield sighting._replace(operation=operation, sent=call.sent, status=call.status, acts=reason)
        if own or (calls and not sighting.operation and sighting.kind != "page"):
            return
        verdict = self._navigations.get(url, READS) if sighting.found_by != "script" else READS
        if verdict.effect is Effect.ACTS:
            yield sighting._replace(acts=sighting.acts or verdict.reason)
        else:
            yield sighting._replace(doubt=verdict.reason) if verdict.effect else sighting

    def _evidence(self, url: str, method: str, body: str, loading: bool) -> Evidence:
        job, address = self._job, url.partition("?")[0]
        is_new_post = self._replaying and method == "POST" and address not in self._at_load
        stored = job.access.local_storage.get(origin(job.url), {})
        return Evidence(
            url,
            method,
            body,
            "script",
            signed_in=job.access.signed_in,
            page_tokens=job.tokens,
            keys={*stored.values(), *(value for _, value in parse_qsl(urlsplit(job.url).query))},
            loading=loading and not is_new_post,
            earlier=tuple(self._at_load.get(address, ())),
            usual_keys=self._usual_keys.get(address, ()),
        )

    def _decide(
        self, evidence: Evidence, link: str, holding: bool, meant: str = "", least: Verdict = READS
    ) -> Call:
        verdict = gravest(self._judge(evidence._replace(method=meant or evidence.method)), least)
        if holding:
            verdict = gravest(verdict if verdict.effect is Effect.ACTS else READS, _UNDER_AN_ORDER)
        if not evidence.loading and self._job.access.withheld(evidence.url):
            verdict = acts(DENIED)
        is_form_that_acts = evidence.via == "form" and verdict.effect is Effect.ACTS
        if not is_form_that_acts and any(pattern.search(evidence.url) for pattern in self._allow_writes):
            verdict = READS
        sent, payload = verdict.effect is Effect.READS, _payload(evidence)
        if sent and evidence.loading and (evidence.method not in READING_METHODS or evidence.via == "socket"):
            earlier = self._at_load[evidence.url.partition("?")[0]]
            if len(earlier) < _MOST_PER_ADDRESS and payload not in earlier:
                earlier.append(payload)
        elif sent and evidence.loading and payload.operations:
            self._usual_keys[evidence.url.partition("?")[0]].update(key for key, _ in payload.fields)
        return self._note(evidence.method, link, payload.operation, Call(verdict, sent))

    def _judge(self, evidence: Evidence) -> Verdict:
        """A script may try a held request again at a later gesture, whose control says nothing of it."""
        verdict, request = judge(evidence), (evidence.method, evidence.url, evidence.body)
        if evidence.loading or (evidence.control and view_of(evidence.control) is not View.NO):
            return verdict
        if verdict.effect and evidence.control and evidence.control.field and len(self._held) < _MOST_CALLS:
            self._held[request] = verdict
        return gravest(verdict, self._held.get(request, READS))

    def _note(self, method: str, link: str, operation: str | None, call: Call) -> Call:
        """One entry stands for all the calls of an operation: it was sent if any was, and keeps any doubt."""
        if len(self._calls) < _MOST_CALLS or (method, link) in self._calls:
            calls = self._calls[method, link]
            if (known := calls.get(operation)) is None:
                calls[operation] = call
            elif call.sent and not known.sent:
                calls[operation] = Call(known.verdict, sent=True)
                return calls[operation]
            elif call.sent:
                return known
            elif call.verdict.effect is Effect.DOUBT:
                known.verdict = call.verdict
        return call

    def _note_navigation(self, evidence: Evidence, link: str) -> None:
        """The crawl judges the URL itself later. Only what the gesture adds is kept."""
        verdict = judge(evidence)
        if verdict.effect > judge(evidence._replace(control=None, entered=(), carries_draft=False)).effect:
            self._navigations[link] = gravest(self._navigations.get(link, READS), verdict)


def _payload(evidence: Evidence) -> Payload:
    if evidence.via == "link":
        return Payload()
    return payload_of("" if evidence.via == "socket" else evidence.url, evidence.body)
