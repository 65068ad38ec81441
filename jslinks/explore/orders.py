"""Turns a move into what the page is told to do, with the way to its control."""

from collections import Counter

from jslinks.explore import tuning
from jslinks.explore.graph import Graph
from jslinks.explore.moves import Move, Role
from jslinks.explore.score import PageScore
from jslinks.explore.site import Site
from jslinks.explore.tab import NOT_FIRST, GestureOrder, Target


class Orders:
    def __init__(self, graph: Graph, score: PageScore, site: Site) -> None:
        self._graph, self._score, self._site = graph, score, site
        self.dead_ends: Counter[int] = Counter()
        """For a move, how often in a row making it again has not brought back a control that it had shown."""

    def of(self, move: Move, *, afresh: bool) -> GestureOrder:
        way = move.way if afresh else move.way[-tuning.SHORT_WAY :]
        is_side_door = move.is_minor and self._score.is_guess(move)
        return GestureOrder(
            way=[self._target(step, afresh=afresh) for step in (*way, move)],
            direct=not afresh and (is_side_door or self.dead_ends[move.by] >= tuning.AGREEMENTS),
            do=move.control.do,
            forced=move.forced,
            acts=bool(move.acts),
            narrow=move.narrow,
            real=move.real,
            familiar=self._score.tally(move).tries > 0,
            pause=self._graph.may_repeat(move),
        )

    def _target(self, move: Move, *, afresh: bool) -> Target:
        control = move.control
        is_alike = self._site.same_echoes[control.group] >= tuning.AGREEMENTS and move.role is not Role.ECHO
        by = move.by if self._graph.is_ambiguous(move) and (afresh or not is_alike) else None
        return Target(
            move.number,
            control.key,
            control.signature,
            NOT_FIRST if move.role is Role.PAIR else by,
            move.repeat,
        )
