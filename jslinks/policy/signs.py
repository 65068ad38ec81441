"""What one piece of evidence says about a request."""

from enum import IntEnum
from typing import NamedTuple


class Effect(IntEnum):
    READS = 0
    DOUBT = 1
    ACTS = 2


class Verdict(NamedTuple):
    effect: Effect
    reason: str = ""
    """A sentence that names the evidence."""


READS = Verdict(Effect.READS)


def acts(reason: str) -> Verdict:
    return Verdict(Effect.ACTS, reason)


def doubt(reason: str) -> Verdict:
    return Verdict(Effect.DOUBT, reason)


def gravest(*verdicts: Verdict) -> Verdict:
    """The first of those that say the most."""
    return max(verdicts, key=lambda verdict: verdict.effect, default=READS)


def quoted(text: str) -> str:
    return f'"{" ".join(text.split())[:60]}"'
