"""The search of one page: which moves to make, and what follows from each."""

import re
from collections import Counter
from collections.abc import Iterable

from jslinks.browser.cdp import Message
from jslinks.browser.explore.agenda import Agenda
from jslinks.browser.explore.claims import Claimant
from jslinks.browser.explore.consent import consent_wall
from jslinks.browser.explore.history import History
from jslinks.browser.explore.memory import Cost, Entry, Memory
from jslinks.browser.explore.moves import RESIZE, Allowance, Control, Move, steps_of
from jslinks.browser.explore.recall import Recall
from jslinks.browser.explore.reloads import Reloads
from jslinks.browser.explore.residue import Residue
from jslinks.browser.explore.sifting import sift
from jslinks.browser.explore.thrift import Thrift
from jslinks.browser.findings import Findings
from jslinks.model.record import Controls
from jslinks.model.sighting import Sighting
from jslinks.model.urls import without_fragment

MOST_LEARNED_LINKS = 200
MOST_REPEATS = 500

_BATCH = 200
_SHORT_TRAIL = 8
_DEEPEST_DRY = 12
_DRY_REPEATS = 8
_FAIR_REPEATS = 30
_LONG_DROUGHT = 15
_HOPELESS_DROUGHT = 200
# Until a route is seen to load on its own, what lies behind it may be reachable only from here.
_MOVES_WITHIN_ROUTES = 12
_MOVES_WITHIN_UNPROVEN_ROUTES = 40
_UNPROVEN_ROUTES_ENTERED = 12

_PARTICULARS = re.compile(r"=[^&]*|[^/]*\d[^/?]*")


