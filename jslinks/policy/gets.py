"""Judges a GET: a link that a visitor would follow, or a script's request."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote, urlencode

from jslinks.policy.commands import UrlFacts, facts_of, is_command_key, is_document, is_id_key, is_identifier
from jslinks.policy.controls import View, is_built_to_view, view_of
from jslinks.policy.evidence import Evidence
from jslinks.policy.operations import Payload
from jslinks.policy.phrases import Imperative, is_headline, order_in
from jslinks.policy.signs import READS, Effect, Verdict, acts, doubt, gravest, quoted
from jslinks.policy.switches import chooses_columns
from jslinks.policy.tokens import may_hold_token
from jslinks.policy.words import GRAVE, LOOKS, STRONG, VERBS, is_only, may_say, says, terms_of

_ORDER_CLASSES = VERBS | {"switches", "commands", "adds", "baskets", "pointers"}
_FLAG = re.compile(r"[?&]([^\W\d]{3,40})(?=$|[&#])")
_ORDER_SIGNS = frozenset("↑↓⬆⬇▲×✕✖✗❌✓✔♥♡❤★☆🗑👍👎")


def judge_link(evidence: Evidence, control: Verdict) -> Verdict:
    if evidence.switches and evidence.signed_in:
        return acts("it chooses another language or view, which the site may store in the user's account")
    if evidence.carries_draft and evidence.signed_in:
        return acts("it submits a field that the site has filled, as the editor of a record does")
    if _is_unremarkable(evidence):
        return READS
    facts = facts_of(evidence.url)
    token = evidence.token_in(facts.parameters)
    if token.effect is Effect.ACTS:
        return token
    named, order = facts.verdict, facts.order
    if named.effect is Effect.ACTS and facts.may_be_title and any(map(is_headline, evidence.labels[:1])):
        named = doubt(named.reason)
    elif order and (
        _opens_form(order, facts, evidence.labels)
        or (named.effect is Effect.DOUBT and _is_noun_here(order, facts, evidence.labels))
    ):
        named = READS
    labelled = gravest(*(_label_verdict(label, facts) for label in evidence.labels), control)
    suspected = doubt(evidence.suspected) if evidence.suspected else READS
    is_plain = control.effect or any(each and each.plain for each in map(order_in, evidence.labels))
    both = _together(named, labelled, facts) if is_plain else READS
    verdict = gravest(named, labelled, both, token, suspected)
    if not verdict.effect:
        return _weak_signs(evidence, facts)
    if evidence.listed and not (order and order.verb.is_a("ends") and not facts.is_prose):
        return doubt(verdict.reason) if evidence.signed_in else READS
    names_act = named.effect and order and (order.is_strong or order.has_object) and not facts.is_prose
    if evidence.unreachable and names_act and verdict.effect is Effect.DOUBT:
        return acts(f"no visitor could trigger it, and {named.reason}")
    # With no session a doubtful link is followed, as search engines do. They press no buttons.
    if control.effect and not evidence.signed_in and _works_on_record(facts):
        return gravest(verdict, acts(f"{control.reason}, and its URL names a record"))
    return verdict


def judge_script_get(evidence: Evidence, control: Verdict, payload: Payload) -> Verdict:
    """Scripts read by GET all the time, so doubt counts only after a gesture."""
    facts, cues = facts_of(_without_plumbing(evidence)), evidence.control
    named, order = facts.verdict, facts.order
    if named.effect is Effect.ACTS:
        # As a page loads, `/posts/7/like` asks whether it is liked.
        may_ask = evidence.loading and order and not (order.is_strong or order.has_object)
        return READS if may_ask else named
    if cues and evidence.signed_in and chooses_columns(evidence.url) and not is_built_to_view(cues):
        return doubt("it chooses a table's columns, which the site may store in the user's account")
    if cues is None or payload.graphql or (facts.names_view and not named.effect):
        return READS
    if named.effect and (control.effect or cues.forced):
        return acts(f"{control.reason or 'no visitor could trigger it'}, and {named.reason}")
    # A choice in one list often fetches the options of the next.
    fills_list = cues.field == "select" and facts.is_collection
    entered = READS if fills_list else evidence.entered_in(payload.fields)
    is_order = order is not None and not facts.is_prose and (order.plain or order.is_strong)
    if view_of(cues) is not View.NO:
        may_save = order and is_order and (cues.field or (order.is_strong and evidence.signed_in))
        # A view names its page or column. `?action=sortasc` alone may store the order.
        is_bare = evidence.signed_in and not any(says(key, *LOOKS) for key, _ in facts.parameters)
        is_suspect = may_save or (is_bare and not order)
        return gravest(entered, control if order else READS, named if is_suspect else READS)
    token = evidence.token_in(facts.parameters)
    with_token = doubt(token.reason) if token.effect and not facts.is_collection else READS
    return gravest(entered, control, with_token, named if is_order or evidence.signed_in else READS)


def _without_plumbing(evidence: Evidence) -> str:
    """Its URL, less the parameters that only look like orders: the page sends them with its reads too."""
    address, _, query = evidence.url.partition("?")
    given = parse_qsl(query, keep_blank_values=True)
    loads_by_reading = evidence.loading and any(
        is_command_key(key) and is_only(value, "reads") for key, value in given
    )
    plumbing = {
        key
        for key, _ in given
        if (loads_by_reading or key in evidence.usual_keys)
        and (order := order_in(key))
        and not order.is_grave
    }
    kept = [(key, value) for key, value in given if key not in plumbing]
    return f"{address}?{urlencode(kept)}" if plumbing else evidence.url


def _is_unremarkable(evidence: Evidence) -> bool:
    """A quick test that a link has no sign of acting. It spares most links the full judgement."""
    if evidence.control or evidence.suspected or evidence.on_each_row or evidence.page_tokens:
        return False
    if evidence.is_button or (evidence.signed_in and _FLAG.search(evidence.url)):
        return False
    target = evidence.url.split("/", 3)[-1]
    classes = GRAVE if is_document(target) else _ORDER_CLASSES
    if may_say(unquote(target), classes) or may_hold_token(target) or "actions/" in target:
        return False
    return not any(label in _ORDER_SIGNS or may_say(label, classes) for label in evidence.labels)


def _label_verdict(label: str, facts: UrlFacts) -> Verdict:
    """A label may give an order, or be the title of a page about one. The URL tells which it can be."""
    order = order_in(label)
    if order is None or (not (order.is_strong or order.is_certain) and _is_record_name(label, facts)):
        return READS
    certain = acts(f"its label gives an order ({quoted(label)})")
    maybe = doubt(f"its label may give an order ({quoted(label)})")
    values = {facts.last_word, *(value.casefold() for _, value in facts.parameters)}
    if is_only(label, "switches") and label.casefold() in values and not facts.is_prose:
        return certain
    if _is_subject(order, facts):
        return maybe if order.is_certain else READS
    if not order.is_certain:
        is_record = facts.is_resource or facts.is_collection or facts.shows_form
        is_title = facts.is_prose or facts.names_view or (is_record and not order.plain)
        return READS if is_title or not (order.is_strong or facts.has_object) else maybe
    ends_session = order.verb.is_a("ends") and not (facts.order or facts.is_article)
    if ends_session or (facts.has_object and not facts.is_prose):
        return certain
    return READS if facts.is_prose and not order.is_grave else maybe


def _works_on_record(facts: UrlFacts) -> bool:
    shows_it = facts.is_resource or facts.names_view or facts.shows_form or facts.is_prose
    is_list = facts.last_word.endswith("s")  # `/products?category_id=3`, after "Apply"
    return facts.has_id and not (shows_it or is_list)


def _is_record_name(label: str, facts: UrlFacts) -> bool:
    """Whether the label only repeats the name by which the URL asks for something: `?id=start`."""
    return any(
        value == label and (is_id_key(key) or "_" in label) and not is_command_key(key)
        for key, value in facts.parameters
    )


def _is_noun_here(order: Imperative, facts: UrlFacts, labels: Sequence[str]) -> bool:
    """Whether a label uses the URL's everyday verb as a noun, as "Add trigger" and "Flags" do."""
    if order.is_strong or facts.has_id:
        return False
    if any(label.casefold() == f"{order.verb.text}s" for label in labels[:1]):
        return True
    return any(order.verb in terms_of(label)[1:] and order_in(label) is None for label in labels[:1])


