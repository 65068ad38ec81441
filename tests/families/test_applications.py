"""What applications do: they sort their lists, and hand their parameters on from page to page."""

import asyncio
import itertools
import random
import time
import uuid
from urllib.parse import urlencode

import pytest

from jslinks.policy.families.addresses import OPAQUE, address_of, class_of
from jslinks.policy.families.candidates import candidates_of
from jslinks.policy.families.ledger import Ledger
from jslinks.policy.families.searches import stacked_searches
from jslinks.policy.families.snapshots import Snapshot
from tests.families.walking import HOME, Walk, labelled, walk, word
from tests.support import anchors, crawl

COLUMNS = ["name", "price", "date", "size", "owner", "state"]
MENU = anchors(*(f"/{word(n)}" for n in range(30)))


def table(rows, shown, has_pager):
    """Each heading sorts by its column, and then the other way."""

    def page(hit):
        column, number = hit.query.get("by", "name"), int(hit.query.get("page", 1))
        if column not in COLUMNS:
            return None
        order = sorted(range(rows), key=lambda n: n * (COLUMNS.index(column) * 2 + 1) % 101)
        order = order[:: -1 if "down" in hit.query else 1][(number - 1) * shown :][:shown]
        down = {"down": "yes"} if "down" not in hit.query else {}
        links = [({"by": each, **(down if each == hit.query.get("by") else {})}, each) for each in COLUMNS]
        links += [({**hit.query, "page": number + 1}, "Next")] * (has_pager and number * shown < rows)
        views = labelled((f"?{urlencode(query)}", label) for query, label in links)
        return "<title>Rows</title>" + MENU + views + labelled((f"/row/{n}", word(n)) for n in order)

    return {"/list": page, "*": "A page"}


@pytest.mark.parametrize(("rows", "has_pager"), [(100, True), (10, False), (0, False)])
def test_a_list_whose_rows_are_all_reached_is_not_sorted(rows, has_pager):
    result = walk("/list", table(rows, 10, has_pager))
    assert {f"/row/{n}" for n in range(rows)} <= result.visited
    assert not [url for url in result.visited if "by=" in url]
    assert "only sorts" in result.cut["/list?by=price"]
    assert len(result.probes) <= 10


def test_a_list_that_shows_only_its_first_rows_is_sorted_by_each_column():
    visited = walk("/list", table(100, 10, has_pager=False)).visited
    assert {f"/list?by={column}{down}" for column in COLUMNS for down in ("", "&down=yes")} <= visited


def test_a_table_whose_sorted_column_has_only_a_toggle_is_not_sorted():
    def page(hit):
        order, number = hit.query.get("o", "1"), int(hit.query.get("p", 1))
        if number not in (1, 2):
            return None
        links = [(f"?o={n}.1", COLUMNS[n]) for n in range(2, 6) if order != f"{n}.1"]
        links += [("?o=", "Unsort"), (f"?o=-{order}", "Toggle"), (f"?p={number % 2 + 1}", "More")]
        return MENU + labelled(links) + anchors(*(f"/row/{word(len(order) + number)}{n}" for n in range(5)))

    assert not [url for url in walk("/list", {"/list": page, "*": "A row"}).visited if "o=" in url]


def test_filters_of_an_empty_list_are_followed():
    states = labelled((f"?state={state}", state) for state in ("all", "gone", "mine", "open"))

    def page(hit):
        return MENU + states + anchors("/row") * (hit.query.get("state") == "gone")

    assert "/row" in walk("/list", {"/list": page, "*": "A page"}).visited


def wiki(tool):
    """One script serves 20 pages. Each has a tool with 8 parts, which gets the page's name too."""

    def page(hit):
        name, part = hit.query.get("id", word(100)), hit.query.get("part")
        menu = labelled((f"?id={word(n)}", word(n)) for n in range(100, 120))
        if "do" not in hit.query:
            return f"About{name} {menu}" + labelled([(f"?id={name}&do=tool", "Tool")])
        parts = labelled((f"?id={name}&do=tool&part={word(n)}", word(n)) for n in range(8))
        return f"{tool(name, part)} {menu}" + parts * (not part)

    return {"/wiki": page}


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_tool_that_is_the_same_for_every_page_is_not_crawled_for_each(seed):
    visited = walk("/wiki", wiki(lambda name, part: f"Settings for{part}"), seed).visited
    assert {url.partition("part=")[2] for url in visited} >= {word(n) for n in range(8)}
    assert sum("part=" in url for url in visited) <= 3 * 8


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_tool_that_has_words_for_each_page_is_whole(seed):
    visited = walk("/wiki", wiki(lambda name, part: f"Notes of{name} on{part}"), seed).visited
    assert sum("part=" in url for url in visited) == 20 * 8


