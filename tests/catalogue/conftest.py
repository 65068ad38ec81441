import getpass
import os
import shutil
import socket
import subprocess
import time
import uuid

import pymysql
import pytest
from scrapy.settings import Settings
from sqlalchemy import create_engine, make_url

from jslinks.catalogue.store.opening import open_catalogue


@pytest.fixture(scope="session")
def mariadb(tmp_path_factory):
    """A server of our own, on loopback. Latin-1 is its default, as on many old ones."""
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not server:
        pytest.skip("needs mariadb-server")
    folder = tmp_path_factory.mktemp("mariadb")
    options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    options += ["--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0", f"--tmpdir={folder}"]
    install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"]
    subprocess.run(install, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options += ["--bind-address=127.0.0.1", f"--port={port}", "--socket=socket", "--log-error=log"]
    with subprocess.Popen([server, *options, "--character-set-server=latin1"]) as process:
        try:
            while process.poll() is None:
                try:
                    pymysql.connect(host="127.0.0.1", port=port, user="root").close()
                    break
                except pymysql.OperationalError:
                    time.sleep(0.1)
            assert process.poll() is None, (folder / "data/log").read_text()
            yield f"mysql+pymysql://root@127.0.0.1:{port}/mysql"
        finally:
            process.kill()


def new_database(server_url):
    name = f"test_{uuid.uuid4().hex}"
    engine = create_engine(server_url, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    url = make_url(server_url)
    return url.set(database=name, drivername=url.get_backend_name()).render_as_string(hide_password=False)


SERVERS = {
    name: url for name in ("mysql", "postgresql") if (url := os.environ.get(f"JSLINKS_TEST_{name.upper()}"))
}


@pytest.fixture(params=["sqlite", "mariadb", *SERVERS])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/catalogue.db"
    return new_database(SERVERS.get(request.param) or request.getfixturevalue("mariadb"))


@pytest.fixture
def any_database(database_url):
    database = open_catalogue(Settings({"JSLINKS_DATABASE_URL": database_url}))
    yield database
    database.close()


@pytest.fixture
def database(tmp_path):
    database = open_catalogue(Settings({"JSLINKS_DATABASE_URL": f"sqlite:///{tmp_path}/catalogue.db"}))
    yield database
    database.close()