def _opens_form(order: Imperative, facts: UrlFacts, labels: Sequence[str]) -> bool:
    """Whether "Edit" leads to `/posts/7/update`, which carries no value to store."""
    has_values = any(not is_id_key(key) for key, _ in facts.parameters)
    # A list links to the same form under the record's name.
    edits = any(term.is_a("writes") for label in labels for term in terms_of(label)[:1])
    is_labelled = edits and not any(map(order_in, labels))
    return order.verb.is_a("amends") and not order.has_object and is_labelled and not has_values


def _orders_this(label: str) -> bool:
    """Whether a label says what to do with the record at hand, by a verb that neither reads nor edits."""
    terms = terms_of(label)
    points = any(term.is_a("pointers") for term in terms[1:3])
    return points and not terms[0].is_a(*LOOKS, "writes", "topics", "fillers")


def _describes_act(label: str) -> bool:
    """Whether it is an order as long as a headline: "Create or remove a link to this item"."""
    terms = terms_of(label[:200])
    return says(label[:200], "pointers") and says(label[:200], *STRONG) and terms[0].is_a(*VERBS, "writes")


def _is_subject(order: Imperative, facts: UrlFacts) -> bool:
    """Whether the verb is what a page is about, or what a list is filtered by: `?status=trash`."""
    return not facts.has_id and any(
        order.verb in terms_of(value[:200]) and says(key, "subjects", "searches")
        for key, value in facts.parameters
    )


