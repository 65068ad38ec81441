"""How a site addresses a robot, and what it tells it in meta tags and X-Robots-Tag headers."""

import re

ROBOT_NAME = "jslinks"
META_NAMES = ("robots", ROBOT_NAME)

_VALUED = re.compile(r"max-[\w-]+\s*:\s*[\w-]*|unavailable_after\s*:")
_TOKEN = re.compile(r"(?<![\w-])([a-z][\w-]*)\s*(:?)")
_PRODUCT = re.compile(r"compatible;\s*([\w-]+)|(?:^|[\s(])([\w-]+)/\d|^([\w-]+)")
_BROWSER_PRODUCTS = re.compile(
    r"mozilla|applewebkit|gecko|(?:headless)?chrom(?:e|ium)|safari|firefox|version|mobile|edg|opr|msie|trident"
)


def product_token(user_agent: str) -> str:
    """The word of a User-Agent that names the robot, and not the browser that it resembles."""
    names = ("".join(groups).lower() for groups in _PRODUCT.findall(user_agent))
    return next((name for name in names if not _BROWSER_PRODUCTS.fullmatch(name)), ROBOT_NAME)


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
