"""The connection to Redis, Valkey or a cluster of either, and the names of a crawl's keys."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha1
from importlib.resources import files
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from redis import ConnectionPool, Redis, RedisCluster, exceptions
from redis.backoff import NoBackoff
from redis.connection import DEFAULT_RESP_VERSION, parse_url  # type: ignore[attr-defined]
from redis.retry import Retry
from redis.utils import str_if_bytes

from jslinks.frontier.contract import FrontierError, Rules, UnreachableError
from jslinks.frontier.redis.sentinel import primary_of

NEVER, LOST = -1, -2

_SCRIPT = files(__package__).joinpath("partition.lua").read_text(encoding="utf-8")
_SCRIPT_ID = sha1(_SCRIPT.encode(), usedforsecurity=False).hexdigest()
_NOTES_SCRIPT = files(__package__).joinpath("notes.lua").read_text(encoding="utf-8")
_PARTITION_KEYS = ("pages", "queue", "hosts", "turns", "leases", "slots", "lowered", "items", "tally", "sent")
_TIMEOUT_SECONDS = 3
_PASSING = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ClusterError,
    exceptions.RedisClusterException,
    exceptions.TryAgainError,
    exceptions.ReadOnlyError,
    exceptions.NoScriptError,
)
# Another client's script is running long, or a primary has too few replicas to take writes.
_PASSING_REPLIES = ("BUSY", "NOREPLICAS")
_OLDEST_VERSION = (6, 2)


class RedisStore:
    def __init__(self, url: str, crawl: str, rules: Rules) -> None:
        if not re.fullmatch(r"[\w.-]+", crawl):
            raise FrontierError(
                f"JSLINKS_CRAWL may hold only letters, digits, '.', '-' and '_', not {crawl!r}"
            )
        self.crawl = crawl
        self.outages = 0
        self._rules = (rules.max_depth, rules.concurrency, rules.delay * 1000)
        options: dict[str, Any] = {
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
            "retry": Retry(NoBackoff(), 0),
        }
        try:
            parts = urlsplit(url)
            self.address = f"{parts.hostname}:{parts.port or 6379}" if parts.hostname else parts.path
            with self.explained():
                self.client: Any = self._connect(url, options)
        except (ValueError, TypeError):
            # Their messages can quote the password.
            raise FrontierError(
                "JSLINKS_REDIS_URL must look like redis://HOST:PORT or rediss://HOST:PORT"
            ) from None

    def _connect(self, url: str, options: dict[str, Any]) -> Redis | RedisCluster:
        given = options | parse_url(url)  # type: ignore[no-untyped-call]
        primary = given.pop("primary", None)
        # Only a plain server has numbered databases.
        with Redis.from_pool(ConnectionPool(**given | {"db": 0})) as server:
            mode = self._greet(server)["mode"]
            if mode == "sentinel":
                return primary_of(server, given, primary, self.address)
        if mode == "cluster":
            return RedisCluster.from_url(url, **options)
        return Redis.from_pool(ConnectionPool(**given))

    @property
    def is_cluster(self) -> bool:
        return isinstance(self.client, RedisCluster)

    def _greet(self, client: Any) -> dict[str, str]:
        """HELLO is open to every user, where INFO may be forbidden."""
        protocol = client.get_connection_kwargs().get("protocol") or DEFAULT_RESP_VERSION
        reply = client.execute_command("HELLO", protocol)
        pairs = reply.items() if isinstance(reply, dict) else zip(reply[::2], reply[1::2], strict=True)
        server = {str_if_bytes(name): str_if_bytes(value) for name, value in pairs}
        if tuple(map(int, server["version"].split(".")[:2])) < _OLDEST_VERSION:
            raise FrontierError(f"Redis at {self.address} is {server['version']}, and 6.2 or later is needed")
        return server

    def refuse_eviction(self) -> None:
        """A server that drops keys when it is full would lose pages, and the crawl would seem finished."""
        with self.explained(), suppress(exceptions.NoPermissionError):
            nodes = self.client.get_primaries() if self.is_cluster else ()
            for client in [self.client.get_redis_connection(node) for node in nodes] or [self.client]:
                memory = client.info("memory")
                if memory.get("maxmemory") and memory.get("maxmemory_policy", "").startswith("allkeys"):
                    raise FrontierError(
                        f"Redis at {self.address} drops keys when it is full ({memory['maxmemory_policy']}), "
                        "which would lose pages: set its maxmemory-policy to noeviction"
                    )

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthenticationError:
            raise FrontierError(f"Redis at {self.address} wants another user name or password") from None
        except (exceptions.RedisError, exceptions.RedisClusterException) as error:
            if not isinstance(error, _PASSING) and getattr(error, "status_code", "") not in _PASSING_REPLIES:
                raise FrontierError(f"Redis at {self.address} refuses: {error}") from error
            if isinstance(error, exceptions.ReadOnlyError) and isinstance(self.client, Redis):
                # After a failover the address leads to the new primary, and this connection to the old.
                self.client.connection_pool.disconnect()
            self.outages += 1
            raise UnreachableError(f"cannot reach Redis at {self.address}: {error}") from error

    def key(self, name: str, partition: int | None = None) -> str:
        """The part in braces keeps a partition's keys on one node of a cluster."""
        tag = self.crawl if partition is None else f"{self.crawl}:{partition}"
        return f"jslinks:{{{tag}}}:{name}"

    def run(self, operation: str, partition: int, *args: Any) -> Any:
        """Run an operation of partition.lua."""
        command = self._command(operation, partition, args)
        with self.explained():
            try:
                return self.client.evalsha(_SCRIPT_ID, *command)
            except exceptions.NoScriptError:
                return self.client.eval(_SCRIPT, *command)

    def run_each(self, operation: str, args: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        """Run a repeatable operation on several partitions, in one round trip to each node."""
        if len(args) > 1:
            with self.explained():
                pipeline = self.client.pipeline(transaction=False)
                for partition, values in args.items():
                    pipeline.execute_command(
                        "EVALSHA", _SCRIPT_ID, *self._command(operation, partition, values)
                    )
                try:
                    return dict(zip(args, pipeline.execute(), strict=True))
                except exceptions.NoScriptError:
                    pass
        return {partition: self.run(operation, partition, *values) for partition, values in args.items()}

    def swap_notes(self, read: Mapping[str, bytes], written: Mapping[str, str]) -> bool:
        """Write notes, unless one of those read has changed since. An empty value means no note."""
        pairs = chain(*read.items(), *written.items())
        with self.explained():
            return bool(self.client.eval(_NOTES_SCRIPT, 1, self.key("notes"), len(read), *pairs))

    def _command(self, operation: str, partition: int, args: Sequence[Any]) -> list[Any]:
        keys = [self.key(name, partition) for name in _PARTITION_KEYS]
        return [len(keys), *keys, operation, *self._rules, *args]

    def close(self) -> None:
        self.client.close()
