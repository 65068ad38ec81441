"""What docs/architecture.md says that the parts may import."""

import re
import subprocess
import sys

import networkx

from tests.support.crawling import ROOT

_IMPORT_ALL = """
import importlib, pkgutil, sys
for name in sys.argv[1:]:
    for found in pkgutil.walk_packages(getattr(importlib.import_module(name), "__path__", []), f"{name}."):
        importlib.import_module(found.name)
print(*sys.modules)
"""


def loaded_by(*parts):
    command = [sys.executable, "-c", _IMPORT_ALL, *(f"jslinks.{part}" for part in parts)]
    return set(subprocess.check_output(command, cwd=ROOT, text=True).split())


def test_the_core_knows_no_framework_and_no_browser():
    loaded = loaded_by("extract", "policy", "model", "explore")
    assert "jslinks.policy.families.admission" in loaded
    assert not loaded & {"scrapy", "twisted", "playwright", "jslinks.browser", "jslinks.frontier"}


def test_what_scrapy_imports_on_every_run_stays_light():
    loaded = loaded_by("commands", "spiders", "addon")
    assert "jslinks.spiders.services" in loaded
    assert not loaded & {"playwright", "redis", "sqlalchemy", "fastapi", "tree_sitter_javascript"}


def test_the_extractors_import_one_another_in_no_cycle():
    imports = networkx.DiGraph()
    for path in (ROOT / "jslinks" / "extract").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        named = re.findall(r"from (jslinks\.extract\.[\w.]+) import", path.read_text())
        imports.add_edges_from((module, name) for name in named)
    assert imports.edges
    assert list(networkx.simple_cycles(imports)) == []
