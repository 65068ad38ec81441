"""Finds the primary that a Redis Sentinel watches, and follows it through failovers."""

from typing import Any

from redis import Redis, Sentinel, SSLConnection

from jslinks.frontier.contract import FrontierError


def primary_of(sentinel: Any, options: dict[str, Any], name: str | None, address: str) -> Redis:
    """`options` are those of the URL. `name` may be left out when the sentinel watches one primary."""
    watched = sorted(sentinel.sentinel_masters())
    if name is None and len(watched) == 1:
        name = watched[0]
    if name is None or name not in watched:
        raise FrontierError(
            f"{address} is a Redis Sentinel that watches {', '.join(watched) or 'nothing'}: "
            "name a primary by ending JSLINKS_REDIS_URL in ?primary=NAME"
        )
    options = dict(options)
    addresses = [(options.pop("host", "localhost"), options.pop("port", 6379))]
    addresses += [(other["ip"], other["port"]) for other in sentinel.sentinel_sentinels(name)]
    options["ssl"] = options.pop("connection_class", None) is SSLConnection
    sentinels = Sentinel(addresses, sentinel_kwargs=options | {"db": 0}, **options)
    primary: Redis = sentinels.master_for(name)
    return primary
