"""Reads what a control says that working it does. The in-page agent gathers its cues."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple, Self

from jslinks.policy.phrases import order_in
from jslinks.policy.signs import READS, Effect, Verdict, acts, doubt, gravest, quoted
from jslinks.policy.words import GRAVE, LOOKS, english, is_only, says, terms_of

_PASSIVE = ("hover", "scroll", "focus", "resize")
_PAGER = re.compile(r"pagina|pager|paging|load[-_]?more", re.IGNORECASE)
_TAB = re.compile(r"(?:^|[\s_-])tab(?:$|[\s_-])", re.IGNORECASE)
_ARROW_OR_NUMBER = re.compile(r"\d+|[<>«»‹›←→…]+")
_ICON_ORDERS = english(*GRAVE) - {"disable", "truncate"}  # these two style a control
_SENTENCE_END = re.compile(r"[.?!。？]")


class Cues(NamedTuple):
    """A gesture, and what its control shows. js/cues.js describes each field."""

    do: str = "click"
    label: str = ""
    hints: str = ""
    icon: str = ""
    names: str = ""
    around: str = ""
    question: str = ""
    role: str = ""
    field: str = ""
    value: str = ""
    confirms: bool = False
    forced: bool = False

    @property
    def name(self) -> str:
        return self.label or self.names

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """A page's scripts can reach what the agent reports, so nothing is taken for its declared type."""
        defaults = cls._field_defaults
        return cls(**{name: type(default)(given.get(name) or default) for name, default in defaults.items()})


class View(IntEnum):
    """How sure it is that a control only changes what is shown."""

    NO = 0
    LIKELY = 1
    """Its label is a number, "Next" or "Show". Ratings and checkouts use those too."""
    PLAIN = 2
    """It is a tab, a "load more", or in a pager."""


def control_acts(cues: Mapping[str, Any]) -> str:
    """Why no request may leave while this control is worked; empty if each is judged by itself."""
    verdict = control_verdict(Cues.of(cues))
    return verdict.reason if verdict.effect is Effect.ACTS else ""


@lru_cache(maxsize=8192)
def control_verdict(cues: Cues) -> Verdict:
    if cues.do in _PASSIVE:
        return READS
    if cues.confirms:
        return acts("the markup of its control asks for confirmation, or names a method that writes")
    if says(f"{cues.question} {cues.around}", "consents") and not says(cues.label, *GRAVE):
        return READS  # "Reject all" and "Save" clear the way to the page
    if _answers_question(cues):
        return acts(f"its control answers the question {quoted(cues.question)}")
    chosen = cues.value if cues.field == "select" else ""
    labels = (cues.label, *cues.hints.split("\n"), icon_order(cues.icon), chosen)
    if cues.field and (searches(cues) or cues.do == "type"):
        return READS  # its label says what it holds, and its options are things to show
    return gravest(*(_label_verdict(label, cues) for label in labels))


def icon_order(names: str) -> str:
    """The order in an icon's class or file names. They hold all sorts of words, so only grave ones count."""
    for term in terms_of(names):
        if term.text == "trash" or term.text in _ICON_ORDERS:
            return term.text.replace("trash", "move to trash")
    return ""


def searches(cues: Cues) -> bool:
    """Whether it is a field, or a form, that searches, filters or sorts."""
    if not (cues.field or cues.do == "submit"):
        return False
    described = f"{cues.label} {cues.hints} {cues.names}"
    is_in_filter = re.search("search|filter|facet", cues.around, re.IGNORECASE) is not None
    # "Show my e-mail address" is a setting, where "Show: 50" is a filter.
    words = [term for term in terms_of(described) if term.is_a("searches")]
    is_named = any(term.text not in ("show", "view") or cues.field == "select" for term in words)
    return cues.field == "search" or is_named or is_in_filter or _pages(cues)


def view_of(cues: Cues) -> View:
    if _is_tab(cues) or is_only(cues.label, "more"):
        return View.PLAIN
    if _pages(cues) and (_turns_page(cues) or not cues.label):
        return View.PLAIN
    terms = terms_of(cues.label or cues.hints)
    looks = bool(terms) and (terms[0].is_a(*LOOKS) or terms[-1].is_a("reads", "more", "paging"))
    looks = looks and not terms[0].is_a("writes")
    return View.LIKELY if looks or _is_view_control(cues) else View.NO


def is_built_to_view(cues: Cues) -> bool:
    """Whether it is a pager, a tab, a search or the like. A label such as "Post comment" is not enough."""
    return view_of(cues) is View.PLAIN or _is_view_control(cues)


def _is_view_control(cues: Cues) -> bool:
    return cues.do in _PASSIVE or cues.role in ("disclosure", "sort") or searches(cues) or _turns_page(cues)


def _is_tab(cues: Cues) -> bool:
    """A submission has the names of its form and first field. A form that is laid out in tabs is no tab."""
    return cues.role == "tab" or (cues.do != "submit" and _TAB.search(cues.names) is not None)


def _turns_page(cues: Cues) -> bool:
    return bool(_ARROW_OR_NUMBER.fullmatch(cues.label)) or is_only(f"{cues.label} {cues.hints}", "paging")


def _pages(cues: Cues) -> bool:
    return _PAGER.search(f"{cues.names} {cues.around}") is not None


def _label_verdict(label: str, cues: Cues) -> Verdict:
    if not (order := order_in(label)):
        return READS
    # A tab or a menu may be named after the orders that it holds.
    opens = cues.role == "disclosure" or _is_tab(cues)
    if (order.is_certain and not opens) or (order.is_grave and (order.plain or not opens)):
        return acts(f"its control's label gives an order ({quoted(label)})")
    is_order = order.plain or order.is_strong
    return (
        doubt(f"its control's label may give an order ({quoted(label)})") if is_order and not opens else READS
    )


def _answers_question(cues: Cues) -> bool:
    if not is_only(cues.label, "assents"):
        return False
    return cues.forced or cues.role == "alert" or asks_to_confirm(cues.question)


def asks_to_confirm(text: str) -> bool:
    """Whether a text warns, or offers an order: "Are you sure?", "Delete this project?"."""
    orders = map(order_in, _SENTENCE_END.split(text)[:4])
    return says(text, "warnings") or any(order and (order.is_strong or order.is_certain) for order in orders)
