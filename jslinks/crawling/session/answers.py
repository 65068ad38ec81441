"""Tells a consent page or an age question by its words, and puts its answers in the order to try them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_LONGEST_QUESTION = 3000
_NEAR = 40
_WORD = re.compile(r"[^\W\d_]+")
_OF_AGE = re.compile(r"(?<!\d)(?:16|1[89]|2[01])(?!\d)")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_GATE_IN_REQUEST = re.compile(r"cookie|consent|gdpr|privacy|adult|over.?(18|21)|(?<![a-z])(age|gate)", re.I)


class AnswerOption(NamedTuple):
    label: str
    href: str
    declines: bool = False


def asks_at_gate(text: str) -> bool:
    text, words = text[:_LONGEST_QUESTION].casefold(), _words()
    if any(word in text for word in words["topic"]):
        return True
    near_ages = (text[max(0, age.start() - _NEAR) : age.end() + _NEAR] for age in _OF_AGE.finditer(text))
    return any(not words["age"].isdisjoint(_split(near)) for near in near_ages)


def names_gate(request: str) -> bool:
    return _GATE_IN_REQUEST.search(request) is not None


def known_answers(offered: Iterable[tuple[str, str]]) -> list[AnswerOption]:
    """Those that decline come first."""
    words, answers = _words(), []
    for label, href in dict(offered).items():
        said = set(_split(label.casefold()))
        if said <= _answer_words() and not said <= words["fillers"]:
            answers.append(AnswerOption(label, href, "not" in said or not said.isdisjoint(words["declines"])))
    return sorted(answers, key=lambda answer: not answer.declines)


def _split(text: str) -> list[str]:
    return _WORD.findall(text if text.isascii() else _unspaced_words().sub(r" \g<0> ", text))


@cache
def _unspaced_words() -> re.Pattern[str]:
    return re.compile("|".join(sorted(filter(_UNSPACED.match, set().union(*_words().values())))))


@cache
def _answer_words() -> set[str]:
    words = _words()
    return words["declines"] | words["accepts"] | words["fillers"]


@cache
def _words() -> dict[str, set[str]]:
    words: dict[str, set[str]] = defaultdict(set)
    for line in files(__package__).joinpath("answers.txt").read_text("utf-8").splitlines():
        kind, _, listed = line.partition("#")[0].partition(":")
        words[kind].update(filter(None, map(str.strip, listed.split(","))))
    return words
