"""Decides which links a crawl follows, and which it only checks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from cachetools import LRUCache

from jslinks.model.merge import Merged
from jslinks.model.record import Link
from jslinks.model.urls import origin
from jslinks.policy.access import DENIED, Access
from jslinks.policy.addresses import is_private
from jslinks.policy.commands import kind_of_command
from jslinks.policy.libraries import is_library
from jslinks.policy.page import keys_of
from jslinks.policy.scope import Scope, host
from jslinks.policy.signs import READS
from jslinks.policy.switches import chooses_columns, only_switches
from jslinks.policy.tokens import possible_tokens, token_doubt
from jslinks.policy.verdict import Effect, Evidence, Verdict, judge, url_acts

CHECKS = ("none", "internal", "all")
MAX_URL_LENGTH = 8_000

_MOST_REMEMBERED = 100_000

# Menus repeat on every page.
_judge_once = cast(Callable[[Evidence], Verdict], lru_cache(maxsize=8192)(judge))


_SENTENCES = {
    "scheme": "its scheme is not http or https",
    "length": f"its URL is longer than {MAX_URL_LENGTH:,} characters",
    "unsafe": "requesting it may change something",
    "deny": DENIED,
    "allow": "it does not match allow",
    "private": "its address is private, and the crawl began on a public one",
    "scope": "it is outside the crawl's scope",
    "asset": "it is a file, and no page",
    "api": "it is a call that a script makes, and no page",
    "form": "it is the address of a form",
    "login": "it is the sign-in page, which may end the session",
    "depth": "it is deeper than the crawl may go",
    "trap": "it is one more of a series of URLs that gives nothing new",
    "redirect": "it stands on a redirect, which no visitor sees",
    "loop": "it leads back into its own redirects",
}


def explain(link: Link) -> None:
    """Leave a link with a `reason` exactly if it is skipped."""
    skipped = link["skipped"]
    link["reason"] = (link["reason"] or _SENTENCES.get(skipped, skipped)) if skipped else None


@dataclass
class FollowPolicy:
    scope: Scope
    access: Access
    allow: re.Pattern[str] | None = None
    deny: re.Pattern[str] | None = None
    check: str = "none"
    allow_writes: Sequence[re.Pattern[str]] = ()
    _token_names: set[str] = field(default_factory=set, init=False, repr=False)
    _struck: set[str] = field(default_factory=set, init=False, repr=False)
    _acting: LRUCache[str, str] = field(
        default_factory=lambda: LRUCache(_MOST_REMEMBERED), init=False, repr=False
    )

    def skip_reason(self, merged: Merged, source: str) -> str | None:
        """Why a link found at the URL `source` is not followed, or None if it is."""
        link = merged.link
        if reason := self.refusal(merged, source):
            return reason
        if merged.readable and link["kind"] != "page":
            return None if self._is_read(merged, source) else "scope"
        if link["kind"] != "page":
            return link["kind"] if link["internal"] else "scope"
        if not (link["internal"] and self.scope.covers(link["url"])):
            return "scope"
        return "allow" if self.allow and not self.allow.search(link["url"]) else None

    def refusal(self, merged: Merged, source: str = "") -> str | None:
        """Why a link is never requested, whatever the scope. One that the guard holds gets its `reason`."""
        link, url = merged.link, merged.link["url"]
        link["reason"] = None
        if not url.startswith(("http://", "https://")):
            link["reason"] = None if merged.sent else merged.acts or None
            return "unsafe" if link["reason"] and link["kind"] == "api" else "scheme"
        if len(url) > MAX_URL_LENGTH:
            return "length"
        if merged.acts == DENIED and link["method"] == "GET":
            return "deny"
        verdict = self.verdict(merged, source)
        if verdict.effect is Effect.ACTS or (self._needs_asking(merged, verdict) and not merged.public):
            asked = ", and the crawl has a session" if verdict.effect is Effect.DOUBT else ""
            link["reason"] = verdict.reason + asked
            return "unsafe"
        if link["method"] != "GET":
            return "form" if link["kind"] == "form" else "api"
        if self.is_denied(url):
            return "deny"
        if not (link["internal"] or self.access.private) and is_private(host(url)):
            return "private"
        return None

    def verdict(self, merged: Merged, source: str) -> Verdict:
        link, url = merged.link, merged.link["url"]
        if merged.sent and link["kind"] != "page":
            return READS
        if link["method"] == "GET" and self._is_let_through(url):
            return READS
        # Code, sitemaps and redirects give a URL without the label that showed, on some page, that it acts.
        evidence = link["found_by"][0]
        remembered = self._acting.get(url, "") if link["guessed"] or not merged.labels else ""
        remembered = remembered or self.strike_against(url, source)
        is_redirect = evidence == "header" and link["kind"] == "page"
        signed_in = self.access.signed_in and link["internal"]
        may_store = signed_in and link["kind"] == "page" and not is_redirect
        switches = may_store and (only_switches(url, source) or chooses_columns(url, source))
        verdict = _judge_once(
            Evidence(
                url,
                link["method"],
                signed_in=signed_in,
                switches=switches,
                declared=merged.acts or remembered,
                suspected=self._doubt_of(merged, source),
                labels=merged.labels if link["kind"] != "asset" and url != source else (),
                listed="sitemap" in link["found_by"],
                unreachable=link["guessed"],
                keys=keys_of(url if is_redirect else source) if "?" in url else (),
            )
        )
        if verdict.effect is Effect.ACTS and link["method"] == "GET" and not url_acts(url):
            self._acting[url] = verdict.reason
        # Any visitor goes where the site itself leads.
        return READS if is_redirect and verdict.effect is Effect.DOUBT else verdict

    def _doubt_of(self, merged: Merged, source: str) -> str:
        """A parameter that one page has used as a forgery token is suspect on all."""
        for name, value in possible_tokens(merged.link["url"]):
            if merged.doubt == token_doubt(name):
                self._token_names.add(name)
            elif name in self._token_names and value not in source:
                return token_doubt(name)
        return merged.doubt

    def kind_of(self, url: str, source: str) -> str:
        """With no session, a path below its page's is taken for a page, as a folder's files are."""
        return kind_of_command(url, source if self.access.signed_in else "")

    def strike(self, url: str, source: str) -> None:
        """Take note that a GET of this URL has changed the site."""
        self._struck.add(self.kind_of(url, source))

    def strike_against(self, url: str, source: str) -> str:
        """Why a URL is held for what another did; empty if it is not."""
        if self._struck and self.kind_of(url, source) in self._struck and not self._is_let_through(url):
            return "another URL of its kind changed the site when it was requested"
        return ""

    def _is_let_through(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self.allow_writes)

    def is_to_ask(self, merged: Merged, source: str) -> bool:
        """Whether a link would be followed if it proved to be a page that anyone gets."""
        if not self._needs_asking(merged, self.verdict(merged, source)):
            return False
        return self.skip_reason(merged._replace(public=True), source) is None

    def _needs_asking(self, merged: Merged, verdict: Verdict) -> bool:
        return verdict.effect is Effect.DOUBT and self.access.signed_in and merged.link["internal"]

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
