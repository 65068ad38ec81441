"""Counts the records and distinct links of a crawl, in bounded memory."""

from jslinks.crawling.failures import FORBIDDEN, NO_RULES
from jslinks.exporters.judgement import BrokenCounter
from jslinks.exporters.outcome import PAGE_TYPES, AnswerKind, UrlOutcome
from jslinks.extract.headers import REDIRECTS
from jslinks.model.record import Record
from jslinks.policy.families.cuts import CutFamilies

MOST_EXACT = 500_000

# What is known of a link, weakest first. A guess that proves dead is neither a link nor a broken one.
_GUESSED, _DEAD_GUESS, _RUN, _PLAIN = _STRENGTHS = range(4)


class CrawlTally:
    """Past `MOST_EXACT` distinct links, it keeps an even sample of them and scales their counts up."""

    def __init__(self) -> None:
        self.pages = self.others = self.errors = self.forbidden = self.incomplete = 0
        self.cuts = CutFamilies()
        self.held = self.pages_with_held_reads = 0
        self._judgement = BrokenCounter()
        self._evidence: dict[int, int] = {}
        self._counts = [0] * len(_STRENGTHS)
        self._one_in = 1
        self._redirected: dict[str, list[int]] = {}
        """The guesses that redirect, by their targets, until those have a record."""

    @property
    def links(self) -> int:
        return self.hidden + self._counts[_PLAIN] * self._one_in

    @property
    def hidden(self) -> int:
        """Links that are hidden wherever they occur."""
        return (self._counts[_GUESSED] + self._counts[_RUN]) * self._one_in

    @property
    def guessed(self) -> int:
        return self._counts[_GUESSED] * self._one_in

    @property
    def broken(self) -> int:
        """The URLs that every output calls broken. Ask only at the end: `errors` is the running figure."""
        return self._judgement.broken_count

    def add(self, record: Record) -> None:
        self.cuts.add(record)
        outcome = self._judgement.add(record)
        is_guess = self._settle_guess(record["url"], outcome)
        if not (is_guess and outcome.answer is AnswerKind.MISSING):
            self._count_record(record, outcome)
        passes_guess = is_guess and outcome.location
        evidence = self._evidence
        for link in record["links"]:
            key = hash((link["url"], link["method"]))
            strength = _GUESSED if link["guessed"] or passes_guess else _RUN if link["hidden"] else _PLAIN
            if strength > evidence.get(key, -1) and key % self._one_in == 0:
                # A form that nobody submits is no request that was held back.
                is_held = link["skipped"] == "unsafe" and (link["kind"] != "form" or bool(link["steps"]))
                self.held += self._one_in if is_held and key not in evidence else 0
                self._raise(key, strength)
        self.pages_with_held_reads += "held" in record["limits"]
        if len(evidence) > MOST_EXACT:
            self._thin()

    def _settle_guess(self, url: str, outcome: UrlOutcome) -> bool:
        """Whether only guesses lead to a URL, also through redirects. If it is missing, they are dead."""
        chain = [*self._redirected.pop(url, ()), hash((url, "GET"))]
        if any(self._evidence.get(key) != _GUESSED for key in chain):
            return False
        target = outcome.location and self._evidence.get(hash((outcome.location, "GET")))
        if outcome.answer is AnswerKind.MISSING or target == _DEAD_GUESS:
            for key in chain:
                self._raise(key, _DEAD_GUESS)
        elif outcome.location and len(self._redirected) < MOST_EXACT:
            self._redirected.setdefault(outcome.location, []).extend(chain)
        return True

    def _count_record(self, record: Record, outcome: UrlOutcome) -> None:
        is_page = record["content_type"] in PAGE_TYPES and record["status"] not in REDIRECTS
        self.pages += is_page
        self.others += not is_page and record["status"] is not None
        if record["error"] in (FORBIDDEN, NO_RULES):
            self.forbidden += 1
        elif outcome.broken:
            self.errors += 1
        else:
            self.incomplete += not record["complete"]

    def _raise(self, key: int, strength: int) -> None:
        if (known := self._evidence.get(key)) is not None:
            self._counts[known] -= 1
            self.errors += known == _DEAD_GUESS < strength
        self._evidence[key] = strength
        self._counts[strength] += 1

    def _thin(self) -> None:
        self._one_in *= 2
        self._evidence = {
            key: strength for key, strength in self._evidence.items() if key % self._one_in == 0
        }
        strengths = list(self._evidence.values())
        self._counts = [strengths.count(strength) for strength in _STRENGTHS]
