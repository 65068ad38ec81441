"""The search of one page: makes the moves that are worth it, and keeps count of those that are not."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from jslinks.explore import tuning
from jslinks.explore.agenda import Agenda
from jslinks.explore.count import Count
from jslinks.explore.graph import Graph
from jslinks.explore.history import History, way_through
from jslinks.explore.moves import Move, Role, repeats_typing, steps_of
from jslinks.explore.orders import Orders
from jslinks.explore.reuse import PageResults, SiteResults, result_of
from jslinks.explore.score import Kind, PageScore, kind_of
from jslinks.explore.site import Site
from jslinks.explore.tab import (
    RESIZE,
    ExploredPage,
    Links,
    LoadedPage,
    Outcome,
)
from jslinks.model.record import Controls, FoundBy
from jslinks.model.sighting import Sighting

logger = logging.getLogger(__name__)

_NEVER_THE_SAME = -1_000_000


class Search:
    def __init__(
        self, tab: ExploredPage, start: LoadedPage, site: Site, links: Links, *, saves: bool = True
    ) -> None:
        """Unless it `saves`, every control is pressed, whatever it costs."""
        self.stats: Counter[str] = Counter()
        """The gestures, replays, reloads and work that the page took."""
        self._tab, self._start, self._site, self._links, self._saves = tab, start, site, links, saves
        self._graph, self._agenda = Graph(start, site.toggles), Agenda()
        self._score = PageScore(site.score, start, saves=saves)
        self._results = PageResults(
            site.results.setdefault(start.section, SiteResults()), start.url, start.inputs
        )
        self._history = History(start.url, site.influences)
        self._orders = Orders(self._graph, self._score, site)
        self._count = Count()
        self._described = set(site.score.proven_groups())
        self._undescribed: list[str] = []
        self._anchors: list[Move] = []
        self._batch_size = tuning.SHORT_WAY
        self._in_hand: list[Move] = []

    async def run(self) -> None:
        graph = self._graph
        self._agenda.add(graph.offered(self._start.controls))
        await self._make([graph.preface] if graph.preface else [])
        await self._exhaust()
        stages: list[Callable[[], list[Move]]] = [
            lambda: graph.pairs(self._history.related_bars),
            self._narrowing,
            graph.never_shown,
        ]
        for stage in stages:
            self._agenda.add(stage())
            await self._exhaust()
        while await self._release_searches() or self._agenda.release_acting():
            await self._exhaust()
        await self._check_anchors()

    @property
    def news(self) -> set[str]:
        """The pages that the crawl lacked, and that it has found."""
        return self._score.budget.news

    def controls(self) -> Controls:
        """The count so far. What is still waiting was skipped."""
        waiting = (move for move in (*self._agenda, *self._in_hand) if not self._score.is_guess(move))
        return self._count.total(waiting)

    def _narrowing(self) -> list[Move]:
        """Until a narrow window has given the site a link, it is tried only for what it was not tried for."""
        reasons, tries = self._graph.reasons_to_narrow(), self._site.narrowings
        if not reasons:
            return []
        move = self._graph.narrowing(reasons)
        if not self._score.tally(move).pays and min(tries[reason] for reason in reasons) >= tuning.AGREEMENTS:
            return []
        tries.update(reasons)
        return [move]

    async def _release_searches(self) -> bool:
        """What a search finds may depend on any earlier move, so it gets a fresh page."""
        searches = self._agenda.pop_searches()
        self._agenda.put_back(wanted := [move for move in searches if self._is_to_be_made(move)])
        is_spoiled = wanted and not self._history.is_fresh and self._can_reload
        if is_spoiled and (not self._saves or self._is_worth_a_reload(wanted[0])):
            await self._reload()
            self._score.charge_reload(wanted[0])
        return bool(searches)

    async def _exhaust(self) -> None:
        while True:
            while self._undescribed:
                self._agenda.add(self._graph.offered(await self._tab.describe_all(self._undescribed.pop())))
            if batch := self._next_batch():
                await self._make(batch)
            elif lost := self._agenda.pop_lost():
                if self._is_to_be_made(lost):
                    await self._make_afresh(lost)
            elif not self._agenda.release_side_doors():
                return

    def _next_batch(self) -> list[Move]:
        batch: list[Move] = []
        taken: Counter[Kind] = Counter()
        while len(batch) < self._batch_size and (move := self._agenda.pop(prompt_only=bool(batch))):
            move.real |= self._site.real_input.is_needed(move)
            alone = move.real or move.acts or move.control.do == RESIZE or move.search
            kind = kind_of(move)
            if batch and (alone or move.narrow != batch[0].narrow or taken[kind] >= self._share(move)):
                self._agenda.put_back([move])
                break
            if self._is_to_be_made(move):
                batch.append(move)
                taken[kind] += 1
                if alone:
                    break
        return batch

    def _share(self, move: Move) -> int:
        """How many of its class may be sent before their outcomes are known."""
        tally = self._score.tally(move)
        most = max(tuning.LEAST_TRIES, tally.tries) if tally.is_quick else 1
        return max(1, min(most, self._score.tries_left(move))) if self._score.is_guess(move) else most

    def _is_to_be_made(self, move: Move) -> bool:
        """If not, it is settled here: learned from other pages, skipped, or dropped as a guess."""
        score = self._score
        move.is_barren |= score.is_barren(move)
        is_guess = score.is_guess(move)
        if move.repeat > tuning.MOST_REPEATS:
            self._links.limit("endless")
            return False
        if move.suspect and all(self._site.influences.is_ruled_out(made, move) for made in move.suspect[1]):
            self._results.observe(move, move.suspect[0])
            self._accept(move, move.suspect[0])
            return False
        is_far = move.parent is not None and move.parent.learned
        is_wanted = self._saves and (is_far or score.is_worth_reusing(move))
        if is_wanted and (outcome := self._results.recall(move, self._site.score.promising_groups)):
            move.learned = True
            self._links.add_anchors(outcome.ids)
            self._count.note_made(move)
            self._accept(move, outcome)
            return False
        if self._shows_paying_controls(move):
            return True
        if is_guess:
            return score.tries_left(move) > 0 and score.is_worth_it(move) and not is_far
        is_untried_width = move.control.do == RESIZE and not (move.is_barren or score.tally(move).pays)
        if not self._saves or is_untried_width or score.is_worth_it(move):
            return True
        if score.is_within_budget and self._results.is_worth_learning(move):
            return True
        self._skip(move, "controls")
        return False

    def _skip(self, move: Move, limit: str) -> None:
        logger.debug("%s %s: skipped", self._start.url, move)
        if not self._score.is_guess(move):
            self._site.score.promising_groups.add(move.control.group)
            self._count.note_skipped(move)
            self._links.limit(limit)

    async def _make(self, batch: list[Move], *, afresh: bool = False) -> None:
        if not batch:
            return
        orders = [self._orders.of(move, afresh=afresh) for move in batch]
        made: list[tuple[Move, Outcome]] = []
        self._in_hand = batch
        try:
            await self._tab.perform(orders, lambda outcome: made.append((batch[len(made)], outcome)))
        finally:
            self._in_hand = []
            self._agenda.put_back(batch[len(made) :])
            self._batch_size = min(2 * len(made) + 2, tuning.BATCH)
            for move, outcome in made:
                self._take(move, outcome, afresh=afresh)

    async def _make_afresh(self, move: Move) -> None:
        if not self._can_reload:
            self._skip(move, "reloads")
            return
        is_due = not (self._saves or self._score.is_guess(move))
        if not (is_due or self._is_worth_a_reload(move)):
            self._skip(move, "controls")
            return
        self._in_hand = [move]
        await self._reload()
        self._score.charge_reload(move)
        self._agenda.revive_beside(move)
        await self._make([move], afresh=True)

    def _is_worth_a_reload(self, move: Move) -> bool:
        score = self._score
        return not score.budget.is_spent and (
            self._shows_paying_controls(move) or score.is_worth_a_reload(move)
        )

    def _shows_paying_controls(self, move: Move) -> bool:
        """Whether a suspect move drew more of what gives links, as a pager draws rows."""
        shown = self._graph.unoffered(move.suspect[0]) if move.suspect else ()
        return any(self._site.score.group_pays(control.group) for control in shown)

    @property
    def _can_reload(self) -> bool:
        return self._tab.can_reload and self.stats["reloads"] < tuning.MOST_RELOADS

    async def _reload(self) -> None:
        logger.debug("%s: loading it again", self._start.url)
        self.stats.update(reloads=1, work=self._start.work)
        await self._tab.reload()
        self._history.clear()
        self._orders.dead_ends.clear()
        if preface := self._graph.preface:
            await self._tab.perform([self._orders.of(preface, afresh=True)], lambda _: None)

    def _take(self, move: Move, outcome: Outcome, *, afresh: bool) -> None:
        logger.debug("%s %s: %s", self._start.url, move, outcome)
        self.stats.update(gestures=not outcome.missing, replays=len(outcome.replayed), work=outcome.work)
        self._score.charge(move, outcome.work, is_try=not outcome.missing or self._score.is_guess(move))
        moves = self._graph.moves
        for number in outcome.undone:
            self._history.undo(moves[number - 1])
        for number, regions in outcome.replayed:
            self._history.add(moves[number - 1], Outcome(regions=regions))
        if outcome.replayed and self._saves and self._score.reload_work:
            self._orders.dead_ends[move.by] = self._orders.dead_ends[move.by] + 1 if outcome.missing else 0
        if outcome.missing:
            self._miss(move, afresh=afresh)
            return
        outcome = replace(
            outcome, links=[link for link in outcome.links if not repeats_typing(move, link, outcome)]
        )
        pages = [link for link in outcome.links if link.kind == "page" and link.found_by != "source"]
        has_new_link = any(map(self._links.lacks, pages))
        shows_news = (
            has_new_link or (pages and not self._score.reload_work) or self._graph.shows_news(outcome)
        )
        lingering = self._history.lingering(move, outcome, has_new_link=has_new_link)
        if lingering and not (shows_news or any(map(self._leaves_a_mark, lingering))):
            # Its links are not news, and its own steps may not give them.
            links = [link for link in outcome.links if link.kind != "page" or link.found_by == "source"]
            outcome, lingering = replace(outcome, links=links, reliable=links == outcome.links), []
        self._history.add(move, outcome)
        if move.real and (outcome.links or self._graph.shows_news(outcome)):
            self._site.real_input.note_answer(move)
        if self._tab.can_reload and self._site.real_input.is_worth_a_try(move, outcome):
            move.real = True
            self._agenda.put_back([move])
        elif lingering and not (afresh or move.acts):
            self._doubt(move, outcome, lingering)
        else:
            self._learn_from(move, outcome)
            self._count.note_made(move)
            self._accept(move, outcome)

    def _leaves_a_mark(self, move: Move) -> bool:
        """Whether a later move that shows nothing after it may show something without it."""
        is_filter = move.paid and not self._score.reload_work
        return bool(move.outcome and move.outcome.regions) and (
            is_filter or move.repeat > tuning.REPEATS.page
        )

    def _miss(self, move: Move, *, afresh: bool) -> None:
        if move.real and not ("trusted" in move.control.traits or self._site.real_input.is_needed(move)):
            self._count.note_made(move)  # it has had its synthetic try, and this was only a sample
        elif afresh:
            self._skip(move, "controls")
        elif move.role is not Role.ECHO or self._site.same_echoes[move.control.group] < tuning.AGREEMENTS:
            self._agenda.lose(move)

    def _doubt(self, move: Move, outcome: Outcome, lingering: list[Move]) -> None:
        """List its links with all the steps that may have had a part, and make it again without those."""
        move.outcome, move.suspect = outcome, (outcome, lingering)
        move.doubts += 1
        logger.debug("%s %s: may depend on %s", self._start.url, move, lingering[-1])
        if way := way_through(lingering, move):
            self._report(move, outcome, way)
        else:
            self._score.credit(move, filter(self._links.lacks, outcome.links))
        self._count.note_made(move)
        self._agenda.lose(move)

    def _learn_from(self, move: Move, outcome: Outcome) -> None:
        self._results.observe(move, outcome)
        self._score.tally(move).draws |= bool(outcome.drawn)
        if move.suspect:
            suspect, lingering = move.suspect
            (links, keys), (fresh_links, fresh_keys) = result_of(suspect), result_of(outcome)
            mattered = links != fresh_links or not keys <= fresh_keys
            # Where checking is free, what only looks different is checked on every page too.
            if not self._score.reload_work:
                mattered |= (keys, suspect.drawn) != (fresh_keys, outcome.drawn)
            for earlier in {earlier.control.group: earlier for earlier in lingering}.values():
                self._site.influences.note(earlier, move, mattered=mattered)
        first = self._graph.first_move(move.control)
        if move.role is Role.ECHO and first and first.outcome and not first.suspect:
            is_same = result_of(first.outcome)[0] == result_of(outcome)[0]
            echoes, group = self._site.same_echoes, move.control.group
            if not is_same:
                echoes[group] = _NEVER_THE_SAME
            elif outcome.links or not outcome.controls:  # the same controls may yet lead elsewhere
                echoes[group] += 1

    def _accept(self, move: Move, outcome: Outcome) -> None:
        move.outcome = outcome
        was_guess = move.is_minor and self._score.is_guess(move)
        self._report(move, outcome, [*move.way, move])
        group = move.control.group
        if was_guess and not self._score.is_guess(move) and group not in self._described:
            self._described.add(group)
            self._undescribed.append(group)
        if move.role is Role.FIRST and self._graph.shows_news(outcome):
            self._score.note_progress(move)
        if outcome.anchor:
            self._anchors.append(move)
        if outcome.anchor and (outcome.drawn or outcome.controls):
            # A script gives the fragment a meaning, as when `#signup` opens a dialog.
            self._links.add_anchors([outcome.anchor.partition("#")[2]])
        self._agenda.add(self._graph.following(move, outcome))

    def _report(self, move: Move, outcome: Outcome, way: list[Move]) -> None:
        if not outcome.links:
            return
        if move.is_reachable:
            found_by: FoundBy = "learned" if move.learned else "gesture"
            new = self._links.add(outcome.links, found_by, steps_of(way), acts=move.acts)
        else:
            # No steps lead to a control that never shows, so what it gives is as good as read in its code.
            new = self._links.add(outcome.links, "source", acts=move.acts)
        self._score.credit(move, new)

    async def _check_anchors(self) -> None:
        """An anchor that names no element is a route if the page shows its view when it is loaded there."""
        known = self._site.anchors_are_routes
        for move in self._anchors:
            assert move.outcome
            group, url = move.control.group, move.outcome.anchor
            if group not in known and self._can_reload:
                self.stats.update(reloads=1, work=self._start.work)
                known[group] = await self._tab.shows_other_view(url)
            if known.get(group):
                self._links.add_anchors([url.partition("#")[2]])
                route = Sighting(url, "script", text=move.control.text, element="a")
                self._links.add([route], "gesture", steps_of([*move.way, move]))
