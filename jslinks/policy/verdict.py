"""The guard's verdict: whether a request reads, acts or is in doubt, and on what evidence.

Scrapy, the browser and the service all ask `judge`. docs/safety.md has the rules, and what doubt means.
"""

from collections.abc import Collection, Container, Sequence
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from jslinks.policy.commands import Address, address_of, path_names
from jslinks.policy.controls import Cues, View, control_verdict, searches, view_of
from jslinks.policy.operations import Payload, operation_verdict, path_operation, payload_of
from jslinks.policy.phrases import is_headline, order_in
from jslinks.policy.signs import READS, Effect, Verdict, acts, doubt, gravest, quoted
from jslinks.policy.tokens import token_verdict
from jslinks.policy.words import GRAVE, LOOKS, is_only, says, terms_of

__all__ = ["READING_METHODS", "Effect", "Evidence", "Verdict", "judge", "url_acts"]

READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})

_WRITING_METHODS = ("PUT", "PATCH", "DELETE")
_SHORTEST_ENTERED = 2


class Evidence(NamedTuple):
    """What is known of a request. Only its URL is needed."""

    url: str
    method: str = "GET"
    body: str = ""
    via: Literal["link", "script", "form", "socket"] = "link"
    """A link is any document that a visitor would go to."""
    signed_in: bool = False
    declared: str = ""
    """Why its markup or its code says that it acts."""
    labels: Sequence[str] = ()
    """Of a link: its texts, titles and `aria-label`s."""
    suspected: str = ""
    """Why its page or its control suggests that it acts."""
    listed: bool = False
    """A sitemap lists it."""
    unreachable: bool = False
    """No visitor could trigger it: it stands in a comment or in code, or its control is hidden."""
    on_each_row: bool = False
    """Other links of the page have the same label, and differ from it only in an identifier."""
    page_tokens: Container[str] = ()
    """The forgery tokens in the page's forms and meta tags."""
    keys: Container[str] = ()
    """Values that open pages, and so are no forgery tokens."""
    loading: bool = False
    """The page makes it as it loads, for any visitor."""
    control: Cues | None = None
    """The gesture that led to it."""
    entered: Sequence[Cues] = ()
    """The fields that the crawler has changed on this page."""
    carries_draft: bool = False
    """Its body holds the text of one of the page's editors."""
    earlier: Collection[Payload] = ()
    """What the page sent to the same address as it loaded."""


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
        return _judge_link(evidence, address_of(evidence.url), control)
    payload = payload_of(evidence.url if evidence.via != "socket" else "", evidence.body)
    if "mutation" in payload.graphql:
        return acts("it is a GraphQL mutation")
    if any(key == "_method" and value.upper() in _WRITING_METHODS for key, value in payload.fields):
        return acts("it names a method that writes (_method)")
    if evidence.method in READING_METHODS and evidence.via == "script":
        return _judge_get(evidence, address_of(evidence.url), control, payload)
    return _judge_message(evidence, control, payload)


def url_acts(url: str) -> bool:
    """Whether a URL of which nothing else is known acts."""
    return judge(Evidence(url)).effect is Effect.ACTS


def _judge_link(evidence: Evidence, address: Address, control: Verdict) -> Verdict:
    token = _token(evidence, address)
    if token.effect is Effect.ACTS:
        return token
    named = address.verdict
    if named.effect is Effect.ACTS and address.may_be_title and any(map(is_headline, evidence.labels[:1])):
        named = doubt(named.reason)
    labelled = gravest(*(_label(label, address) for label in evidence.labels))
    verdict = gravest(_together(named, gravest(labelled, control), address), token)
    verdict = gravest(verdict, doubt(evidence.suspected) if evidence.suspected else READS)
    if evidence.listed and verdict.effect:
        ends_session = address.order and address.order.verb.is_a("ends") and not address.is_prose
        return verdict if ends_session else doubt(verdict.reason) if evidence.signed_in else READS
    names_act = address.order is not None and (address.order.is_strong or address.order.has_object)
    if evidence.unreachable and named.effect and names_act and not address.is_prose:
        return acts(f"no visitor could trigger it, and {named.reason}")
    if not verdict.effect and evidence.control and evidence.signed_in and address.parameters:
        entered = _entered(evidence, address.parameters)
        return doubt(entered.reason) if entered.effect and not address.names_view else READS
    if not verdict.effect and evidence.on_each_row and _is_unknown_verb(address.last_word, evidence.labels):
        return doubt(f"each row has this label, and its URL ends in it ({quoted(address.last_word)})")
    return verdict


