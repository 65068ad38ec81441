"""What the guard's verdict means for a crawl, with and without a session."""

import hashlib
from types import SimpleNamespace

import pytest

from tests.support import Site, crawl, redirect

COOKIE = "sid=Zr4k9QmT27xWp1Lb"
TOKEN = "5d41402abc4b2a76"


def links(labels):
    return "".join(f'<a href="{url}">{label}</a> ' for url, label in labels.items())


def titled(hit):
    return f"<title>{hit.target}</title>"


@pytest.fixture(scope="module")
def signed_in():
    """Only /wiki/ is public. A GET of /rows/N/x changes the row, which nothing but its answer shows."""
    changed = []
    offered = {
        "/wiki/Delete": "Delete",
        "/do.php?n=1": "Archive",
        "/do.php?n=2": "Archive",
        f"/do.php?k={TOKEN}": "Go",
        "/posts/4/edit": "Edit",
        "/posts/4/delete": "",
        "/logo.png": "Logo",
        "/rows": "Rows",
        "/?lang=de": "Deutsch",
        "/?style=split&whitespace=": "Side by side",
        "/language/fr": "Français",
        "/users?lang=en": "Users",
        **{f"/notes/{n}/futa": "Futa" for n in (1, 2)},
    }

    def answer(hit):
        if hit.path.startswith("/wiki/"):
            return titled(hit)
        if COOKIE not in hit.headers.get("Cookie", "") or not hit.headers["X-Key"]:
            return "<title>Access denied</title>"
        if hit.path.startswith("/rows/"):
            changed.append(hit.path)
            return redirect("/rows?done")
        if hit.path == "/rows":
            return f"{len(changed)} done " + links({f"/rows/{n}/x": "•" for n in range(8)})
        form = f'<form method=post><input type=hidden name=csrf value="{TOKEN}"></form>'
        return form + links(offered) if hit.path == "/" else titled(hit)

    with Site({"*": answer}) as site:
        headers = {"Cookie": COOKIE, "X-Key": "k"}
        result = crawl(site.url(), headers=headers, settings={"JSLINKS_ALLOW_WRITES": "n=2$"})
    in_my_name = {hit.target for hit in site.hits if hit.headers["Cookie"] or hit.headers["X-Key"]}
    return SimpleNamespace(result=result, site=site, in_my_name=in_my_name, changed=changed)


def test_doubt_is_asked_about_without_credentials(signed_in):
    assert {"/wiki/Delete", "/posts/4/edit"} <= signed_in.result.pages.keys() & signed_in.in_my_name
    assert {"/do.php?n=1", "/notes/1/futa"} <= set(signed_in.site.targets) - signed_in.in_my_name


def test_what_acts_is_not_even_asked_about(signed_in):
    assert not [target for target in signed_in.site.targets if TOKEN in target or "delete" in target]


def test_the_users_language_is_not_switched(signed_in):
    assert {"/?lang=de", "/language/fr", "/users?lang=en"} & signed_in.in_my_name == {"/users?lang=en"}


def test_the_users_view_is_not_switched(signed_in):
    assert not [target for target in signed_in.in_my_name if "style=" in target]


def test_each_skipped_link_says_why(signed_in):
    found = signed_in.result.links("/")
    assert all(bool(link["reason"]) == bool(link["skipped"]) for link in found.values())
    assert found["/do.php?n=1"]["reason"].startswith('its label may give an order ("Archive")')
    assert "its URL carries a forgery token (k)" in [link["reason"] for link in found.values()]


def test_the_summary_counts_what_was_held_and_its_option_lets_it_through(signed_in):
    assert "Held back " in signed_in.result.stderr
    assert "JSLINKS_ALLOW_WRITES" in signed_in.result.stderr
    assert "/do.php?n=2" in signed_in.result.pages


def test_one_strike_holds_the_rest_of_a_kind(signed_in):
    assert len(signed_in.changed) == 1
    assert f"{signed_in.changed[0]} seems to have changed the site" in signed_in.result.stderr


def test_without_a_session_doubt_is_followed(serve):
    pages = {"/remove-background": "Remove background", "/es/12345/dia-del-padre": "Día del padre"}
    commands = dict.fromkeys(("/delete-account", "/posts/7/delete", "/logout"), "More")
    site = serve({"/": links(pages | commands), **dict.fromkeys(pages, titled)})
    result = crawl(site.url())
    assert result.skipped("/") == dict.fromkeys(pages) | dict.fromkeys(commands, "unsafe")
    assert commands.keys().isdisjoint(site.targets)
    assert "Held back 3 requests" in result.stderr


