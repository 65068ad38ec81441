"""jslinks works when installed, far from its checkout."""

import json
import re
import sys
from zipfile import ZipFile

from tests.workflow.environments import HIDDEN_MENU, bare_environment, call, copy_project, package_files

OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")


def install(source, tmp_path):
    python = bare_environment(tmp_path / "environment")
    call(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", "--no-compile", source, cwd=tmp_path)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    return python.with_name("jslinks"), elsewhere


def crawled_titles(jslinks, url, folder, *options):
    call(jslinks, url, "-O", "links.json", *options, cwd=folder)
    return {record["title"] for record in json.loads((folder / "links.json").read_text())}


def test_a_wheel(serve, tmp_path):
    project = copy_project(tmp_path / "project")
    call(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", tmp_path, project, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with ZipFile(wheel) as archive:
        assert package_files(project) - set(archive.namelist()) == set()

    jslinks, folder = install(wheel, tmp_path)
    assert crawled_titles(jslinks, serve(HIDDEN_MENU).url(), folder, "-O", "report.html") == {
        "Home",
        "Hidden",
    }
    assert "<script" in (folder / "report.html").read_text()

    commands = re.findall(r"^  ([a-z]+)  +[A-Z]", call(jslinks, "--help", cwd=folder).stdout, re.MULTILINE)
    assert {"crawl", "export", "status", "diff", "login", "serve", "catalogue"} <= set(commands)
    for command in commands:
        assert re.search(
            rf"(?:jslinks|scrapy) {command} ", call(jslinks, command, "--help", cwd=folder).stdout
        )


def test_a_git_url(serve, tmp_path):
    project = copy_project(tmp_path / "project")
    for step in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@localhost commit --no-gpg-sign -m all",
    ):
        call("git", *step.split(), cwd=project)
    jslinks, folder = install(f"git+{project.as_uri()}", tmp_path)
    assert crawled_titles(jslinks, serve(HIDDEN_MENU).url(), folder) == {"Home", "Hidden"}
