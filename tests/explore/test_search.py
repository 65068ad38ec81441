"""The explorer on simulated pages, with no browser."""

import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from jslinks.explore.search import Search
from jslinks.explore.site import Site
from jslinks.explore.tab import Control, LoadedPage, Outcome
from jslinks.model.sighting import Sighting

HOME = "https://shop.test/"


class Page:
    """A tab and a record at once. In `menu`, a label leads to a path, a further menu, or None."""

    can_reload = True

    def __init__(self, menu, site=None, *, work=1, inputs=None, saves=True, url=HOME, load=0, news=False):
        self.menu, self.work = menu, work
        self.steps, self.evidence, self.limits, self.pressed = {}, {}, [], []
        search = Search(
            self,
            LoadedPage(url, self._controls(menu, ""), inputs or {}, load, has_news=news),
            site or Site(),
            self,
            saves=saves,
        )
        asyncio.run(search.run())
        self.counts = search.controls()

    def _controls(self, menu, path):
        keys = [f"{path}/{label}" for label in menu]
        return [Control(key, key, f"level {key.count('/')}", "click", on=key, text="Item") for key in keys]

    async def perform(self, orders, take):
        key, result = orders[0].way[-1].key, self.menu
        self.pressed.append(key)
        for label in key.split("/")[1:]:
            result = result[label]
        links = [Sighting(HOME + result, "script")] if isinstance(result, str) else []
        shown = self._controls(result, key) if isinstance(result, dict) else []
        take(Outcome(self.work, links=links, controls=shown, view=key))

    def add(self, sightings, found_by, steps=(), *, acts=""):
        new = [sighting for sighting in sightings if self.lacks(sighting)]
        for sighting in new:
            self.steps[sighting.url.removeprefix(HOME)] = [step["on"] for step in steps]
            self.evidence[sighting.url.removeprefix(HOME)] = found_by
        return new

    def add_anchors(self, ids):
        pass

    def lacks(self, sighting):
        return sighting.url.removeprefix(HOME) not in self.steps

    def limit(self, *reasons):
        self.limits += reasons


def paths_in(menu):
    for result in menu.values():
        yield from paths_in(result) if isinstance(result, dict) else filter(None, [result])


def inputs_of(menu, path=""):
    """What the page would hand to its scripts: a value for each control."""
    inputs = {}
    for label, result in menu.items():
        is_menu = isinstance(result, dict)
        inputs[f"{path}/{label}"] = str(sorted(result) if is_menu else result)
        inputs |= inputs_of(result, f"{path}/{label}") if is_menu else {}
    return inputs


def shelves(*, last="usual"):
    return {"index": {str(n): f"shelf-{n}" for n in range(30)} | {"last": last}}


LABELS = st.text("abc", min_size=1, max_size=2)
MENUS = st.dictionaries(
    LABELS, st.recursive(st.none() | LABELS, lambda inner: st.dictionaries(LABELS, inner), max_leaves=12)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(MENUS, min_size=2, max_size=5), st.sampled_from([1, 50]))
def test_a_page_has_no_false_link_and_lacks_none_unless_it_says_so(menus, work):
    site = Site()
    for number, menu in enumerate([*menus, *menus, *menus]):
        page = Page(menu, site, work=work, inputs={"title": str(number), **inputs_of(menu)})
        assert page.steps.keys() <= set(paths_in(menu))
        assert page.limits or page.steps.keys() == set(paths_in(menu))
        assert bool(page.limits) == bool(page.counts["skipped"])
        assert page.counts["tried"] == len(set(page.pressed))


def test_cheap_controls_are_pressed_on_every_page():
    site = Site()
    assert [Page(shelves(), site).counts["tried"] for _ in range(6)] == [32] * 6


def test_dear_controls_are_learned_after_two_pages_with_their_steps():
    site = Site()
    pages = [Page(shelves(), site, work=20, inputs={"title": str(n)}) for n in range(5)]
    assert [page.counts["learned"] for page in pages] == [0, 0, 32, 32, 32]
    assert (pages[-1].steps, pages[-1].evidence["usual"]) == (pages[0].steps, "learned")