def _label(label: str, address: Address) -> Verdict:
    """A label may give an order, or be the title of a page about one. The URL tells which it can be."""
    if not (order := order_in(label)):
        return READS
    maybe = doubt(f"its label may give an order ({quoted(label)})")
    if any(
        label.casefold() == value.casefold() and says(key, "subjects") for key, value in address.parameters
    ):
        return maybe if order.is_certain else READS
    if not order.is_certain:
        is_title = address.is_prose or address.names_view or (address.is_resource and not order.plain)
        return READS if is_title or (not order.is_strong and not address.has_object) else maybe
    ends_session = order.verb.is_a("ends") and not address.order
    if ends_session or (address.has_object and not address.is_prose):
        return acts(f"its label gives an order ({quoted(label)})")
    return READS if address.is_prose and not order.is_grave else maybe


def _together(named: Verdict, labelled: Verdict, address: Address) -> Verdict:
    """Two doubts settle it, unless the label may only repeat the page's title."""
    order = address.order
    is_command = order is not None and order.plain and not address.is_prose
    if order and is_command and named.effect is labelled.effect is Effect.DOUBT:
        # `/api/delete` names nothing to delete, and is a page of a manual. `/stop` needs no object.
        is_sure = address.has_object or order.has_object or (order.is_strong and not order.is_grave)
        if is_sure:
            return acts(f"{labelled.reason}, and so does its URL".replace("may give", "gives"))
    return gravest(named, labelled)


def _is_unknown_verb(word: str, labels: Sequence[str]) -> bool:
    is_label = any(terms_of(label) == terms_of(word) for label in labels)
    return is_label and not word.endswith("s") and not any(term.classes for term in terms_of(word))


def _token(evidence: Evidence, address: Address) -> Verdict:
    if not address.parameters:
        return READS
    return token_verdict(address.parameters, evidence.page_tokens, evidence.keys, evidence.signed_in)


def _judge_get(evidence: Evidence, address: Address, control: Verdict, payload: Payload) -> Verdict:
    """A script's GET. Scripts read by GET all the time, so doubt needs a gesture to count."""
    named, cues = address.verdict, evidence.control
    if cues is None:
        is_everyday = address.order is not None and not (address.order.is_strong or address.order.has_object)
        return named if named.effect is Effect.ACTS and not (is_everyday and evidence.loading) else READS
    if named.effect is Effect.ACTS:
        return named
    if payload.graphql or (address.names_view and not named.effect):
        return READS
    if named.effect and (control.effect or cues.forced):
        return acts(f"{control.reason or 'no visitor could trigger it'}, and {named.reason}")
    entered = _entered(evidence, payload.fields)
    if view_of(cues) is not View.NO:
        is_strong = address.order is not None and address.order.is_strong and not address.is_prose
        return gravest(entered, named if is_strong and evidence.signed_in else READS)
    token = _token(evidence, address)
    is_weak = not evidence.signed_in and not (address.order and address.order.is_strong)
    return gravest(
        entered, control, doubt(token.reason) if token.effect else READS, READS if is_weak else named
    )


def _entered(evidence: Evidence, fields: Sequence[tuple[str, str]]) -> Verdict:
    """Whether it carries what the crawler put in a field that is no search or filter."""
    values, cues = {value for _, value in fields}, evidence.control
    for field in evidence.entered:
        if len(field.value) >= _SHORTEST_ENTERED and field.value in values and not searches(field):
            return acts(f"it carries a value that the crawler entered ({quoted(field.label or field.names)})")
    if cues and cues.field and cues.do not in ("hover", "focus") and not searches(cues):
        return doubt(
            f"it follows a change that the crawler made to a field ({quoted(cues.label or cues.names)})"
        )
    return READS


