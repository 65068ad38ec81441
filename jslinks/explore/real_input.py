"""Which of a site's controls are worked with real input, which costs much more than synthetic events."""

from jslinks.explore import tuning
from jslinks.explore.moves import Move, Role
from jslinks.explore.tab import Outcome

_POINTER_GESTURES = ("click", "dblclick", "contextmenu", "hover")


class RealInput:
    def __init__(self) -> None:
        self._answered: dict[str, bool] = {}
        """For each group that has been tried with it, whether that gave anything."""

    def is_needed(self, move: Move) -> bool:
        return self._answered.get(move.control.group, False) and not move.forced

    def note_answer(self, move: Move) -> None:
        self._answered[move.control.group] = True

    def is_worth_a_try(self, move: Move, outcome: Outcome) -> bool:
        """After a synthetic gesture: if it did nothing, and its handler checks events or its group is new."""
        control, tried = move.control, self._answered
        is_possible = control.do in _POINTER_GESTURES or (control.do, control.value) == ("press", "Enter")
        is_plain = move.role is Role.FIRST and not (move.real or move.forced or move.is_minor)
        if outcome.view or outcome.links or outcome.left or not (is_possible and is_plain):
            return False
        is_sample = control.do == "click" and control.group not in tried and len(tried) < tuning.REAL_TRIES
        if is_sample or "trusted" in control.traits:
            tried.setdefault(control.group, False)
            return True
        return False
