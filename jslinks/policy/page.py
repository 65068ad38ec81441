"""Evidence about a link that only its page as a whole can give."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from jslinks.model.sighting import Sighting
from jslinks.policy.tokens import token_doubt, unnamed_tokens
from jslinks.policy.verdict import Effect, Evidence, judge

_ROW_LINK = re.compile(r"/(?:\d+|[0-9a-f-]{32,36})/([^\W\d][\w-]*)/?(?:$|\?)")
_FEWEST_ROWS = 2


def with_page_evidence(
    sightings: Sequence[Sighting], url: str, tokens: Collection[str], fields: Collection[tuple[str, str]]
) -> list[Sighting]:
    """Marks the links that carry a forgery token, that each row of a list repeats, or that are buttons
    with an unknown purpose. `tokens` and `fields` are what the page's forms hide.
    """
    keys = keys_of(url)
    tokens = [token for token in tokens if token not in keys]
    words = {each.url: found[1] for each in sightings if each.text and (found := _ROW_LINK.search(each.url))}
    rows = Counter(words.values())
    marked = _with_unnamed_tokens(sightings, url, fields)
    for place, sighting in enumerate(sightings):
        on_each_row = rows[words.get(sighting.url, "")] >= _FEWEST_ROWS
        has_token = "?" in sighting.url and any(token[:8] in sighting.url for token in tokens)
        if (
            sighting.acts
            or sighting.sent
            or sighting.kind == "asset"
            or not (on_each_row or has_token or sighting.is_button)
        ):
            continue
        alone = Evidence(sighting.url, labels=[sighting.text], keys=keys)
        verdict = judge(
            alone._replace(page_tokens=tokens, on_each_row=on_each_row, is_button=sighting.is_button)
        )
        if has_token and verdict.effect is Effect.ACTS:
            marked[place] = sighting._replace(acts=verdict.reason)
        elif verdict.effect > judge(alone).effect:
            marked[place] = sighting._replace(doubt=verdict.reason)
    return marked


def _with_unnamed_tokens(
    sightings: Sequence[Sighting], url: str, fields: Collection[tuple[str, str]]
) -> list[Sighting]:
    marked = list(sightings)
    found = unnamed_tokens([each.url for each in sightings if each.kind != "asset"], fields)
    for value, name in found.items():
        # A value that the page shows, or is asked for by, names a record.
        if value[:8] in url or any(value[:7] in each.text for each in sightings):
            continue
        reason = token_doubt(name)
        marked = [
            each._replace(doubt=reason)
            if value in each.url and each.kind != "asset" and not each.sent
            else each
            for each in marked
        ]
    return marked


@lru_cache(maxsize=64)
def keys_of(url: str) -> frozenset[str]:
    """A token in a page's own URL opens pages: some applications put it in every link."""
    return frozenset(value for _, value in parse_qsl(urlsplit(url).query)) if "?" in url else frozenset()
