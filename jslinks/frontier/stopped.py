"""The record with which the feeds of a crawl end if it stopped early. A feed has no other place to say so."""

from jslinks.frontier.contract import JobReader, address_in, blank_record
from jslinks.model.record import Record

STOPPED = "stopped"
"""The limit of that record."""


def stop_record(job: JobReader, reason: str) -> Record | None:
    """It stands for one of the URLs that are left, and no job keeps it. None if no URL is left."""
    if (task := job.next_task()) is None:
        return None
    progress = job.progress()
    others = progress.waiting + progress.leased - 1
    left = f"this URL and {others:,} more" if others > 0 else "this URL"
    cause = "interrupted" if reason == "shutdown" else reason.partition(". ")[0]
    record = blank_record(task, f"refused: the crawl stopped early, before {left}: {cause}")
    record["url"] = address_in(task)
    record["limits"] = [STOPPED]
    return record
