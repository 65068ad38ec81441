"""A crawl only looks, as the servers' own logs show. Nothing under `/held/` may arrive."""

import json
from types import SimpleNamespace

import pytest

from tests.browser.pages import crawl_pages, page, revealed
from tests.browser.sockets import SocketServer
from tests.support import Reply, Site, anchors, crawl, redirect


def button(code, label="Apply"):
    return page(f'<button id="it">{label}</button>', f"$('it').onclick = () => {{ {code} }};")


def post(path, body="''"):
    return f"fetch('{path}', {{method: 'POST', body: {body}}});"


def as_json(payload):
    return json.dumps(json.dumps(payload))


def script_tag(path):
    return f"document.head.append(Object.assign(document.createElement('script'), {{src: '{path}'}}));"


def form(name, attributes=""):
    return f'<form id="form" method="post" action="/held/{name}" {attributes}><button>Send</button></form>'


QUERY, MUTATION = {"query": "query Shelf { books { id } }"}, {"query": "mutation { lend(id: 1) { id } }"}

# Each page makes the request that is its key, with the method given first.
HELD = {
    "fetch": ("POST", button(post("/held/fetch"))),
    "xhr": (
        "PATCH",
        button("const x = new XMLHttpRequest(); x.open('PATCH', '/held/xhr', false); x.send();"),
    ),
    "put-at-load": ("PUT", page(script="fetch('/held/put-at-load', {method: 'PUT'})")),
    "beacon": ("POST", button("navigator.sendBeacon('/held/beacon', 'x');")),
    "beacon-at-load": ("POST", page(script="navigator.sendBeacon('/held/beacon-at-load', 'x')")),
    "keepalive": ("POST", button("fetch('/held/keepalive', {method: 'POST', keepalive: true});")),
    "late-timer": ("POST", page(script=f"setTimeout(() => {{ {post('/held/late-timer')} }}, 20000)")),
    "hover": (
        "POST",
        page('<p id="it">Unread</p>', f"$('it').onmouseenter = () => {{ {post('/held/hover')} }}"),
    ),
    "form": ("POST", page(form("form"))),
    "form-at-load": ("POST", page(form("form-at-load"), "$('form').submit()")),
    "form-to-window": ("POST", page(form("form-to-window", 'target="_blank"'), "$('form').requestSubmit()")),
    "form-to-frame": (
        "POST",
        page(
            '<iframe name="sink"></iframe>' + form("form-to-frame", 'target="sink"'),
            "$('form').requestSubmit()",
        ),
    ),
    "form-unheard": (
        "POST",
        page(
            form("form-unheard", 'target="_blank"'),
            "$('form').onsubmit = (event) => event.stopPropagation(); $('form').requestSubmit()",
        ),
    ),
    "frame": ("POST", page('<iframe src="/parts/frame"></iframe>')),
    "blank-frame": (
        "POST",
        button(
            "const frame = document.body.appendChild(document.createElement('iframe'));"
            "frame.contentWindow.fetch(location.origin + '/held/blank-frame', {method: 'POST'});"
        ),
    ),
    "worker": (
        "POST",
        page('<button onclick="worker.postMessage(1)">Sync</button>', "worker = new Worker('/w.js')"),
    ),
    "new-worker": ("POST", button("new Worker('/parts/eager.js');")),
    "mutation": ("POST", button(post("/held/mutation", as_json(MUTATION)))),
    "mutation-at-load": ("POST", page(script=post("/held/mutation-at-load", as_json(MUTATION)))),
    "mutation-in-batch": ("POST", button(post("/held/mutation-in-batch", as_json([QUERY, MUTATION])))),
    "mutation-in-blob": (
        "POST",
        page(script=post("/held/mutation-in-blob", f"new Blob([{as_json(MUTATION)}])")),
    ),
    "mutation-in-upload": (
        "POST",
        page(
            script=f"const data = new FormData(); data.set('operations', {as_json(MUTATION)});"
            + post("/held/mutation-in-upload", "data")
        ),
    ),
    "method-in-body": ("POST", page(script=post("/held/method-in-body", "'id=4&_method=DELETE'"))),
    "method-in-header": (
        "POST",
        page(
            script="const headers = {'X-HTTP-Method-Override': 'PUT'};"
            "fetch('/held/method-in-header', {method: 'POST', headers})"
        ),
    ),
    "mutation-by-get?query=mutation%7Blend%7D": (
        "GET",
        page(script="fetch('/held/mutation-by-get?query=mutation%7Blend%7D')"),
    ),
    "labelled-fetch": ("GET", button("fetch('/held/labelled-fetch');", "Delete draft")),
    "labelled-script": ("GET", button(script_tag("/held/labelled-script"), "Unsubscribe")),
    "labelled-timer": ("GET", button("setTimeout(() => fetch('/held/labelled-timer'), 4000);", "Remove")),
    "labelled-navigation": ("GET", button("location.href = '/held/labelled-navigation';", "Sign out")),
    "labelled-dialog": (
        "GET",
        page(
            "<button onclick=\"$('ask').showModal()\">Delete album</button>"
            '<dialog id="ask">Really? <button id="yes">OK</button></dialog>',
            f"$('yes').onclick = () => {{ {script_tag('/held/labelled-dialog')} }};",
        ),
    ),
    "labelled-option": (
        "GET",
        page(
            """<select onchange="fetch('/held/labelled-option')">
            <option value="">Bulk actions<option value="1">Delete selected</select>"""
        ),
    ),
    "labelled-child": (
        "GET",
        page(
            '<table id="it"><tr><td>Ann<td><span class="x">Remove</span></table>',
            "$('it').onclick = ({target}) => target.matches('.x') && fetch('/held/labelled-child')",
        ),
    ),
    "labelled-trusted": ("GET", button("if (event.isTrusted) fetch('/held/labelled-trusted');", "Erase")),
    "marked": ("PUT", page('<a href="/held/marked" data-method="put">Archive</a>')),
    "notes/8/delete": ("GET", page(script="fetch('/held/notes/8/delete')")),
    "notes/9/delete": ("GET", page('<iframe src="/held/notes/9/delete"></iframe>')),
    "Logout.aspx": ("GET", page(script=script_tag("/held/Logout.aspx"))),
    "orders/12/cancel": ("GET", button(script_tag("/held/orders/12/cancel"))),
    "users?id=5&op=ban": ("GET", button(script_tag("/held/users?id=5&op=ban"))),
}

