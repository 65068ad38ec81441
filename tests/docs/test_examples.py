"""Runs the examples in README.md and docs/, with a site on loopback in the place of example.com."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from jslinks.model.record import Link, Record
from tests.frontier.redis_server import RedisServer
from tests.support import Site, anchors, crawl, run
from tests.support.crawling import PATIENCE, ROOT
from tests.workflow.members import ACCOUNT, PASSWORD, Club

PAGES = {path.name: path.read_text() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}

_COMMAND = r"(?:\w+=\S+ )*(?:jslinks|\./run|scrapy|curl) "
_IN_BLOCK = re.compile(rf"(?:    )?(?:\$ )?({_COMMAND}.*|[A-Z]+=\".*\")")
_IN_TABLE = re.compile(rf"\| `{_COMMAND}.*` \|$")
# Synopses, and what has tests of its own.
_NOT_RUN = re.compile(r"\[-|JSLINKS_REDIS_URL=…|\./run (?:test|bench|demo)|:6800/")
_SERVER = re.compile(r"jslinks (?:serve|catalogue)\b(?! --keywords)")
_EXAMPLE_HOST = re.compile(r"(?:https://(\w+:\w+@)?|(?<=[ =]))(?:\w+\.)?example\.com")
_SPIDER = """
import scrapy
class Mine(scrapy.Spider):
 name = "mine"
 start_urls = ["https://example.com/"]
"""


def commands(text):
    found, is_fenced = [], False
    for line in text.splitlines():
        is_fenced ^= line.startswith("```")
        if (is_fenced or line.startswith("    ")) and (command := _IN_BLOCK.fullmatch(line)):
            found.append(command[1])
        elif cell := _IN_TABLE.search(line):
            found += re.findall("`(.*?)`", cell[0])
    return [command for command in found if not _NOT_RUN.search(command)]


def blocks(language):
    for name, text in PAGES.items():
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL), 1):
            yield pytest.param(code, id=f"{name}-{number}")


@pytest.fixture(scope="module")
def site():
    public = {
        "/": "<h1>Tools</h1>" + anchors("/docs/", "/manual.pdf", "/weather.wsdl"),
        "/docs/": "<h1>Manual</h1>",
        "/manual.pdf": "%PDF-1.4",
        "/weather.wsdl": (ROOT / "jslinks/demo/site/services/parcels.wsdl").read_bytes(),
    }
    with Site(Club(extra={"/admin/": "Settings"}).pages | public) as served:
        yield served


@pytest.fixture(scope="module")
def earlier_crawls(site, tmp_path_factory):
    """The files that the examples take for granted."""
    folder = tmp_path_factory.mktemp("earlier")
    run(site.url(), "-s", "JOBDIR=job", "-O", "links.json", cwd=folder).check_returncode()
    for name in ("old", "new", "monday", "tuesday"):
        shutil.copy(folder / "links.json", folder / f"{name}.json")
    (folder / "dist").mkdir()
    (folder / "dist/index.html").write_text("<h1>Manual</h1>")
    return folder


class Terminal:
    def __init__(self, folder, site, cleanup):
        self._folder, self._site, self._cleanup = folder, site, cleanup
        self._definitions = [
            f'{name}() {{ "{sys.executable}" -m {name} "$@"; }}' for name in ("jslinks", "scrapy")
        ]
        self._server = ""

    def type(self, command):
        command = self._localised(command)
        if re.fullmatch(r'[A-Z]+=".*"', command):
            self._definitions.append(command)
        elif _SERVER.search(command):
            self._serve(command)
        else:
            process = self._start(command)
            output = process.communicate(timeout=PATIENCE)[0]
            assert process.returncode == 0, f"{command}\n{output}"
            assert not re.search("Traceback|DEBUG|WARNING", output), f"{command}\n{output}"

    def _localised(self, command):
        command = command.partition("  #")[0].removesuffix(" &").replace("./run ", "jslinks ")
        if "redis://" in command:
            redis = self._cleanup.enter_context(RedisServer(self._folder / "redis"))
            command = re.sub(r"redis://\S+", redis.url, command)
        command = re.sub(r"https_proxy=\S+", f"https_proxy={self._site.origin}", command)
        command = _EXAMPLE_HOST.sub(rf"http://\g<1>127.0.0.1:{self._site.port}", command)
        return command.replace("http://127.0.0.1:8050/", self._server).replace("curl ", "curl --fail ")

    def _serve(self, command):
        private = " --allow-private" * ("jslinks serve" in command)
        process = self._start(f"{command} --host 127.0.0.1 --port 0{private}")
        self._cleanup.callback(os.killpg, process.pid, signal.SIGTERM)
        for line in process.stdout:
            if address := re.search(r" is at (http://[\d.:]+)", line):
                self._server = f"{address[1]}/"
                return
        pytest.fail(f"{command} served nothing")

    def _start(self, command):
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        env |= {**ACCOUNT, "PASSWORD": PASSWORD, "PYTHONPATH": str(ROOT)}
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", "\n".join([*self._definitions, command])],
            cwd=self._folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        return self._cleanup.enter_context(process)


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if commands(text)])
def test_the_commands_of_a_page_run_in_order(page, site, earlier_crawls, tmp_path):
    shutil.copytree(earlier_crawls, tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / "scrapy.cfg", tmp_path)
    with ExitStack() as cleanup:
        terminal = Terminal(tmp_path, site, cleanup)
        for command in commands(PAGES[page]):
            terminal.type(command)


@pytest.mark.parametrize("code", list(blocks("python")))
def test_python(code, site, serve, tmp_path):
    if "def parse(" in code:
        imports, _, method = code.partition("def ")
        code = imports + _SPIDER + re.sub("(?m)^", " ", f"def {method}")
    if "class " not in code:
        names = {"crawl": crawl}
        exec(code.replace("https://example.com", site.origin), names)
        for test in (value for name, value in names.items() if name.startswith("test_")):
            test(serve)
        return
    code = code.replace("https://example.com", site.origin).replace("example.com", "127.0.0.1")
    (tmp_path / "example.py").write_text(code)
    addon = 'ADDONS={"jslinks.addon.Addon": 500}'
    done = run(
        "runspider", "example.py", "-a", f"url={site.url()}", "-s", addon, "-O", "items.json", cwd=tmp_path
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert json.loads((tmp_path / "items.json").read_text())


def test_the_sample_record_has_every_field():
    record = json.loads(re.search(r"```json\n(.*?)```", PAGES["feed.md"], re.DOTALL)[1])
    link = json.loads(re.search(r"```json\n(.*?)```", PAGES["README.md"], re.DOTALL)[1])
    assert [*record, "content"] == list(Record.__annotations__)
    assert list(record["links"][0]) == list(link) == list(Link.__annotations__)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for path, fragment in re.findall(r"\]\((?!https:)([^#)]*)#?([^)]*)\)", PAGES[page]):
        target = folder / (path or page)
        assert target.exists(), path
        if fragment:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert fragment in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
