"""nginx on loopback, with an access log and, if asked, a fixed latency."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.harness import BenchmarkError
from benchmarks.harness.network import ISOLATED, free_port, serving

CONFIG = """
daemon off; master_process off; user root; pid nginx.pid;
events {{ worker_connections 4096; }}
http {{
    include /etc/nginx/mime.types;
    log_format brief '$msec $request_method $request_uri $status';
    access_log access.log brief;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen {address}:{port};
        {locations}
    }}
}}
"""


@dataclass(frozen=True)
class Hit:
    time: float
    method: str
    target: str
    status: int


@dataclass(frozen=True)
class Server:
    origin: str
    access_log: Path

    def take_hits(self) -> list[Hit]:
        """The requests that arrived since the last call."""
        lines = [line.split(" ") for line in self.access_log.read_text().splitlines()]
        self.access_log.write_text("")
        return [Hit(float(line[0]), line[1], line[2], int(line[-1])) for line in lines]


@contextmanager
def nginx(source: Path | str, *, latency: float = 0, port: int = 0) -> Iterator[Server]:
    """Serve a folder, or stand in front of an origin. Each response is `latency` seconds late."""
    executable = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not executable:
        raise BenchmarkError("nginx is missing: apt-get install nginx")
    port = port or free_port()
    # With only loopback, every address of 127.0.0.0/8 can stand for another site.
    address = "0.0.0.0" if os.environ.get(ISOLATED) else "127.0.0.1"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if isinstance(source, Path):
            content = f'root "{source.resolve()}"; try_files $uri ${{uri}}index.html $uri/ =404;'
        else:
            content = f"proxy_pass {source}; proxy_set_header Host $http_host;"
        locations = f"location / {{ {content} }}"
        if latency:
            # Stock nginx cannot sleep, but it can wait for another server's permission.
            locations += f"""
                auth_request /.wait;
                location = /.wait {{ internal; proxy_pass {stack.enter_context(_sleeper(latency))}; }}"""
        (folder / "nginx.conf").write_text(CONFIG.format(address=address, port=port, locations=locations))
        command = [executable, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
        origin = stack.enter_context(serving(command, port, folder / "output.log"))
        yield Server(origin, folder / "access.log")


@contextmanager
def _sleeper(seconds: float) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            time.sleep(seconds)
            self.send_response_only(204)
            self.end_headers()

    class Sleeper(ThreadingHTTPServer):
        request_queue_size = 1024

    with Sleeper(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
