"""Recognises a consent wall that can be declined."""

import re

from jslinks.explore.tab import Control

_DECLINES = re.compile(
    r"reject|decline|refuse|deny|disagree|necessary|essential|without accept|ablehnen|rechazar|rifiuta|拒绝",
    re.I,
)
_ACCEPTS = re.compile(r"accept|agree|allow|akzeptieren|zustimmen|aceptar|accetta|接受|同意", re.I)


def consent_wall(controls: list[Control]) -> list[Control]:
    """Its controls, the one that declines first. Empty if there is none."""
    asking = [
        control for control in controls if "consent" in control.traits and "hidden" not in control.traits
    ]
    if not all(any(words.search(control.text) for control in asking) for words in (_DECLINES, _ACCEPTS)):
        return []
    return sorted(asking, key=lambda control: not _DECLINES.search(control.text))