def test_an_input_that_the_witnesses_shared_or_lacked_prevents_reuse():
    for inputs in ({"edition": "rare"}, {"edition": "usual", "extra": "1"}, {}):
        site = Site()
        for _ in range(4):
            Page(shelves(), site, work=20, inputs={"edition": "usual"})
        page = Page(shelves(last="rare"), site, work=20, inputs=inputs)
        assert ("rare" in page.steps, "usual" in page.steps) == (True, False)


def test_a_control_is_learned_only_where_it_has_itself_been_pressed_twice():
    site = Site()
    for number, menu in enumerate([{"a": "x"}, {"a": "x"}, {"a": "x", "b": None}, {"a": "x", "b": "y"}]):
        page = Page(menu, site, work=50, inputs={"title": str(number)})
    assert page.evidence == {"x": "learned", "y": "gesture"}


def test_a_control_that_does_nothing_on_the_page_that_it_leads_to_is_learned_for_the_others():
    site, names = Site(), "abcde"
    for own in names:
        menu = {name: None if name == own else name for name in names}
        page = Page(menu, site, work=50, inputs={"title": own}, url=HOME + own)
    assert page.evidence == dict.fromkeys("abcd", "learned")


def test_links_that_carry_a_parameter_of_their_page_are_learned_for_pages_with_that_parameter():
    site, seen = Site(), []
    for number, query in enumerate(["", "?dark"] * 3):
        url = f"{HOME}{number}{query}"
        seen.append(Page({"a": f"a{query}"}, site, work=50, inputs={"title": url}, url=url).evidence)
    assert seen[-2:] == [{"a": "learned"}, {"a?dark": "learned"}]


def test_a_control_that_gave_a_link_elsewhere_is_pressed_however_barren_its_class_is_here():
    site = Site()
    for number in range(4):
        barren = {f"{number}-{n}": None for n in range(40 if number else 0)}
        page = Page({**barren, "next": f"page-{number}"}, site, work=50, load=100)
        assert page.evidence == {f"page-{number}": "gesture"}


def test_dear_controls_that_give_nothing_are_skipped_and_the_page_says_so():
    page = Page(dict.fromkeys(map(str, range(100))), work=50)
    assert page.counts == {"found": 100, "tried": 3, "learned": 0, "skipped": 97}
    assert set(page.limits) == {"controls"}


def test_dear_rows_that_pay_are_exhausted():
    assert len(Page({str(n): f"row-{n}" for n in range(300)}, work=50).steps) == 300


def test_without_saving_every_control_is_pressed():
    assert Page(dict.fromkeys(map(str, range(100))), work=50, saves=False).counts["tried"] == 100


class Editor(Page):
    """Each of its controls is a class of its own."""

    def _controls(self, menu, path):
        return [control._replace(group=control.key) for control in super()._controls(menu, path)]


def test_the_editors_of_one_script_share_a_budget():
    site, blocks = Site(), {"add": {str(n): None for n in range(400)}}
    pages = [Editor(blocks, site, work=50, load=500, url=f"{HOME}edit?id={n}") for n in range(20)]
    assert all("controls" in page.limits for page in pages)
    assert sum(len(page.pressed) for page in pages) < 300


def test_a_spent_budget_still_lets_new_rows_and_the_pager_of_new_rows_be_pressed():
    site = Site()
    for number in range(8):
        tools = {f"{number}-{n}": None for n in range(60)}
        menu = {"tools": tools, "next": f"list?page={number + 1}"}
        page = Editor(menu, site, work=50, load=500, url=f"{HOME}list?page={number}", news=True)
        assert f"list?page={number + 1}" in page.steps


def test_a_string_that_a_page_stamps_on_its_links_does_not_make_them_new():
    score = Site().score
    stamped = [[f"{HOME}{name}?page=2&visit={n}fA3kZ9qL7xB2&pane={n}" for name in "abcde"] for n in range(2)]
    assert [len(score.note_urls(urls)) for urls in stamped] == [5, 0]