def _together(named: Verdict, labelled: Verdict, facts: UrlFacts) -> Verdict:
    """Doubt from both URL and label makes an act, unless the label may only repeat a page's title."""
    order = facts.order
    if not (order and order.plain and named.effect is labelled.effect is Effect.DOUBT) or facts.is_prose:
        return READS
    # `/api/delete` names nothing to delete, and is a page of a manual. `/stop` needs no object.
    if facts.has_object or order.has_object or order.verb.is_a("immediate"):
        return acts(f"both its label and its URL give an order ({quoted(order.verb.text)})")
    return READS


def _weak_signs(evidence: Evidence, facts: UrlFacts) -> Verdict:
    if evidence.on_each_row and _is_unknown_verb(facts.last_word, evidence.labels):
        return doubt(f"each row has this label, and its URL ends in it ({quoted(facts.last_word)})")
    flags = _FLAG.findall(evidence.url) if facts.has_id else []
    if flag := next((flag for flag in flags if not says(flag, "reads", "views", "writes")), None):
        return doubt(f"its URL adds a bare word to a record, which is no known way of reading (?{flag})")
    if facts.has_id and facts.shows_form and (label := next(filter(_orders_this, evidence.labels), None)):
        return doubt(f"its label may give an order ({quoted(label)})")
    # The text of a link to a record may be its title, but a tooltip that says something else is not.
    labels = [each for each in evidence.labels if not facts.is_resource or each != evidence.labels[0]]
    label = None if facts.is_prose or facts.names_view else next(filter(_describes_act, labels), None)
    if label and not says(evidence.url.split("/", 3)[-1], "writes"):
        return doubt(f"its label may give an order ({quoted(label)})")
    if evidence.unreachable and evidence.signed_in and is_only(facts.last_word, *VERBS):
        return doubt(
            f"no visitor could trigger it, and its URL may give an order ({quoted(facts.last_word)})"
        )
    if facts.has_id and (signs := _ORDER_SIGNS.intersection(evidence.labels)):
        return doubt(f"its label may give an order ({quoted(min(signs))})")
    if evidence.is_button and _does_unknown_thing(facts, evidence.labels):
        return doubt(
            f"it is a button on a record, and names no way of reading ({quoted(evidence.labels[0])})"
        )
    is_list = facts.names_view or facts.is_collection
    if evidence.control and evidence.signed_in and facts.parameters and not is_list:
        entered = evidence.entered_in(facts.parameters)
        return doubt(entered.reason) if entered.effect else READS
    return READS


def _does_unknown_thing(facts: UrlFacts, labels: Sequence[str]) -> bool:
    """Whether a URL adds a word to a record, and neither that nor the label names a view or a form."""
    words = [value for key, value in facts.parameters if not (is_id_key(key) or is_identifier(value))]
    if not (_works_on_record(facts) and any(labels) and (words or not facts.parameters)):
        return False
    names = (*labels, facts.last_word, *(key for key, _ in facts.parameters), *words)
    if any(says(name, *LOOKS, "writes") for name in names):
        return False
    nouns = (label.endswith("s") or is_only(label, "things") or not label[-1:].isalpha() for label in labels)
    return not all(nouns)


def _is_unknown_verb(word: str, labels: Sequence[str]) -> bool:
    is_label = any(terms_of(label) == terms_of(word) for label in labels)
    return is_label and not word.endswith("s") and not any(term.classes for term in terms_of(word))