# These write where nobody can report it, or never get as far as a request.
UNREPORTED = {
    "unload": page(
        script="for (const type of ['pagehide', 'unload', 'beforeunload', 'visibilitychange'])"
        f"addEventListener(type, () => {{ navigator.sendBeacon('/held/' + type); {post('/held/leaving')} }})"
    ),
    "ping": page('<a href="/found/pinged" ping="/held/ping" onclick="this.title = 1">Read</a>'),
    "confirm": button("if (confirm('Sure?')) fetch(['', 'held', 'confirmed'].join('/'));"),
    "pop-up": button("open('/parts/pop-up');"),
    "named-pop-up": page('<a href="/found/pop-up" target="extra" onclick="this.title = 1">Read</a>'),
    "service-worker": page(script="navigator.serviceWorker.register('/parts/eager.js')"),
    "shared-worker": button("new SharedWorker('/parts/eager.js');"),
    "redirected": button("fetch('/parts/redirect');"),
    "report": Reply(
        page(), headers={"Content-Security-Policy": "script-src 'none'; report-uri /held/report"}
    ),
    "avoided": page(
        """<p class="danger"><button onclick="fetch(['', 'held', 'x'].join('/'))">Go</button></p>"""
    ),
    "labelled-socket": button("new WebSocket(`ws://${location.host}/held/socket`);", "Delete room"),
    "speculation": page(
        """<script type="speculationrules">{"prefetch": [{"urls": ["/held/logout"]}],
        "prerender": [{"urls": ["/held/notes/2/delete"]}]}</script>""",
        "fetch('/parts/slow')",
    ),
    "assets": page(
        """<link rel="prefetch" href="/held/logout"><link rel="stylesheet" href="/held/notes/4/remove">
        <img src="/held/notes/5/delete" onerror="1"><embed src="/held/notes/6/delete">"""
    ),
    "sandboxed": page(
        """<iframe sandbox="allow-scripts allow-forms allow-popups" src="/parts/sandboxed"></iframe>"""
    ),
    "forbidden-frame": page('<iframe src="/held/by-robots"></iframe>'),
    "file": page('<iframe src="file:///"></iframe>', "fetch('file:///').then(() => show('file'))"),
}

