"""Has the agent make the moves of a plan."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext

from jslinks.browser.agent import Agent, ScriptHungError
from jslinks.browser.cdp import Message
from jslinks.browser.explore.moves import Control, Move
from jslinks.browser.explore.plan import Plan
from jslinks.browser.findings import NO_EFFECT, Findings
from jslinks.browser.tab import NARROW, WIDE, Tab

logger = logging.getLogger(__name__)

MOST_RELOADS = 60


class Explorer:
    def __init__(
        self,
        tab: Tab,
        agent: Agent,
        plan: Plan,
        findings: Findings,
        outcomes: list[Message],
        reload: Callable[[], Awaitable[None]] | None,
    ) -> None:
        """The agent's answers fill `outcomes`. A frame of another origin has no `reload`."""
        self._tab, self._agent, self._plan, self._findings = tab, agent, plan, findings
        self._outcomes = outcomes
        self._reload = reload

    async def run(self) -> None:
        plan = self._plan
        while True:
            while plan.revived:
                plan.add(map(Control.of, (await self._agent.call("revive", plan.revived.pop()))["controls"]))
            if batch := plan.take():
                if self._reload and plan.agenda.load < MOST_RELOADS and plan.residue.bears_on(batch[0]):
                    plan.agenda.put_back(batch[1:])
                    await self._replay(batch[0], self._reload)
                else:
                    await self._make(batch)
            elif plan.claimant.awaited:
                await plan.claimant.wait()
            elif not plan.agenda.has_lost:
                return
            elif not (lost := plan.take_lost()):
                continue
            elif self._reload is None or plan.agenda.load >= MOST_RELOADS:
                self._findings.limit("reloads")
            else:
                await self._replay(lost, self._reload)

    async def _replay(self, move: Move, reload: Callable[[], Awaitable[None]]) -> None:
        logger.debug("%s: loading the page again", move)
        self._plan.note_reload(move)
        await reload()
        await self._make([move], replay=True)

    async def _make(self, batch: list[Move], *, replay: bool = False) -> None:
        first = batch[0]
        orders = [self._plan.order(move, replay=replay) for move in batch]
        await self._tab.resize(NARROW if first.narrow else WIDE)
        try:
            async with self._tab.holding_requests() if first.acts else nullcontext():
                await self._send(first, orders)
                if self._outcomes and self._outcomes[-1].get("unseen"):
                    await self._tab.watch.await_request()
        finally:
            self._take_outcomes(batch, replay)

    async def _send(self, first: Move, orders: list[Message]) -> None:
        try:
            if not (first.real and self._reload):
                await self._agent.call("run", orders)
                return
            if point := (await self._agent.call("aim", orders[0]))["point"]:
                is_key = first.control.do == "press"
                await self._agent.meanwhile(
                    self._tab.press_enter() if is_key else self._tab.point(first.control.do, *point)
                )
        except ScriptHungError:
            self._findings.limit("script_hung")
        await self._agent.call("finish")

    def _take_outcomes(self, batch: list[Move], replay: bool) -> None:
        outcomes = self._outcomes[: len(batch)]
        self._outcomes.clear()
        watch, last = self._tab.watch, None
        self._plan.agenda.put_back(batch[len(outcomes) :])
        for move, outcome in zip(batch, outcomes, strict=False):
            logger.debug("%s: %s", move, _summary(outcome))
            if outcome.get("missing"):
                self._plan.miss(move, replayed=replay)
            else:
                requests = watch.take_requests() if outcome["unseen"] else []
                self._plan.record(move, outcome, self._findings.read(outcome, requests))
                last = move
        # Which move any other request came from is not known for sure, so nothing is learned from it.
        if last and (strays := self._findings.read(NO_EFFECT, watch.take_requests())):
            self._findings.add(strays, "gesture", last.steps, acts=last.acts)


def _summary(outcome: Message) -> str:
    if outcome.get("missing"):
        return "out of reach"
    tags = sum(len(tags) for _, tags in outcome["markup"])
    counts = f"{tags + len(outcome['urls'])} URLs, {len(outcome['controls'])} controls"
    return f"{counts} in {outcome['cost']:.0f} ms {outcome['route']}"
