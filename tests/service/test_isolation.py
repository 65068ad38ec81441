import re
from itertools import count

from tests.support import Reply

REMEMBERS = """<body><script>
const found = [document.cookie, localStorage.secret, sessionStorage.secret, name];
document.cookie = "written=secret; max-age=999";
localStorage.secret = sessionStorage.secret = name = "secret";
const opening = indexedDB.open("secret");
opening.onupgradeneeded = () => found.push("new database");
opening.onsuccess = () => document.title = "found:" + found.filter(Boolean);
</script>"""


def test_no_caller_finds_the_cookies_or_storage_of_another(service, serve, callers):
    cookie = {"Set-Cookie": "sent=secret; HttpOnly; Max-Age=999"}
    site = serve({"/": Reply(REMEMBERS, headers=cookie), "/robots.txt": Reply("", headers=cookie)})
    for answer in callers.map(service.render, [site.url()] * 5):
        assert "<title>found:new database</title>" in answer.text
    assert {(hit.headers["Cookie"], hit.headers["Connection"]) for hit in site.hits} == {(None, "close")}


def test_a_tab_that_moves_among_sites_keeps_nothing_of_them(service, serve):
    sites = [serve({"/": REMEMBERS}, address=f"127.0.0.{number}") for number in range(2, 6)]
    for site in sites * 3:
        assert "<title>found:new database</title>" in service.render(site.url()).text


def test_only_public_scripts_and_style_sheets_are_shared(service, serve):
    numbers = count()

    def counted(**headers):
        return lambda _: Reply(f"/* {next(numbers)} */", headers=headers)

    site = serve(
        {
            "/": Reply(
                "<link rel=stylesheet href=public.css><script>fetch('data.json')</script>"
                + "".join(f"<script src={name}.js></script>" for name in ("public", "private", "varies")),
                headers={"Cache-Control": "public, max-age=999"},
            ),
            "/public.css": counted(**{"Cache-Control": "max-age=999"}),
            "/public.js": counted(**{"Cache-Control": "max-age=999"}),
            "/private.js": counted(**{"Cache-Control": "private, max-age=999"}),
            "/varies.js": counted(**{"Cache-Control": "max-age=999", "Vary": "Cookie"}),
            "/data.json": counted(**{"Cache-Control": "max-age=999"}),
        }
    )
    assert service.render(site.url()).status_code == 200
    site.hits.clear()
    assert service.render(site.url()).status_code == 200
    assert sorted(site.targets) == ["/", "/data.json", "/private.js", "/varies.js"]


def test_a_script_fetched_with_a_cookie_or_a_password_is_not_shared(service, serve):
    def script(hit):
        known = hit.headers["Cookie"] or hit.headers["Authorization"]
        return Reply(
            f"document.title = '{'member' if known else 'guest'}'", headers={"Cache-Control": "max-age=99"}
        )

    page = "<script src=/who.js></script>"
    site = serve({"/": page, "/in": Reply(page, headers={"Set-Cookie": "user=ann"}), "/who.js": script})
    assert "member" in service.render(site.url("/in")).text
    assert "member" in service.render(site.url().replace("//", "//ann:secret@")).text
    assert "guest" in service.render(site.url()).text


def test_a_wiped_tab_keeps_no_file_history_or_frame_storage(service, serve):
    frame = serve(
        {"/": "<script>parent.postMessage(localStorage.secret ?? '', '*'); localStorage.secret = 1</script>"}
    )
    files = """<body><script>
        const found = [navigation.entries().length > 1 && "history", history.state, document.referrer];
        history.pushState("secret", "");
        navigator.storage.getDirectory().then(async (folder) => {
          await folder.getFileHandle("secret").then(() => found.push("file"), () => {});
          await folder.getFileHandle("secret", { create: true });
          document.title = "found:" + found.filter(Boolean);
        });
    </script>"""
    framing = f"""<script>onmessage = (event) => document.title = "found:" + event.data</script>
        <iframe src="{frame.url()}"></iframe>"""
    site = serve({"/files": files, "/framing": framing})
    for path in ["/files"] * 3 + ["/framing"] * 3:
        assert re.findall("<title>(.*)</title>", service.render(site.url(path)).text) == ["found:"], path


def test_a_private_image_is_not_kept_for_the_next_caller(service, serve):
    picture = Reply(
        '<svg xmlns="http://www.w3.org/2000/svg"/>',
        headers={"Cache-Control": "private, max-age=999", "Content-Type": "image/svg+xml"},
    )
    site = serve({"/": "<img src=me.svg><script>0</script>", "/me.svg": picture})
    for _ in range(3):
        assert service.render(site.url(), images=1).status_code == 200
    assert site.targets.count("/me.svg") == 3