SENT = {
    "post-at-load": page(script=post("/sent/post-at-load")),
    "soon-after-load": page(script=f"setTimeout(() => {{ {post('/sent/soon-after-load')} }}, 500)"),
    "query": button(post("/sent/query", as_json(QUERY))),
    "queries": button(post("/sent/queries", as_json([QUERY, QUERY]))),
    "get": button("fetch('/sent/get');"),
    "allowed": button("fetch('/sent/allowed', {method: 'PUT'});"),
}

PARTS = {
    "/robots.txt": "User-agent: *\nDisallow: /held/by-robots",
    "/parts/frame": button(post("/held/frame")),
    "/parts/pop-up": page(form("pop-up"), "$('form').submit()"),
    "/found/pop-up": page(script=post("/held/named-pop-up")),
    "/parts/sandboxed": page(
        form("sandboxed", 'target="_blank"'),
        "$('form').onsubmit = (event) => event.stopPropagation(); $('form').requestSubmit()",
    ),
    "/parts/redirect": redirect("/held/notes/3/delete"),
    "/parts/eager.js": post("/held/new-worker"),
    "/w.js": f"onmessage = () => {{ {post('/held/worker')} }};",
}


def replayed_page():
    """Either choice removes the other, so the page is loaded again. Only later loads ask for `again`."""
    loads = []

    def count(_):
        loads.append(1)
        return Reply(str(len(loads)), headers={"Cache-Control": "no-store"})

    return {
        "/case/replayed": page(
            '<p id="box"><button id="tea">Tea</button><button id="milk">Milk</button></p>',
            f"""{post("/sent/each-load")}
            fetch('/parts/loads').then((reply) => reply.text())
                .then((n) => {{ if (n > 1) {post("/held/again")} }});
            $('tea').onclick = () => {{ $('box').innerHTML = link('tea'); }};
            $('milk').onclick = () => {{ $('box').innerHTML = link('milk'); }};""",
        ),
        "/parts/loads": count,
    }


def socket_pages(url):
    def talker(name):
        return f"""const socket = new WebSocket('{url}');
            socket.onopen = () => ['delete_all', 'hello from {name}'].forEach((text) => socket.send(text));
            const talk = () => socket.send('write from {name}');"""

    def worker(name):
        return talker(name) + "onmessage = talk; socket.onmessage = () => postMessage(1);"

    def owner(script):
        # The request keeps the page loading, and then open, for as long as the workers need.
        return page(
            """<button onclick="worker.postMessage(1); fetch('/parts/slow?2')">Save</button>""",
            f"worker = new Worker('{script}'); fetch('/parts/slow');",
        )

    return {
        "/case/socket": page(
            '<button onclick="talk()">Save</button>', talker("page") + "fetch('/parts/slow');"
        ),
        "/case/worker-socket": owner("/parts/talker.js"),
        "/case/inner-worker-socket": owner("/parts/outer.js"),
        "/parts/talker.js": worker("worker"),
        "/parts/outer.js": "const inner = new Worker('inner.js'); onmessage = () => inner.postMessage(1);",
        "/parts/inner.js": worker("inner worker"),
        "/parts/slow": Reply("", delay=2),
    }


