"""Shows a visit to the families."""

from jslinks.crawling.visit import Hint, Visit
from jslinks.explore.tuning import CHEAP_LOAD
from jslinks.frontier.contract import PROBE, Task
from jslinks.policy.families.admission import is_unexamined
from jslinks.policy.families.snapshots import Snapshot, Trail

_PICTURES = ("img", "source", "video", "audio", "image")


def may_queue_early(task: Task) -> bool:
    """Whether the links that its page has shown may be queued while it is still explored."""
    hints = task.hints
    if Hint.START in hints:
        return Hint.VIA not in hints  # a redirect may yet widen the scope
    is_page = hints.keys().isdisjoint((PROBE, Hint.CHECK, Hint.READ, Hint.GUESSED))
    return is_page and is_unexamined(Trail.load(hints.get(Hint.TRAIL)))


def snapshot_of(visit: Visit) -> Snapshot:
    """The visit's links have been merged, and those that are not to be followed are marked."""
    links, files, pictures, by_gesture = {}, [], [], set()
    for merged in visit.merged:
        link, url = merged.link, merged.link["url"]
        if link["kind"] == "page" and not link["skipped"]:
            links[url] = link["text"]
            if link["steps"]:
                by_gesture.add(url)
        elif link["element"] in _PICTURES:
            pictures.append(url)
        elif link["kind"] in ("page", "asset") and not link["guessed"] and link["skipped"] != "unsafe":
            files.append(url)
    trail = Trail.load(visit.task.hints.get(Hint.TRAIL))
    if Hint.GUESSED in visit.task.hints and visit.is_error_page:
        trail = trail._replace(after_error=True)  # no visitor comes to the error page of a wrong guess
    return Snapshot(
        visit.task.url,
        links,
        files,
        pictures,
        visit.record["title"] or visit.record["h1"] or "",
        visit.text,
        visit.skeleton,
        visit.task.referrer,
        trail,
        by_gesture,
        visit.is_error_page,
        visit.rendering.load_work > CHEAP_LOAD,
    )
