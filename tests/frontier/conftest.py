from contextlib import closing

import pytest

from tests.frontier.redis_server import RedisServer, cluster
from tests.frontier.site import Commands


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def redis_cluster(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes


@pytest.fixture
def jslinks(tmp_path):
    with closing(Commands(tmp_path)) as commands:
        yield commands
