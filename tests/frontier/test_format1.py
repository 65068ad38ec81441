"""A job and a shared crawl that jslinks 0.1.0 left unfinished.

format1/ holds what 0.1.0 stored of `shop` when it was killed while it waited for /3.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from jslinks.frontier.sqlite.schema import SCHEMA, UPGRADE
from tests.support import Reply, anchors, redirect, run

STORED = Path(__file__).with_name("format1")
HOME = "http://shop.test"
PAGES = ["/", *(f"/{number}" for number in range(1, 9))]


def shop(hit):
    """Serves as the proxy for shop.test, whose pages need the cookie of its start page."""
    if hit.path == "/":
        return Reply("Home" + anchors("/1", "/2"), headers={"Set-Cookie": "region=eu"})
    if hit.path not in PAGES:
        return None
    if hit.headers["Cookie"] != "region=eu":
        return redirect("/elsewhere")
    onward = [f"/{number}" for number in (2 * int(hit.path[1:]) + 1, 2 * int(hit.path[1:]) + 2) if number < 9]
    return f"Page {'abcdefghi'[int(hit.path[1:])] * 5}" + anchors(*onward)


def restore_job(folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "frontier.sqlite")) as db:
        db.executescript((STORED / "job.sql").read_text())
    return ["-s", f"JOBDIR={folder}"]


def restore_shared(server):
    for command in (STORED / "shared.jsonl").read_text().splitlines():
        server.client.execute_command(*(part.encode("latin-1") for part in json.loads(command)))
    return ["-s", f"JSLINKS_REDIS_URL={server.url}", "-s", "JSLINKS_CRAWL=format1"]


@pytest.mark.parametrize("kind", ["job", "shared"])
def test_it_is_read_and_resumed(serve, tmp_path, request, kind):
    def exported():
        return [json.loads(line) for line in run("export", *where, cwd=tmp_path).stdout.splitlines()]

    proxy = serve({"*": shop})
    where = (
        restore_job(tmp_path / "job")
        if kind == "job"
        else restore_shared(request.getfixturevalue("redis_server"))
    )
    *before, last = exported()
    assert (len(before), last["limits"]) == (6, ["stopped"])

    done = run(f"{HOME}/", *where, "-O", "feed.json", cwd=tmp_path, env={"http_proxy": proxy.origin})
    assert done.returncode == 0, done.stderr
    after = exported()
    assert sorted((record["url"], record["status"]) for record in after) == [
        (HOME + path, 200) for path in PAGES
    ]
    assert all(record in after for record in before)
    assert len({tuple(sorted(record)) for record in after}) == 1
    assert sorted(hit.path for hit in proxy.hits if hit.path in PAGES) == ["/", "/3", "/7", "/8"]


def test_no_statement_needs_more_than_sqlite_3_34():
    """RHEL 9 has that version. These came with 3.35 and later."""
    sources = [path.read_text() for path in (STORED.parents[2] / "jslinks").rglob("*.py")]
    newer = (
        "ON CONFLICT DO UPDATE",
        " RETURNING ",
        "DROP COLUMN",
        " STRICT",
        "MATERIALIZED",
        "unixepoch(",
        "->>",
    )
    assert [word for word in newer if any(word in text for text in (SCHEMA, UPGRADE, *sources))] == []