def test_a_link_to_the_present_time_is_not_followed_without_end():
    clock = iter(range(int(time.time()), 2**31))

    def changes(hit):
        return "No changes" + anchors(f"?list=changes&since={next(clock)}")

    result = walk("/", {"/": MENU + anchors("/log"), "/log": changes, "*": "A page"})
    assert sum("since=" in url for url in result.visited) <= 2


def test_a_stopped_crawl_has_a_page_of_each_pattern(serve):
    posts, others = [f"/post/{n}" for n in range(200)], ["/about", "/author/7", "/search?q=saws"]
    site = serve({"/": anchors(*posts, *others), "*": lambda hit: f"<h1>{hit.target}</h1>"})
    result = crawl(site.url(), settings={"CLOSESPIDER_PAGECOUNT": 30})
    assert set(others) <= result.pages.keys()
    assert len(result.pages) < 100
    assert {result.pages[url]["depth"] for url in others} == {1}


def test_a_server_that_falls_back_to_the_nearest_index_ends():
    chapters = [f"{word(n)}/" for n in range(17)]
    pages = {"/docs/": "Contents" + anchors(*chapters, "misspelt/")}
    pages |= {
        f"/docs/{name}": f"On{name}" + anchors(*(f"../{each}" for each in chapters)) for name in chapters
    }

    def nearest(hit):
        return pages.get("/".join(hit.path.split("/")[:3]) + "/", pages["/docs/"])

    result = walk("/docs/", {"*": nearest})
    assert pages.keys() <= result.visited
    assert result.requests <= 50


def test_the_same_parameters_are_followed_in_one_spelling():
    same = ["/map?from=a/b&to=c", "/map?to=c&from=a/b", "/map?from=a%2Fb&to=c&to=c"]
    others = [
        "/map?from=c&to=a/b",
        "/map?via=a&via=b",
        "/map?via=b&via=a",
        "/map?p1=a&p2=b",
        "/map?p1=b&p2=a",
    ]
    result = walk("/", {"/": MENU + anchors(*same, *others), "*": "A page"})
    assert {url for url in result.visited if "?" in url} == {same[0], *others}


def test_topics_that_link_to_their_own_next_page_are_no_sort_orders():
    def forum(hit):
        if topic := hit.query.get("topic"):
            return labelled([(f"?topic={topic}&start=20", f"{topic}, continued")])
        return MENU + labelled([*((f"?topic={word(n)}", word(n)) for n in range(100, 120)), ("?page=2", "2")])

    visited = walk("/forum", {"/forum": forum, "*": "A page"}).visited
    assert sum("topic=" in url for url in visited) == 2 * 20