def test_a_bare_word_on_a_record_is_held_and_a_way_back_to_the_record_is_a_strike(serve):
    done = []

    def answer(hit):
        if "Cookie" not in hit.headers:
            return redirect("/login")
        if hit.path == "/":
            targets = (f"/jobs/{n}/{end}" for n in range(1, 5) for end in ("?nab", "?print", "?by=me"))
            return f"<p>{len(done)} taken</p>" + links(dict.fromkeys(targets, ""))
        if hit.target.endswith(("?nab", "?by=me")):
            done.append(hit.target)
            return redirect(hit.path)
        return titled(hit)

    site = serve({"*": answer})
    result = crawl(site.url(), headers={"Cookie": COOKIE})
    assert [target.partition("?")[2] for target in done] == ["by=me"]
    assert {f"/jobs/{n}/?print" for n in range(1, 5)} <= result.pages.keys()


def test_a_way_back_to_the_record_in_a_query_is_a_strike(serve):
    done = []

    def answer(hit):
        if hit.path == "/":
            return f"<p>{len(done)} taken</p>" + links({f"/job?id={n}&by=me": "" for n in range(1, 5)})
        if hit.target.endswith("by=me"):
            done.append(hit.target)
            return redirect(hit.target.replace("by=me", "said=ok"))
        return titled(hit)

    crawl(serve({"*": answer}).url(), headers={"Cookie": COOKIE})
    assert len(done) == 1


def test_with_a_session_an_unknown_button_and_a_preview_of_an_edit_form_are_held(serve):
    page = """<a class="btn" href="/jobs/1/nab">Nab</a> <a href="/jobs/1/seize"><button>Seize</button></a>
        <a class="btn" href="/jobs/1/history">History</a>
        <form method="post"><input name="title" value="Saw"></form>
        <script>fetch('/jobs/1/preview', {method: 'POST', body: new FormData(document.forms[0])});
        document.body.insertAdjacentHTML('beforeend', '<a class="button" href="/jobs/1/s' + 'nag">Snag</a>')
        </script>"""

    def answer(hit):
        return redirect("/login") if "Cookie" not in hit.headers else page if hit.path == "/" else titled(hit)

    site = serve({"*": answer})
    result = crawl(site.url(), headers={"Cookie": COOKIE}, settings={"JSLINKS_RENDER": "auto"})
    asked = {hit.path for hit in site.hits if "Cookie" in hit.headers and hit.path.startswith("/jobs/1/")}
    assert asked == {"/jobs/1/history"}
    assert result.pages["/"]["limits"] == ["held"]


def test_one_strike_holds_a_command_that_names_its_page(serve):
    names, marked = [f"/{name}" for name in ("Saw", "Drill", "Rake", "Hose")], []

    def answer(hit):
        if hit.path.startswith("/futa/"):
            marked.append(hit.path.removeprefix("/futa"))
            return redirect(marked[-1])
        return f"<title>{hit.path}</title>{hit.path in marked}" + links({f"/futa{hit.path}": "•"})

    site = serve(
        {"/": links(dict.fromkeys(names, "Tool")), **dict.fromkeys(names, answer)}
        | {f"/futa{name}": answer for name in names}
    )
    crawl(site.url(), headers={"Cookie": COOKIE})
    assert len(marked) == 1


def test_a_token_of_any_name_is_known_by_how_the_page_uses_it(serve):
    one, other, commit = (hashlib.sha1(word).hexdigest() for word in (b"one", b"other", b"commit"))
    home = (
        f'<a href="/layout?as=album&zq={one}">Album</a> <a href="/saw/clip?zq={one}">Clip</a>'
        f'<a href="/tree?at={commit}">Files</a> <a href="/log?at={commit}">{commit[:7]}</a>'
        '<a href="/saw">Saw</a>'
    )
    saw = f'<form method="post"><input type="hidden" name="yp" value="{other}"></form>'
    saw += f'<a href="/saw/top?yp={other}">Top</a>'
    log = f'<a href="/log/trim?zq={other[::-1]}">Older</a>'
    seen = []

    def answer(hit):
        if "Cookie" not in hit.headers:
            return redirect("/login")
        seen.append(hit.path)
        return {"/": home, "/saw": saw, "/log": log}.get(hit.path, "A page")

    crawl(serve({"*": answer}).url(), headers={"Cookie": COOKIE})
    assert set(seen) - {"/robots.txt", "/sitemap.xml"} == {"/", "/saw", "/tree", "/log"}


def test_a_call_that_a_choice_caused_stays_held_when_a_later_click_repeats_it(serve):
    home = """<select id="kind"><option>Choose<option>Clock</select><div id="veil"></div><script>
        kind.onchange = () => {
            const send = () => fetch("/widget/clock");
            send();
            veil.innerHTML = "<p>Busy</p>";
            veil.firstChild.onclick = send };
    </script>"""
    site = serve({"/": home, "*": "Added"})
    result = crawl(site.url(), headers={"Cookie": COOKIE}, settings={"JSLINKS_RENDER": "auto"})
    assert "held" in result.pages["/"]["limits"]
    assert not [hit for hit in site.hits if hit.path == "/widget/clock"]
