"""A page's graph: the moves that its controls offer, and those that follow from each outcome."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, islice, product

from jslinks.explore import tuning
from jslinks.explore.consent import consent_wall
from jslinks.explore.moves import Move, Role
from jslinks.explore.tab import RESIZE, Control, LoadedPage, Outcome

_NARROW = "390x844"


class Graph:
    def __init__(self, start: LoadedPage, toggles: Counter[str]) -> None:
        """`toggles` counts, for each group on the site, the members that a second press folded away."""
        self._toggles = toggles
        self.moves: list[Move] = []
        """Each at its number less one."""
        self.preface: Move | None = None
        self._start = start
        self._first: dict[str, Move] = {}
        """The first move of each key."""
        self._echoed: set[str] = set()
        self._hidden: dict[str, tuple[Control, Move | None]] = {}
        self._views: defaultdict[Move, set[str]] = defaultdict(set)
        """What each run of presses has shown, by its first move."""
        self._settled: Counter[str] = Counter()
        """For each group, the members that showed nothing new when they were pressed again."""
        self._bar_sizes: Counter[tuple[str, str]] = Counter()
        self._clicks: defaultdict[tuple[Move | None, str], list[Move]] = defaultdict(list)
        """By the move before them, and their label."""
        self._pagers: set[str] = set()
        if wall := consent_wall(list(start.controls)):
            self.preface = self._move(wall[0], None, Role.PREFACE)
            self._first = dict.fromkeys((control.key for control in wall), self.preface)

    def _move(self, control: Control, parent: Move | None, role: Role, by: int = 0, repeat: int = 0) -> Move:
        before = parent or self.preface
        way = (*before.way, before) if before else ()
        self.moves.append(Move(len(self.moves) + 1, control, way, role, by, repeat))
        return self.moves[-1]

    def is_ambiguous(self, move: Move) -> bool:
        return move.control.key in self._echoed

    def first_move(self, control: Control) -> Move | None:
        return self._first.get(control.key)

    def shows_news(self, outcome: Outcome) -> bool:
        return any(self.unoffered(outcome))

    def unoffered(self, outcome: Outcome) -> Iterator[Control]:
        """The main controls that it shows, and that the page has not offered yet."""
        return (
            shown
            for shown in outcome.controls
            if shown.key not in self._first and not shown.traits & _UNPROMISING
        )

    def offered(
        self, controls: Iterable[Control], parent: Move | None = None, *, echoes: bool = False
    ) -> list[Move]:
        """The moves for controls that the load, or a move, has shown."""
        moves, by = [], parent.number if parent else 0
        for control in controls:
            first = self._first.get(control.key)
            if "hidden" in control.traits and "hoverable" not in control.traits:
                self._hidden.setdefault(control.key, (control, parent))
            elif first is None or (parent and self._is_shortcut(first, parent)):
                self._first[control.key] = move = self._move(control, parent, Role.FIRST, by)
                if control.do == "click":
                    self._clicks[move.parent, control.text].append(move)
                if first is None:
                    self._bar_sizes[control.bar, control.group] += 1
                moves.append(move)
            elif echoes and parent and _may_differ(control, first, parent):
                self._echoed.add(control.key)
                moves.append(self._move(control, parent, Role.ECHO, by))
        return moves

    def _is_shortcut(self, first: Move, parent: Move) -> bool:
        """Whether a control was first found behind an echo, and now shows by a shorter way."""
        if self._start.is_large or len(parent.way) + 1 >= len(first.way):
            return False
        echoed = {made.control.key for made in first.way if made.role is Role.ECHO}
        return any(made.role is Role.FIRST and made.control.key in echoed for made in (*parent.way, parent))

    def following(self, move: Move, outcome: Outcome) -> list[Move]:
        """The moves that an outcome makes possible."""
        if move.control.do == "hover" and (outcome.links or _has_main_controls(outcome)):
            for click in self._clicks[move.parent, move.control.text]:
                if _is_same_opener(move.control, click.control):
                    # The hover has opened it, so the click is only a side door.
                    click.control = click.control._replace(traits=click.control.traits | {"minor"})
        overlooked = [control for control in outcome.controls if "overlooked" in control.traits]
        moves = self.offered(overlooked, move.parent if move.by else None)
        shown = (control for control in outcome.controls if "overlooked" not in control.traits)
        moves += self.offered(shown, move, echoes=not outcome.flood)
        if self._goes_on(move, outcome):
            moves.append(again := self._move(move.control, move, Role.REPEAT, move.by, move.repeat + 1))
            again.real = move.real
        return moves

    def may_repeat(self, move: Move) -> bool:
        """Once two members of a group have been plain switches, the others are taken for such too."""
        control = move.control
        switches = self._settled[control.group] + self._toggles[control.group]
        is_plain = switches >= tuning.AGREEMENTS and control.group not in self._pagers
        is_plain &= not (move.paid and self._is_alone(move))
        is_final = (
            move.acts or move.role in (Role.PREFACE, Role.PAIR, Role.HIDDEN) or "closes" in control.traits
        )
        return control.do in ("click", "press") and not (is_final or (is_plain and not move.repeat))

    def _goes_on(self, move: Move, outcome: Outcome) -> bool:
        """Whether the same gesture again may show more, as with a pager or a list that grows."""
        control, views = move.control, self._views[move.way[-move.repeat] if move.repeat else move]
        # A click that only restyles shows no links that were not there; a key may move towards one.
        view = outcome.drawn if control.do == "click" and not _has_main_controls(outcome) else outcome.view
        is_new_view = bool(view) and view not in views
        views.add(view)
        if control.do == "scroll":
            return bool(outcome.drawn or outcome.links) and (move.paid or bool(outcome.position))
        before = move.way[-1].outcome if move.repeat else outcome
        is_same = before is not None and before.drawn == outcome.drawn
        if outcome.view and (outcome.folded or not (is_new_view or is_same)) and not move.paid:
            # It has folded, or is back at the view of its first press.
            if move.repeat in (1, 2) and move.dry_repeats == move.repeat and not outcome.links:
                self._toggles[control.group] += 1
            return False
        if not outcome.remains or outcome.left:
            return False
        if (
            outcome.replaced
            and is_same
            and not (move.acts or move.is_minor or move.paid or self._is_alone(move))
        ):
            return move.dry_repeats < tuning.AGREEMENTS  # the next step of a wizard may look like the last
        if not self.may_repeat(move):
            return False
        if move.role is Role.ECHO and not move.paid:
            return False
        if move.repeat and (move.paid or (is_new_view and outcome.drawn and move.repeat > 1)):
            self._pagers.add(control.group)
        elif move.repeat == 1:
            self._settled[control.group] += 1
        if move.paid or (is_new_view and (not move.is_minor or control.do == "press")):
            return bool(outcome.view)
        # A step may look like the last and still lead on, and a key may count its presses unseen.
        if control.do == "press" and not outcome.view:
            return "named" in control.traits and not (move.is_minor or outcome.links)
        is_blind = is_same and bool(outcome.drawn) and self._is_alone(move)
        is_blind &= outcome.replaced or not (outcome.links or _has_main_controls(outcome))
        return is_blind and not move.is_minor and move.dry_repeats < tuning.REPEATS.page

    def _is_alone(self, move: Move) -> bool:
        """One of several alternatives, such as a tab, shows the same each time."""
        return move.control.do == "press" or self._bar_sizes[move.control.bar, move.control.group] < 2

    def pairs(self, related_bars: set[tuple[str, str]]) -> list[Move]:
        """Each control of a bar after each of another, where the two may work together as filters do."""
        bars: defaultdict[str, list[Move]] = defaultdict(list)
        for move in self._first.values():
            is_plain = move.role is Role.FIRST and not (move.is_minor or move.acts or move.search)
            if is_plain and move.control.do in ("click", "select") and move.outcome and not move.outcome.left:
                bars[move.control.bar].append(move)
        alike = Counter(moves[0].control.group for moves in bars.values())
        filters = {
            bar: moves
            for bar, moves in bars.items()
            if _is_filter(moves) and alike[moves[0].control.group] <= tuning.MOST_PAIRED_BARS
        }
        related = {
            (min(two), max(two)) for two in (*related_bars, *_alike(filters)) if set(two) <= filters.keys()
        }
        ordered = [sorted((filters[one], filters[other]), key=_place) for one, other in sorted(related)]
        both = (two for one, other in ordered for two in product(one, other) if two[0].way == two[1].way)
        return [
            self._move(later.control, first, Role.PAIR) for first, later in islice(both, tuning.MOST_PAIRS)
        ]

    def reasons_to_narrow(self) -> list[str]:
        """The groups of hidden controls, which a narrow window may show. A script may draw others."""
        groups = {control.group for control, _ in self._unshown()}
        return sorted(groups | {RESIZE} if self._start.responsive else groups)

    def narrowing(self, reasons: list[str]) -> Move:
        move = self._move(Control(RESIZE, RESIZE, RESIZE, RESIZE, _NARROW, "html"), None, Role.FIRST)
        move.name = str(hash(tuple(reasons)))
        return move

    def never_shown(self) -> list[Move]:
        return [self._move(control, parent, Role.HIDDEN) for control, parent in self._unshown()]

    def _unshown(self) -> list[tuple[Control, Move | None]]:
        hidden = (entry for key, entry in self._hidden.items() if key not in self._first)
        return [(control, parent) for control, parent in hidden if "minor" not in control.traits]


_UNPROMISING = frozenset({"minor", "hidden"})


def _may_differ(control: Control, first: Move, parent: Move) -> bool:
    """Whether a known control that a move has drawn anew is worth working there too."""
    is_own = control.key == parent.control.key or first.by == parent.number
    is_plain = "minor" in control.traits or control.do in ("scroll", "type") or first.role is Role.PREFACE
    is_deep = sum(made.role is Role.ECHO for made in (*parent.way, parent)) >= tuning.DEEPEST_ECHO
    return not (is_own or is_plain or is_deep or parent.is_minor)


def _is_same_opener(hover: Control, click: Control) -> bool:
    """Whether both are on a control that says that it opens something, or one is on its box or its words."""
    outer, inner = sorted((hover.on, click.on), key=len)
    return "opens" in hover.traits | click.traits and outer in (inner, inner.rpartition(" > ")[0])


def _place(moves: list[Move]) -> int:
    return moves[0].number


def _is_filter(moves: list[Move]) -> bool:
    return len(moves) > 1 or "chooses" in moves[0].control.traits


def _alike(filters: dict[str, list[Move]]) -> Iterator[tuple[str, str]]:
    """Bars with the same code, none of whose controls gave a link alone."""
    by_group: defaultdict[str, list[str]] = defaultdict(list)
    for bar, moves in filters.items():
        if not any(move.paid for move in moves):
            by_group[moves[0].control.group].append(bar)
    for bars in by_group.values():
        yield from combinations(bars, 2)


def _has_main_controls(outcome: Outcome) -> bool:
    return any(not shown.traits & _UNPROMISING for shown in outcome.controls)
