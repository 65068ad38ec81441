"""Finds the order in a label, or in a name that a URL or a call gives."""

import re
from functools import lru_cache
from typing import NamedTuple

from jslinks.policy.words import GRAVE, LOOKS, STRONG, VERBS, Term, terms_of

_MOST_OTHER_WORDS = 2
_FILE_NAME = re.compile(r"[\w/.-]+\.(?:php|[sa]?css|[jt]sx?|py|rb|go|rs|c|h|sh|sql|md|txt|html?|json|ya?ml)")
_QUOTED = re.compile(r"[“\"«„「『].*?[”\"»“」』]|(?<=.)\[.{1,12}\]$")


class Imperative(NamedTuple):
    verb: Term
    plain: bool
    """It has no other words than what sites keep, and fillers: "Delete my account", not "Delete Blues"."""
    has_object: bool
    """It says on what, or how: "Cancel order", "Run now"."""

    @property
    def is_strong(self) -> bool:
        return self.verb.is_a(*STRONG)

    @property
    def is_grave(self) -> bool:
        return self.verb.is_a(*GRAVE)

    @property
    def is_certain(self) -> bool:
        """No page would be named so, unless it is about the order."""
        return self.plain and (self.is_strong or self.has_object)


@lru_cache(maxsize=8192)
def order_in(text: str) -> Imperative | None:
    """The order that a short text gives, wherever its verb stands. A headline gives none."""
    if _FILE_NAME.fullmatch(text):
        return None
    terms = terms_of(_QUOTED.sub(" this ", text)[:200])
    verbs = [term for term in terms if term.is_a(*STRONG)] or [term for term in terms if term.is_a(*VERBS)]
    if len(terms) == 1 and terms[0].is_a("switches"):
        return Imperative(Term(terms[0].text, frozenset({"everyday"})), True, False)
    if not verbs:
        return _into_basket(terms)
    verb = next((term for term in verbs if term.is_a(*GRAVE)), verbs[0])
    place = terms.index(verb)
    before, after = terms[:place], terms[place + 1 :]
    if any(term.is_a("topics") for term in before) or (before and before[0].is_a("reads")):
        return None
    rest = [term for term in (*before, *after) if not term.is_a("number")]
    others = [term for term in rest if not term.is_a("things", "fillers", "baskets", *VERBS)]
    if len(others) > _MOST_OTHER_WORDS:
        return None
    if not verb.is_a(*STRONG):
        # An everyday word is a verb only at the start or the end, and not in "Vote results".
        is_inside = after and any(term in others for term in before)
        if is_inside or (before and before[0].is_a("writes")) or (others and others[-1].is_a(*LOOKS)):
            return _into_basket(terms)
    has_object = any(term.is_a("things", "fillers", "baskets") for term in rest)
    return Imperative(verb, not others, has_object and not others)


def is_headline(text: str) -> bool:
    """Whether a label reads as the title of a page."""
    terms = terms_of(text[:200])
    return len(terms) > 1 and order_in(text) is None and not all(term.classes for term in terms)


def _into_basket(terms: tuple[Term, ...]) -> Imperative | None:
    """The order in "Add to cart". Most other adding only shows a form."""
    adding = next((term for term in terms if term.is_a("writes")), None)
    if adding and adding.text not in ("edit", "new") and len(terms) < 5:
        basket = next((term for term in terms if term.is_a("baskets")), None)
        if basket and adding.text != "checkout":
            return Imperative(Term(f"{adding.text} {basket.text}", frozenset({"orders"})), True, True)
    return None