class Plan:
    def __init__(
        self, memory: Memory, findings: Findings, start: Message, router: str, claimant: Claimant
    ) -> None:
        """`start` is the agent's answer to `arm`."""
        self.revived: list[str] = []
        """Groups that the agent was told to pass over, and that have given a link after all."""
        self.claimant = claimant
        self._memory, self._findings = memory, findings
        self._home: str = start["at"]
        self._routes_are_pages = router in memory.routers
        self._allowance = Allowance(
            _MOVES_WITHIN_ROUTES if self._routes_are_pages else _MOVES_WITHIN_UNPROVEN_ROUTES
        )
        self._thrift = Thrift(memory, self._home, heavy=start["heavy"])
        self._keys: set[str] = set()
        self._key_by_look: dict[str, str] = {}
        self._tried: set[str] = set()
        self._views: set[str] = set()
        self._history = History()
        self._learned = self._drought = self._deep_drought = 0
        self._recall, self._reloads = Recall(memory, self._thrift), Reloads(memory, self._thrift)
        self.residue = Residue(memory)
        self._first = self._decline_consent(controls := [*map(Control.of, start["controls"])])
        self.agenda = Agenda(self._home, self._first, responsive=start["responsive"])
        self.add(controls, self._first)
        self.agenda.put_back([self._first] if self._first else [])

    def _decline_consent(self, controls: list[Control]) -> Move | None:
        """A consent wall comes before everything else."""
        if not (wall := consent_wall(controls)):
            return None
        self._keys.update(control.key for control in wall)
        self._tried |= self._keys
        return Move(wall[0], self._home, is_preface=True)

    def add(self, controls: Iterable[Control], parent: Move | None = None, at: str = "", dry: int = 0) -> int:
        """Take in the controls that have come to light. Returns how many are new and promising."""
        moves: list[Move] = []
        for control in controls:
            if control.key in self._keys:
                continue
            if self._key_by_look.setdefault(control.look, control.key) != control.key:
                self._memory.ambiguous.add(control.look)
            move = Move(
                control, at or self._home, parent, dry=dry, allowance=parent.allowance if parent else None
            )
            self._thrift.group_sizes[move.group] += 1
            if control.is_out_of_sight:
                self.agenda.hidden.setdefault(control.key, move)
            else:
                self._keys.add(control.key)
                self.agenda.hidden.pop(control.key, None)
                moves.append(move)
        # A branch that keeps giving nothing waits until the page's other controls have had their turn.
        # The rows of a list that moves on cannot wait.
        cannot_wait = parent and (parent.allowance or parent.repeat or parent.control.do == "scroll")
        is_dry = self._drought > _LONG_DROUGHT and not cannot_wait
        self.agenda.add(moves, deferred=is_dry and bool(self.agenda.next))
        return sum(not (move.is_echo or move.is_minor) for move in moves)

    def count(self) -> Controls:
        return Controls(found=len(self._keys | self._tried), tried=len(self._tried), learned=0, skipped=0)

    def take(self) -> list[Move]:
        """The moves to make next, all under the same conditions.

        Empty when another page must be waited for, or only a reload can help.
        """
        batch: list[Move] = []
        taken: Counter[str] = Counter()
        while len(batch) < _BATCH and (self.agenda.next or (not batch and self.agenda.refill())):
            move = self.agenda.next[-1]
            move.real |= not move.forced and self._memory.group(move.group).needs_real
            alone = self.residue.bears_on(move) or move.real or move.acts or move.control.do == RESIZE
            has_its_share = 0 < self._thrift.tries_left(move) <= taken[move.group]
            if batch and (alone or has_its_share or move.setting != batch[0].setting):
                break
            self.agenda.next.pop()
            move.is_needed = move.is_needed or self._is_needed(move)
            if move.is_needed and self._waits(move, after=batch):
                move.is_needed = False
                self.agenda.next.append(move)
                break
            if move.is_needed:
                batch.append(move)
                taken[move.group] += 1
                if alone or move.allowance:
                    break
        return batch

    def take_lost(self) -> Move | None:
        """The next move that is out of reach, if it is worth loading the page again for."""
        move = self.agenda.pop_lost()
        if not (self._reloads.is_worth_one(move) and self._is_needed(move)):
            self._tried.add(move.control.key)
        elif self._reloads.spend(move):
            return move
        elif not self._memory.group(move.group).is_barren:
            self._findings.limit("reloads")
        return None

    def note_reload(self, replayed: Move) -> None:
        self.residue.clear()
        self.agenda.note_reload(replayed)
        self._history.clear()

    def _is_needed(self, move: Move) -> bool:
        if move.is_preface:
            return True
        if move.forced and move.control.key in self._tried:
            return False
        if recalled := self._recall.of(move, self._key_by_look, MOST_LEARNED_LINKS - self._learned):
            self._carry_over(recalled)
            return False
        is_spent = move.allowance is not None and move.allowance.left <= 0
        if self._is_hopeless(move):
            self._findings.limit("controls")
        elif is_spent or move.dry > _DEEPEST_DRY or self._thrift.tries_left(move) <= 0:
            self._pass_over(move)
        elif self._thrift.spares(move) or (not self._claim(move) and self._thrift.is_shared(move)):
            self._tried.add(move.control.key)
        else:
            return True
        return False

    def _is_hopeless(self, move: Move) -> bool:
        """An editor's menus have no end. What the page shows at first, or after one move, is still tried."""
        is_dry = self._thrift.heavy and self._deep_drought > _HOPELESS_DROUGHT
        return is_dry and (move.forced or len(move.trail) > 1)

    def _claim(self, move: Move) -> bool:
        return self.claimant.claim(self._memory.name(move))

    def _waits(self, move: Move, after: list[Move]) -> bool:
        """Another page is learning what the move gives. The moves before it are made first."""
        if move.is_preface or self._claim(move) or not self._thrift.is_being_learned(move):
            return False
        return self.claimant.may_wait and (
            bool(after) or self.claimant.defer_to_owner(self._memory.name(move))
        )

    def _carry_over(self, recalled: list[tuple[Move, Entry]]) -> None:
        for move, entry in recalled:
            self._tried.add(move.control.key)
            if entry.links and self._learned < MOST_LEARNED_LINKS:
                links = [link for link in entry.links_on(move.at) if not self._findings.is_at_load(link)]
                move.own_steps = (
                    entry.own_steps if move.forced or len(entry.own_steps) > 1 else move.own_steps
                )
                self._learned += self._findings.add(links, "learned", move.steps, acts=move.acts)

    def _pass_over(self, move: Move) -> None:
        """Its like has been tried. Remembering that spares other pages the way to it."""
        self._tried.add(move.control.key)
        if move.is_revealed and not move.allowance and self._memory.entry(move) is None:
            self._remember(move, [], [], again=False, cost=Cost())

    def order(self, move: Move, *, replay: bool = False) -> Message:
        """A move as js/moves.js takes it."""
        group = self._memory.group(move.group)
        is_costly = self.agenda.load >= _UNPROVEN_ROUTES_ENTERED // 2
        entered_enough = group.routes >= (
            1 if self._routes_are_pages or is_costly else _UNPROVEN_ROUTES_ENTERED
        )
        return {
            "target": move.target,
            "trail": [earlier.target for earlier in move.trail] if replay or self._earns_trail(move) else [],
            "replay": replay,
            "stay": entered_enough or "link" in move.control.traits,
            "force": move.forced,
            "revealed": move.is_revealed,
            "acts": bool(move.acts),
            "keeps": [earlier.control.key for earlier in move.trail if "chooses" in earlier.control.traits],
            "familiar": group.tried > 0,
        }

    def _earns_trail(self, move: Move) -> bool:
        """Whether the way to a control is made again if it is out of reach. A long way is sent only then."""
        if move.is_minor and move.is_revealed and not self._memory.group(move.group).fruitful:
            return False
        return move.was_missed or len(move.trail) <= _SHORT_TRAIL

    def miss(self, move: Move, *, replayed: bool) -> None:
        """The control was out of reach. Its trail is repeated, and failing that the page is loaded again."""
        move.is_needed = False
        had_trail = self._earns_trail(move)
        move.was_missed = True
        if replayed:
            self._reloads.note_failure(move)
        if replayed or not self._earns_trail(move):
            self._pass_over(move)
        elif had_trail:
            self.agenda.lose(move)
        else:
            self.agenda.put_back([move])

    def record(self, move: Move, outcome: Message, links: list[Sighting]) -> None:
        """Take in what a move did, and plan what follows from it."""
        self._tried.add(move.control.key)
        did_something = outcome["changed"] or outcome["urls"] or outcome["controls"] or links
        if not did_something and self._thrift.wants_real_input(move):
            move.real = True
            self.agenda.put_back([move])
            return
        showed = bool(links or outcome["urls"] or outcome["markup"])
        if self.residue.doubts(move, links, left=outcome["left"], showed=showed):
            self.agenda.put_back([move])
            return
        cost = Cost(outcome["cost"], outcome["laborious"])
        children = [*map(Control.of, outcome["controls"])]
        self._thrift.note_try(move, cost, len(children))
        move.take_steps(outcome)
        links, lasting = sift(move, outcome, links, self._memory)
        # A real pointer also shows what style sheets show on hover, which is known already.
        is_news = bool(links) or any(child.key not in self._keys for child in children)
        self._memory.group(move.group).answers_real |= move.real and is_news
        if move.allowance:
            move.allowance.left -= 1
        is_new_view = bool(outcome["view"]) and outcome["view"] not in self._views
        self._views.add(outcome["view"])
        self._history.note(move, outcome["region"], outcome["bar"], is_new_view=is_new_view)
        fruit = self._take_links(move, links, lasting)
        self._drought = 0 if fruit and any(link.kind == "page" for link in links) else self._drought + 1
        self._deep_drought = self._drought and self._deep_drought + (move.is_revealed or move.forced)

        dry = 0 if fruit else move.dry + 1
        entered, is_at_home = outcome["route"] == "entered", move.allowance is None
        again = False
        if not entered or self._may_explore_within(move, outcome["at"]):
            place = len(self.agenda.next)
            revealed = self.add(children, move, outcome["at"], dry)
            again = self._goes_on(
                move, outcome, gave=bool(fruit or revealed), is_new_view=is_new_view, dry=dry
            )
            if again:
                self._repeat(move.again(outcome["at"], dry), place)
        if is_at_home:
            shown = [] if entered else [child for child in children if not child.is_out_of_sight]
            self._remember(move, lasting, shown, again=again and not entered, cost=cost)

    def _take_links(self, move: Move, links: list[Sighting], lasting: list[Sighting]) -> bool:
        steps = steps_of(self._history.way_to(move)) if links else ()
        known = self._findings.count
        new = self._findings.add(links, "gesture", steps, acts=move.acts, detour=move.at != self._home)
        if new or (move.unreachable and self._findings.count > known):
            self.revived += self._thrift.note_fruit(move)
            if self._memory.note_links(move, lasting):
                self._reloads.note_new_link()
        return new > 0

    def _goes_on(self, move: Move, outcome: Message, *, gave: bool, is_new_view: bool, dry: int) -> bool:
        """Whether the same gesture again may show more, as with a pager or a list that grows."""
        if move.control.do == "scroll":
            return bool(outcome["view"]) and (gave or (outcome.get("moved", False) and dry < _DRY_REPEATS))
        repeats = move.control.do in ("click", "press") and outcome["remains"] and outcome["changed"]
        can_repeat = repeats and not (move.acts or move.is_preface or "closes" in move.control.traits)
        return can_repeat and (gave or (is_new_view and dry < _DRY_REPEATS and not move.is_minor))

    def _repeat(self, move: Move, place: int) -> None:
        """What the last use revealed comes first. A list with no end must not starve the rest of the page."""
        if move.repeat > MOST_REPEATS:
            self._findings.limit("endless")
        elif move.repeat % _FAIR_REPEATS == 0:
            self.agenda.add([move], deferred=True)
        else:
            self.agenda.next.insert(place, move)

    def _may_explore_within(self, move: Move, route: str) -> bool:
        """A route may need what the way to it set up, so the first of its kind is searched from here too."""
        self._memory.group(move.group).routes += 1
        # A route in the fragment needs nothing of the server, so it surely loads on its own.
        self._routes_are_pages |= route.startswith(without_fragment(self._home) + "#")
        shape = _PARTICULARS.sub("", route)
        if self._allowance.left > 0 and not (self._routes_are_pages and shape in self._memory.route_shapes):
            self._memory.route_shapes.add(shape)
            move.allowance = self._allowance
        return move.allowance is not None

    def _remember(
        self, move: Move, links: list[Sighting], children: list[Control], *, again: bool, cost: Cost
    ) -> None:
        entry = Entry(
            links,
            children,
            move.own_steps,
            again,
            cost,
            move.at,
            {self._thrift.section},
            move.is_revealed,
        )
        self._memory.observe(move, entry, self._findings.is_at_load)
