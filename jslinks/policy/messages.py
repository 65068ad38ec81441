"""Judges a POST, or a message over a socket."""

from itertools import starmap
from urllib.parse import urlsplit

from jslinks.policy.commands import UrlFacts, facts_of, path_names
from jslinks.policy.controls import View, is_built_to_view, searches, view_of
from jslinks.policy.evidence import Evidence
from jslinks.policy.operations import Payload, operation_verdict, path_operation
from jslinks.policy.signs import READS, Effect, Verdict, acts, doubt, gravest, quoted
from jslinks.policy.words import GRAVE, LOOKS, STRONG, is_only, says


def judge_message(evidence: Evidence, control: Verdict, payload: Payload) -> Verdict:
    named = _named(evidence, payload) or _by_fields(evidence, payload)
    if evidence.loading and evidence.via == "script" and _records_consent(evidence, payload):
        return READS
    if named and named.effect is Effect.ACTS:
        return named
    if payload.graphql == {"query"}:
        return READS
    if evidence.carries_draft and named != READS:
        return acts("it carries the text of an editor on the page")
    if evidence.via != "form" and _carries_edit_form(evidence, payload):
        return doubt("it carries the contents of an edit form, which the site may store")
    if evidence.loading and evidence.via != "form":
        return named if named and evidence.signed_in else READS
    cues = evidence.control
    view = view_of(cues) if cues else View.NO if evidence.via == "form" else View.LIKELY
    if evidence.via == "form" and (view is View.NO or evidence.loading):
        return acts("it submits a form by POST")
    if (evidence.via == "form" or named != READS) and (editor := _editor_in(evidence, payload)):
        return acts(f"it submits a field for writing text ({quoted(editor)})")
    against = gravest(control, evidence.entered_in(payload.fields), named or READS)
    if against.effect:
        return acts(against.reason) if control.effect or view is View.NO else against
    if named is None and says(" ".join(payload.operations) or path_operation(evidence.url), "reports"):
        return acts("it reports to the site, and reads nothing")
    if view is View.NO or (cues and cues.forced):
        return doubt("its control is not one that only changes the view")
    if named == READS or _only_turns_pages(evidence, payload, view):
        return READS
    if cues and cues.field and searches(cues) and _is_query(payload, cues.value):
        return READS
    is_opaque = payload.is_binary or any(
        earlier.operations == payload.operations for earlier in evidence.earlier
    )
    if is_opaque and view is View.PLAIN and not evidence.signed_in:
        return READS
    return doubt("nothing in it says that it only reads")


def _editor_in(evidence: Evidence, payload: Payload) -> str:
    """The name of a text area that it submits, filled or blank. A pager may post all its page's fields."""
    if evidence.control is None or is_built_to_view(evidence.control):
        return ""
    return next((key for key, _ in payload.fields if key and key in evidence.editors), "")


def _carries_edit_form(evidence: Evidence, payload: Payload) -> bool:
    """Whatever its name, such as `preview`. Only a pager or a search has reason to post a page's fields."""
    if not evidence.signed_in or (evidence.control and is_built_to_view(evidence.control)):
        return False
    names = {name for name in (*evidence.editors, *evidence.filled) if name and not says(name, "searches")}
    return evidence.carries_draft or any(key in names for key, _ in payload.fields)


def _records_consent(evidence: Evidence, payload: Payload) -> bool:
    """Whether it answers a cookie notice, which changes only the crawl's own cookies."""
    name = " ".join((*path_names(urlsplit(evidence.url).path), *payload.operations))
    return says(name, "consents") and not says(name, *GRAVE)


def _named(evidence: Evidence, payload: Payload) -> Verdict | None:
    """What its operations say. A batch reads only if none of its parts is unknown."""
    over_socket = evidence.via == "socket"
    if payload.graphql:
        return READS if over_socket else None
    said = [operation_verdict(name, over_socket=over_socket) for name in payload.operations]
    by_path = None if over_socket else _path_verdict(evidence)
    facts = UrlFacts() if over_socket else facts_of(evidence.url)
    if facts.verdict.effect is Effect.ACTS and (by_path != READS or not facts.order or facts.order.is_grave):
        return facts.verdict
    known = [verdict for verdict in said if verdict]
    if not known:
        # The path of an endpoint that serves many operations says nothing for one that is unknown.
        return by_path if not said or by_path != READS or _are_data(payload) else None
    verdict = gravest(*known, by_path if by_path and by_path.effect is Effect.ACTS else READS)
    is_postback = any(key == "__EVENTARGUMENT" for key, _ in payload.fields)
    return verdict if verdict.effect or len(known) == len(said) or is_postback else None


def _by_fields(evidence: Evidence, payload: Payload) -> Verdict | None:
    """What the fields of a call say, where its name says nothing."""
    names = payload.operations or (path_operation(evidence.url),)
    is_store = any(is_only(name, "stores") for name in names)
    for key, value in payload.fields if not payload.graphql else ():
        is_set = value not in ("", "0", "false", "null")
        if is_set and (is_only(key, *STRONG) or (is_store and says(key, "writes", "values"))):
            return doubt(f"one of its fields may give an order ({quoted(key)})")
    return None


def _path_verdict(evidence: Evidence) -> Verdict | None:
    name = path_operation(evidence.url)
    is_on_record = is_only(name, "marks") and facts_of(evidence.url).has_id
    if not evidence.loading and (is_on_record or is_only(name, "stores")):
        return doubt(f"its path may name an operation that writes ({quoted(name)})")
    # `/queue/next` takes from the queue.
    return None if name in ("next", "previous") else operation_verdict(name)


def _are_data(payload: Payload) -> bool:
    """Whether its operations come only from `type` or `target`, which are as often a search's filters."""
    types = {value for key, value in payload.fields if key.lower() in ("type", "target")}
    return types.issuperset(payload.operations)


def _is_query(payload: Payload, typed: str) -> bool:
    return any(value == typed and is_only(key, "searches") for key, value in payload.fields)


def _is_position(key: str, value: str) -> bool:
    """Whether a field names a place in a list: `page=2`, but not `page=dashboard`."""
    return (key == "start" or says(key, "paging", "amounts")) and any(map(str.isdigit, value))


def _only_turns_pages(evidence: Evidence, payload: Payload, view: View) -> bool:
    """Whether all that it says, or adds to a call of the page's load, is where in a list to look."""
    if view is View.PLAIN and any(starmap(_is_position, payload.fields)):
        return True
    bases = [set(call.fields) for call in evidence.earlier if call.operations == payload.operations]
    facts = facts_of(evidence.url)
    # With no earlier call, a lone `page=2` after "Next" may as well be a wizard's step, which saves.
    if not bases and (view is View.PLAIN or facts.is_collection or facts.shows_form or payload.fields[1:]):
        bases = [set()]
    changes = ([field for field in payload.fields if field not in base] for base in bases)
    return any(changed and all(starmap(_chooses_view, changed)) for changed in changes)


def _chooses_view(key: str, value: str) -> bool:
    return _is_position(key, value) or is_only(key, *LOOKS - {"views"})