def _judge_message(evidence: Evidence, control: Verdict, payload: Payload) -> Verdict:
    """A POST, or a message over a socket."""
    named = _named(evidence, payload)
    if evidence.loading and evidence.via == "script" and _records_consent(evidence, payload):
        return READS
    if named and named.effect is Effect.ACTS:
        return named
    if payload.graphql == {"query"}:
        return READS
    if evidence.carries_draft and named != READS:
        return acts("it carries the text of an editor on the page")
    if evidence.loading and evidence.via != "form":
        return named if named and evidence.signed_in else READS
    cues = evidence.control
    view = view_of(cues) if cues else View.NO if evidence.via == "form" else View.LIKELY
    if evidence.via == "form" and (view is View.NO or evidence.loading):
        return acts("it submits a form by POST")
    against = gravest(control, _entered(evidence, payload.fields), named or READS)
    if against.effect:
        return acts(against.reason) if control.effect or view is View.NO else against
    if named is None and says(" ".join(payload.operations) or path_operation(evidence.url), "reports"):
        return acts("it reports to the site, and reads nothing")
    if view is View.NO or (cues and cues.forced):
        return doubt("its control is not one that only changes the view")
    if named == READS or _only_turns_pages(payload, evidence.earlier, view):
        return READS
    is_opaque = payload.is_binary or any(
        earlier.operations == payload.operations for earlier in evidence.earlier
    )
    if is_opaque and view is View.PLAIN and not evidence.signed_in:
        return READS
    return doubt("nothing in it says that it only reads")


def _records_consent(evidence: Evidence, payload: Payload) -> bool:
    """The answer to a cookie gate is kept in the crawl's own cookies."""
    name = " ".join((*path_names(urlsplit(evidence.url).path), *payload.operations))
    return says(name, "consents") and not says(name, *GRAVE)


def _named(evidence: Evidence, payload: Payload) -> Verdict | None:
    """What its operations say. A batch reads only if none of its parts is unknown."""
    over_socket = evidence.via == "socket"
    if payload.graphql:
        return READS if over_socket else None
    said = [operation_verdict(name, over_socket=over_socket) for name in payload.operations]
    by_path = None if over_socket else operation_verdict(path_operation(evidence.url))
    address = Address() if over_socket else address_of(evidence.url)
    if address.verdict.effect is Effect.ACTS and (
        by_path != READS or not address.order or address.order.is_grave
    ):
        return address.verdict
    known = [verdict for verdict in said if verdict]
    if not known:
        # The path of an endpoint that serves many operations says nothing for one that is unknown.
        return by_path if not said or by_path != READS or _are_data(payload) else None
    verdict = gravest(*known, by_path if by_path and by_path.effect is Effect.ACTS else READS)
    is_postback = any(key == "__EVENTARGUMENT" for key, _ in payload.fields)
    return verdict if verdict.effect or len(known) == len(said) or is_postback else None


def _are_data(payload: Payload) -> bool:
    """`type` is as often a filter of a search as the name of an operation."""
    types = {value for key, value in payload.fields if key.lower() in ("type", "target")}
    return types.issuperset(payload.operations)


def _only_turns_pages(payload: Payload, earlier: Collection[Payload], view: View) -> bool:
    """Whether all that it says, or adds to a call of the page's load, is where in a list to look."""
    if view is View.PLAIN and any(says(key, "paging") or key == "start" for key, _ in payload.fields):
        return True
    bases = [set(call.fields) for call in earlier if call.operations == payload.operations]
    for base in bases or [set()]:
        keys = {key for key, value in payload.fields if (key, value) not in base}
        if keys and all(is_only(key, *LOOKS - {"views"}) or key == "start" for key in keys):
            return True
    return False
