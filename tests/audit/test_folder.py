"""`jslinks audit` on a build folder."""

import json
from http.client import HTTPConnection

import pytest

from jslinks.audit.folder import Base, Folder
from jslinks.audit.server import serving
from tests.outputs.sample import jslinks
from tests.support import anchors, run

SCRIPT = '<script src="{}js/app.js"></script>'


def build(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def findings(*arguments, code=1):
    lines = jslinks("audit", *arguments, "--json", "--show", "all", code=code).stdout.splitlines()
    return {(found["kind"], found["url"]) for found in map(json.loads, lines)}


def test_a_folder_is_served_as_a_static_host_would_and_read_whole(tmp_path):
    working = ("guide/", "clean#größe", "clean.html", "ü b.html", "logout.html", "data.json")
    files = {
        "index.html": anchors(*working, "guide", "Clean", "empty/", "clean/", "delete-account", "no.json"),
        "guide/index.html": anchors("../clean#no", "../"),
        "clean.html": '<h1 id="größe">Clean</h1>',
        "ü b.html": "Odd name",
        "logout.html": anchors("behind-logout"),
        "data.json": "{}",
        "empty/notes.txt": "",
        "drafts/unlinked.html": anchors("from-unlinked"),
        "404.html": "<h1>Not found</h1>",
        "robots.txt": "User-agent: *\nDisallow: /",
    }
    broken = (
        "Clean",
        "empty/",
        "clean/",
        "delete-account",
        "no.json",
        "behind-logout",
        "drafts/from-unlinked",
    )
    assert findings(build(tmp_path, files)) == {
        *(("broken", f"/{path}") for path in broken),
        ("fragment", "/clean#no"),
        ("redirect", "/guide"),
        ("orphan", "/drafts/unlinked.html"),
    }


def test_a_base_path_is_read_from_the_front_page_and_a_link_without_it_is_broken(tmp_path):
    files = {"index.html": SCRIPT.format("/docs/") + anchors("/docs/a", "/a"), "a.html": "A", "js/app.js": ""}
    assert findings(build(tmp_path, files)) == {("broken", "/a")}


def test_links_to_the_published_site_are_checked_in_the_build(tmp_path):
    home = "https://shop.test/docs/"
    files = {"index.html": anchors(f"{home}a#no", f"{home}gone", "https://shop.test/docs2"), "a.html": "A"}
    folder = build(tmp_path / "dist", files)
    found = findings(folder, "--base", home, "-O", tmp_path / "sitemap.xml")
    assert found == {("broken", f"{home}gone"), ("fragment", f"{home}a#no")}
    assert f"<loc>{home}a</loc>" in (tmp_path / "sitemap.xml").read_text()


def test_a_clean_folder_passes_though_it_has_no_index_and_a_proxy_is_set(tmp_path, serve):
    proxy = serve({})
    build(tmp_path, {"a.html": anchors("b.html"), "b.html": "<script>1</script>"})
    done = run("audit", ".", cwd=tmp_path, env={"http_proxy": proxy.origin})
    assert (done.returncode, done.stdout, proxy.hits) == (0, "Passed: 0 broken, 0 fragment.\n", [])


@pytest.mark.parametrize(
    ("front_page", "base"),
    [
        (SCRIPT.format("") + anchors("a.html", "b/"), "/"),
        (SCRIPT.format("/") + anchors("/old/a.html"), "/"),
        (anchors("b/", "/old/a.html"), "/"),
        (SCRIPT.format("/v2/en/"), "/v2/en/"),
        (anchors("/docs/a", "/docs/b"), "/docs/"),
        ('<base href="/app/">' + SCRIPT.format(""), "/app/"),
        (SCRIPT.format("/") + anchors("https://shop.test/a", "https://shop.test/b/"), "https://shop.test/"),
        (SCRIPT.format("https://cdn.test/lib/") + anchors("a.html"), "/"),
        (anchors("a", "b/", "https://shop.test/v1/a", "https://shop.test/v1/b/"), "/"),
    ],
)
def test_the_base_that_a_front_page_expects(tmp_path, front_page, base):
    build(tmp_path, {"index.html": front_page, "a.html": "", "b/index.html": "", "js/app.js": ""})
    assert str(Folder(tmp_path).expected_base()) == base


def test_the_server_gives_out_nothing_but_the_folder(tmp_path):
    build(tmp_path, {"dist/index.html": "Home", "secret.txt": "Secret"})
    with serving(Folder(tmp_path / "dist"), Base()) as origin:

        def status(path, **headers):
            connection = HTTPConnection(origin.removeprefix("http://"))
            connection.request("GET", path, headers=headers)
            with connection.getresponse() as response:
                connection.close()
                return response.status

        assert [status(path) for path in ("/", "/../secret.txt", "/%2e%2e%2fsecret.txt")] == [200, 404, 404]
        assert status("/", Host="rebound.test") == 421


def test_no_link_is_left_unchecked_among_pages_that_look_endless(tmp_path):
    days = {f"day/{n}.html": anchors(f"{n + 1}", f"{n}?again={n}") for n in range(1, 150)}
    folder = build(tmp_path, {"index.html": anchors("day/1"), **days})
    found = findings(folder)
    assert {finding for finding in found if finding[0] != "incomplete"} == {("broken", "/day/150")}
