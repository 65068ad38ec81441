"""Why a record is not complete, in words."""

from jslinks.model.record import Record

_MOST_NAMED = 3
_SENTENCES = {
    "timeout": "The page ran out of time (JSLINKS_PAGE_TIMEOUT)",
    "controls": "Some of its controls were not pressed",
    "budget": "Its scripts were not run, as they had long given nothing new on pages like it",
    "endless": "A control gave new links without end",
    "reloads": "It needs more reloads than are allowed",
    "script_failed": "A script did not load",
    "script_hung": "A script never finished, and was stopped",
    "slow_request": "A request did not finish",
    "request_failed": "A request failed",
    "rate_limited": "The site kept asking the crawl to slow down",
    "held": "A request that may only read was held back",
    "gate": "It stands behind a question or consent page that could not be passed",
    "crash": "The page crashed the browser",
    "browser_error": "The browser refused the page",
    "interrupted": "The crawl was stopped during this page",
    "stopped": "The crawl was stopped before this page",
    "challenge": "The site showed a check for robots in its place",
    "cut_off": "Its download broke off",
    "link count": "It has more links than are kept",
    "size": "It is too large to read whole",
    "nesting": "It is nested too deeply to read whole",
    "script complexity": "A script is too complex to read whole",
    "damaged file": "The file is damaged",
}


def describe_limits(record: Record) -> list[str]:
    """A sentence for each limit, with the scripts or requests that caused it, and one for the error."""
    sentences = [_describe(limit, record["limit_urls"].get(limit, [])) for limit in record["limits"]]
    if error := record["error"]:
        cause = error.removeprefix("refused: ")
        sentences.append(f"Not fetched: {cause}" if record["status"] is None else cause)
    return sentences


def _describe(limit: str, urls: list[str]) -> str:
    sentence = _SENTENCES.get(limit, limit)
    more = f" and {len(urls) - _MOST_NAMED} more" if len(urls) > _MOST_NAMED else ""
    return f"{sentence}: {', '.join(urls[:_MOST_NAMED])}{more}" if urls else sentence
