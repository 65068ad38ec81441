"""Reads by POST, postback and socket are sent, and each call is recorded as it went."""

from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.browser.sockets import SocketServer
from tests.support import Reply, Site

CALL = """const call = (method) => fetch('/rpc', {method: 'POST', body: JSON.stringify({method})})
    .then((reply) => reply.text()).then(show);"""


def grid(number):
    onward = f"""<a href="javascript:back('Page${number + 1}')">Next</a>""" if number < 3 else ""
    form = f"""<form id=f method=post><input type=hidden name=__EVENTARGUMENT>
        <a href="/found/row-{number}">Row</a> {onward} <a href="javascript:back('Delete$0')">x</a>
        <button name=keep>Go</button></form>"""
    return page(form, "function back(argument) { f.__EVENTARGUMENT.value = argument; f.submit(); }")


def postback(hit):
    return grid(int(dict(parse_qsl(hit.body.decode())).get("__EVENTARGUMENT", "$1").partition("$")[2] or 1))


@pytest.fixture(scope="module")
def run():
    with Site() as site, SocketServer() as sockets:
        site.pages = {
            "/case/rpc": page(
                """<button onclick="call('posts.list'); this.remove()">Older posts</button>
                <button onclick="call('posts.delete')">•</button>""",
                CALL,
            ),
            "/case/doubt": page("""<button onclick="call('wpx')">•</button>""", CALL),
            "/rpc": Reply("older", status=201),
            "/case/grid": postback,
            "/case/socket": page(
                """<button onclick="say('list_jobs'); this.remove()">Load more</button>""",
                f"""const socket = new WebSocket('{sockets.url}');
                const say = (op) => socket.send(`{{"op":"${{op}}"}}`);
                socket.onopen = () => say('delete_all'); socket.onmessage = () => show('job');""",
            ),
            "/case/comment": page(
                """<form method=post action=/topic/view onsubmit="this.id = 'sent'">
                <textarea name=words></textarea><button>Post comment</button></form>"""
            ),
            "/case/rows": page(
                """<button onclick="redraw(); this.remove()">Delete</button><div id=rows></div>""",
                """const open_ = (name) => { location.hash = ['', name, 7].join('/'); };
                const redraw = () => { rows.innerHTML = `<p onclick="open_('people')">Ada</p>
                    <button onclick="open_('gone')">Yes</button>`; };""",
            ),
            "/case/field": page("""<input name=device oninput="fetch('/device?name=' + value)">"""),
        }
        result = crawl_pages(site, [path for path in site.pages if path.startswith("/case/")])
    return SimpleNamespace(result=result, site=site, messages=sockets.messages)


def test_a_call_has_its_operation_and_either_a_status_or_a_reason(run):
    record = run.result.pages["/case/rpc"]
    calls = {link["operation"]: link for link in record["links"] if link["method"] == "POST"}
    assert {name: (link["status"], link["skipped"]) for name, link in calls.items()} == {
        "posts.list": (201, "api"),
        "posts.delete": (None, "unsafe"),
    }
    assert "posts.delete" in calls["posts.delete"]["reason"]
    assert "older" in revealed(run.result, "/case/rpc")
    assert record["complete"]


def test_a_call_held_in_doubt_is_a_limit(run):
    record = run.result.pages["/case/doubt"]
    assert (record["complete"], record["limit_urls"]) == (False, {"held": [run.site.url("/rpc")]})


def test_a_form_for_writing_acts_and_is_no_limit(run):
    record = run.result.pages["/case/comment"]
    (form,) = [link for link in record["links"] if link["method"] == "POST"]
    assert (form["reason"], record["complete"]) == ('it submits a field for writing text ("words")', True)
    assert "/topic/view" not in run.site.targets


def test_a_row_that_an_order_reveals_still_opens_its_record(run):
    skipped = run.result.skipped("/case/rows")
    assert (skipped["/case/rows#/people/7"], skipped["/case/rows#/gone/7"]) == (None, "unsafe")


def test_a_postback_turns_pages_and_does_nothing_else(run):
    assert {"row-2", "row-3"} <= revealed(run.result, "/case/grid").keys()
    bodies = {hit.body for hit in run.site.hits if hit.path == "/case/grid" and hit.body}
    assert bodies == {b"__EVENTARGUMENT=Page%242", b"__EVENTARGUMENT=Page%243"}


def test_a_socket_carries_only_what_reads(run):
    assert set(run.messages) == {'{"op":"list_jobs"}'}
    assert "job" in revealed(run.result, "/case/socket")


def test_nothing_else_arrives(run):
    assert {hit.body for hit in run.site.hits if hit.path == "/rpc"} == {b'{"method":"posts.list"}'}
    assert not [hit for hit in run.site.hits if hit.path == "/device"]
