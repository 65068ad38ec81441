"""Finds what a site only seems to have: pages that it gives for any address, and source maps."""

import re
from contextlib import suppress

from jslinks.crawling.probes import FILE, LOAD, Probes
from jslinks.crawling.visit import Hint, Visit
from jslinks.policy.families.absence import NO_SUCH_PAGE, Received, looks_absent, says_not_found
from jslinks.policy.families.ledger import UnansweredError

_SECTION = re.compile(r"[^#]*#!?/?|[^/]+//[^/]+/(?:[^/?#]+/(?=[^?#]))?")


async def is_not_found(visit: Visit, probes: Probes) -> bool:
    """Whether a site gives this same answer for a page that cannot exist."""
    url = visit.task.url
    # Many sites answer for any address with their front page, which exists all the same.
    if not _is_doubtful(visit) or not (section := _SECTION.match(url)) or section.end() == len(url):
        return False
    try:
        absent = await probes.ask(section[0] + NO_SUCH_PAGE, LOAD, visit.task)
    except UnansweredError:
        return False
    shown = Received(visit.record["status"], visit.redirect, visit.record["title"] or "", visit.text())
    return looks_absent(
        shown, url[section.end() :], Received(absent.status, absent.redirect, absent.title, absent.text)
    )


async def drop_missing_maps(visit: Visit, probes: Probes) -> None:
    """Bundlers name a source map whether or not it is published."""
    for merged in visit.merged[:] if Hint.READ in visit.task.hints else ():
        link = merged.link
        if link["guessed"] and not link["skipped"] and link["url"].partition("?")[0].endswith(".map"):
            with suppress(UnansweredError):
                answer = await probes.ask(link["url"], FILE, visit.task, {Hint.READ: "data"})
                if answer.status in (404, 410) or answer.content_type == "text/html":
                    visit.merged.remove(merged)
                    visit.record["links"].remove(link)


def _is_doubtful(visit: Visit) -> bool:
    hints, status = visit.task.hints, visit.record["status"]
    if Hint.START in hints or Hint.READ in hints or Hint.CHECK in hints:
        return False
    if status == 404:
        return visit.rendering.has_router
    if Hint.GUESSED in hints:
        return bool(visit.redirect) or (status == 200 and visit.extraction.is_html)
    return status == 200 and says_not_found(f"{visit.record['title']} {visit.rendering.text}")