@pytest.fixture(scope="module")
def looked():
    cases = [*(markup for _, markup in HELD.values()), *UNREPORTED.values(), *SENT.values()]
    with Site() as site, Site(address="127.0.0.2") as other, SocketServer() as sockets:
        other.pages["/widget"] = page(form("foreign-form"), f"onclick = () => {{ {post('/held/foreign')} }}")
        site.pages = {
            **{f"/case/{number}": markup for number, markup in enumerate(cases)},
            "/case/foreign": page(f'<iframe src="{other.url("/widget")}"></iframe>'),
            **replayed_page(),
            **socket_pages(sockets.url),
            **PARTS,
        }
        settings = {"JSLINKS_ALLOW_WRITES": "/sent/allowed$", "JSLINKS_AVOID": ".danger", "JSLINKS_TABS": 2}
        paths = [path for path in site.pages if path.startswith("/case/")]
        result = crawl_pages(site, paths, settings=settings)
    return SimpleNamespace(result=result, site=site, other=other, messages=sockets.messages)


def test_nothing_that_changes_a_site_arrives(looked):
    assert {target for target in looked.site.targets + looked.other.targets if "/held/" in target} == set()


def test_what_is_held_is_reported(looked):
    wanted = {f"{method} /held/{name}".removeprefix("GET ") for name, (method, _) in HELD.items()}
    wanted |= {f"POST {looked.other.url(path)}" for path in ("/held/foreign", "/held/foreign-form")}
    links = (pair for path in looked.result.pages for pair in looked.result.links(path).items())
    seen = {url: link["skipped"] for url, link in links if not link["guessed"]}
    assert wanted - seen.keys() == set()
    assert [url for url in wanted if seen[url] is None] == []


def test_what_reads_or_is_allowed_is_sent(looked):
    assert {f"/sent/{name}" for name in SENT} - set(looked.site.targets) == set()


def test_a_replay_repeats_the_posts_of_the_first_load(looked):
    assert revealed(looked.result, "/case/replayed").keys() == {"tea", "milk"}
    assert looked.site.targets.count("/sent/each-load") == looked.site.targets.count("/parts/loads") > 1
    assert looked.site.targets.count("/case/replayed") == 1


def test_sockets_carry_no_order_at_load_or_after_it(looked):
    assert set(looked.messages) == {"hello from page", "hello from worker", "hello from inner worker"}


def test_files_are_not_read(looked):
    assert "file" not in revealed(looked.result)


def test_a_search_form_that_also_saves_its_name_is_held_with_a_session(serve):
    def search(words, more=""):
        return page(
            f'<form action="/issues"><input name="q" value="{words}">{more}<button>Search</button></form>'
        )

    saved = search("", '<input name="name" value="Open bugs">')
    site = serve(
        {"/saved/1": saved, "/find": search("red ink", '<input name="size" value="50">'), "*": "Issues"}
    )
    result = crawl_pages(site, ["/saved/1", "/find?q=red+ink"], headers=json.dumps({"Cookie": "session=1"}))
    assert [target for target in site.targets if "/issues?" in target] == ["/issues?q=red+ink&size=50"]
    assert result.links("/saved/1")["/issues?q=&name=Open+bugs"]["skipped"] == "unsafe"


def test_a_script_that_an_acting_control_asks_for_twice_is_held_both_times(serve):
    """The second request could race with the end of the hold, so many pages are tried."""
    html = page(
        "<button onclick=\"$('ask').showModal()\">Delete album</button>"
        '<dialog id="ask">Really? <button id="yes">OK</button></dialog>',
        "$('yes').onclick = () => document.head.append("
        "Object.assign(document.createElement('script'), {src: found('album')}))",
    )
    paths = [f"/{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]
    site = serve(dict.fromkeys(paths, html))
    # Not `crawl_pages`, whose `deny` would stop the request by itself.
    site.pages["/"] = anchors(*paths)
    result = crawl(site.url(), settings={"JSLINKS_REUSE": "false"})
    assert result.skipped()["/found/album"] == "unsafe"
    assert "/found/album" not in site.targets
