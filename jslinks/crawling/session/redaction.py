"""Takes the session's secrets out of visits, items and the log."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any
from urllib.parse import quote, unquote

from jslinks.crawling.session.secrets import FORGERY_PLACEHOLDER, SHORTEST, Secrets
from jslinks.crawling.visit import Visit
from jslinks.encoding import json_bytes
from jslinks.model.task import Task
from jslinks.policy.tokens import forgery_tokens, unnamed_tokens


def hide_in_visit(visit: Visit, secrets: Secrets) -> None:
    """Hide secrets in its URLs before they are queued, so that a page has one URL in every session."""
    extraction, rendering, hide = visit.extraction, visit.rendering, secrets.hide_in_url
    if not secrets.occur_in("\n".join(sighting.url for sighting in visit.sightings)):
        return
    visit.sightings = [sighting._replace(url=hide(sighting.url)) for sighting in visit.sightings]
    refresh = extraction.refresh and extraction.refresh._replace(url=hide(extraction.refresh.url))
    redirect = extraction.redirect and hide(extraction.redirect)
    visit.extraction = replace(extraction, redirect=redirect, refresh=refresh)
    rendering.moved_to = rendering.moved_to and hide(rendering.moved_to)
    rendering.replaced = set(map(hide, rendering.replaced))
    rendering.fragment_links = set(map(hide, rendering.fragment_links))


def tokens_in_links(record: dict[str, Any]) -> set[str]:
    """The forgery tokens in a record's own links, less any that a URL in its `tasks` needs."""
    queued = unquote("\n".join(task.url for task in record["tasks"]))
    skipped = [link for link in record["links"] if link["skipped"] and link["internal"]]
    named = (forgery_tokens(link["url"], is_held=link["skipped"] == "unsafe") for link in skipped)
    unnamed = unnamed_tokens([link["url"] for link in skipped if link["skipped"] == "unsafe"])
    return {token for token in chain(*named, map(unquote, unnamed)) if token not in queued}


def hide_in_item(item: dict[str, Any], secrets: Secrets, page_tokens: Iterable[str]) -> None:
    """Every text in it, also in fields that a subclass has added. `page_tokens` are forgery tokens."""
    own_url = str(item.get("url"))
    is_record = "tasks" in item
    # A token in the page's own URL is part of its name.
    tokens = {token for token in page_tokens if len(token) >= SHORTEST}
    tokens = {token for token in tokens if token not in own_url and token not in secrets}
    if not (tokens or secrets):
        return
    spellings = sorted(
        {spelling for token in tokens for spelling in _spellings(token)}, key=len, reverse=True
    )
    pattern = re.compile("|".join(map(re.escape, spellings))) if tokens else None
    tasks: list[Task] = item.pop("tasks", [])
    if secrets and (not is_record or secrets.occur_in(json_bytes(item).decode())):
        _rewrite(item, secrets.hide)
        for task in tasks:
            task.url = secrets.hide(task.url)
    if pattern:
        _rewrite(item, lambda text: pattern.sub(FORGERY_PLACEHOLDER, text))
    if is_record:
        item.update(url=own_url, tasks=tasks)  # its lease is known by its URL


class SecretsFilter(logging.Filter):
    def __init__(self, secrets: Secrets) -> None:
        super().__init__()
        self._secrets = secrets

    def filter(self, record: logging.LogRecord) -> bool:
        if self._secrets:
            if self._secrets.occur_in(message := record.getMessage()):
                record.msg, record.args = self._secrets.hide(message), ()
            if record.exc_info and record.exc_info[0]:
                record.exc_text = self._secrets.hide(logging.Formatter().formatException(record.exc_info))
        return True


def _spellings(token: str) -> set[str]:
    return {token, quote(token, safe=""), quote(token), token.replace(" ", "+")}


def _rewrite(value: Any, change: Callable[[str], str]) -> Any:
    """Dictionaries are changed in place."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list | tuple):
        return [_rewrite(inner, change) for inner in value]
    if isinstance(value, dict):
        value.update({key: _rewrite(inner, change) for key, inner in value.items()})
    return value
