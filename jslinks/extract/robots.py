"""What a page tells robots, in meta tags and in X-Robots-Tag headers."""

import re

ROBOT_NAME = "jslinks"
META_NAMES = ("robots", ROBOT_NAME)

_VALUED = re.compile(r"max-[\w-]+\s*:\s*[\w-]*|unavailable_after\s*:")
_TOKEN = re.compile(r"(?<![\w-])([a-z][\w-]*)\s*(:?)")


def robots_directives(content: str) -> set[str]:
    """The words that hold for this crawler. `name:` addresses those after it to one crawler."""
    directives: set[str] = set()
    is_ours = True
    for word, colon in _TOKEN.findall(_VALUED.sub(" ", content.lower())):
        if colon:
            is_ours = word in META_NAMES
        elif is_ours:
            directives.add(word)
    return directives | {"noindex", "nofollow"} if "none" in directives else directives
