"""The order in which a page's controls are tried: depth first, so that a menu is searched while it is open."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from hashlib import sha1

from jslinks.browser.cdp import Message
from jslinks.browser.explore.memory import Entry, Memory
from jslinks.browser.explore.moves import RESIZE, Allowance, Control, Move, step
from jslinks.browser.explore.thrift import Thrift
from jslinks.browser.findings import Findings
from jslinks.items import Controls
from jslinks.sighting import Sighting
from jslinks.urls import without_fragment

MOST_LEARNED_LINKS = 200
MOST_REPEATS = 500

_BATCH = 200
_SHORT_TRAIL = 8
_DEEPEST_DRY = 12
_DRY_REPEATS = 8
_FAIR_REPEATS = 30
_MOVES_WITHIN_ROUTES = 12
_MOVES_WITHIN_UNPROVEN_ROUTES = 40
_LONG_DROUGHT = 15
_ROUTES_ENTERED_UNPROVEN = 12

_DECLINES = re.compile(
    r"reject|decline|refuse|deny|disagree|necessary|essential|without accept|ablehnen|refuser|rechazar|rifiuta|拒绝",
    re.I,
)
_ACCEPTS = re.compile(r"accept|agree|allow|akzeptieren|zustimmen|aceptar|accetta|接受|同意", re.I)
_UNDOES = re.compile(
    r"^\W*(close|cancel|dismiss|back|prev(ious)?|first|last|reset|clear)\b|previous page|^[\d\s×✕✖x«‹<←]+$",
    re.I,
)  # noqa: RUF001
_CONFIRMS = re.compile(r"^\W*(yes|ok|confirm)\b", re.I)
_PARTICULARS = re.compile(r"=[^&]*|[^/]*\d[^/?]*")


class Plan:
    def __init__(self, memory: Memory, findings: Findings, start: Message, router: str) -> None:
        """`start` is the agent's answer to `arm`."""
        self.load = 0
        """How often the page has been loaded again."""
        self.revived: list[str] = []
        self._memory, self._findings = memory, findings
        self._home: str = start["at"]
        self._routes_are_pages = router in memory.routers
        self._allowance = Allowance(
            _MOVES_WITHIN_ROUTES if self._routes_are_pages else _MOVES_WITHIN_UNPROVEN_ROUTES
        )
        self._drought = 0
        self._thrift = Thrift(memory, self._home)
        self._next: list[Move] = []
        self._later: deque[Move] = deque()
        self._lost: list[Move] = []
        self._hidden: dict[str, Move] = {}
        self._keys: set[str] = set()
        self._tried: set[str] = set()
        self._views: set[str] = set()
        self._learned = 0
        self._may_narrow = True
        self._responsive: bool = start["responsive"]
        self._first = self._decline_consent(controls := [*map(Control.of, start["controls"])])
        self.add(controls, self._first)
        if self._first:
            self._next.append(self._first)

    def _decline_consent(self, controls: list[Control]) -> Move | None:
        """A consent wall comes before everything else."""
        asking = [
            control for control in controls if "consent" in control.traits and "hidden" not in control.traits
        ]
        decline = next((control for control in asking if _DECLINES.search(control.text)), None)
        if decline is None or not any(_ACCEPTS.search(control.text) for control in asking):
            return None
        self._keys.update(control.key for control in asking)
        self._tried.update(control.key for control in asking)
        return Move(decline, self._home)

    def add(self, controls: Iterable[Control], parent: Move | None = None, at: str = "", dry: int = 0) -> int:
        """Take in the controls that have come to light. Returns how many are new and promising."""
        moves: list[Move] = []
        for control in controls:
            if control.key in self._keys:
                continue
            move = Move(
                control, at or self._home, parent, dry=dry, allowance=parent.allowance if parent else None
            )
            move.real = "trusted" in control.traits and self._memory.group(move.group).needs_real
            if "hidden" in control.traits:
                self._hidden.setdefault(control.key, move)
                continue
            self._keys.add(control.key)
            self._hidden.pop(control.key, None)
            self._thrift.group_sizes[move.group] += 1
            undoes = parent is not self._first and _UNDOES.search(control.text)
            (self._later if "acts" in control.traits or undoes else moves).append(move)
        moves.sort(key=_promise)
        # A branch that keeps giving nothing waits until the page's other controls have had their turn.
        if dry and self._drought > _LONG_DROUGHT and self._next and not (parent and parent.allowance):
            self._later += moves
        else:
            self._next += reversed(moves)
        return sum(not (move.control.is_echo or "minor" in move.control.traits) for move in moves)

    def counts(self) -> Controls:
        return Controls(found=len(self._keys), tried=len(self._tried & self._keys))

    def take(self) -> list[Move]:
        """The moves to make next, all under the same conditions. Empty when only a reload can help."""
        batch: list[Move] = []
        taken: Counter[str] = Counter()
        while len(batch) < _BATCH and (self._next or (not batch and self._refill())):
            move = self._next[-1]
            alone = move.real or move.acts or move.forced or move.control.do == RESIZE
            if batch and (
                alone
                or move.narrow != batch[0].narrow
                or 0 < self._thrift.tries_left(move) <= taken[move.group]
            ):
                break
            self._next.pop()
            if move.missed_in >= 0 or self._is_needed(move):
                batch.append(move)
                taken[move.group] += 1
                if alone or move.allowance:
                    break
        return batch

    def put_back(self, moves: list[Move]) -> None:
        self._next += reversed(moves)

    def _refill(self) -> bool:
        retry = [move for move in self._lost if move.missed_in < self.load]
        if retry:
            self._lost = [move for move in self._lost if move.missed_in >= self.load]
            self.put_back(
                [move for move in retry if self._thrift.tries_left(move) > 0 or self._pass_over(move)]
            )
        elif self._later:
            self._next.append(self._later.popleft())
        elif self._may_narrow:
            self._may_narrow = False
            if self._hidden or self._responsive:
                name = sha1(str(sorted({move.group for move in self._hidden.values()})).encode()).hexdigest()[
                    :12
                ]
                control = Control(name, name, name, RESIZE, "390x844", "html", "", frozenset())
                self._next.append(Move(control, self._home, self._first))
        elif self._hidden:
            hidden, self._hidden = self._hidden, {}
            for move in reversed(hidden.values()):
                if move.control.key not in self._keys and "minor" not in move.control.traits:
                    self._keys.add(move.control.key)
                    self._thrift.group_sizes[move.group] += 1
                    move.forced = True
                    move.acts |= _CONFIRMS.match(move.control.text) is not None
                    self._next.append(move)
        else:
            return False
        return bool(self._next) or self._refill()

    def _is_needed(self, move: Move) -> bool:
        if move is self._first or move.real:
            return True
        if recalled := self._thrift.recall(move, self._keys):
            for known, entry in recalled:
                self._keys.add(known.control.key)
                self._tried.add(known.control.key)
                if entry.links and self._learned < MOST_LEARNED_LINKS:
                    links = [link for link in entry.links if not self._findings.is_at_load(link)]
                    steps = () if known.forced else known.steps
                    self._learned += self._findings.add(links, "learned", steps, acts=known.acts)
            return False
        spent = move.allowance is not None and move.allowance.left <= 0
        if spent or move.dry > _DEEPEST_DRY or self._thrift.tries_left(move) <= 0:
            return self._pass_over(move)
        if self._thrift.spares(move):
            self._tried.add(move.control.key)
            return False
        return True

    def _pass_over(self, move: Move) -> bool:
        """Its like has been tried. Remembering that spares other pages the way to it."""
        self._tried.add(move.control.key)
        if (
            move.parent
            and not move.allowance
            and (entry := self._memory.entries.get(move.name))
            and entry.links
        ):
            entry.agreed += 1
        elif move.parent and not move.allowance:
            self._remember(move, [], [], again=False, cost=float("inf"))
        return False

    def order(self, move: Move, *, replay: bool = False) -> Message:
        """A move as js/moves.js takes it."""
        group = self._memory.group(move.group)
        entered_enough = group.routes >= (1 if self._routes_are_pages else _ROUTES_ENTERED_UNPROVEN)
        return {
            "target": move.target,
            "trail": [earlier.target for earlier in move.trail] if replay or self._earns_trail(move) else [],
            "replay": replay,
            "stay": entered_enough or "link" in move.control.traits,
            "force": move.forced,
            "familiar": group.tried > 0,
        }

    def _earns_trail(self, move: Move) -> bool:
        """Whether the way to a control is made again if it is out of reach. A long way is sent only then."""
        if "minor" in move.control.traits and not self._memory.group(move.group).fruitful:
            return False
        return move.missed_in >= 0 or len(move.trail) <= _SHORT_TRAIL

    def miss(self, move: Move, *, replayed: bool) -> None:
        """The control was out of reach. Its trail is repeated, and failing that the page is loaded again."""
        had_trail = self._earns_trail(move)
        move.missed_in = self.load
        if replayed or not self._earns_trail(move):
            self._pass_over(move)
        elif had_trail:
            self._lost.append(move)
        else:
            self._next.append(move)

    def take_lost(self) -> Move | None:
        """A move that is worth loading the page again for."""
        while self._lost:
            move = self._lost.pop(0)
            spent = move.allowance is not None and move.allowance.left <= 0
            if not spent and self._thrift.is_worth_a_reload(move) and self._thrift.tries_left(move) > 0:
                return move
            self._pass_over(move)
        return None

    def record(self, move: Move, outcome: Message, links: list[Sighting]) -> None:
        """Take in what a move did, and plan what follows from it."""
        control, group = move.control, self._memory.group(move.group)
        if not (
            outcome["changed"] or outcome["urls"] or outcome["controls"] or links
        ) and self._thrift.wants_real_input(move):
            move.real = True
            self._next.append(move)
            return
        self._tried.add(control.key)
        self._thrift.note_try(move, outcome["cost"])
        if outcome["route"] == "entered":
            group.routes += 1
            # A route in the fragment needs nothing of the server, so it surely loads on its own.
            self._routes_are_pages |= outcome["at"].startswith(without_fragment(self._home) + "#")
        group.needs_real |= move.real and bool(links or outcome["controls"])
        self._memory.real_tries[self._thrift.section] -= group.needs_real and move.real
        if move.allowance:
            move.allowance.left -= 1
        self._drought += 1

        own = step(control.do, outcome.get("position") or control.value, control.on, control.text)
        move.own_steps = [
            *(step(*hover) for hover in outcome.get("before") or ()),
            own,
            *(step(*more) for more in outcome.get("after", ())),
        ]
        unreachable = (move.forced and outcome["before"] is None) or bool(
            move.parent and move.parent.unreachable
        )
        move.unreachable = unreachable
        # No steps lead to a control that never shows, so what it gives is as good as read in its code.
        links = [link._replace(found_by="source") for link in links] if unreachable else links
        fruit = self._findings.add(links, "gesture", move.steps if links else (), acts=move.acts)
        if fruit or (unreachable and links):
            self.revived += self._thrift.note_fruit(move)

        children = [*map(Control.of, outcome["controls"])]
        entered = outcome["route"] == "entered"
        if entered:
            move.allowance = move.allowance or self._allowance_within(outcome["at"])
        dry = 0 if fruit else move.dry + 1
        self._drought *= not fruit
        place = len(self._next)
        revealed = self.add(children, move, outcome["at"], dry) if not entered or move.allowance else 0
        again = self._goes_on(move, outcome, bool(fruit or revealed), dry) and (
            not entered or bool(move.allowance)
        )
        if again and move.repeat >= MOST_REPEATS:
            self._findings.limit("endless")
        elif again and move.repeat % _FAIR_REPEATS == _FAIR_REPEATS - 1:
            self._later.append(move.again(outcome["at"], dry))
        elif again:
            self._next.insert(place, move.again(outcome["at"], dry))
        if not (move.parent and move.parent.allowance):
            shown = [] if entered else [child for child in children if "hidden" not in child.traits]
            self._remember(move, links, shown, again=again and not entered, cost=outcome["cost"])

    def _goes_on(self, move: Move, outcome: Message, gave: bool, dry: int) -> bool:
        """Whether the same gesture again may show more, as with a pager or a list that grows."""
        new_view = bool(outcome["view"]) and outcome["view"] not in self._views
        self._views.add(outcome["view"])
        if move.control.do == "scroll":
            return bool(outcome["view"]) and (gave or (outcome.get("moved", False) and dry < _DRY_REPEATS))
        repeats = move.control.do in ("click", "press") and outcome["remains"] and not move.acts
        return repeats and outcome["changed"] and (gave or (new_view and dry < _DRY_REPEATS))

    def _allowance_within(self, route: str) -> Allowance | None:
        """A route may need what the way to it has set up, so the first of its kind is searched from here too."""
        shape = _PARTICULARS.sub("", route)
        if self._allowance.left <= 0 or (self._routes_are_pages and shape in self._memory.route_shapes):
            return None
        self._memory.route_shapes.add(shape)
        return self._allowance

    def _remember(
        self, move: Move, links: list[Sighting], children: list[Control], *, again: bool, cost: float
    ) -> None:
        entry = Entry(links, children, again, cost, {self._thrift.section})
        self._memory.observe(move, entry, self._findings.is_at_load)


def _promise(move: Move) -> tuple[bool, bool, bool]:
    """A click begins with a hover, so hovers go first and get the credit for what they show."""
    hovers, traits = move.control.do == "hover", move.control.traits
    return "minor" in traits and not hovers, "opens" not in traits, not hovers
