"""Takes a job's earlier output off a file that it appends to, and nothing else."""

import os
from hashlib import blake2b
from pathlib import Path
from typing import TypedDict

from jslinks.frontier.contract import FrontierError
from jslinks.frontier.sqlite.frontier import SqliteFrontier
from jslinks.frontier.sqlite.schema import explained

_SAMPLE_BYTES = 65536
_HEARTBEAT_SLACK_SECONDS = 10


class Extent(TypedDict):
    """The part of a file that a job wrote."""

    start: int
    before: str
    """A digest of what precedes it."""
    end: int | None
    """Unknown until the feed is closed."""


class Rewinder:
    def __init__(self, job: SqliteFrontier) -> None:
        self._job = job

    def has_written(self, path: Path) -> bool:
        return self._job.note(_note_name(path)) is not None

    def rewind(self, path: Path) -> None:
        """Cut the file back to what it held before this job, or else remember what it holds now."""
        if path.exists() and not path.is_file():
            return
        with explained(f"resume the feed {path}"):
            size = path.stat().st_size if path.exists() else 0
            extent: Extent | None = self._job.note(_note_name(path))
            if extent and size > extent["start"] and _digest(path, extent["start"]) == extent["before"]:
                self._refuse_if_added_to(path, extent)
                size = extent["start"]
            # Noted first: a kill between the two steps must not make the cut file look like another's.
            self._job.set_note(_note_name(path), Extent(start=size, before=_digest(path, size), end=None))
            if path.exists():
                os.truncate(path, size)

    def _refuse_if_added_to(self, path: Path, extent: Extent) -> None:
        status, last_alive = path.stat(), self._job.last_alive
        if extent["end"] is not None:
            added_to = status.st_size > extent["end"]
        else:
            added_to = last_alive is not None and status.st_mtime > last_alive + _HEARTBEAT_SLACK_SECONDS
        if added_to:
            raise FrontierError(
                f"something else has written to {path} since this job did, and resuming would cut that off: "
                "name another file"
            )

    def claim(self, path: Path) -> None:
        """The file is about to be replaced, so all of it will be this job's."""
        self._job.set_note(_note_name(path), Extent(start=0, before=_digest(path, 0), end=None))

    def note_end(self, path: Path) -> None:
        if (extent := self._job.note(_note_name(path))) and path.is_file():
            self._job.set_note(_note_name(path), extent | {"end": path.stat().st_size})


def _note_name(path: Path) -> str:
    return f"feed {path.resolve()}"


def _digest(path: Path, size: int) -> str:
    sample = b""
    if size:
        with path.open("rb") as file:
            file.seek(max(0, size - _SAMPLE_BYTES))
            sample = file.read(min(size, _SAMPLE_BYTES))
    # Appending to a JSON array blanks its closing bracket.
    return blake2b(sample.rstrip(b"] \t\r\n"), digest_size=16).hexdigest()
