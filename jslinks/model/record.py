"""The feed format: a record for each queued URL, and its links. docs/feed.md explains each field."""

from typing import Literal, NotRequired, TypedDict

Kind = Literal["page", "form", "api", "asset", "other"]
FoundBy = Literal["markup", "header", "sitemap", "script", "gesture", "learned", "source"]


class Step(TypedDict):
    """One thing that a person does."""

    do: str
    on: str
    text: str
    value: NotRequired[str]
    times: NotRequired[int]


class Controls(TypedDict):
    found: int
    tried: int
    learned: int
    skipped: int


class Link(TypedDict):
    url: str
    method: str
    kind: Kind
    operation: str | None
    text: str
    element: str | None
    rel: list[str]
    fragments: list[str]
    internal: bool
    nofollow: bool
    found_by: list[FoundBy]
    hidden: bool
    guessed: bool
    status: int | None
    skipped: str | None
    reason: str | None
    steps: list[Step]


class Record(TypedDict):
    url: str
    status: int | None
    content_type: str | None
    bytes: int | None
    seconds: float | None
    depth: int
    referrer: str | None
    title: str | None
    description: str | None
    h1: str | None
    canonical: str | None
    forwards_to: str | None
    noindex: bool
    not_found: bool
    rendered: bool
    complete: bool
    limits: list[str]
    limit_urls: dict[str, list[str]]
    error: str | None
    controls: Controls
    anchors: list[str] | None
    malformed: list[str]
    links: list[Link]
    content: NotRequired[str | None]


def no_controls() -> Controls:
    return {"found": 0, "tried": 0, "learned": 0, "skipped": 0}


def add_controls(one: Controls, other: Controls) -> Controls:
    return {
        "found": one["found"] + other["found"],
        "tried": one["tried"] + other["tried"],
        "learned": one["learned"] + other["learned"],
        "skipped": one["skipped"] + other["skipped"],
    }
