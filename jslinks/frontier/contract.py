"""What a frontier does, whether SQLite or Redis holds it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from jslinks.model.record import Record, no_controls
from jslinks.model.task import Task as Task

FORMAT_VERSION = 2
"""Version 1 lacks only the notes and the check of a cluster, and is read too."""
UNLIMITED_DEPTH = 2**31 - 1

TASK = "jslinks_task"
"""Request meta: the task that the request is for."""
PROBE = "probe"
"""A hint: the task is only for the crawl to learn from, and has no record."""
RANK = "rank"
"""A hint, from 1 to 99: among a host's tasks of one depth, those with none or a lower one arrive earlier."""
PROBE_MARK = "#jslinks-probe-"
"""It follows the address in a probe's URL, so that the probe does not take the place of a page there."""

# A shorter path to a finished page is passed on to what it leads to, shallowest page first. Doing
# it all at once would make a depth-first crawl quadratic, so each call of `lease` does a few pages,
# and many only when no task is waiting.
TRICKLE, RUSH = 1, 200


Change = Callable[[dict[str, Any]], Mapping[str, Any]]
"""From the notes that were read to those to write. None deletes a note."""


class FrontierError(Exception):
    """A job cannot be opened, read or written. The message is one line, for the user."""


class UnreachableError(FrontierError):
    """The store does not answer for now. Every call may be repeated."""


@dataclass(frozen=True, slots=True)
class Rules:
    order: str = "bfs"
    max_depth: int = UNLIMITED_DEPTH
    concurrency: int = 8
    """Downloads from one host at once."""
    delay: float = 0
    """Seconds between the starts of two downloads from one host."""


class Lease(NamedTuple):
    task: Task
    deaths: int
    """How many processes have died while they held this task."""


class Offer(NamedTuple):
    leases: list[Lease]
    wait: float
    """Seconds after which it is worth asking again."""


@dataclass(frozen=True, slots=True)
class JobProgress:
    waiting: int
    leased: int
    done: int
    failed: int
    """Of those done."""
    too_deep: int


class WorkerStatus(NamedTuple):
    name: str
    pages: int


class JobReader(Protocol):
    """A crawl as a reader sees it, running or not."""

    def progress(self) -> JobProgress: ...

    def workers(self) -> list[WorkerStatus]:
        """The processes at work now."""

    def next_task(self) -> Task | None:
        """One of the tasks that are not finished."""

    def is_done(self) -> bool:
        """Whether every task within the depth limit has been finished, and has its least depth."""

    def records(self) -> Iterator[dict[str, Any]]:
        """Every stored item once, each page's record with its least depth."""

    def drain(self) -> Iterator[list[dict[str, Any]]]:
        """Batches of items as they come, until the crawl is done. Asking for one deletes the one before."""

    def read_notes(self, names: Sequence[str]) -> dict[str, Any]:
        """Those of these notes that exist. A note is a JSON value that the crawl keeps beside its pages."""

    def list_notes(self, prefix: str) -> dict[str, Any]:
        """The notes whose names start so."""

    def close(self) -> None: ...


class Frontier(JobReader, Protocol):
    """A crawl as a worker sees it. A task waits, is leased, and is finished once."""

    max_deaths: int
    """A task that has been held through this many deaths is taken to cause them."""

    def begin(self, fingerprint: str) -> bool:
        """Bind the job to its start URLs, or refuse others. Return whether they still need adding."""

    def seed(self, tasks: Iterable[Task]) -> None:
        """Add the start URLs."""

    def add(self, tasks: Iterable[Task]) -> None:
        """Queue the unknown tasks. A known one takes a lesser depth, and in time so does what it leads to."""

    def unknown(self, urls: Sequence[str]) -> list[str]:
        """Those of these URLs that have never been queued."""

    def waiting_hosts(self, most: int) -> list[str]:
        """Up to `most` hosts with tasks to lease, now or after a pause."""

    def lease(self, count: int) -> Offer:
        """Hand out up to `count` tasks whose hosts are ready. Each takes a download slot of its host."""

    def free_slot(self, url: str) -> None:
        """The download is over. The lease goes on."""

    def take_slot(self, url: str) -> float:
        """Let a leased task download again: return 0, or the seconds after which to ask again."""

    def finish(self, task: Task, found: Sequence[Task], items: Sequence[Any], failed: bool) -> int | None:
        """Queue what a page leads to, then store its items and end its lease in one step.

        Return the page's least known depth, or None if another worker has finished it.
        """

    def release(self, url: str) -> None:
        """Give a leased task back, undone."""

    def store(self, items: Sequence[Any]) -> None:
        """Keep items that belong to no lease."""

    def change_notes(self, names: Sequence[str], change: Change) -> None:
        """Read these notes and write what `change` returns, in one step. It is called again after a clash."""

    def renew(self, urls: Sequence[str]) -> None:
        """Show that this worker is alive, and still holds these leases."""

    def leave(self) -> None:
        """This worker will lease no more."""

    def mark_failed(self) -> None:
        """The crawl is done, but ended in an error: the same command must not now pass for a success."""

    def pace(self, host: str, delay: float, concurrency: int) -> None:
        """Give a host a longer delay than the rules', and a concurrency of its own. 0 means the rules'."""

    def pause(self, host: str, seconds: float) -> None:
        """Start no download from a host for this long."""


def blank_record(task: Task, error: str | None = None) -> Record:
    """A task's record before its response is read, or with the reason why it has none."""
    return {
        "url": task.url,
        "status": None,
        "content_type": None,
        "bytes": None,
        "seconds": None,
        "depth": task.depth,
        "referrer": task.referrer,
        "title": None,
        "description": None,
        "h1": None,
        "canonical": None,
        "forwards_to": None,
        "noindex": False,
        "not_found": False,
        "rendered": False,
        "complete": error is None,
        "limits": [],
        "limit_urls": {},
        "error": error,
        "controls": no_controls(),
        "anchors": None,
        "malformed": [],
        "links": [],
    }


def address_in(task: Task) -> str:
    """The URL to request for a task."""
    return task.url.rpartition(PROBE_MARK)[0] if PROBE in task.hints else task.url


def answer_note(probe: Task) -> str:
    """The name of the note in which a probe's answer is kept. One with no `status` says that it failed."""
    return f"probe {probe.url}"


def host_of(url: str) -> str:
    """The host and port of an absolute URL: the unit of politeness."""
    authority = url.partition("//")[2].partition("/")[0].partition("?")[0].partition("#")[0]
    return authority.rpartition("@")[2]


def check_version(version: int, job: str) -> None:
    if not 1 <= version <= FORMAT_VERSION:
        raise FrontierError(
            f"{job} has format version {version}, and this jslinks reads up to {FORMAT_VERSION}: "
            "use the jslinks that began it"
        )
