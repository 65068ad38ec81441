"""Looks for a site's robots.txt and sitemap. Only one that lists something gets a record."""

from jslinks.crawling.probes import SITE_FILE, Probes, probe
from jslinks.crawling.visit import MAX_REDIRECTS, Hint, Visit
from jslinks.frontier.contract import PROBE, Task, address_in
from jslinks.model.urls import origin

_DATA = {Hint.READ.value: "data"}


def first_probe(start: Task) -> Task:
    return probe(f"{origin(start.url)}/robots.txt", SITE_FILE, start, _DATA)


def next_tasks(visit: Visit, probes: Probes) -> list[Task]:
    """After a probe: the file itself, if it lists anything, and the next place to look."""
    task, chain = visit.task, [*visit.via, address_in(visit.task)]
    if task.hints[PROBE] != SITE_FILE:
        return []
    start = Task(task.referrer or "", hints=task.hints)
    is_new = visit.redirect not in chain and len(chain) < MAX_REDIRECTS
    if visit.redirect and is_new and probes.may_follow(visit, anywhere=True):
        return [probe(visit.redirect, SITE_FILE, start, {**_DATA, Hint.VIA: " ".join(chain)})]
    is_there = visit.record["status"] == 200 and not visit.extraction.is_html
    tasks, listed = [], visit.sightings if is_there else []
    if listed:
        root = {key: value for key, value in task.hints.items() if key == Hint.ROOT}
        tasks.append(Task(chain[0], 0, start.url, _DATA | root))
    if chain[0].endswith("/robots.txt") and not any(sighting.readable for sighting in listed):
        tasks.append(probe(f"{origin(chain[0])}/sitemap.xml", SITE_FILE, start, _DATA))
    return tasks
