"""Runs a test in a network namespace of its own, where every address is this machine's and nothing leaves."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.crawling import ROOT

PUBLIC = "100.128.0.1"
INTRANET = "10.9.8.7"

_HOSTS = f"""
127.0.0.1 localhost inside.example
{PUBLIC} public.example cdn.example
{INTRANET} intranet.example
"""
_SETUP = ("ip link set lo up", *(f"ip address add {address} dev lo" for address in (PUBLIC, INTRANET)))
_INSIDE = "JSLINKS_TEST_IN_NAMESPACE"
_UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]


def in_namespace(test):
    @functools.wraps(test)
    def wrapper(**fixtures):
        if _INSIDE in os.environ:
            return test(**fixtures)
        with tempfile.TemporaryDirectory() as folder:
            (hosts := Path(folder, "hosts")).write_text(_HOSTS)
            setup = " && ".join([*_SETUP, f"mount --bind {hosts} /etc/hosts"])
            if subprocess.run(["sh", "-c", '"$@"', "sh", *_UNSHARE, "sh", "-c", setup]).returncode:
                pytest.skip("no network namespaces here")
            name = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
            again = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", name]
            done = subprocess.run(
                [*_UNSHARE, "sh", "-c", f'{setup} && exec "$@"', "sh", *again],
                cwd=ROOT,
                env={**os.environ, _INSIDE: "1"},
                capture_output=True,
                text=True,
            )
        if done.returncode:
            pytest.fail(done.stdout, pytrace=False)
        if " skipped" in done.stdout.splitlines()[-1]:
            pytest.skip("skipped in its namespace")
        return None

    return wrapper
