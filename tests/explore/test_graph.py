"""Which moves an outcome makes possible."""

from collections import Counter

from jslinks.explore.graph import Graph
from jslinks.explore.moves import Role
from jslinks.explore.tab import Control, LoadedPage, Outcome


def button(name):
    return Control(name, name, name, "click", text=name)


def test_a_control_that_was_found_behind_an_echo_is_worked_again_by_its_shorter_way():
    tab, menu, item = map(button, ("tab", "menu", "item"))
    graph = Graph(LoadedPage("https://site.test/", [tab, menu], {}), Counter())
    by_tab, by_menu = graph.offered([tab, menu])
    [echo] = graph.following(by_tab, Outcome(controls=[menu]))
    [far] = graph.following(echo, Outcome(controls=[item], flood=True))
    [near] = graph.following(by_menu, Outcome(controls=[item], flood=True))
    assert (echo.role, far.way, near.way, near.role) == (Role.ECHO, (by_tab, echo), (by_menu,), Role.FIRST)
    assert not graph.following(by_menu, Outcome(controls=[item], flood=True))
