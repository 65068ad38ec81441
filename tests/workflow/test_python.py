"""`jslinks.crawl` and `jslinks.acrawl`, as scripts and notebooks call them."""

import asyncio
import re
import subprocess
import sys
import time

import psutil
import pytest

import jslinks
from tests.support import anchors
from tests.support.crawling import ROOT

SCRIPTED = """<title>Shop</title><nav><a href=/about>About_us</a></nav><p hidden>Unseen</p>
<script>document.body.insertAdjacentHTML("beforeend", "<h1>Caf\\u00e9</h1><a href=saws>Saws</a>")</script>"""


def chain(hit):
    """Pages without end, each with a script and with words of its own."""
    number = int(hit.path.strip("/p") or 0)
    return f"<script>1</script>{hash(str(number))} {anchors(f'/p{number + 1}')}"


def family():
    return set(psutil.Process().children(recursive=True))


def survivors(processes):
    psutil.wait_procs(processes, timeout=10)
    return [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    return tmp_path


def test_it_gives_records_and_leaves_no_trace(serve, folder, capfd):
    one = serve({"/": anchors("/a", "/B"), "/a": "A"})
    other = serve({"/": "Other"})
    records = jslinks.crawl(
        [one.url(), other.url()], depth=1, deny=re.compile("/b", re.I), headers={"X-Key": "1"}, allow=None
    )
    assert {record["url"] for record in records} == {one.url(), one.url("/a"), other.url()}
    assert one.hits[-1].headers["X-Key"] == "1"
    assert (list(folder.iterdir()), *capfd.readouterr()) == ([], "", "")


def test_it_writes_and_prints_when_asked(serve, folder, capsys):
    site = serve({"/": "Home"})
    settings = {"FEEDS": {folder / "urls.txt": {"format": "txt"}}, "LOG_ENABLED": True}
    assert len(list(jslinks.crawl(site.url(), depth=0, settings=settings))) == 1
    assert (folder / "urls.txt").read_text().split() == [site.url()]
    assert "Crawled 1 page" in capsys.readouterr().err


def test_errors_name_their_cause(serve):
    with pytest.raises(jslinks.InputError, match="did you mean depth"):
        list(jslinks.crawl("localhost", dept=1))
    with pytest.raises(jslinks.InputError, match="plain values"):
        list(jslinks.crawl("localhost", deny=len))
    records = jslinks.crawl(serve({}).url())
    assert next(records)["status"] == 404
    with pytest.raises(jslinks.CrawlError, match=r"cannot fetch .* HTTP 404"):
        next(records)


def test_leaving_the_loop_ends_the_crawl_and_its_browser(serve):
    site, before = serve({"*": chain}), family()
    for _ in jslinks.crawl(site.url(), depth=10_000):
        started = family() - before
        break
    assert len(started) > 2
    assert not survivors(started)


def test_leaving_or_cancelling_an_asynchronous_loop_ends_the_crawl(serve):
    site, before = serve({"*": chain}), family()
    options = {"depth": 10_000, "settings": {"JSLINKS_RENDER": "never", "DOWNLOAD_DELAY": 0.2}}

    async def read(running):
        async for _ in jslinks.acrawl(site.url(), **options):
            running.set()

    async def main():
        async for _ in jslinks.acrawl(site.url(), **options):
            break
        assert family() <= before
        task = asyncio.create_task(read(running := asyncio.Event()))
        await running.wait()
        task.cancel()
        await asyncio.wait([task])
        assert family() <= before

    asyncio.run(main())


def test_the_crawl_ends_with_a_caller_that_is_killed(serve, monkeypatch):
    site = serve({"*": chain})
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    settings = {"JSLINKS_RENDER": "never", "DOWNLOAD_DELAY": 60}
    program = f"import jslinks; list(jslinks.crawl({site.url()!r}, settings={settings}))"
    with subprocess.Popen([sys.executable, "-c", program]) as caller:
        while not site.hits and caller.poll() is None:
            time.sleep(0.1)
        started = psutil.Process(caller.pid).children()
        caller.kill()
    assert started
    assert not survivors(started)


def test_it_works_again_and_again_in_a_notebook(serve, monkeypatch):
    from jupyter_client.manager import run_kernel

    url = serve({"/": "<title>Home</title>"}).url()
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cells = [
        f"import jslinks; print([r['title'] for r in jslinks.crawl({url!r}, depth=0)])",
        f"print([r['title'] async for r in jslinks.acrawl({url!r}, depth=0)])",
    ]
    with run_kernel() as kernel:
        for cell in cells:
            shown = []
            kernel.execute_interactive(cell, output_hook=shown.append, timeout=120)
            assert "".join(message["content"].get("text", "") for message in shown) == "['Home']\n"


@pytest.mark.parametrize(
    ("form", "wanted"),
    [
        ("html", "<h1>Café</h1>"),
        ("text", "About_us\n\nCafé\n\nSaws"),
        ("markdown", "# Café\n\n[Saws]({}/saws)"),
    ],
)
def test_content_is_the_page_after_its_scripts_ran(serve, form, wanted):
    site = serve({"/": SCRIPTED, "/about": "<p>Größe", "/saws": "<div>" * 400 + "Deep"})
    pages = {record["url"]: record["content"] for record in jslinks.crawl(site.url(), content=form, depth=1)}
    assert wanted.format(site.origin) in pages[site.url()]
    assert ("Unseen" in pages[site.url()]) == (form == "html")
    assert "Größe" in pages[site.url("/about")]
    assert "Deep" in pages[site.url("/saws")]
