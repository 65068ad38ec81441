"""Opening the back end that the settings or a command name. Redis is imported only when it is used."""

from pathlib import Path
from typing import TYPE_CHECKING

from jslinks.frontier.contract import Frontier, FrontierError, JobReader, Rules
from jslinks.frontier.sqlite.frontier import SqliteFrontier
from jslinks.frontier.sqlite.job import SqliteJob

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


def open_job(settings: "BaseSettings", folder: str | None = None) -> JobReader:
    """Open for reading the job in `folder`, or else the one that the settings name. Close it after use."""
    if not folder and (shared := shared_crawl(settings)):
        from jslinks.frontier.redis.job import RedisJob

        return RedisJob.read(*shared)
    if folder := folder or settings.get("JOBDIR"):
        return SqliteJob.read(Path(folder))
    raise FrontierError("name a job: its folder, or -s JSLINKS_REDIS_URL=... -s JSLINKS_CRAWL=NAME")


def open_frontier(settings: "BaseSettings", rules: Rules) -> Frontier:
    if shared := shared_crawl(settings):
        from jslinks.frontier.redis.frontier import RedisFrontier

        return RedisFrontier(
            *shared,
            rules,
            lease_seconds=lease_seconds(settings),
            partitions=_whole_number(settings, "JSLINKS_REDIS_PARTITIONS", 64),
        )
    folder = settings.get("JOBDIR")
    return SqliteFrontier(Path(folder) if folder else None, rules)


def shared_crawl(settings: "BaseSettings") -> tuple[str, str] | None:
    """The Redis URL and the crawl's name, if the crawl is shared."""
    url, name = settings.get("JSLINKS_REDIS_URL"), settings.get("JSLINKS_CRAWL")
    if bool(url) != bool(name):
        raise FrontierError("a shared crawl needs both JSLINKS_REDIS_URL and JSLINKS_CRAWL")
    return (url, name) if url else None


def lease_seconds(settings: "BaseSettings") -> float:
    return _whole_number(settings, "JSLINKS_LEASE_SECONDS", 30)


def _whole_number(settings: "BaseSettings", name: str, default: int) -> int:
    text = str(settings.get(name, default))
    if not text.isdecimal() or not int(text):
        raise FrontierError(f"{name} must be a whole number from 1 up, not {text!r}")
    return int(text)
