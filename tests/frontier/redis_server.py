"""Real redis-server processes on loopback."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest
import redis

SLOTS = 16384


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.02)
    return result


class RedisServer:
    def __init__(self, folder, *options, config=None):
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        if not program:
            pytest.skip("redis-server is not installed")
        folder.mkdir(exist_ok=True)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self._command = [program, str(config)] if config else [program, "--save", ""]
        self._command += ["--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", str(folder), "--logfile", "redis.log", *options]

    def start(self):
        self._process = subprocess.Popen(self._command)
        wait_until(self._answers)
        return self

    def _answers(self):
        assert self._process.poll() is None, "redis-server did not start"
        with suppress(redis.ConnectionError):
            with suppress(redis.AuthenticationError):
                self.client.ping()
            return True

    def signal(self, number):
        self._process.send_signal(number)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.client.close()
        self.kill()


@contextmanager
def cluster(folder, size=3):
    with ExitStack() as stack:
        nodes = []
        for number in range(size):
            bus = free_port()
            options = ["--cluster-enabled", "yes", "--cluster-port", str(bus), "--appendonly", "yes"]
            node = stack.enter_context(RedisServer(folder / str(number), *options))
            command = node.client.execute_command
            command("CLUSTER", "ADDSLOTSRANGE", number * SLOTS // size, (number + 1) * SLOTS // size - 1)
            command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            for other in nodes:
                other.client.execute_command("CLUSTER", "MEET", "127.0.0.1", node.port, bus)
            nodes.append(node)
        wait_until(lambda: all(node.client.cluster("info")["cluster_state"] == "ok" for node in nodes))
        yield nodes