@pytest.mark.parametrize("seed", [None, 1])
def test_a_list_that_spells_out_all_its_settings_is_crawled_with_each_once(seed):
    def listing(hit):
        now = {"order": "ASC", "page": "1", "size": "10", "sort": "id"} | hit.query
        if now["sort"] not in ("id", *COLUMNS[:2]) or not 0 < int(now["page"]) * int(now["size"]) < 100:
            return None
        size, start = int(now["size"]), (int(now["page"]) - 1) * int(now["size"])
        rows = sorted(range(25), key=lambda n: n * len(now["sort"]) % 29, reverse=now["order"] == "DESC")
        changes = [{"page": n} for n in range(1, 2 + 24 // size)]
        changes += [{"size": n, "page": 1} for n in (5, 10, 25, 50)]
        changes += [{"sort": name, "order": "ASC", "page": 1} for name in ("id", *COLUMNS[:2])]
        changes.append({"order": "DESC" if now["order"] == "ASC" else "ASC", "page": 1})
        links = [
            *(f"?{urlencode(now | each)}" for each in changes),
            *(f"/row/{n}" for n in rows[start:][:size]),
        ]
        return MENU + " ".join(map(word, rows[start:][:size])) + labelled((url, "") for url in links)

    result = walk("/list", {"/list": listing, "*": "A page"}, seed)
    assert {f"/row/{n}" for n in range(25)} <= result.visited
    assert sum("?" in url for url in result.visited) <= 22


def test_the_tabs_of_wordless_items_are_whole_below_a_combination():
    def page(hit):
        server = f"?server={hit.query.get('server', 'main')}"
        if "table" in hit.query:
            return anchors(*(f"{server}&table={hit.query['table']}&tab={tab}" for tab in COLUMNS))
        if "list" in hit.query:
            return anchors(*(f"{server}&table={word(n)}{hit.query['server']}" for n in range(100, 110)))
        return MENU + anchors("?server=main", "?server=spare", *[f"{server}&list=all"] * bool(hit.query))

    visited = walk("/db", {"/db": page, "*": "A page"}).visited
    assert sum("tab=" in url for url in visited) == 2 * 10 * len(COLUMNS)


def test_clauses_that_gestures_stacked_are_only_listed():
    searches = [
        "id=1",
        "id=2",
        "type=a AND run=3",
        "id=1 AND run=9",
        "run=3 AND type=a AND id=2",
        "red shoes",
    ]
    links = {f"{HOME}/runs?{urlencode({'query': each})}": "" for each in searches}
    page = Snapshot(f"{HOME}/runs", links, [], [], "", str, str, by_gesture=links.keys())
    found = asyncio.run(stacked_searches(page, candidates_of(page.address, links), Ledger(Walk({}))))
    assert [each.url for each in found] == [*links][3:5]


def previews(stamp):
    """Twenty editors each link to every page of the site, with the string that `stamp` gives them."""
    articles = [f"/{word(n)}" for n in range(30)]

    def editor(hit):
        value = stamp(hit)
        return anchors(*(f"{path}?draft={value}&pane=preview" for path in [*articles, "/unlisted"]))

    home = anchors(*articles, *(f"/edit/{word(n)}" for n in range(20)))
    return walk("/", {"/": home, **{f"/edit/{word(n)}": editor for n in range(20)}, "*": "A page"})


def test_a_string_that_is_made_up_for_each_load_does_not_copy_the_site():
    result = previews(lambda hit: uuid.uuid4())
    assert [url.partition("?")[0] for url in result.visited if "draft=" in url] == ["/unlisted"]
    assert len(result.probes) == 1


def test_a_uuid_that_is_nearly_all_digits_is_opaque():
    assert class_of("073662bd-df41-4a04-8318-b60062204469") == OPAQUE


def test_the_host_of_a_url_in_a_parameter_has_no_numbers():
    for value in ("http%3A%2F%2F10.0.0.1%3A8080%2Fpost-24%2F", "http://10.0.0.1:8080/post-24/"):
        assert [number[1] for number in address_of(f"{HOME}/edit?url={value}&n=2").numbers] == ["24", "2"]


def test_a_string_that_stays_the_same_for_its_page_may_name_something():
    visited = previews(lambda hit: uuid.uuid5(uuid.NAMESPACE_URL, hit.path)).visited
    assert len([url for url in visited if "draft=" in url]) == 20 * 31


@pytest.mark.parametrize("is_application", [True, False])
def test_an_applications_options_are_followed_once_and_its_tabs_on_every_record(is_application):
    def record(hit):
        if not hit.path.startswith("/orders/"):
            return "A file"
        files = anchors(f"/files/{hit.path[8:]}") if hit.query.get("tab") else ""
        return f"Order {word(int(hit.path[8:]))}" + anchors("?refresh=off", "?tab=files") + files

    home = anchors(*(f"/orders/{n}" for n in range(40)))
    result = walk("/", {"/": home, "*": record}, is_application=is_application)
    assert {f"/files/{n}" for n in range(40)} <= result.visited
    assert len([url for url in result.visited if "refresh" in url]) == (1 if is_application else 40)


@pytest.mark.parametrize(("figures", "followed"), [("clock", 1), ("data", 40), ("none", 1)])
def test_an_option_is_idle_despite_a_return_address_and_figures_that_change_by_themselves(figures, followed):
    ticks = itertools.count(1000)

    def record(hit):
        if not hit.path.startswith("/jobs/"):
            return "Help"
        seed = {"clock": next(ticks), "data": hit.target, "none": ""}[figures]
        shown = random.Random(seed).sample(range(100, 9999), 12)
        return f"Job {shown}" + anchors("?refresh=off", f"/help?{urlencode({'back': hit.target})}")

    home = anchors(*(f"/jobs/{n}?tab=log" for n in range(40)))
    visited = walk("/", {"/": home, "*": record}, is_application=True).visited
    assert len([url for url in visited if url.startswith("/jobs/") and "refresh" in url]) == followed


@pytest.mark.parametrize("has_clock", [True, False])
def test_a_parameter_that_is_handed_on_copies_no_page_whose_figures_change_by_themselves(has_clock):
    ticks, paths = itertools.count(), [f"/jobs/{word(n)}" for n in range(30)]

    def job(hit):
        figures = random.Random(next(ticks) if has_clock else hit.target).sample(range(100, 9999), 12)
        query = hit.target.removeprefix(hit.path)
        return f"Job {figures}" + anchors(*(path + query for path in paths))

    visited = walk("/", {"/": anchors(*paths, f"{paths[0]}?zone=utc"), "*": job}).visited
    assert sum("zone=" in url for url in visited) == (1 if has_clock else 30)


def test_an_empty_query_is_followed_only_where_nothing_links_to_the_page_without_it():
    home = MENU + anchors("/?", "/list", "/list?", "/only?")
    visited = walk("/", {"/": home, "*": "A page"}).visited
    assert [url for url in visited if "?" in url] == ["/only?"]


def test_an_opaque_string_that_a_page_repeats_from_its_url_is_no_content():
    run = "01a2e691-cde3-7d53-a464-e6c2c6a2f6eb"
    assert Snapshot(f"{HOME}/runs?id={run}", {}, [], [], "", lambda: f"Paused {run}", str).words == {"paused"}


@pytest.mark.parametrize(("matters", "copies"), [(False, 12), (True, 12 * 12)])
def test_a_value_that_an_application_hands_on_is_followed_on_each_page_only_if_it_matters(matters, copies):
    tools = [f"/tools/{word(n)}" for n in range(12)]

    def tool(hit):
        project = hit.query.get("project", "") if matters else ""
        return f"{hit.path} {project}" + anchors(*(f"{path}?{urlencode(hit.query)}" for path in tools))

    home = MENU + anchors(*(f"/tools/wa?project={word(n)}" for n in range(12)))
    visited = walk("/", {"/": home, **dict.fromkeys(tools, tool), "*": "A page"}, is_application=True).visited
    assert copies <= len([url for url in visited if "project=" in url]) <= copies + 12


@pytest.mark.parametrize("has_rows", [False, True])
def test_a_filter_editor_is_followed_while_its_views_show_new_rows(has_rows):
    def editor(hit):
        clauses = hit.query.get("where", "").split("|")
        more = [] if len(clauses) > 3 else COLUMNS
        edits = (urlencode({"where": "|".join([*clauses, column]), "edit": "on"}) for column in more)
        rows = f"Row{''.join(clauses)}" if has_rows else "No rows"
        return rows + labelled((f"?{query}", "") for query in edits)

    result = walk(
        "/", {"/": MENU + anchors("/list?edit=on"), "/list": editor, "*": "A page"}, is_application=True
    )
    views = [url for url in result.visited if "where=" in url]
    assert (len(views) > 6 * 6) if has_rows else (len(views) <= 2 * 6)


def test_a_view_that_shows_a_part_of_its_list_leads_to_no_further_views():
    rows = [word(n) for n in range(8)]

    def listing(hit):
        chosen = hit.query.get("where", "").split("|")[1:]
        shown = [row for row in rows if all(each == row for each in chosen)]
        edits = (urlencode({"where": "|".join(["", *chosen, row])}) for row in rows if len(chosen) < 4)
        return " ".join(shown) + labelled((f"?{query}", "") for query in edits)

    result = walk("/", {"/": MENU + anchors("/list"), "/list": listing, "*": "A page"}, is_application=True)
    assert len([url for url in result.visited if "where=" in url]) == len(rows)


def test_a_search_that_other_pages_hand_on_gets_each_clause_once():
    tags = [f"tag:{word(n)}" for n in range(5)]

    def tag_page(hit):
        searches = (f"{hit.query.get('q', '')} {tag}".strip() for tag in tags)
        return anchors(*(f"/events?{urlencode({'q': search})}" for search in searches))

    def events(hit):
        return f"Found{len(hit.query['q']) * 'x'}" + anchors(f"/tags?{urlencode(hit.query)}")

    visited = walk(
        "/", {"/": MENU + anchors("/tags"), "/tags": tag_page, "/events": events, "*": "A page"}
    ).visited
    assert {f"/events?{urlencode({'q': tag})}" for tag in tags} <= visited
    assert len([url for url in visited if url.startswith("/events")]) <= 2 * len(tags)


def test_each_setting_of_an_empty_list_is_followed_once():
    def listing(hit):
        now = {"sort": "name", "type": "all", "state": "open", **hit.query}
        changes = [(key, word(n)) for key in now for n in range(6)]
        return "No rows" + anchors(*(f"?{urlencode({**now, key: value})}" for key, value in changes))

    visited = walk("/", {"/": MENU + anchors("/pulls"), "/pulls": listing, "*": "A page"}).visited
    assert 3 * 6 <= len([url for url in visited if "sort=" in url]) <= 2 * 3 * 6
