"""The explorer's `Tab`: carries its orders to an agent, and turns the agent's reports into outcomes."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import starmap
from operator import itemgetter
from typing import Any, Protocol

from jslinks.browser.agent import Agent, ScriptHungError
from jslinks.browser.failures import may_pass
from jslinks.browser.findings import Findings
from jslinks.browser.tab import NARROW, WIDE, Message, Tab
from jslinks.explore.moves import step
from jslinks.explore.tab import Control, GestureOrder, LoadedPage, Outcome
from jslinks.policy.controls import control_acts


class TopDocument(Protocol):
    """What can be done only to a tab's top document."""

    async def reload(self) -> None: ...

    async def shows_other_view(self, url: str) -> bool: ...

    def note_work(self, work: int) -> None: ...


class Driver:
    def __init__(
        self, tab: Tab, agent: Agent, findings: Findings, reports: list[Message], page: TopDocument | None
    ) -> None:
        """The agent's answers fill `reports`. A frame of another origin is no `page`."""
        self.can_reload = page is not None
        self._tab, self._agent, self._findings, self._reports, self._page = (
            tab,
            agent,
            findings,
            reports,
            page,
        )
        self._controls: dict[str, Control] = {}
        self._has_left = False

    def start(self, armed: Message) -> LoadedPage:
        """`armed` is the agent's answer to `arm`."""
        controls = self._read_controls(armed["controls"])
        return LoadedPage(
            armed["at"], controls, armed["inputs"], armed["work"], armed["responsive"], armed["section"]
        )

    async def perform(self, orders: Sequence[GestureOrder], take: Callable[[Outcome], None]) -> None:
        first, reports = orders[0], self._reports
        await self._tab.resize(NARROW if first.narrow else WIDE)
        try:
            async with self._tab.holding_requests() if first.acts else nullcontext():
                await self._send(orders)
                if reports and reports[-1].get("unseen"):
                    await self._tab.watch.await_request()
        finally:
            # Those that were fetched while the call went on may have been read after its last.
            made = sorted(reports, key=itemgetter("number"))[: len(orders)]
            reports.clear()
            last = next((report for report in reversed(made) if "missing" not in report), None)
            strays = self._strays(made, acts=first.acts)
            for report in made:
                take(self._outcome(report, strays if report is last else []))
        if self._page:
            self._page.note_work(sum(report["work"] for report in made))

    async def reload(self) -> None:
        assert self._page
        await self._page.reload()

    async def describe_all(self, group: str) -> Sequence[Control]:
        return self._read_controls((await self._agent.call("describeAll", group))["controls"])

    async def shows_other_view(self, url: str) -> bool:
        assert self._page
        return await self._page.shows_other_view(url)

    async def _send(self, orders: Sequence[GestureOrder]) -> None:
        first = orders[0]
        messages = [
            {**order._asdict(), "way": [target._asdict() for target in order.way]} for order in orders
        ]
        try:
            if not first.real:
                await self._agent.call("run", messages)
                return
            if point := (await self._agent.call("aim", messages[0]))["point"]:
                gesture = (
                    self._tab.press_enter() if first.do == "press" else self._tab.point(first.do, *point)
                )
                await self._agent.meanwhile(gesture)
        except ScriptHungError:
            self._findings.limit("script_hung")
        await self._agent.call("finish")

    def _strays(self, reports: list[Message], *, acts: bool) -> list[tuple[str, str, str]]:
        """The requests that only the guard saw, such as a worker's. The move behind them ends its batch."""
        reported = {entry[0] for report in reports for entry in report.get("urls", ())}
        # The agent sees any other call for data, and leaves it out where it belongs to no move.
        unwanted = [] if acts or any(report.get("unseen") for report in reports) else [("api", "GET")]
        # A frame that another route loads is that route's, and its request may come a batch late.
        had_left, self._has_left = self._has_left, any(report.get("left") for report in reports)
        if had_left or self._has_left:
            unwanted.append(("page", "GET"))
        return [
            (url, role, method)
            for url, role, method in self._tab.watch.take_requests()
            if url not in reported and (role, method) not in unwanted
        ]

    def _read_controls(self, descriptions: list[Any]) -> list[Control]:
        """The agent names a control that it has described before by its key alone."""
        controls = []
        for described in descriptions:
            if not isinstance(described, str):
                key, signature, group, do, value, on, text, traits, bar, row, cues = described
                acts = control_acts(cues | {"forced": "hidden" in traits and "hoverable" not in traits})
                control = Control(
                    key, signature, group, do, value, on, text, frozenset(traits), bar, row, acts
                )
                self._controls[key] = control
                controls.append(control)
            elif described in self._controls:
                controls.append(self._controls[described])
        return controls

    def _outcome(self, report: Message, requests: Sequence[Any]) -> Outcome:
        detour = {name: report[name] for name in ("work", "replayed", "undone")}
        if "missing" in report:
            return Outcome(missing=True, **detour)
        links = self._findings.read(report, requests)
        has_failed = any(map(may_pass, self._findings.rendering.failed_requests.values()))
        plain = (
            "left",
            "ids",
            "spoiled",
            "view",
            "drawn",
            "regions",
            "folded",
            "remains",
            "replaced",
            "anchor",
            "position",
        )
        return Outcome(
            links=links,
            controls=self._read_controls(report["controls"]),
            flood=report["flood"],
            before=report["before"] and [*starmap(step, report["before"])],
            after=[*starmap(step, report["after"])],
            reliable=not has_failed and all(link.method == "GET" for link in links if link.kind != "form"),
            **detour,
            **{name: report[name] for name in plain},
        )
