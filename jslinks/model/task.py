"""What the frontier queues."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Task:
    """A URL to crawl. The URL, exactly as written, is its identity."""

    url: str
    depth: int = 0
    referrer: str | None = None
    hints: dict[str, str] = field(default_factory=dict)
