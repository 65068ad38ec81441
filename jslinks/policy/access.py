"""The credentials that a crawl holds, and where it may go."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

DENIED = "it matches deny"
"""The reason of a request that is `withheld`."""


@dataclass(slots=True)
class Access:
    """A spider's `access` attribute. The browser follows it as Scrapy's downloader does."""

    origins: set[str] = field(default_factory=set)
    """The start URLs' origins (`https://example.com`): the only ones that get `headers`."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Without `Cookie`, which goes into the cookie jar."""
    local_storage: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """By origin. It starts from a saved login, and takes what pages store as they load."""
    withheld: Callable[[str], bool] = lambda url: False
    """URLs that no gesture may request, besides those that plainly act."""
    signed_in: bool = False
    """It has a login, a cookie or another credential, so a request may act in a user's name."""
    private: bool = False
    """Whether loopback, private and link-local addresses may be reached."""
