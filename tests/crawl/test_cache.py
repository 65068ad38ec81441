"""Scrapy's HTTP cache under a crawl."""

import itertools
from base64 import b64encode

from tests.support import Reply, anchors, crawl, run
from tests.workflow.environments import HIDDEN_MENU


def cached(folder):
    return {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": folder}


def test_a_cached_page_is_explored_again_in_any_folder(serve, tmp_path):
    site = serve(HIDDEN_MENU)
    command = (site.url(), "-s", "HTTPCACHE_ENABLED=1", "-O", "-:txt")
    first = run(*command, cwd=tmp_path).stdout
    site.hits.clear()
    assert site.url("/hidden") in first
    assert run(*command, cwd=tmp_path).stdout == first
    assert not site.hits


def test_users_share_no_page_and_no_secret_is_stored(serve, tmp_path):
    def home(hit):
        return Reply(f"<title>{hit.headers['X-Key'][-3:]}</title>", headers={"Set-Cookie": "id=secret-id"})

    proxy = serve({"/": home})
    env = {"http_proxy": proxy.url().replace("//", "//me:secret-word@")}
    for user in ("ann", "bob"):
        headers = {"X-Key": f"secret-{user}"}
        result = crawl("http://127.0.0.2:81/", headers=headers, settings=cached(tmp_path), env=env)
        assert result.pages["/"]["title"] == user
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"<title>ann" in stored
    assert b"secret" not in stored
    assert b64encode(b"me:secret-word") not in stored


def test_neither_a_passing_error_nor_a_checked_page_is_replayed(serve, tmp_path):
    answers = itertools.chain([Reply(status=500)], itertools.repeat(anchors("/long")))
    site = serve({"/": lambda hit: next(answers), "/long": "word " * 20_000 + anchors("/end"), "/end": "End"})
    checked = crawl(site.url(), scope="page", check="internal", settings=cached(tmp_path))
    assert checked.pages.keys() == {"/", "/long"}
    assert "/end" in crawl(site.url(), settings=cached(tmp_path)).pages
