from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.service.running import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Two tabs, and the default queue."""
    with Service("--allow-private", cwd=tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as services:
        yield lambda *options, **more: services.enter_context(Service(*options, cwd=tmp_path, **more))


@pytest.fixture
def callers():
    with ThreadPoolExecutor(110) as pool:
        yield pool
