"""Decides which links a crawl follows, and which it only checks."""

import re
from dataclasses import dataclass, field

from jslinks.model.merge import Merged
from jslinks.model.urls import origin
from jslinks.policy.access import Access
from jslinks.policy.addresses import is_private
from jslinks.policy.libraries import is_library
from jslinks.policy.scope import Scope, host
from jslinks.policy.unsafe import url_acts

CHECKS = ("none", "internal", "all")
MAX_URL_LENGTH = 8_000

_MOST_REMEMBERED = 100_000


@dataclass
class FollowPolicy:
    scope: Scope
    access: Access
    allow: re.Pattern[str] | None = None
    deny: re.Pattern[str] | None = None
    check: str = "none"
    _acting: set[str] = field(default_factory=set, init=False, repr=False)

    def skip_reason(self, merged: Merged, source: str) -> str | None:
        """Why a link found at the URL `source` is not followed, or None if it is."""
        link = merged.link
        if reason := self.refusal(merged):
            return reason
        if merged.readable and link["kind"] != "page":
            return None if self._is_read(merged, source) else "scope"
        if link["kind"] != "page":
            return link["kind"] if link["internal"] else "scope"
        if not (link["internal"] and self.scope.covers(link["url"])):
            return "scope"
        return "allow" if self.allow and not self.allow.search(link["url"]) else None

    def refusal(self, merged: Merged) -> str | None:
        """Why a link is never requested, whatever the scope."""
        link, url = merged.link, merged.link["url"]
        if not url.startswith(("http://", "https://")):
            return "scheme"
        if len(url) > MAX_URL_LENGTH:
            return "length"
        if merged.acts and link["method"] == "GET" and len(self._acting) < _MOST_REMEMBERED:
            self._acting.add(url)
        # Code and sitemaps give a URL without the label that showed, on some page, that it acts.
        unlabelled = link["found_by"][0] in ("source", "sitemap")
        if merged.acts or link["method"] != "GET" or url_acts(url) or (unlabelled and url in self._acting):
            return "unsafe"
        if self.is_denied(url):
            return "deny"
        if not (link["internal"] or self.access.private) and is_private(host(url)):
            return "private"
        return None

    def is_denied(self, url: str) -> bool:
        return bool(self.deny and self.deny.search(url))

    def is_checked(self, merged: Merged) -> bool:
        """Whether the status of a link that is not followed is fetched all the same."""
        link = merged.link
        return (
            link["skipped"] in ("scope", "allow", "asset")
            and link["kind"] in ("page", "asset")
            and (self.check == "all" or (self.check == "internal" and link["internal"]))
        )

    def _is_read(self, merged: Merged, source: str) -> bool:
        link = merged.link
        if link["internal"]:
            return merged.readable != "data" or self.scope.mode != "page"
        if is_library(link["url"]):
            return False
        if origin(link["url"]) == origin(source):
            return True  # a bundle's chunks and source map lie beside it
        return not link["guessed"] and (merged.readable != "data" or "sitemap" in link["found_by"])
